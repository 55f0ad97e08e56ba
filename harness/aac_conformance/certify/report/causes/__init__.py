"""The distinct bugs behind a run's failures and errors."""
