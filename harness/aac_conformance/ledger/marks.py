"""What is known of a record, as bits. They are plain integers, because an enum.Flag is many times as slow."""

OK = 1 << 0  # The base verdict.
READABLE = 1 << 1
BACKFILLED = 1 << 2
SUPERSEDES = 1 << 3
DUPLICATES = 1 << 4
HAS_BLOCK = 1 << 5
BLOCK_REFUSED = 1 << 6
SIGNED = 1 << 7
BADLY_SIGNED = 1 << 8
UNSIGNED = 1 << 9
COUNTED_AS_ITS_PAIR = 1 << 10  # The other record of its `duplicates` pair is counted in its place.
JOINED = 1 << 11  # To a span.
FAILING = 1 << 12  # It has a finding that fails the audit.
WAIVED = 1 << 13  # It has a finding that would fail the audit, but a waiver covers it.

LINK_HAS_RULES = SUPERSEDES | DUPLICATES
