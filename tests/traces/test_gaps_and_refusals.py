import gzip
import json
import random

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from aac_conformance.support import zstd
from aac_conformance.support.errors import CannotRun
from aac_conformance.traces import Gap
from tests.traces.exports import TRACE, json_lines, length_prefixed, outline, pairs, read, request, span, span_id

ONE, TWO, THREE = (json.dumps(request(span(number))) for number in (1, 2, 3))
INDENTED = json.dumps(request(span(2)), indent=1)
TORN = TWO[: TWO.index('"spanId"')]
JAEGER_SPAN = {"traceID": TRACE, "spanID": "1", "startTime": 1}
TRUNCATED = JAEGER_SPAN | {"warnings": ["trace has more than 1 spans, showing first 1 spans only"]}


def protobuf(number):
    data = TracesData()
    spans = data.resource_spans.add().scope_spans.add().spans
    spans.add(trace_id=bytes.fromhex(TRACE), span_id=bytes.fromhex(span_id(number)), name="private", kind=1)
    return data.SerializeToString()


GAPS = {
    "torn last line": (json_lines(ONE) + TORN, [(1, 1), ("gap", 2)]),
    "torn line in the middle": (json_lines(ONE, TORN, THREE), [(1, 1), ("gap", 2), (3, 3)]),
    "torn line, then appended to": (json_lines(ONE, TORN + TWO, THREE), [(1, 1), ("gap", 2), (3, 3)]),
    "torn first line": (json_lines(TORN, THREE), [("gap", 1), (3, 2)]),
    "torn after a whole span": (json.dumps(request(span(1), span(2)))[:-20], [(1, 1), ("gap", 1)]),
    "torn inside a character": ((json_lines(ONE) + '{"name": "é').encode()[:-1], [(1, 1), ("gap", 2)]),
    "printed text": (json_lines("starting", "[INFO] up", ONE, "42", THREE), [("gap", 1), (1, 3), ("gap", 4), (3, 5)]),
    "Tempo": ({"trace": request(span(1)), "status": "PARTIAL", "message": "private"}, [(1, 1), ("gap", 1)]),
    "Jaeger's errors": (
        {"errors": [{"msg": "private"}], "data": [{"traceID": TRACE, "spans": [JAEGER_SPAN]}]},
        [(1, 1), ("gap", 1)],
    ),
    "Jaeger's errors alone": ({"data": None, "errors": [{"code": 404, "msg": "private"}]}, [("gap", 1)]),
    "Jaeger's size limit": ({"data": [{"traceID": TRACE, "spans": [TRUNCATED]}]}, [(1, 1), ("gap", 1)]),
    "gzip": (gzip.compress(json_lines(ONE).encode())[:-4], [(1, 1), ("gap", 2)]),
    "Collector": (length_prefixed([protobuf(1), protobuf(2)])[:-1], [(1, 1), ("gap", 0)]),
    "damaged message": (length_prefixed([protobuf(1), b"\n\x7fprivate", protobuf(3)]), [(1, 1), ("gap", 2), (3, 3)]),
}


@pytest.mark.parametrize("case", GAPS)
def test_what_is_whole_is_read_and_the_rest_is_a_gap(tmp_path, case):
    content, expected = GAPS[case]
    records = read(tmp_path, content)
    assert outline(records) == expected
    assert not any("private" in record.cause for record in records if isinstance(record, Gap))


LINES = json_lines(ONE, TWO).encode()
WHOLE = {
    "JSON Lines": LINES.rstrip(),
    "indented": f"{ONE}\n{INDENTED}".encode(),
    "gzip": gzip.compress(LINES),
    "zstd": zstd.compress(LINES),
    "protobuf": protobuf(1) + protobuf(2),
    "Collector": length_prefixed([protobuf(1), protobuf(2)]),
    "Collector, zstd": length_prefixed([zstd.compress(ONE.encode()), zstd.compress(protobuf(2))]),
    "Zipkin": json.dumps([{"traceId": TRACE, "id": number, "tags": {"a": "private"}} for number in "12"]).encode(),
}


def outcome(folder, content):
    try:
        records = read(folder, content)
    except CannotRun as refusal:
        return "refused", str(refusal).replace(str(folder), "")
    causes = [record.cause for record in records if isinstance(record, Gap)]
    return ("gap", " ".join(causes)) if causes else ("read", len(records))


