"""Finds the bugs behind a run's failures by re-sending the failing requests with small changes."""
