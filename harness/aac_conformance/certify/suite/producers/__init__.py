"""Judging producers. Spans are delivered, each Capsule is matched to its span, and the ledger is held to the rules."""
