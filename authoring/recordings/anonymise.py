"""Adds recordings to the bundled vectors: python -m authoring.recordings.anonymise NAME.jsonl..."""

import sys
from pathlib import Path

from aac_conformance.certify.suite.recorded import scenarios_from
from aac_conformance.certify.suite.vectors import vector_file
from aac_conformance.support.files import read_json
from aac_conformance.traces import Span, records_in

FILE = Path(__file__).parents[2] / "vectors" / "producer" / "recorded.json"


def thinned(trace: list[Span]) -> list[Span]:
    """The first span of each name and status, with its ancestors. The further turns of a loop show nothing new."""
    by_id = {span.span_id: span for span in trace}
    kept = set()
    for first in {(span.name, span.status): span for span in reversed(trace)}.values():
        span: Span | None = first
        while span:
            kept.add(span.span_id)
            span = by_id.get(span.parent_span_id)
    return [span for span in trace if span.span_id in kept]


def main(recordings: list[Path]) -> None:
    vectors = {vector["id"]: vector for vector in read_json(FILE)["vectors"]}
    for path in recordings:
        trace = thinned([record for record in records_in([path]) if isinstance(record, Span)])
        for vector in scenarios_from({f"producer/recorded/{path.stem}": trace}):
            vectors[vector["id"]] = vector
    FILE.write_text(vector_file(vectors.values()), "utf-8")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
