"""What every recording shares: a scripted model, a shop's three tools, and an exporter that writes OTLP/JSON."""

import json
import os
import sqlite3
import sys
import threading
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from google.protobuf.json_format import MessageToDict
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import OsResourceDetector, ProcessResourceDetector, Resource, get_aggregated_resources
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult

MODEL = "model-small"
USER, SESSION, EMAIL = "cust-80412", "sess-5f1c9e", "ines.varga@example.com"
INSTRUCTIONS = "You handle refunds for a kitchen shop."
QUESTION = f"The kettle of order A-77310 leaks. Please refund it and write to Ines Varga at {EMAIL}."
# The tool calls of each turn, by the number of results that the model has seen.
TURNS = {
    0: ("get_order", {"order": "A-77310"}),
    1: ("issue_refund", {"order": "A-77310", "cents": 4990}),
    2: ("send_email", {"to": EMAIL, "text": "Your kettle has been refunded."}),
}


def get_order(order: str) -> dict:
    """Look up an order."""
    query = "SELECT ? AS id, 'kettle' AS item, 4990 AS cents"
    row = sqlite3.connect(":memory:").cursor().execute(query, [order]).fetchone()
    return dict(zip(("id", "item", "cents"), row, strict=True))


def issue_refund(order: str, cents: int) -> dict:
    """Pay an order back."""
    return httpx.post(f"{URL}/refunds?customer={USER}", json={"order": order, "cents": cents}).json()


def send_email(to: str, text: str) -> str:
    """Write to a customer."""
    raise ConnectionError(f"the mailbox of {to} is full")


TOOLS = (get_order, issue_refund, send_email)


class _Services(BaseHTTPRequestHandler):
    """OpenAI's chat completions, and the shop's payment service."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = _completion(request) if "messages" in request else {"refund": "re_60417", "state": "done"}
        is_streamed = request.get("stream")
        body = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n" if is_streamed else json.dumps(reply)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


def _completion(request):
    turn = sum(message["role"] == "tool" for message in request["messages"])
    message, reason = {"role": "assistant", "content": "Ines Varga has her money back."}, "stop"
    if turn in TURNS:
        function = {"name": TURNS[turn][0], "arguments": json.dumps(TURNS[turn][1])}
        call = {"index": 0, "id": f"call_{turn}", "type": "function", "function": function}
        message, reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    kind, member = ("chat.completion.chunk", "delta") if request.get("stream") else ("chat.completion", "message")
    return {
        "id": f"chatcmpl-Bq7xK2m{turn}",
        "object": kind,
        "created": 1790000000,
        "model": MODEL,
        "choices": [{"index": 0, member: message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 120 + turn, "completion_tokens": 17, "total_tokens": 137 + turn},
    }


class _ToFile(SpanExporter):
    def export(self, spans):
        def with_hex_ids(part):
            return part | {
                key: b64decode(part[key]).hex() for key in part if key.lower().endswith(("spanid", "traceid"))
            }

        text = json.dumps(MessageToDict(encode_spans(spans), use_integers_for_enums=True))
        with open(sys.argv[1], "a") as out:
            print(json.dumps(json.loads(text, object_hook=with_hex_ids)), file=out)
        return SpanExportResult.SUCCESS


_server = ThreadingHTTPServer(("127.0.0.1", 0), _Services)
threading.Thread(target=_server.serve_forever, daemon=True).start()
URL = f"http://127.0.0.1:{_server.server_port}"
os.environ.update(OPENAI_BASE_URL=URL, OPENAI_API_KEY="not-a-key", LITELLM_LOCAL_MODEL_COST_MAP="True")

_service = Resource.create({"service.name": "refund-agent", "service.version": "1.4.2"})
provider = TracerProvider(
    resource=get_aggregated_resources([ProcessResourceDetector(), OsResourceDetector()], _service)
)
provider.add_span_processor(BatchSpanProcessor(_ToFile()))
trace.set_tracer_provider(provider)

if __name__ == "__main__":
    # For a program in another language: serve until its stdin ends.
    print(
        json.dumps({"url": URL, "model": MODEL, "user": USER, "system": INSTRUCTIONS, "prompt": QUESTION}), flush=True
    )
    sys.stdin.read()
