"""Generated bad input ends in a result or a clear refusal, never in another exception."""

import copy
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from aac_conformance.operate.audit import render
from aac_conformance.operate.audit.run import audit
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.pointer import leaves, resolve, steps_of
from tests.audit.builders import BACKFILL, TRACE, capsule, json_lines, otlp, signed, span, span_id, write
from tests.audit.test_leaks import SPAN, USER

RECORD = signed(
    capsule(
        parent=capsule(1),
        provenance_mode=BACKFILL,
        block={"parent_span_id": span_id(1), "semconv": {"source": "genai@1", "x": USER}},
        model_attestation={"compute_attestation": {"ext": [USER]}},
        references=[BACKFILL["source_ref"]],
    )
)
TAGS = [{"key": "user.id", "type": "string", "value": USER}]
JAEGER_SPAN = {"traceID": TRACE, "spanID": span_id(0), "startTime": 1, "tags": TAGS, "processID": "p"}
EXPORTS = [
    otlp(SPAN, span(1, {"aac.capsule_id": RECORD["capsule_id"]}), resource={"service.name": "desk"}),
    {
        "data": [
            {"spans": [{**JAEGER_SPAN, "logs": [{"timestamp": 1, "fields": TAGS}]}], "processes": {"p": {"tags": TAGS}}}
        ]
    },
    {
        "name": "book",
        "context": {"trace_id": TRACE, "span_id": span_id(0), "trace_state": "[]"},
        "start_time": "2026-03-01T09:00:00.000000Z",
        "attributes": {"user.id": USER, "input.value": "hello"},
        "events": [{"name": "e", "attributes": {"a": 1}}],
        "resource": {"attributes": {"a": 1}},
    },
]
MESSAGE = TracesData(
    resource_spans=[
        {"scope_spans": [{"spans": [{"trace_id": bytes.fromhex(TRACE), "span_id": bytes.fromhex(span_id(0))}]}]}
    ]
).SerializeToString()

TEXTS = st.text(max_size=8) | st.sampled_from(
    ["\ud800 lone surrogate", "a/b~", "0", "user.id", "İ" * 70, USER, "{[", "="]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def reshaped(draw, document):
    document = copy.deepcopy(document)
    path = draw(st.sampled_from([path for path, _ in leaves(document)]))
    path = path.rsplit("/", draw(st.integers(0, path.count("/") - 1)))[0]
    holder, step = resolve(document, path.rpartition("/")[0]), steps_of(path)[-1]
    holder[int(step) if isinstance(holder, list) else step] = draw(VALUES)
    return json_lines(document).encode()


@st.composite
def damaged(draw, data):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.sampled_from([0, 1, 9, len(data)])) :]


def spoilt(documents, *more):
    texts = [json.dumps(document, indent=indent).encode() for document in documents for indent in (None, 1)]
    files = [*texts, gzip.compress(texts[0], mtime=0), *more]
    return st.sampled_from(documents).flatmap(reshaped) | st.sampled_from(files).flatmap(damaged)


def outcome(folder, ledger, traces):
    try:
        result = audit([write(folder / "ledger", ledger)], [write(folder / "traces", traces)])
    except CannotRun as refusal:
        return str(refusal)
    return render.as_text(result) + json.dumps(result.as_json())


@pytest.mark.slow
@settings(max_examples=200)
@given(spoilt([RECORD, [RECORD, RECORD], {"ledger": [RECORD]}]))
def test_ledgers(tmp_path_factory, ledger):
    assert "Olsen" not in outcome(tmp_path_factory.getbasetemp(), ledger, json_lines(EXPORTS[0]))


@settings(max_examples=200)
@given(spoilt(EXPORTS, MESSAGE, len(MESSAGE).to_bytes(4, "big") + MESSAGE))
def test_traces(tmp_path_factory, traces):
    assert "Olsen" not in outcome(tmp_path_factory.getbasetemp(), json_lines(RECORD), traces)
