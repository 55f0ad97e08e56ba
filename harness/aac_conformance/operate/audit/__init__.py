"""Real ledgers, checked by the profile's rules and joined to real traces."""
