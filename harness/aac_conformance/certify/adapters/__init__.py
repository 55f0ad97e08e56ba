"""The adapter protocol, its transports, and the built-in adapters."""

PROTOCOL = 1
DEFAULT_TIMEOUT = 10.0
