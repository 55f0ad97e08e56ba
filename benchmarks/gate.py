"""`gate` on a real framework's export, against a bare parse, and on a million spans of several shapes."""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.gate_inputs import SHAPES, write_export
from benchmarks.grown_export import SAMPLE, write_grown_export
from benchmarks.measure import COMMAND, Timing, show, timed

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"
SPANS_TIMED, MILLION = 50_000, 1_000_000
SPANS_A_COPY, MODEL_CALLS_A_COPY = 26, 11
_PARSE = "import sys, pathlib, benchmarks.grown_export as grown; grown.parse_bare(pathlib.Path(sys.argv[1]))"


def main(scratch: Path) -> bool:
    met = [_contract_events(scratch, shape) for shape in SHAPES]
    if (SAMPLES / SAMPLE).exists():
        met += [_speed(scratch), _memory(scratch)]
    else:
        show("gate, a framework's export", "skipped: ../shared/samples is absent")
    return all(met)


def _speed(scratch: Path) -> bool:
    traces = scratch / "gate-spans.jsonl"
    write_grown_export(SAMPLES / SAMPLE, traces, SPANS_TIMED)
    bare = timed([sys.executable, "-c", _PARSE, traces], cwd=ROOT).seconds
    seconds = _gate_grown(traces, SPANS_TIMED, repeat=3).seconds
    figure = f"{seconds:.1f} s, {seconds / bare:.1f}x a bare parse"
    return show(f"gate, {SPANS_TIMED:,} spans of pydantic-ai", figure, target="5x", met=seconds <= 5 * bare)


def _memory(scratch: Path) -> bool:
    traces = scratch / "gate-spans.jsonl"
    write_grown_export(SAMPLES / SAMPLE, traces, MILLION)
    timing = _gate_grown(traces, MILLION, repeat=1)
    figure = f"{timing.seconds:.1f} s, {timing.peak_megabytes:,.0f} MB"
    return show(f"gate, {MILLION:,} spans of pydantic-ai", figure, target="500 MB", met=timing.peak_megabytes < 500)


def _contract_events(scratch: Path, shape: str) -> bool:
    tenth, whole = (_gate_generated(scratch, shape, spans) for spans in (MILLION // 10, MILLION))
    figure = f"{whole.seconds:.1f} s, {whole.peak_megabytes:,.0f} MB, {whole.seconds / tenth.seconds:.1f}x a tenth"
    # A task is judged whole, so one of a million spans is held whole.
    megabytes = 500 if shape == "many tasks" else 2000
    met = whole.seconds < 60 and whole.peak_megabytes < megabytes
    return show(f"gate, {MILLION:,} spans, {shape}", figure, target=f"60 s, {megabytes:,} MB", met=met)


def _gate_grown(traces: Path, spans: int, repeat: int) -> Timing:
    timing, report = _gate(traces, repeat)
    if report["totals"]["model_calls"] // MODEL_CALLS_A_COPY != spans // SPANS_A_COPY:
        raise SystemExit(f"gate miscounted the model calls in {spans:,} spans")
    return timing


def _gate_generated(scratch: Path, shape: str, spans: int) -> Timing:
    traces = scratch / "gate-spans.jsonl"
    planted = len(range(0, write_export(traces, shape, spans), 100))
    timing, report = _gate(traces, repeat=1)
    if (found := report["executed_policy_violations"]) != planted:
        raise SystemExit(f"gate found {found} of {planted} planted violations in {shape}")
    return timing


def _gate(traces: Path, repeat: int) -> tuple[Timing, Any]:
    """The export is deleted afterwards, since it may take gigabytes."""
    report, page = traces.with_name("gate.json"), traces.with_name("gate.html")
    timing = timed([COMMAND, "gate", traces, "--json", report, "--html", page], expect=1, repeat=repeat)
    traces.unlink()
    return timing, json.loads(report.read_bytes())
