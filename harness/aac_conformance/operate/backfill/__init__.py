"""`backfill`: exported telemetry in, signed Capsules appended to a ledger."""
