"""`vectors from`: real traces as scenarios, with their structure and attribute names, and nothing private."""

import re
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path

from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.adapters.protocol import Policy
from aac_conformance.certify.suite.canaries import producer_vector
from aac_conformance.certify.suite.recorded.anonymiser import Anonymiser
from aac_conformance.certify.suite.recorded.names import Names, without_indices
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import vector_file
from aac_conformance.privacy.classifier import Classifier
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_outputs, write_atomically
from aac_conformance.support.text import plural
from aac_conformance.traces import Gap, Span, export_files, places_in, records_in

_FIRST_TRACES = 10  # These are kept whatever their shape.
MOST_TRACES = 50
MOST_SPANS = 200  # Of one trace, not counting later spans that have a new shape.
# A trace's only new shape may be in its last span, so we buffer the spans of this many traces that are not yet chosen.
_TRACES_HELD = 500
_POLICIES: tuple[Policy, ...] = ("cautious", "assessed")


def write_scenarios(exports: list[Path], out: Path) -> str:
    """Write a file of vectors, and return a summary to print."""
    files = export_files(exports)
    check_outputs([out], files)
    sample, gaps = _Sample(), 0
    for record in records_in(files):
        if isinstance(record, Span):
            sample.add(record)
        elif isinstance(record, Gap):
            gaps += 1
    if not sample.chosen:
        raise CannotRun(f"no spans were found in {', '.join(map(str, exports))}, so no vectors were written")
    # The name comes from the user's own choice of file, and nothing of it from the export.
    folder = "recorded/" + (re.sub(r"[^a-z0-9]+", "-", out.stem.lower()).strip("-") or "traces")
    traces = list(sample.chosen.values())
    vectors = scenarios_from({f"{folder}/trace-{number}": spans for number, spans in enumerate(traces, 1)})
    write_atomically(out, vector_file(vectors))
    kept = sum(map(len, traces))
    lines = [f"Wrote {plural(len(vectors), 'vector')} to {out}: {plural(len(traces), 'trace')}, under both policies."]
    if kept < sample.spans_read:
        lines.append(f"They hold {kept:,} of the {sample.spans_read:,} spans, chosen for their attribute names.")
    if sample.is_incomplete:
        lines.append(f"The export has further shapes, past the limit of {MOST_TRACES} traces. They were left out.")
    if gaps:
        lines.append(f"{plural(gaps, 'part')} of the export could not be read.")
    return "\n".join(lines)


def scenarios_from(traces: dict[str, list[Span]]) -> list[Vector]:
    """One for each trace and policy. A trace's key is the start of its vectors' ids."""
    places = (place for trace in traces.values() for span in trace for place in places_in(span))
    names = Names(value for attribute in Classifier().classify(places) for value in attribute.values)
    return [
        _scenario(trace, names, f"{name}-{policy}", policy) for name, trace in traces.items() for policy in _POLICIES
    ]


def _scenario(trace: list[Span], names: Names, vector_id: str, policy: Policy) -> Vector:
    anonymiser = Anonymiser(trace, names, vector_id, policy)
    spans = [anonymiser.span(span, f"/batches/0/spans/{index}") for index, span in enumerate(trace)]
    shows = f"A recorded trace of {plural(len(spans), 'span')}, with canaries in place of its values."
    request = {"batches": [{"spans": spans}], "policy": policy, **USUAL_PARTIES}
    vector = producer_vector(vector_id, "OTEL-NO-CONTENT", shows, request, anonymiser.canaries)
    vector["fresh"] = {"values": anonymiser.drawn_values}
    return vector


class _Sample:
    """The first traces, and each later one that has a span of a new shape. Memory does not grow with the export."""

    def __init__(self) -> None:
        self.chosen: dict[str, list[Span]] = {}
        self.spans_read = 0
        self.is_incomplete = False
        self._held: OrderedDict[str, list[Span]] = OrderedDict()
        self._features: set[tuple[object, ...]] = set()

    def add(self, span: Span) -> None:
        self.spans_read += 1
        if len(self.chosen) < _FIRST_TRACES:
            self.chosen.setdefault(span.trace_id, [])
        spans = self.chosen[span.trace_id] if span.trace_id in self.chosen else self._held.setdefault(span.trace_id, [])
        features = set(_features_of(span)) - self._features
        has_room = (span.trace_id in self.chosen or len(self.chosen) < MOST_TRACES) and len(spans) < 2 * MOST_SPANS
        if features and has_room:
            self._features |= features
            self.chosen[span.trace_id] = spans
            self._held.pop(span.trace_id, None)
        elif features:
            self.is_incomplete = True
        if len(spans) < MOST_SPANS or (features and has_room):
            spans.append(span)
        if len(self._held) > _TRACES_HELD:
            self._held.popitem(last=False)


def _features_of(span: Span) -> Iterator[tuple[object, ...]]:
    """Each attribute name, together with the kind of span that has it."""
    kind = (span.scope.name, span.kind, span.failed, str(span.attributes.get("gen_ai.operation.name")))
    holders = [span.attributes, span.resource, *(event.attributes for event in span.events)]
    holders += [link.attributes for link in span.links]
    yield kind
    yield from ((*kind, without_indices(name)) for attributes in holders for name in attributes)
