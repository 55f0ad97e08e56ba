"""OTLP receivers on the loopback address, with the habits that real pipelines have."""

import random
import threading
from contextlib import contextmanager

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from examples.otlp_receiver.receiver import Handler, Receiver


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


class Scripted(Receiver):
    """Before it seals a request, it asks `answer`, which may give a status, headers and a body to send instead."""

    def __init__(self, ledger, answer=lambda handler: None):
        super().__init__(ledger, 0)
        self.RequestHandlerClass = _ScriptedHandler
        self.answer, self.requests, self.spans = answer, [], []

    def consume(self, spans):
        self.spans += spans
        return super().consume(spans)


class _ScriptedHandler(Handler):
    def do_POST(self):
        self.server.requests.append((self.path, self.headers))
        if not (answer := self.server.answer(self)):
            super().do_POST()
            return
        self.rfile.read(int(self.headers["Content-Length"]))
        status, headers, body = answer
        if status:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)


def in_turn(*answers):
    """These answers to the first requests. None lets a request through."""
    waiting = list(answers)
    return lambda handler: waiting.pop(0) if waiting else None


class Rotating(Scripted):
    def consume(self, spans):
        if self.ledger.exists():
            self.ledger.rename(self.ledger.with_name(f"{self.ledger.name}.{10**6 + len(self.requests)}"))
        return super().consume(spans)


class Batching(Scripted):
    """It answers at once, and seals what has gathered at each flush, in any order."""

    period = 0.2

    def __init__(self, ledger):
        super().__init__(ledger)
        self.flushes = 0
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

    def flush(self, batch):
        super().consume(random.Random(0).sample(batch, len(batch)))

    def _work(self):
        while not self._stopped.wait(self.period):
            if batch := [self._waiting.pop(0) for _ in list(self._waiting)]:
                self.flushes += 1
                self.flush(batch)


class SlowJobs(Batching):
    """Background workers, whose every hundredth job ends well after later ones."""

    period = 0.02

    def flush(self, batch):
        super().flush([span for number, span in enumerate(batch) if number % 100 != 1])
        threading.Timer(0.6, super().flush, [batch[1::100]]).start()


class Stalling(Scripted):
    """After its first `limit` requests, it takes spans and writes nothing."""

    limit = 2

    def consume(self, spans):
        return super().consume(spans if len(self.requests) <= self.limit else [])


class Silent(Stalling):
    limit = 0
