"""A pipeline of tests/proof, deployed: it reads OTLP, outlives each request, and writes one ledger."""

import base64
import json
import shlex
import sys
from contextlib import suppress
from datetime import datetime, timezone

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from aac_conformance.certify.adapters.transports import open_session, target_from
from aac_conformance.certify.run.challenge.files import write_challenge
from aac_conformance.certify.run.whole_run import RunOptions, make_report
from examples.otlp_receiver.receiver import Handler, Receiver
from tests.adapters.spans import PARTIES
from tests.proof.pipeline import Pipeline
from tests.run.receivers import running
from tests.running import SEED


def spans_in(request, read_id=str):
    """The protocol's spans from OTLP/JSON, by a reader that shares no code with the writer."""
    for by_resource in request["resourceSpans"]:
        for by_scope in by_resource["scopeSpans"]:
            scope = {"name": by_scope["scope"]["name"], "attributes": _attributes(by_scope["scope"])}
            for span in by_scope["spans"]:
                yield _span(span, read_id) | {"resource": _attributes(by_resource["resource"]), "scope": scope}


def _span(span, read_id):
    def ids_of(holder):
        names = {"traceId": "trace_id", "spanId": "span_id", "parentSpanId": "parent_span_id"}
        return {ours: read_id(holder[theirs]) for theirs, ours in names.items() if theirs in holder}

    status = span.get("status", {})
    return ids_of(span) | {
        "name": span.get("name", ""),
        "trace_flags": f"{span.get('flags', 0) & 0xFF:02x}",
        **({"tracestate": span["traceState"]} if "traceState" in span else {}),
        "kind": ("INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER")[span["kind"] - 1],
        "start_time": _time(span.get("startTimeUnixNano", 0)),
        "end_time": _time(span.get("endTimeUnixNano", 0)),
        "attributes": _attributes(span),
        "events": [
            {"name": event.get("name", ""), "attributes": _attributes(event)} for event in span.get("events", ())
        ],
        "links": [ids_of(link) | {"attributes": _attributes(link)} for link in span.get("links", ())],
        "status": status | {"code": ("UNSET", "OK", "ERROR")[status.get("code", 0)]},
    }


def _time(nanoseconds):
    seconds, fraction = divmod(int(nanoseconds), 10**9)
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%dT%H:%M:%S}.{fraction:09}Z"


def _attributes(holder, member="attributes"):
    return {pair.get("key", ""): _value(pair.get("value", {})) for pair in holder.get(member, ())}


def _value(value):
    match value:
        case {"intValue": number}:
            return int(number)
        case {"arrayValue": array}:
            return list(map(_value, array.get("values", ())))
        case {"kvlistValue": pairs}:
            return _attributes(pairs, "values")
        case {"bytesValue": _} | {"doubleValue": str()}:
            return value
    return next(iter(value.values()), None)


def _started(kind):
    """Some mutants' faults assume the attributes of their own vectors. They leave other spans alone."""
    pipeline = kind()
    edit = pipeline.edit

    def edit_if_it_can(capsule, span):
        with suppress(KeyError, TypeError):
            edit(capsule, span)

    pipeline.edit = edit_if_it_can
    return pipeline


def ledger_for(pipeline, folder, policy="cautious"):
    """The lines of its answer to the challenge in the folder."""
    lines = (folder / "spans.jsonl").read_bytes().splitlines()
    batches = [{"spans": list(spans_in(json.loads(line)))} for line in lines]
    reply = _started(pipeline).export({"batches": batches, "policy": policy, **PARTIES})
    return [f"{text}\n" for text in reply["capsules"]]


def report_for(options, vectors):
    with open_session(target_from(options), 0.01) as session:
        return make_report(session, vectors, RunOptions(SEED))


def by_file(pipeline, vectors, policy, folder, seed=SEED):
    write_challenge(folder, vectors, PARTIES, policy, pipeline.base, seed)
    (folder / "ledger.jsonl").write_text("".join(ledger_for(pipeline, folder, policy)))
    options = {"challenge": str(folder), "ledger": str(folder / "ledger.jsonl"), "feature": _features(pipeline)}
    return report_for(options, vectors)


def by_otlp(pipeline, vectors, policy, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with running(_Endpoint(_started(pipeline), policy, folder / "ledger.jsonl")) as endpoint:
        options = {"otlp": endpoint.url, "ledger": str(endpoint.ledger), "policy": policy, "base": pipeline.base}
        if pipeline.shutdown is not Pipeline.shutdown:
            stop = f"import http.client as h; c = h.HTTPConnection('127.0.0.1', {endpoint.server_port}); "
            options["stop-cmd"] = shlex.join([sys.executable, "-c", f"{stop}c.request('DELETE', '/'); c.getresponse()"])
        return report_for(options | {"feature": _features(pipeline)}, vectors)


def _features(pipeline):
    return [name for name in pipeline.features if name != "backfill"]


class _Endpoint(Receiver):
    def __init__(self, pipeline, policy, ledger):
        super().__init__(ledger, 0)
        self.RequestHandlerClass, self.pipeline, self.written = _Handler, pipeline, 0
        pipeline.settings, pipeline.backfill = {"policy": policy, **PARTIES}, None
        pipeline.ledger, pipeline.seen, pipeline.memory = [], [], {}

    def write(self):
        with self.ledger.open("a") as ledger:
            ledger.writelines(f"{json.dumps(capsule)}\n" for capsule in self.pipeline.ledger[self.written :])
        self.written = len(self.pipeline.ledger)


class _Handler(Handler):
    def do_POST(self):
        request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        pipeline, as_json = self.server.pipeline, MessageToDict(request, use_integers_for_enums=True)
        pipeline.batch = list(spans_in(as_json, lambda encoded: base64.b64decode(encoded).hex()))
        pipeline.on_batch(pipeline.batch)
        if type(pipeline).shutdown is Pipeline.shutdown:
            self.server.write()
        self._done()

    def do_DELETE(self):
        self.server.pipeline.shutdown()
        self.server.write()
        self._done()

    def _done(self):
        self.send_response(200)
        self.end_headers()
