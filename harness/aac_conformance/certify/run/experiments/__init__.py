"""Naming the bugs behind a run's failures, by asking the subject again with small changes to what it got wrong."""
