"""Outside ledgers and exports, as they are and as other tools would save them."""

import json
from collections import Counter

import pytest
from msgspec.structs import astuple

from aac_conformance.producer.capsules import produce, seal
from aac_conformance.producer.spans import from_export
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.support.errors import CannotRun
from aac_conformance.traces import Span, records_in
from tests.audit.builders import BLOCK, SAVED, audited, capsule, digest, leaks_in, write

SPAN_COUNTS = {
    "opentelemetry-proto-trace.json": 1,
    "kagent-tempo-batches.json": 86,
    "kagent-jaeger-helm_2.json": 72,
    "otel-openai-v2.otlp.jsonl": 4,
    "otel-openai-v2.console.txt": 4,
}


def read_spans(path):
    return [record for record in records_in([path]) if isinstance(record, Span)]


@pytest.mark.parametrize("saved", SAVED)
def test_the_signed_ledger_passes(samples, tmp_path, saved):
    report = audited(tmp_path, SAVED[saved]((samples / "ledgers" / "capsule-emit-po-agent.jsonl").read_bytes()))
    assert (report["verdict"], report["ok"], report["signatures"]["valid"], report["findings"]) == ("pass", 3, 3, [])


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SPAN_COUNTS)
def test_every_span_is_read(samples, tmp_path, name, saved):
    path = samples / "traces" / name
    again = [astuple(span)[:12] for span in read_spans(write(tmp_path / name, SAVED[saved](path.read_bytes())))]
    assert len(again) == SPAN_COUNTS[name]
    assert again == [astuple(span)[:12] for span in read_spans(path)]


@pytest.mark.parametrize("saved", SAVED)
def test_a_private_format_is_refused_by_naming_ours(samples, tmp_path, saved):
    with pytest.raises(CannotRun, match=r"OTLP.*Tempo.*Jaeger.*console"):
        audited(tmp_path, [capsule()], SAVED[saved]((samples / "traces" / "any-agent-OPENAI_trace.json").read_bytes()))


def test_the_console_and_otlp_exports_agree(samples):
    console, otlp = (
        read_spans(samples / "traces" / f"otel-openai-v2.{form}") for form in ("console.txt", "otlp.jsonl")
    )
    assert [(*astuple(span)[:4], span.attributes, span.resource, span.tracestate) for span in console] == [
        (*astuple(span)[:4], span.attributes, span.resource, span.tracestate) for span in otlp
    ]


@pytest.mark.parametrize("policy", ["cautious", "assessed"])
@pytest.mark.parametrize("name", SPAN_COUNTS)
@pytest.mark.slow
def test_capsules_of_real_spans_join_with_no_false_alarm(samples, tmp_path, name, policy):
    path = samples / "traces" / name
    described = [from_export(span) for span in read_spans(path)]
    ledger = [produce(span, operator="kagent", developer="helm_agent", policy=policy) for span in described]
    report = audited(tmp_path, ledger, path.read_bytes())
    assert report["contemporaneous"]["joined"] == SPAN_COUNTS[name]
    assert leaks_in(report) == []


def test_a_session_id_in_a_real_span_name_is_found(samples, tmp_path):
    path = samples / "traces" / "kagent-tempo-batches.json"
    described = [from_export(span) for span in read_spans(path)]
    ledger = []
    for span in described:
        body = json.loads(produce(span, operator="kagent", developer="helm_agent", policy="assessed"))
        body[BLOCK_NAME]["span_name"] = span["name"]
        ledger.append(seal(json.dumps(body)))
    named = [line for line, span in enumerate(described, 1) if "/sessions/" in span["name"]]
    report = audited(tmp_path, ledger, path.read_bytes())
    assert leaks_in(report, "line", "path") == [(line, f"{BLOCK}/span_name") for line in named] != []


@pytest.mark.parametrize("name", ["kagent-tempo-batches.json", "kagent-jaeger-helm_2.json"])
def test_a_real_user_id_is_found(samples, tmp_path, name):
    path = samples / "traces" / name
    span = next(span for span in read_spans(path) if "kagent.user_id" in span.attributes)
    user, block = span.attributes["kagent.user_id"], {"trace_id": span.trace_id, "span_id": span.span_id}
    report = audited(tmp_path, [capsule(block=block, note=form) for form in (user, digest(user))], path.read_bytes())
    assert leaks_in(report) == [(1, "OTEL-NO-IDENTITY"), (2, "OTEL-NO-IDENTITY")]
    assert user not in json.dumps(report)


def test_upstreams_cases_get_upstreams_verdicts(samples, tmp_path):
    stores = [
        path for path in (samples / "upstream-capsules").glob("*/expected.json") if b'"results"' in path.read_bytes()
    ]
    for path in stores:
        expected = [result["ok"] for result in json.loads(path.read_bytes())["results"]]
        report = audited(tmp_path, path.with_name("input.json").read_bytes())
        assert (report["records"], report["ok"]) == (len(expected), sum(expected)), path.parent.name
    assert stores


@pytest.mark.parametrize("policy", ["cautious", "assessed"])
@pytest.mark.slow
def test_clean_ledgers_of_every_framework_have_no_leak_finding(samples, tmp_path, policy):
    exports = sorted((samples / "agents").glob("*.otlp.jsonl*"))
    for path in exports:
        described = [from_export(span) for span in read_spans(path)]
        ledger = [produce(span, operator="acme-retail", developer="refund_agent", policy=policy) for span in described]
        report = audited(tmp_path, ledger, path.read_bytes())
        assert (report["verdict"], report["spans_without_capsule"], leaks_in(report)) == ("pass", 0, []), path.name
    assert exports


@pytest.mark.parametrize(
    ("ledger", "export", "expected"),
    [
        ("nocontent.capsule-emit", "nocontent", {"BASE-TRUE-TO-ACTION": 2}),
        ("content.clear-ids", "content", {"OTEL-ASSESSMENT": 26}),
    ],
)
def test_real_ledgers_are_reconciled(samples, tmp_path, ledger, export, expected):
    files = [samples / "agents" / f"pydantic-ai-{name}.jsonl" for name in (f"{ledger}.ledger", f"{export}.otlp")]
    report = audited(tmp_path, *(path.read_bytes() for path in files))
    assert Counter(finding["requirement"] for finding in report["findings"]) == expected
