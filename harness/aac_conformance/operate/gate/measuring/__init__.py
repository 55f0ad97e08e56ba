"""The totals and the metrics."""
