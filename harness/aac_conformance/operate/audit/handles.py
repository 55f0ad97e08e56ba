"""What is kept of each Capsule and each span until they can be joined: a few numbers."""

from array import array
from dataclasses import dataclass, field

from xxhash import xxh3_64_intdigest

from aac_conformance.ledger.span_ids import digested
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import NESTED_PATH, TOP_PATH
from aac_conformance.profile.canonical import utf8
from aac_conformance.profile.verifier import Verification
from aac_conformance.traces.records import TRACE_ID_DIGITS

BLOCK_PATHS = (TOP_PATH, NESTED_PATH)
NO_ID = 0

# A Capsule's flags.
SAYS_EXECUTED = 1 << 0
SAYS_CONFIRMED = 1 << 1
CLEAR_TRACE_ID = (1 << 2, 1 << 3)  # In the block at each of BLOCK_PATHS.

_NO_BLOCK = (NO_ID, NO_ID, NO_ID)


@dataclass
class Handles:
    """Of the Capsules in one batch."""

    # For each Capsule and each of BLOCK_PATHS: the numbers of the trace id, the span id and the parent's id.
    ids: "array[int]" = field(default_factory=lambda: array("Q"))
    capsule_ids: "array[int]" = field(default_factory=lambda: array("Q"))  # Their numbers, as recomputed.
    flags: "array[int]" = field(default_factory=lambda: array("B"))

    def add(self, result: Verification) -> None:
        flags = 0
        if part(result.capsule, "disposition").get("verdict_class") == "executed":
            flags |= SAYS_EXECUTED
        if part(result.capsule, "effect").get("status") == "confirmed":
            flags |= SAYS_CONFIRMED
        for path, clear_trace_id in zip(BLOCK_PATHS, CLEAR_TRACE_ID, strict=True):
            block = result.blocks.get(path)
            if type(block) is not dict:
                self.ids.extend(_NO_BLOCK)
                continue
            # A block that is refused for its upper-case ids still has a span.
            trace_id, span_id = str(block.get("trace_id")).lower(), str(block.get("span_id")).lower()
            parent = block.get("parent_span_id")
            parent_number = id_number(parent.lower()) if type(parent) is str else NO_ID
            self.ids.extend((id_number(trace_id), id_number(span_id), parent_number))
            if len(trace_id) == TRACE_ID_DIGITS:
                flags |= clear_trace_id
        self.capsule_ids.append(id_number(result.capsule_id or ""))
        self.flags.append(flags)

    def extend(self, other: "Handles") -> None:
        self.ids += other.ids
        self.capsule_ids += other.capsule_ids
        self.flags += other.flags


def id_number(written_id: str) -> int:
    """The same for an id in clear and for its digest."""
    return xxh3_64_intdigest(utf8(digested(written_id))) if written_id else NO_ID
