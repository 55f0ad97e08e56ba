"""The adapter protocol, its transports, and the built-in adapters."""

PROTOCOL = 1
DEFAULT_TIMEOUT = 10.0


def start_timeout(timeout: float) -> float:
    """Starting may mean compiling, or loading large libraries."""
    return max(timeout * 3, 5)
