import pytest

from tests.audit.builders import TRACE, audited, capsule, digest, disposed, found, json_lines, otlp, span, span_id

TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund"}
MODEL = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
DEFERRED = {**TOOL, "pydantic_ai.tool.deferral.name": "ApprovalRequired"}


def call(start_ns, attributes=TOOL, number=0, **members):
    return span(number, attributes, startTimeUnixNano=str(start_ns), endTimeUnixNano=str(start_ns + 500), **members)


def test_only_a_tool_call_without_a_capsule_warns_and_its_span_is_named(tmp_path):
    report = audited(tmp_path, [capsule(0)], [otlp(span(0, TOOL), span(1)), otlp(span(2, TOOL)), otlp(span(3, MODEL))])
    counts = [report[f"{what}_without_capsule"] for what in ("spans", "tool_calls", "model_calls")]
    assert (report["verdict"], counts) == ("pass", [2, 1, 1])
    assert found(report, "line", "requirement", "trace", "span") == [(2, "BASE-EVERY-VERDICT", TRACE, span_id(2))]


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("issue_refund", "it (tool issue_refund)"),
        ("sendPayment", "it (tool sendPayment)"),
        ("notify_marit_olsen_42", "it (tool notify_*_*_*)"),
        ("write to ola@fjell.example", "records it"),
    ],
)
def test_a_tool_without_a_capsule_is_named_as_far_as_that_is_safe(tmp_path, name, ending):
    report = audited(tmp_path, [capsule(0)], [otlp(span(0), span(1, {**TOOL, "gen_ai.tool.name": name}))])
    assert dict(found(report, "requirement", "message"))["BASE-EVERY-VERDICT"].endswith(ending)


@pytest.mark.parametrize(
    ("ledger", "status", "expected"),
    [
        ([disposed(0, "blocked")], 0, [("/disposition/verdict_class", "must")]),
        ([capsule(0, effect={"status": "planned"})], 0, [("/effect/status", "must")]),
        ([disposed(0, "blocked")], 2, [("/disposition/verdict_class", "should")]),
        ([disposed(0, "deferred"), disposed(0, "executed")], 0, []),
    ],
    ids=["blocked", "planned", "the error may be the block", "deferred and then executed"],
)
def test_a_capsule_that_says_a_call_did_not_run(tmp_path, ledger, status, expected):
    report = audited(tmp_path, ledger, [otlp(span(0, TOOL, status={"code": status}))])
    assert found(report, "path", "level") == expected


@pytest.mark.parametrize(("capsules", "verdict", "missing"), [(1, "fail", 2), (3, "pass", 0)])
@pytest.mark.parametrize(
    "spans",
    [
        [call(1_000_000_123 + 40_000 * number) for number in range(3)],
        [call(10**9, {**TOOL, "gen_ai.tool.call.id": f"call_{number}"}) for number in range(3)],
    ],
    ids=["by start", "by call id"],
)
def test_different_calls_that_share_ids_each_need_a_capsule(tmp_path, spans, capsules, verdict, missing):
    ledger = [capsule(0, action_id=f"refund-{number}") for number in range(capsules)]
    report = audited(tmp_path, ledger, [otlp(one) for one in spans])
    assert (report["verdict"], report["tool_calls_without_capsule"]) == (verdict, missing)
    assert set(found(report)) == {(2, "AUDIT-DISTINCT-IDS"), (3, "AUDIT-DISTINCT-IDS")}


@pytest.mark.parametrize("start_ns", [1_234_567_891, 1_234_567_000, 1_234_568_000, 1_234_000_000])
def test_a_span_exported_twice_is_one_span_however_its_time_was_rounded(tmp_path, start_ns):
    assert audited(tmp_path, [capsule(0)], [otlp(call(1_234_567_891)), otlp(call(start_ns))])["findings"] == []


@pytest.mark.parametrize(("sealed", "missing"), [(0, 0), (1, 0), (2, 1)])
def test_one_capsule_covers_every_span_of_a_call(tmp_path, sealed, missing):
    export = [otlp(span(1, MODEL, parentSpanId=span_id(0))), otlp(span(0, MODEL), span(2))]
    assert audited(tmp_path, [capsule(sealed)], export)["spans_without_capsule"] == missing


def test_a_call_that_names_its_capsule_has_one(tmp_path):
    record = capsule(block=None)
    export = otlp(span(0, {**TOOL, "aac.capsule_id": record["capsule_id"]}))
    assert audited(tmp_path, [record], [export, export])["spans_without_capsule"] == 0


def test_executed_for_a_call_that_did_not_run(tmp_path):
    ledger = [disposed(0, "executed"), disposed(1, "executed"), disposed(2, "deferred")]
    report = audited(tmp_path, ledger, [otlp(span(0, TOOL), span(1, DEFERRED), span(2, DEFERRED))])
    assert found(report, "line", "requirement", "level") == [(2, "BASE-TRUE-TO-ACTION", "should")]


def test_a_clear_trace_id_warns_only_if_its_trace_holds_identity(tmp_path):
    other = "5" * 32
    ledger = [capsule(0), capsule(0, block={"trace_id": digest(TRACE)}), capsule(0, block={"trace_id": other})]
    report = audited(tmp_path, ledger, [otlp(span(0), span(1, {"user.id": "u-4417"}), span(0, traceId=other))])
    assert found(report, "line", "requirement", "level") == [(1, "OTEL-ASSESSMENT", "should")]


@pytest.mark.parametrize(
    "export",
    [
        json_lines(otlp(span(0)), otlp(span(1, droppedAttributesCount=1))),
        json_lines(otlp(span(0)), otlp(span(1, droppedEventsCount=1))),
        json_lines(otlp(span(0)), otlp(span(1)))[:-20],
    ],
)
def test_an_export_with_a_gap_does_not_pass(tmp_path, export):
    report = audited(tmp_path, [capsule(0)], export)
    assert (report["verdict"], report["gaps"], report["contemporaneous"]["joined"]) == ("fail", 1, 1)
    assert found(report) == [(2, "AUDIT-WHOLE-EXPORT")]
