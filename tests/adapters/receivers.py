"""OTLP receivers on the loopback address, each with a habit that real pipelines have."""

import json
import threading
from contextlib import contextmanager
from hashlib import sha256

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from aac_conformance import api
from examples.otlp_receiver.receiver import Handler, Receiver
from tests.adapters.spans import PARTIES


@contextmanager
def running(receiver):
    thread = threading.Thread(target=receiver.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield receiver
    finally:
        receiver.shutdown()
        receiver.server_close()
        thread.join()


def is_marker(span):
    return "aac_conformance_marker" in span["name"]


class Scripted(Receiver):
    """It gives the answers in `script`, each a status, headers and a body, before it behaves again."""

    def __init__(self, ledger):
        super().__init__(ledger, 0)
        self.RequestHandlerClass = _ScriptedHandler
        self.script, self.requests, self.spans = [], [], []

    def consume(self, spans):
        self.spans += spans
        return super().consume(spans)


class _ScriptedHandler(Handler):
    def do_POST(self):
        self.server.requests.append((self.path, self.headers))
        if not self.server.script:
            super().do_POST()
            return
        self.rfile.read(int(self.headers["Content-Length"]))
        status, headers, body = self.server.script.pop(0)
        if status:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)


class ToolsOnly(Scripted):
    def consume(self, spans):
        return super().consume([span for span in spans if span["name"].startswith("execute_tool")])


class Pairwise(Scripted):
    def consume(self, spans):
        def keyed(value):
            return sha256(f"key {value}".encode()).hexdigest()[: len(value)]

        return super().consume([span | {name: keyed(span[name]) for name in ("trace_id", "span_id")} for span in spans])


class Twice(Scripted):
    def consume(self, spans):
        super().consume(spans)
        self.sealed.clear()
        return super().consume(spans)


class Rotating(Scripted):
    def consume(self, spans):
        if self.ledger.exists():
            self.ledger.rename(self.ledger.with_name(f"{self.ledger.name}.{10**6 + len(self.requests)}"))
        return super().consume(spans)


class Batching(Scripted):
    """It answers at once, and writes later: the newest span first, and with a pause after it."""

    def __init__(self, ledger):
        super().__init__(ledger)
        self._waiting, self._stopped = [], threading.Event()
        self._worker = threading.Thread(target=self._work)
        self._worker.start()

    def consume(self, spans):
        self._waiting += spans
        return ExportTraceServiceResponse()

    def server_close(self):
        self._stopped.set()
        self._worker.join()
        super().server_close()

    def _work(self):
        while not self._stopped.wait(0.03):
            batch = [self._waiting.pop(0) for _ in list(self._waiting)]
            super().consume(batch[-1:])
            self._stopped.wait(0.02)
            super().consume(batch[-2::-1])


class Chaining(Scripted):
    last_id = None

    def consume(self, spans):
        with self.ledger.open("a") as ledger:
            for span in spans:
                body = json.loads(api.produce(span, **PARTIES))
                if self.last_id:
                    body["chain"] = {"parent_capsule_id": self.last_id, "relation": "follows"}
                capsule = api.seal(json.dumps(body))
                self.last_id = json.loads(capsule)["capsule_id"]
                print(capsule, file=ledger)
        return ExportTraceServiceResponse()


class Anonymous(Scripted):
    def consume(self, spans):
        with self.ledger.open("a") as ledger:
            print(json.dumps({"capsule_id": "0" * 64}), file=ledger)
        return ExportTraceServiceResponse()


class Stalling(Scripted):
    """Once `stalled`, it takes spans and writes nothing."""

    stalled = False

    def consume(self, spans):
        return super().consume([] if self.stalled else spans)


class Losing(Scripted):
    def consume(self, spans):
        return super().consume([span for span in spans if is_marker(span)])
