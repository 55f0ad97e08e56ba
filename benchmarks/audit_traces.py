"""`audit --traces` on a real framework's export, with a Capsule for each span: its speed, and its memory."""

import json
import sys
from pathlib import Path

from aac_conformance.api import produce
from aac_conformance.traces import Span, records_in
from benchmarks.grown_export import SAMPLE, write_grown_export
from benchmarks.measure import COMMAND, Timing, show, timed

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"
SPANS_TIMED, MILLION = 50_000, 1_000_000
_PARSE = "import sys, pathlib, benchmarks.grown_export as grown; grown.parse_bare(*map(pathlib.Path, sys.argv[1:]))"
_TIME = "2026-09-14T10:00:00Z"


def with_traces(scratch: Path) -> list[bool]:
    if not (SAMPLES / SAMPLE).exists():
        show("audit, with a framework's export", "skipped: ../shared/samples is absent")
        return []
    return [_speed(scratch), _memory(scratch)]


def _speed(scratch: Path) -> bool:
    ledger, traces = _inputs(scratch, SPANS_TIMED)
    bare = timed([sys.executable, "-c", _PARSE, ledger, traces], cwd=ROOT).seconds
    seconds = _audit(ledger, traces, SPANS_TIMED, repeat=3).seconds
    figure = f"{seconds:.1f} s, {seconds / bare:.1f}x a bare parse"
    return show(f"audit, {SPANS_TIMED:,} spans of pydantic-ai", figure, target="5x", met=seconds <= 5 * bare)


def _memory(scratch: Path) -> bool:
    ledger, traces = _inputs(scratch, MILLION)
    timing = _audit(ledger, traces, MILLION, repeat=1)
    traces.unlink()  # It takes 4 GB.
    figure = f"{timing.seconds:.1f} s, {timing.peak_megabytes:,.0f} MB"
    return show(f"audit, {MILLION:,} spans of pydantic-ai", figure, target="500 MB", met=timing.peak_megabytes < 500)


def _audit(ledger: Path, traces: Path, spans: int, repeat: int) -> Timing:
    report_file = ledger.with_name("audit.json")
    timing = timed([COMMAND, "audit", ledger, "--traces", traces, "--json", report_file], repeat=repeat)
    report = json.loads(report_file.read_bytes())
    if report["contemporaneous"]["joined"] != spans or report["findings"]:
        raise SystemExit(f"the audit of {spans:,} clean Capsules did not join them all, or has findings")
    return timing


def _inputs(scratch: Path, spans: int) -> tuple[Path, Path]:
    ledger, traces = scratch / "grown-ledger.jsonl", scratch / "grown-spans.jsonl"
    write_grown_export(SAMPLES / SAMPLE, traces, spans)
    with ledger.open("w", encoding="utf-8") as file:
        file.writelines(f"{_capsule_of(record)}\n" for record in records_in([traces]) if isinstance(record, Span))
    return ledger, traces


def _capsule_of(span: Span) -> str:
    return produce(
        {
            "name": span.name,
            "trace_id": span.trace_id,
            "span_id": span.span_id,
            "parent_span_id": span.parent_span_id,
            "trace_flags": "01",
            "start_time": _TIME,
            "end_time": _TIME,
            "attributes": span.attributes,
            "resource": span.resource,
        },
        operator="example-org",
        developer="refund-pai@1.4.2",
    )
