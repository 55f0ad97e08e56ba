"""`gate` on a real framework's export, against a bare parse, and on a million spans of several shapes."""

import json
from pathlib import Path

from benchmarks.gate_inputs import SHAPES, write_export
from benchmarks.grown_export import SAMPLE, piped_export
from benchmarks.grown_timing import MILLION, SPANS_TIMED, against_a_bare_parse
from benchmarks.measure import COMMAND, show, timed
from benchmarks.memory import Watched, watched

SPANS_A_COPY, MODEL_CALLS_A_COPY = 26, 11


def main(scratch: Path) -> bool:
    met = [_contract_events(scratch, shape) for shape in SHAPES]
    if SAMPLE.exists():
        met += [_speed(scratch), _memory(scratch)]
    else:
        show("gate, a framework's export", "skipped: ../shared/samples is absent")
    return all(met)


def _speed(scratch: Path) -> bool:
    def seconds_for(export: Path, repeat: int) -> float:
        timing = timed(_gate(export, scratch), expect=1, repeat=repeat)
        _check_model_calls(scratch, SPANS_TIMED)
        return timing.seconds

    return against_a_bare_parse("gate", seconds_for, scratch)


def _memory(scratch: Path) -> bool:
    with piped_export(MILLION) as export:
        seconds, megabytes = watched(_gate(Path("-"), scratch), expect=1, stdin=export)
    _check_model_calls(scratch, MILLION)
    figure = f"{seconds:.0f} s, {megabytes:,.0f} MB in all processes"
    return show(f"gate, {MILLION:,} spans of pydantic-ai, piped", figure, target="500 MB", met=megabytes < 500)


def _contract_events(scratch: Path, shape: str) -> bool:
    tenth, whole = (_gate_generated(scratch, shape, spans) for spans in (MILLION // 10, MILLION))
    growth = whole.seconds / tenth.seconds
    figure = f"{whole.seconds:.1f} s, {whole.megabytes_in_all:,.0f} MB in all, {growth:.1f}x a tenth"
    # A task is judged whole, so one of a million spans is held whole.
    megabytes = 500 if shape == "many tasks" else 2000
    met = whole.seconds < 60 and whole.megabytes_in_all < megabytes
    return show(f"gate, {MILLION:,} spans, {shape}", figure, target=f"60 s, {megabytes:,} MB", met=met)


def _gate_generated(scratch: Path, shape: str, spans: int) -> Watched:
    export = scratch / "gate-spans.jsonl"
    planted = len(range(0, write_export(export, shape, spans), 100))
    run = watched(_gate(export, scratch), expect=1)
    export.unlink()
    found = json.loads((scratch / "gate.json").read_bytes())["executed_policy_violations"]
    if found != planted:
        raise SystemExit(f"gate found {found} of {planted} planted violations in {shape}")
    return run


def _gate(export: Path, scratch: Path) -> list[object]:
    return [COMMAND, "gate", export, "--json", scratch / "gate.json", "--html", scratch / "gate.html"]


def _check_model_calls(scratch: Path, spans: int) -> None:
    model_calls = json.loads((scratch / "gate.json").read_bytes())["totals"]["model_calls"]
    if model_calls // MODEL_CALLS_A_COPY != spans // SPANS_A_COPY:
        raise SystemExit(f"gate miscounted the model calls in {spans:,} spans")
