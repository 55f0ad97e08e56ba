"""A WSGI application for gunicorn. Each request makes one tool call, and answers once that call's span has ended."""

import os
import random

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from aac_conformance import api

processor = api.CapsuleSpanProcessor(
    os.environ["LEDGER"], key=Ed25519PrivateKey.generate(), operator="example-org", developer="agent@1"
)
provider = TracerProvider(ALWAYS_ON)
provider.add_span_processor(processor)
tracer = provider.get_tracer("agent")


def abandoned_stream():
    span = tracer.start_span("chat", attributes={"gen_ai.operation.name": "chat"})
    try:
        yield
    finally:
        span.end()


def application(environ, start_response):
    # Only the garbage collector ends this span, at any point in any thread.
    cycle = [abandoned_stream()]
    next(cycle[0])
    cycle.append(cycle)
    random.seed(42)  # Every request then has the same trace id and span id.
    call = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": environ["PATH_INFO"].strip("/")}
    tracer.start_span("execute_tool", attributes=call).end()
    start_response("200 OK", [])
    return [f"{os.getpid()} {processor.failures}".encode()]
