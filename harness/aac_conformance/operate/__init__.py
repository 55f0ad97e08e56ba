"""Works on the real ledgers and traces of a deployment."""
