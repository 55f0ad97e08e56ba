"""The vectors, their fresh variants, and the judges of an implementation's answers."""

import os


def random_seed() -> int:
    return int.from_bytes(os.urandom(3), "big")
