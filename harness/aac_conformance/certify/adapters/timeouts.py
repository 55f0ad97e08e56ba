"""How long a request may take, given the user's `--timeout`."""

import math

from aac_conformance.certify.adapters.protocol import Request

SPANS_PER_TIMEOUT = 50


def start_timeout(timeout: float) -> float:
    """Starting may mean compiling, or loading large libraries."""
    return max(timeout * 3, 5)


def reply_timeout(request: Request, timeout: float) -> float:
    if request["op"] == "hello":
        return start_timeout(timeout)
    if request["op"] != "export":
        return timeout
    # A pipeline may sync each Capsule to disk, and some requests hold hundreds of spans.
    spans = sum(len(batch["spans"]) for batch in request["batches"])
    return timeout * max(1, math.ceil(spans / SPANS_PER_TIMEOUT))
