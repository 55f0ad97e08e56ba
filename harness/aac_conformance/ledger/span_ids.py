"""The spans that a Capsule names, by ids in clear or digested."""

from typing import TYPE_CHECKING

from aac_conformance.profile.block import digest_of

if TYPE_CHECKING:  # For start-up time: `gate` needs no verifier unless it is given a ledger.
    from aac_conformance.profile.verifier import Verification

_DIGEST_DIGITS = 64


def span_ids(result: "Verification") -> list[tuple[str, str]]:
    """Each block's trace id and span id. A block that is refused for its upper-case ids still has a span."""
    blocks = [block for block in result.blocks.values() if type(block) is dict]
    return [(str(block.get("trace_id")).lower(), str(block.get("span_id")).lower()) for block in blocks]


def span_key(trace_id: str, span_id: str) -> str:
    """The same for ids in clear and digested."""
    return digested(trace_id) + digested(span_id)


def digested(written_id: str) -> str:
    return written_id if len(written_id) == _DIGEST_DIGITS else digest_of(written_id)