@pytest.mark.parametrize("form", WHOLE)
def test_a_cut_goes_unnoticed_only_between_two_documents(tmp_path, form):
    whole = WHOLE[form]
    assert outcome(tmp_path, whole) == ("read", 2)
    outcomes = [outcome(tmp_path, whole[:size]) for size in range(2, len(whole))]
    unnoticed = [count for kind, count in outcomes if kind == "read"]
    assert unnoticed in ([], [1], [1, 1])  # Before and after a line break.


@pytest.mark.parametrize("form", WHOLE)
def test_no_changed_byte_crashes_the_reader_or_draws_out_a_value(tmp_path, form):
    chance = random.Random(form)
    for _ in range(100):
        changed = bytearray(WHOLE[form])
        changed[chance.randrange(len(changed))] = chance.choice(b'\0\n\x80\xff"[]{},1a')
        assert "private" not in str(outcome(tmp_path, bytes(changed))[1])


def with_value(value):
    return request(span(attributes=[*pairs({"a": "private"}), {"key": "private", "value": value}]))


REFUSALS = [
    ("private,csv\n", "line 1: the data is not a JSON object at column 1. The formats read are OTLP .*Zipkin"),
    ('{"a": private}', "line 1: the data is not well-formed JSON at column 7"),
    (b"PK\x03\x04\nprivate\xff", "line 2: the data is neither UTF-8 text nor protobuf"),
    (ONE.encode("utf-16"), "is UTF-16 text; save it as UTF-8"),
    ({"traces": ["private"], "private@example.com": 1}, r"with the members `traces`, \(name not shown\)"),
    (json_lines(ONE, request(span(traceId="private"))), "line 2: `traceId` is not an id of 32 hex digits"),
    (json.dumps(request(span(1), span(spanId="")), indent=1), "line 25: `spanId` is not an id of 16 hex digits"),
    (request(span(startTimeUnixNano="private")), r"expected `int`, got `str` - at `\$.startTimeUnixNano`"),
    (with_value("private"), r"expected `object`, got `str` - at `\$.attributes\[1\].value`"),
    (with_value({"textValue": "private"}), r"unknown field `textValue` - at `\$.attributes\[1\].value`"),
    (with_value({"private@example.com": 1}), r"unknown field \(name not shown\)"),
    ({"resourceSpans": [{"scopeSpan": [{"spans": [span()]}]}]}, "the member `scopeSpan` is not known here"),
    ({"result": {}, "spans": [span()]}, "the member `spans` is not known here"),
    ([{"traceId": TRACE, "id": "1", "binaryAnnotations": []}], "Zipkin's first format"),
    ({"name": "a", "context": {"trace_id": "1", "span_id": "1"}, "end_time": "private"}, "`end_time` is not an RFC"),
    ('{"data": [' + "[" * 100_000, "nests too deeply"),
    (protobuf(1)[:11], "cut short at byte 11"),
    (b"\n%c%b" % (len(protobuf(1)), protobuf(1)), "is not OTLP protobuf, before byte"),
    (b"\n\xff\xff\xff\x7f\x0a\xff\xff\xff\x7f\x01", "limit of 64 MiB"),
    (b"\x28\xb5\x2f\xfdprivate", "zstd that is damaged"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=range(len(REFUSALS)))
def test_a_refusal_names_the_member_or_the_place_and_quotes_nothing(tmp_path, content, cause):
    with pytest.raises(CannotRun, match=cause) as refusal:
        read(tmp_path, content)
    assert "private" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("nuls", [4, 5, 7, 100_001])
def test_a_file_that_rotation_filled_with_nul_bytes_is_read_or_its_cause_is_named(tmp_path, nuls):
    assert outline(read(tmp_path, bytes(nuls) + json_lines(request(span(1))).encode())) == [(1, 1)]
    with pytest.raises(CannotRun, match="starts with NUL bytes, as after rotation"):
        read(tmp_path, bytes(nuls) + b"\x07\x01" * 9)


@pytest.mark.parametrize(
    ("warning", "gaps"), [("clock skew adjustment disabled", 0), ("trace has more than 9 spans", 1)]
)
def test_a_warning_of_jaegers_third_api_is_no_attribute(tmp_path, warning, gaps):
    warnings = {"key": "@jaeger@warnings", "value": {"arrayValue": {"values": [{"stringValue": warning}]}}}
    found, *rest = read(tmp_path, {"result": request(span(1, attributes=[warnings]))})
    assert (found.attributes, outline(rest)) == ({}, [("gap", 1)] * gaps)
