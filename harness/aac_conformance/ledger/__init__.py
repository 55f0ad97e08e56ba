"""Reading ledgers, and checking their records one by one and against each other."""
