import pytest

from aac_conformance.support.errors import CannotRun
from tests.audit.builders import BACKFILL, TRACE, audited, capsule, digest, found, otlp, signed, span, span_id


def naming(number, record):
    return span(number, {"aac.capsule_id": record["capsule_id"]})


def test_joins_on_clear_digested_and_mixed_ids(tmp_path):
    ledger = [
        capsule(0),
        capsule(1, block={"trace_id": digest(TRACE), "span_id": digest(span_id(1))}),
        capsule(2, block={"trace_id": digest(TRACE)}, provenance_mode=BACKFILL),
    ]
    report = audited(tmp_path, ledger, [otlp(*map(span, range(5)))])
    assert (report["spans"], report["findings"]) == (5, [])
    assert (report["contemporaneous"], report["backfilled"]) == (
        {"records": 2, "joined": 2},
        {"records": 1, "joined": 1},
    )


@pytest.mark.parametrize("block", [None, {"trace_id": "9" * 32, "span_id": "8" * 16}], ids=["no block", "pairwise ids"])
def test_joins_back_through_the_span_attribute(tmp_path, block):
    record = capsule(block=block)
    report = audited(tmp_path, [record], [otlp(naming(0, record))])
    assert (report["contemporaneous"]["joined"], report["findings"]) == (1, [])


def test_reports_what_is_left_over_on_each_side_and_passes(tmp_path):
    report = audited(tmp_path, [capsule(0), capsule(1)], [otlp(span(0)), otlp(naming(7, capsule(7)))])
    assert (report["verdict"], report["capsules_without_span"], report["spans_naming_unknown_capsules"]) == (
        "pass",
        1,
        1,
    )
    assert found(report, "file", "line", "requirement") == [
        (str(tmp_path / "ledger"), 2, "OTEL-IDS-JOINABLE"),
        (str(tmp_path / "traces"), 2, "OTEL-REVERSE-JOIN"),
    ]


def test_the_same_span_id_in_another_trace_does_not_join(tmp_path):
    assert audited(tmp_path, [capsule()], [otlp(span(traceId="1" * 32))])["contemporaneous"]["joined"] == 0


@pytest.mark.parametrize("named", [capsule(1), capsule(9)], ids=["another span's", "unknown"])
def test_a_mismatched_id_is_the_spans_defect(tmp_path, named):
    report = audited(tmp_path, [capsule(0), capsule(1)], [otlp(naming(0, named), span(1))])
    assert (report["verdict"], report["contemporaneous"]["joined"], report["mismatched_ids"]) == ("pass", 2, 1)
    assert found(report, "file", "requirement") == [(str(tmp_path / "traces"), "OTEL-SPAN-ADVISORY")]


@pytest.mark.parametrize("block", [(), None], ids=["block", "no block"])
def test_an_edited_record_is_blamed_and_its_span_is_not(tmp_path, block):
    record = signed(capsule(0, block=block))
    report = audited(tmp_path, [{**record, "operator": "contoso"}], [otlp(naming(0, record))])
    assert found(report, "requirement") == [("BASE-ENVELOPE-PAYLOAD",), ("BASE-ID",)]
    signature, wrong_id = report["findings"]
    assert wrong_id["right_id"] == capsule(0, block=block, operator="contoso")["capsule_id"]
    assert "changed after it was signed" in signature["message"]
    assert report["contemporaneous"]["joined"] == 1


def test_nor_is_the_span_blamed_if_the_edited_record_was_given_a_new_id(tmp_path):
    record = signed(capsule(0))
    report = audited(tmp_path, [record | capsule(0, operator="contoso")], [otlp(naming(0, record))])
    assert found(report, "requirement") == [("BASE-ENVELOPE-PAYLOAD",)]
    assert "changed after it was signed" in report["findings"][0]["message"]


def test_a_span_with_two_capsules_may_name_either(tmp_path):
    second = capsule(0, action_id="confirmation")
    assert audited(tmp_path, [capsule(0), second], [otlp(naming(0, second))])["findings"] == []


def test_flags_and_tracestate_are_no_evidence(tmp_path):
    record = capsule(block={"trace_flags": "03", "tracestate_digest": digest("a=1, b=2")})
    assert audited(tmp_path, [record], [otlp(span(flags=256, traceState="a=1,b=2"))])["findings"] == []


@pytest.mark.parametrize(
    ("parent", "levels"), [(span_id(5), []), (digest(span_id(5)), []), (span_id(6), [("should",)])]
)
def test_another_parent_warns(tmp_path, parent, levels):
    report = audited(tmp_path, [capsule(block={"parent_span_id": parent})], [otlp(span(parentSpanId=span_id(5)))])
    assert found(report, "level") == levels


def test_traces_without_a_span_check_nothing_and_are_refused(tmp_path):
    with pytest.raises(CannotRun, match="no span in"):
        audited(tmp_path, [capsule()], [otlp()])
