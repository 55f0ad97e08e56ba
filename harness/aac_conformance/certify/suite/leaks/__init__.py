"""Finding planted values in what a producer made: by search, and by what changes with them."""
