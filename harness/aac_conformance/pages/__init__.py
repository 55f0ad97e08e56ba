"""What every HTML page shares: the template, its style and its filters."""
