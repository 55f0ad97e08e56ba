"""The report model, and one small renderer a format."""
