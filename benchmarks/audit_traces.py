"""`audit --traces` on a real framework's export, with a Capsule for each span: its speed, and its memory."""

import json
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import orjson

from aac_conformance.api import produce
from aac_conformance.profile.block import BLOCK_NAME, digest_of
from aac_conformance.profile.canonical import derive_id
from aac_conformance.traces import Span, records_in
from benchmarks.grown_export import SAMPLE, new_value, piped_export
from benchmarks.grown_timing import MILLION, SPANS_TIMED, against_a_bare_parse
from benchmarks.measure import COMMAND, show, timed
from benchmarks.memory import watched

_TIME = "2026-09-14T10:00:00Z"


def with_traces(scratch: Path) -> list[bool]:
    if not SAMPLE.exists():
        show("audit, with a framework's export", "skipped: ../shared/samples is absent")
        return []
    return [_speed(scratch), _memory(scratch)]


def _speed(scratch: Path) -> bool:
    ledger, report = _ledger(scratch, SPANS_TIMED), scratch / "audit.json"

    def seconds_for(export: Path, repeat: int) -> float:
        timing = timed([COMMAND, "audit", ledger, "--traces", export, "--json", report], repeat=repeat)
        _check(report, SPANS_TIMED)
        return timing.seconds

    return against_a_bare_parse("audit", seconds_for, scratch, [ledger])


def _memory(scratch: Path) -> bool:
    ledger, report = _ledger(scratch, MILLION), scratch / "audit.json"
    with piped_export(MILLION) as export:
        seconds, megabytes = watched([COMMAND, "audit", ledger, "--traces", "-", "--json", report], stdin=export)
    _check(report, MILLION)
    figure = f"{seconds:.0f} s, {megabytes:,.0f} MB in all processes"
    return show(f"audit, {MILLION:,} spans of pydantic-ai, piped", figure, target="500 MB", met=megabytes < 500)


def _check(report_file: Path, spans: int) -> None:
    report = json.loads(report_file.read_bytes())
    if report["contemporaneous"]["joined"] != spans or report["findings"]:
        raise SystemExit(f"the audit of {spans:,} clean Capsules did not join them all, or has findings")


def _ledger(scratch: Path, spans: int) -> Path:
    """Written on first use."""
    path = scratch / f"grown-ledger-{spans}.jsonl"
    if not path.exists():
        draft = path.with_suffix(".part")
        with draft.open("wb") as file:
            file.writelines(islice(_grown_capsules(), spans))
        draft.replace(path)
    return path


def _grown_capsules() -> Iterator[bytes]:
    """One for each grown span. To produce a million would take minutes, so the sample's own are given new ids."""
    originals = [(span, _capsule_of(span)) for span in records_in([SAMPLE]) if isinstance(span, Span)]
    for copy in count():
        for span, capsule in originals:
            ids = {"trace_id": span.trace_id, "span_id": span.span_id, "parent_span_id": span.parent_span_id}
            capsule[BLOCK_NAME] |= {name: digest_of(new_value("id", old, copy)) for name, old in ids.items() if old}
            capsule["action_id"] = f"otel/{digest_of(f'action {copy} {span.span_id}')[:32]}"
            if "request_digest" in capsule["effect"]:
                capsule["effect"]["request_digest"] = digest_of(f"request {copy} {span.span_id}")
            capsule["capsule_id"] = derive_id(capsule)
            yield orjson.dumps(capsule, option=orjson.OPT_APPEND_NEWLINE)


def _capsule_of(span: Span) -> Any:
    text = produce(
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
    return json.loads(text)
