"""The one join of spans to Capsules, for `audit`, `gate` and `backfill`.

A Capsule points at its span by the block's ids, in clear or digested. A span points at its Capsule by aac.capsule_id.
Both come from the same producer, so a join locates a span and corroborates nothing.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from aac_conformance.ledger.checking import Record, check_batch
from aac_conformance.ledger.files import ledger_files
from aac_conformance.ledger.reading import Batch, read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import needs_signatures
from aac_conformance.profile.assurance import is_backfilled, is_sha256, part
from aac_conformance.profile.block import NESTED_PATH, TOP_PATH, digest_of
from aac_conformance.profile.canonical import utf8
from aac_conformance.profile.class1 import NEVER_DISPATCH
from aac_conformance.profile.tiers import PARENT_SPAN_ID, SPAN_ID, TRACE_ID
from aac_conformance.support.workers import Workers, default_jobs

NO_ID = 0

_DIGEST_DIGITS, _TRACE_ID_DIGITS, _ID_BYTES = 64, 32, 32
_ID_MEMBERS = (TRACE_ID.name, SPAN_ID.name, PARENT_SPAN_ID.name)
_BLOCK_PATHS = (TOP_PATH, NESTED_PATH)
_VERDICTS_OF_RUNNING = ("executed", "errored", "timeout")
_VERDICTS_OF_NOT_RUNNING = (*NEVER_DISPATCH, "epoch_control")


def id_number(written_id: str) -> int:
    """A 64-bit stand-in for an id, so that a million fit in memory. An id and its digest get the same number."""
    if not written_id:
        return NO_ID
    return xxh3_64_intdigest(utf8(written_id if len(written_id) == _DIGEST_DIGITS else digest_of(written_id)))


def span_key(trace_id: str, span_id: str) -> int:
    return key_of(id_number(trace_id), id_number(span_id))


def key_of(trace: int, span: int) -> int:
    """One number for the numbers of a trace id and a span id."""
    return (3 * trace + span) % 2**64


class Summary(NamedTuple):
    """What a Capsule says of its action, and whether the Capsule is intact.

    Equal summaries are shared, to save memory.
    """

    verdict_class: str  # Empty if the Capsule has none; so is `effect_status`.
    effect_status: str
    is_backfilled: bool
    is_intact: bool  # It hashes to its id, and its signature holds if it has one.

    def agrees(self, *, ran: bool) -> bool:
        """Whether it can be the Capsule of a call that ran, or of one that did not."""
        if ran:
            return self.verdict_class not in _VERDICTS_OF_NOT_RUNNING and self.effect_status != "planned"
        return self.verdict_class not in _VERDICTS_OF_RUNNING and self.effect_status in ("", "planned", "dispatched")


_shared_summary = lru_cache(maxsize=256)(Summary)


class Block(NamedTuple):
    """A block's ids, as numbers."""

    row: int
    path: str
    trace_id_is_clear: bool
    trace: int
    span: int
    parent: int


class Call(NamedTuple):
    """A call that should have a Capsule, with the spans and ids through which that Capsule can be found."""

    ran: bool
    own_spans: Sequence[int]  # Each is a `span_key`.
    near_spans: Sequence[int] = ()  # Such as the span that holds the call's event.
    named_ids: Sequence[int] = ()  # The `id_number` of each aac.capsule_id on those spans and events.


class Match(NamedTuple):
    """The Capsule found for a call. If it does not agree, it says the opposite about whether the call ran."""

    row: int
    capsule: Summary
    agrees: bool


