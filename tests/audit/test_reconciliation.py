import pytest

from tests.audit.builders import TRACE, audited, capsule, digest, found, json_lines, otlp, span, span_id

TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund"}
MODEL = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
DEFERRED = {**TOOL, "pydantic_ai.tool.deferral.name": "ApprovalRequired"}


def disposed(number, verdict_class):
    disposition = {"decision": "accept", "approver": "policy", "human_disposed": False, "verdict_class": verdict_class}
    return capsule(number, disposition=disposition)


def test_calls_without_a_capsule_are_counted_and_warned_of(tmp_path):
    report = audited(tmp_path, [capsule(0)], [otlp(span(0, TOOL), span(1)), otlp(span(2, TOOL)), otlp(span(3, MODEL))])
    assert (report["verdict"], report["spans_without_capsule"]) == ("pass", 2)
    assert found(report) == [(2, "BASE-EVERY-VERDICT"), (3, "BASE-EVERY-VERDICT")]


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
