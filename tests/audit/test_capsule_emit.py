"""A ledger and exports that capsule-emit and the OpenTelemetry SDK really wrote."""

import json

import pytest
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from aac_conformance.operate.audit.run import audit
from tests.audit.builders import digest, found, write

pytestmark = [pytest.mark.peers, pytest.mark.parametrize("clear", [False, True], ids=["digest", "clear"])]

USER = "marit.olsen@fjord.example"
NOTE = "Leave the parcel with the neighbour at number 14"


@pytest.fixture
def emit(tmp_path, monkeypatch, clear):
    """Runs an agent span with one tool span for each set of attributes. Gives the ledger and two exports."""
    monkeypatch.setenv("CAPSULE_WITNESS", "off")
    pytest.importorskip("capsule_emit")
    from capsule_emit.otel import CapsuleOTelSpanExporter

    def run(*tools):
        ledger, kept, provider = tmp_path / "ledger", InMemorySpanExporter(), TracerProvider()
        sealer = CapsuleOTelSpanExporter(
            operator="northwind", developer="agent@1", ledger=str(ledger), anchor=False, clear_trace_context=clear
        )
        for exporter in (sealer, kept):
            provider.add_span_processor(SimpleSpanProcessor(exporter))
        tracer = provider.get_tracer("test")
        call = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.arguments": json.dumps({"note": NOTE})}
        with tracer.start_as_current_span("invoke_agent", attributes={"enduser.id": USER}):
            for attributes in tools:
                tracer.start_span("execute_tool ship", attributes={**call, **attributes}).end()
        spans = kept.get_finished_spans()
        protobuf = write(tmp_path / "spans.pb", encode_spans(spans).SerializeToString())
        return ledger, [protobuf, write(tmp_path / "spans.txt", "\n".join(span.to_json() for span in spans))]

    return run


def test_everything_joins(emit, clear):
    ledger, exports = emit({"gen_ai.tool.name": "ship"}, {"gen_ai.response.id": "resp-1", "session.id": "s-551203"})
    for export in exports:
        report = audit([ledger], [export]).as_json()
        assert (report["verdict"], report["spans"]) == ("pass", 3)
        # The trace holds a user's id, so its ids are not for a Capsule in clear.
        assert {finding["requirement"] for finding in report["findings"]} == ({"OTEL-ASSESSMENT"} if clear else set())
        assert (report["contemporaneous"], report["signatures"]["valid"]) == ({"records": 3, "joined": 3}, 3)


def test_planted_leaks_are_found(emit):
    # The exporter trusts these attributes: it copies the first two, and digests the third.
    ledger, exports = emit(
        {"gen_ai.agent.id": USER},
        {"gen_ai.agent.name": digest(NOTE)},
        {"gen_ai.response.id": USER},
        {"gen_ai.tool.name": NOTE},
    )
    for export in exports:
        report = audit([ledger], [export]).as_json()
        leaks = sorted(leak for leak in found(report) if leak[1] != "OTEL-ASSESSMENT")
        assert leaks == list(enumerate(["OTEL-NO-IDENTITY", "OTEL-NO-CONTENT"] * 2, 1))
        assert (report["verdict"], report["failed"]) == ("fail", 0)