class Join:
    """Capsules, numbered by row in the order of `add`. Add them all before looking any up."""

    def __init__(self) -> None:
        self.summaries: list[Summary] = []
        self._ids = bytearray()
        self._blocks = array("Q")  # The members of each Block, one after another.
        self._taken: set[int] = set()

    def add(self, record: Record, *, with_blocks: bool = True) -> None:
        result, row = record.verification, len(self.summaries)
        # A span names the id that the record had when it was sealed, even if the record was edited later.
        carried = result.capsule.get("capsule_id")
        self._ids += bytes.fromhex(str(carried)) if is_sha256(carried) else bytes(_ID_BYTES)
        self.summaries.append(
            _shared_summary(
                str(part(result.capsule, "disposition").get("verdict_class") or ""),
                str(part(result.capsule, "effect").get("status") or ""),
                is_backfilled(result.capsule),
                carried == result.capsule_id and (record.signature is None or record.signature.ok),
            )
        )
        for path, block in result.blocks.items() if with_blocks else ():
            if type(block) is dict:
                # A block that is refused for its upper-case ids still has a span.
                ids = [str(block.get(name) or "").lower() for name in _ID_MEMBERS]
                is_clear = len(ids[0]) == _TRACE_ID_DIGITS
                self._blocks.extend((row, _BLOCK_PATHS.index(path), is_clear, *map(id_number, ids)))

    def extend(self, other: "Join") -> None:
        width, first_row, start = len(Block._fields), len(self.summaries), len(self._blocks)
        self._blocks += other._blocks
        self._blocks[start::width] = array("Q", [first_row + row for row in other._blocks[::width]])
        self._ids += other._ids
        self.summaries += other.summaries

    def blocks(self) -> Iterator[Block]:
        for row, path, is_clear, trace, span, parent in self._block_members():
            yield Block(row, _BLOCK_PATHS[path], bool(is_clear), trace, span, parent)

    def capsule_id(self, row: int) -> str:
        return self._ids[row * _ID_BYTES : (row + 1) * _ID_BYTES].hex()

    def rows_of(self, key: int) -> Sequence[int]:
        """The Capsules whose block has the ids of the span with this key."""
        rows = self._rows_by_span.get(key, ())
        return (rows,) if isinstance(rows, int) else rows

    def row_named(self, number: int) -> int | None:
        """The Capsule whose id has this `id_number`."""
        return self._rows_by_id.get(number) if number != NO_ID else None

    def match(self, calls: Sequence[Call]) -> list[Match | None]:
        """Each call's Capsule, or None. A Capsule is matched at most once, even across calls of this method."""
        matches: list[Match | None] = [None] * len(calls)
        for agrees in (True, False):
            # Each span's iterator is shared by its calls, so that a span with many calls takes linear time.
            rows_on = cache(partial(self._candidates_on, agrees=agrees))
            # Match by the call's own spans, then by nearby spans, then by aac.capsule_id, so that a weak link never
            # takes a Capsule from a call with a stronger one.
            for number, call in enumerate(calls):
                rows = chain.from_iterable(rows_on(key, call.ran) for key in call.own_spans)
                matches[number] = matches[number] or self._take(rows, agrees)
            for number, call in enumerate(calls):
                rows = chain.from_iterable(rows_on(key, call.ran) for key in call.near_spans)
                matches[number] = matches[number] or self._take(rows, agrees)
            for number, call in enumerate(calls):
                if not matches[number]:
                    named = self._candidates(self._rows_named(call.named_ids), call.ran, agrees)
                    matches[number] = self._take(named, agrees)
        return matches

    def _candidates_on(self, key: int, ran: bool, agrees: bool) -> Iterator[int]:
        return iter(self._candidates(self.rows_of(key), ran, agrees))

    def _candidates(self, rows: Iterable[int], ran: bool, agrees: bool) -> list[int]:
        """A live Capsule goes before a backfill of the same call, and one with a verdict before one with none."""
        summaries = self.summaries
        fitting = [row for row in rows if summaries[row].agrees(ran=ran) == agrees]
        return sorted(fitting, key=lambda row: (summaries[row].is_backfilled, not summaries[row].verdict_class))

    def _take(self, rows: Iterable[int], agrees: bool) -> Match | None:
        for row in rows:
            # By id, since a line that was written twice is one Capsule.
            if (number := id_number(self.capsule_id(row))) not in self._taken:
                self._taken.add(number)
                return Match(row, self.summaries[row], agrees)
        return None

    def _rows_named(self, numbers: Iterable[int]) -> list[int]:
        return [row for row in map(self.row_named, numbers) if row is not None]

    def _block_members(self) -> Iterator[tuple[int, ...]]:
        return zip(*[iter(self._blocks)] * len(Block._fields), strict=True)

    @cached_property
    def _rows_by_span(self) -> dict[int, int | list[int]]:
        """Most spans have one Capsule, and a list for each would double the memory."""
        rows: dict[int, int | list[int]] = {}
        for row, _, _, trace, span, _ in self._block_members():
            key = key_of(trace, span)
            earlier = rows.setdefault(key, row)
            if isinstance(earlier, list):
                earlier.append(row)
            elif earlier != row:
                rows[key] = [earlier, row]
        return rows

    @cached_property
    def _rows_by_id(self) -> dict[int, int]:
        return {id_number(self.capsule_id(row)): row for row in reversed(range(len(self.summaries)))}


def read_join(ledgers: Sequence[Path], rules: Rules, traces: Sequence[Path] = ()) -> Join:
    """The Capsules that pass Class 1 by themselves and are signed as `rules` require. A refused block joins nothing.

    `traces` are the files that the command reads as exports, which may lie in a ledger's folder.
    """
    files = [path for ledger in ledgers for path in ledger_files(ledger, traces).ledgers]
    batches = (batch for path in files for batch in read_batches(path))
    signed, unsigned = Join(), Join()
    with Workers(default_jobs()) as workers:
        for _, (more_signed, more_unsigned) in workers.map(partial(_valid_in, rules), batches, Batch.size):
            signed.extend(more_signed)
            unsigned.extend(more_unsigned)
    if not needs_signatures(rules, some_are_signed=bool(signed.summaries)):
        signed.extend(unsigned)
    return signed


def _valid_in(rules: Rules, batch: Batch) -> tuple[Join, Join]:
    signed, unsigned = Join(), Join()

    def add_valid(records: list[Record]) -> None:
        for record in records:
            if record.verification.ok and (record.signature is None or record.signature.ok):
                join = unsigned if record.signature is None else signed
                join.add(record, with_blocks=record.verification.otel == "accepted")

    check_batch(batch, rules, add_valid)
    return signed, unsigned
