import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from aac_conformance.operate.gate import html, terminal
from aac_conformance.operate.gate.report import GateReport
from aac_conformance.operate.gate.vocabulary import FIELDS as READ_FIELDS
from aac_conformance.support.schemas import schema, violation
from tests.gate.telemetry import FIELDS, allowed, blocked, completed, proposed, result_of, span, task, validated, write


def test_what_was_not_shown_stops_the_release_unless_it_is_excused(cli, tmp_path):
    spans = task(proposed(), allowed(), completed(), validated(), form="spans")
    files = write(tmp_path / "a b.jsonl", spans[3:]), write(tmp_path / "c.jsonl", spans[:4])
    assert cli("gate", *files, "--json", "gate.json").returncode == 1
    report = json.loads((tmp_path / "gate.json").read_text())
    assert (report["verdict"], report["spans"], report["accepted"]) == ("incomplete", 6, 1)
    again = cli("gate", *files, "--allow-not-shown", "--baseline", "gate.json", "--json", "gate.json")
    assert (again.returncode, "unchanged" in again.stdout, "INCOMPLETE" in again.stdout) == (0, True, True)


def test_a_failure_is_never_excused(cli, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    assert cli("gate", "empty.jsonl", "--allow-not-shown").returncode == 1


@pytest.mark.parametrize(("arguments", "cause"), [(["absent"], "cannot read"), (["a", "--json", "a"], "cannot write")])
def test_it_cannot_run(cli, arguments, cause):
    done = cli("gate", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "name",
    [
        "kagent-jaeger-helm_2.json",
        "kagent-tempo-batches.json",
        "otel-openai-v2.otlp.jsonl",
        "otel-openai-v2.console.txt",
    ],
)
def test_real_exports_fail_on_content_and_repeat_none_of_it(cli, samples, tmp_path, name):
    done = cli("gate", samples / "traces" / name, "--json", "gate.json", "--html", "gate.html")
    text = (tmp_path / "gate.json").read_text()
    checks = json.loads(text)["checks"]
    assert (done.returncode, checks["contract"], checks["privacy"]) == (1, "not-shown", "fail")
    assert "holds raw content; turn content capture off" in done.stdout
    written = done.stdout + text + (tmp_path / "gate.html").read_text(encoding="utf-8")
    assert not [value for value in ("example.com", "user-8841", "ctx-", "Helm", "A-1042") if value in written]


def test_an_output_never_replaces_a_ledger(cli, tmp_path):
    (tmp_path / "led").mkdir()
    (tmp_path / "led" / "ledger.jsonl").write_text("{}\n")
    arguments = "gate", write(tmp_path / "traces.jsonl", task()), "--ledger", "led", "--json"
    assert cli(*arguments, "led/ledger.jsonl").returncode == 2
    assert (tmp_path / "led" / "ledger.jsonl").read_text() == "{}\n"
    assert [cli(*arguments, "led/gate.json").returncode for _ in range(2)] == [1, 1]


def test_a_check_at_a_time(cli, tmp_path):
    traces = write(tmp_path / "traces.jsonl", task(proposed(), blocked(), completed()))
    adopted = cli("gate", traces, "--require", "privacy")
    assert (adopted.returncode, adopted.stdout.splitlines()[-1][:4]) == (0, "FAIL")
    assert cli("gate", traces, "--require", "privacy", "--require", "policy").returncode == 1
    assert "needs --ledger" in cli("gate", traces, "--require", "ledger").stderr


def test_the_reports_type_and_schema_have_the_same_members():
    assert GateReport.__annotations__.keys() == schema("gate-report")["properties"].keys()


scalars = st.sampled_from(["block", "error", "t1", "{", "\ud800", "1e999", 10**400, 5e-324]) | st.text(max_size=5)
values = st.recursive(
    scalars | st.none() | st.booleans() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["cost", "\udfff"]), inner),
    max_leaves=3,
)
attributes = st.dictionaries(
    st.sampled_from([*READ_FIELDS, "user.id", "prompt", "url.query", "gen_ai.request.model"]), values, max_size=3
)
times = st.sampled_from([0, 1, 2, 3, -1, 10**13, 10**400])
events = st.builds(lambda name, own: (name, FIELDS[name] | own), st.sampled_from(list(FIELDS)), attributes)
OPERATIONS = [("x", {"openinference.span.kind": kind}) for kind in ("AGENT", "CHAIN", "LLM", "TOOL")]
ids = st.sampled_from([f"{number:016x}" for number in range(1, 5)])


@st.composite
def spans(draw):
    name, own = draw(events | st.sampled_from([("planning", {}), *OPERATIONS]))
    held = draw(st.lists(st.tuples(times, events), max_size=5))
    made = span(
        name,
        None,
        held,
        at=draw(times),
        until=draw(times),
        attributes=draw(st.just({"task_id": "t1"}) | attributes) | own,
    )
    return replace(made, trace_id="1" * 32, span_id=draw(ids), parent_span_id=draw(ids), resource=draw(attributes))


@settings(max_examples=100)
@given(st.lists(spans(), max_size=5))
def test_any_spans_give_a_valid_report(export):
    result = result_of(export)
    report = result.report
    assert violation(json.loads(json.dumps(report, allow_nan=False)), "gate-report") is None
    assert report["verdict"].upper().encode() in terminal.render(report).encode()
    assert b"Release gate" in html.render(result).encode()
