"""What an audit takes from each chunk of an export. This runs in the worker processes."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from aac_conformance.operate.audit.config import Config
from aac_conformance.operate.audit.handles import id_number
from aac_conformance.privacy.classifier import Classifier
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.probing import Probed, Prober, classifier_for
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.support import zstd
from aac_conformance.traces import Gap, LogRecord, Record, Span, own_places, shared_places
from aac_conformance.traces.conventions import Operation, Recogniser

SEALED_KINDS = ("model", "tool")

# A span's flags.
IS_CALL = 1 << 0
MAY_NOT_HAVE_RUN = 1 << 1  # It did not, or it is a run in which some call may not have.

_OUTSIDE_ANY_TRACE = "none"  # So that such a log record shares no trace with the Capsules that have no block.
_DROPPED = "a span or log record has lost attributes, events or links"


class PackedOperations(NamedTuple):
    """Those of one chunk's spans. They are large, and most are never looked at again."""

    spans: int
    packed: bytes

    def unpacked(self) -> list[Operation | None]:
        operations: list[Operation | None] = pickle.loads(zstd.decompress(self.packed))
        return operations


@dataclass
class SpanRows:
    # For each span: the numbers of its trace id, its own id, its parent's id, and its aac.capsule_id.
    ids: "array[int]" = field(default_factory=lambda: array("Q"))
    flags: "array[int]" = field(default_factory=lambda: array("B"))
    operations: list[PackedOperations] = field(default_factory=list)

    def extend(self, other: "SpanRows") -> None:
        self.ids += other.ids
        self.flags += other.flags
        self.operations += other.operations


@dataclass
class Surveyed:
    """It holds no private value."""

    spans: SpanRows
    file: str  # A chunk is from one file.
    lines: list[int]  # Of the spans.
    log_records: int
    gaps: dict[tuple[str, str], list[int]]  # The lines, by file and cause.
    probed: Probed


@dataclass
class Surveyor:
    config: Config
    outline: Outline

    def __call__(self, records: list[Record]) -> Surveyed:
        prober = Prober(self._classifier, self.outline)
        gaps = defaultdict(list)
        number_of = cache(id_number)
        shared_seen = set()
        for record in records:
            if isinstance(record, Gap):
                gaps[record.file, record.cause].append(record.line)
                continue
            if any(record.dropped):
                gaps[record.file, _DROPPED].append(record.line)
            places = own_places(record)
            if (shared := (record.trace_id, id(record.resource), id(record.scope))) not in shared_seen:
                shared_seen.add(shared)
                places += shared_places(record)
            prober.add(number_of(record.trace_id or _OUTSIDE_ANY_TRACE), (record.trace_id, record.span_id), places)
        spans = [record for record in records if isinstance(record, Span)]
        file = spans[0].file if spans else ""
        lines = [span.line for span in spans]
        log_records = sum(isinstance(record, LogRecord) for record in records)
        return Surveyed(self._rows_of(spans, number_of), file, lines, log_records, dict(gaps), prober.probed())

    def _rows_of(self, spans: list[Span], number_of: Callable[[str], int]) -> SpanRows:
        rows = SpanRows()
        for span in spans:
            claim = id_number(str(span.attributes.get(SPAN_ATTRIBUTE, "")))
            rows.ids.extend((number_of(span.trace_id), number_of(span.span_id), number_of(span.parent_span_id), claim))
        operations = list(map(self._recogniser.operation_of, spans))
        rows.flags.extend(map(_flags_of, operations))
        rows.operations.append(PackedOperations(len(spans), zstd.compress(pickle.dumps(operations), level=1)))
        return rows

    @cached_property
    def _classifier(self) -> Classifier:
        return classifier_for(self.outline, self.config.team)

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self.config.convention)


def _flags_of(operation: Operation | None) -> int:
    if operation is None:
        return 0
    flags = IS_CALL if operation.kind in SEALED_KINDS else 0
    return flags | MAY_NOT_HAVE_RUN if operation.refused or not operation.ran else flags
