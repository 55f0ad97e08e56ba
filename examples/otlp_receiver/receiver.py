"""An OTLP/HTTP receiver on the loopback address that seals GenAI spans:  python receiver.py LEDGER [PORT]

It prints its URL, and is a subject for `aac-conformance run --otlp`. Port 0 takes any free port.
"""

import base64
import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from aac_conformance import api

OPERATOR, DEVELOPER = "example-org", "refund-agent@1.4.2"


class Receiver(HTTPServer):
    def __init__(self, ledger: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.ledger = ledger
        self.sealed: set[tuple[str, str]] = set()  # OTLP clients send a batch again when its answer is lost.
        self.url = f"http://127.0.0.1:{self.server_port}/v1/traces"

    def consume(self, spans: list[dict[str, Any]]) -> ExportTraceServiceResponse:
        response, capsules = ExportTraceServiceResponse(), []
        for span in spans:
            action = span["trace_id"], span["span_id"]
            if action in self.sealed or "gen_ai.operation.name" not in span["attributes"]:
                continue
            try:
                capsules.append(api.produce(span, operator=OPERATOR, developer=DEVELOPER))
                self.sealed.add(action)
            except api.Refused as refusal:
                response.partial_success.rejected_spans += 1
                response.partial_success.error_message = str(refusal)
        self.append(capsules)
        return response

    def append(self, capsules: list[str]) -> None:
        with self.ledger.open("a", encoding="utf-8") as ledger:
            ledger.writelines(f"{capsule}\n" for capsule in capsules)


class Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":  # As the Collector sends by default.
            sent = gzip.decompress(sent)
        is_json = self.headers.get_content_type() == "application/json"
        request = from_json(sent) if is_json else ExportTraceServiceRequest.FromString(sent)
        response = self.server.consume(list(spans_in(request)))
        body = json_format.MessageToJson(response).encode() if is_json else response.SerializeToString()
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_json else "application/x-protobuf")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A run makes thousands of requests."""


def from_json(body: bytes) -> ExportTraceServiceRequest:
    """OTLP/JSON has ids in hex, where protobuf's own JSON has base64."""

    def with_base64_ids(members: dict[str, Any]) -> dict[str, Any]:
        ids = members.keys() & {"traceId", "spanId", "parentSpanId"}
        return members | {name: base64.b64encode(bytes.fromhex(members[name])).decode() for name in ids}

    parsed = json.loads(body, object_hook=with_base64_ids)
    return json_format.ParseDict(parsed, ExportTraceServiceRequest(), ignore_unknown_fields=True)


def spans_in(request: ExportTraceServiceRequest) -> Iterator[dict[str, Any]]:
    for resource_spans in request.resource_spans:
        resource = as_dict(resource_spans.resource.attributes)
        for span in (span for scope_spans in resource_spans.scope_spans for span in scope_spans.spans):
            # The Python SDK leaves the low byte at zero for a sampled span, so zero says nothing.
            flags = {"trace_flags": f"{span.flags & 0xFF:02x}"} if span.flags & 0xFF else {}
            yield flags | {
                "name": span.name,
                "trace_id": span.trace_id.hex(),
                "span_id": span.span_id.hex(),
                "parent_span_id": span.parent_span_id.hex(),
                "tracestate": span.trace_state,
                "end_time": datetime.fromtimestamp(span.end_time_unix_nano / 1e9, timezone.utc).isoformat(),
                "attributes": as_dict(span.attributes),
                "resource": resource,
                "status": {"code": span.status.code},
            }


def as_dict(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: as_value(pair.value) for pair in pairs}


def as_value(value: AnyValue) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [as_value(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return as_dict(value.kvlist_value.values)
    return getattr(value, kind) if kind else None


if __name__ == "__main__":
    with Receiver(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 4318) as receiver:
        print(receiver.url, flush=True)
        receiver.serve_forever()
