"""Each name of `cannot_send` skips what needs it, and nothing else."""

import json

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.limits import LIMITS
from aac_conformance.support.bundled import SCHEMAS
from aac_conformance.support.errors import CannotRun
from tests.adapters.spans import export, span
from tests.running import outcomes, report_of


def holding(value):
    return export([span(events=[{"name": "event", "attributes": {"value": value}}])])


def without(member):
    return export([{name: value for name, value in span().items() if name != member}])


NEEDS = [
    (export([span(trace_flags="00")]), {"unsampled_spans"}),
    (export([span(trace_flags="03")]), {"random_trace_flag"}),
    (export([span(trace_flags="81")]), {"other_trace_flags"}),
    (without("trace_flags"), {"missing_trace_flags"}),
    (export([span(parent_span_id="0" * 16)]), {"malformed_ids"}),
    (export([span(links=[{"trace_id": "A" * 32, "span_id": "b" * 16, "attributes": {}}])]), {"malformed_ids"}),
    (export([span(tracestate="a=1, b=2")]), {"untidy_tracestate"}),
    (export([span(tracestate="a=1,a=2")]), {"untidy_tracestate"}),
    (export([span(baggage={"k": "v"})]), {"baggage"}),
    (export([span(scope={"name": "s", "attributes": {"k": 1}})]), {"scope_attributes"}),
    (export([span(status={"code": "OK", "message": "fine"})]), {"message_without_error"}),
    (export([span(end_time="2026-11-05T09:29:58Z")]), {"end_before_start"}),
    (export([span(start_time="1969-12-31T23:59:59Z")]), {"times_before_1970"}),
    (export([span(resource={"": 1})]), {"empty_attribute_names"}),
    (holding([-(2**53)]), {"integers_beyond_53_bits"}),
    (holding(2**63), {"integers_beyond_53_bits", "integers_beyond_64_bits"}),
    (holding([1.5, {"doubleValue": "NaN"}]), {"non_finite_numbers"}),
    (holding({"bytesValue": ""}), {"bytes"}),
    (holding(["a", None]), {"null_values"}),
    (holding({"k": "v"}), {"nested_maps"}),
    (holding([1, True]), {"mixed_arrays"}),
    (holding([[1]]), {"mixed_arrays"}),
    (holding("\ud83d"), {"lone_surrogates"}),
    (export([span()]) | {"batches": [{"spans": [span()], "backfill": {}}]}, {"backfill"}),
    (export([span(parent_span_id="", tracestate="a=1,t@v=a b", end_time="2026-11-05T09:29:58.25Z")]), set()),
    (holding(["\\ud83d", "\U0001f600"]), set()),
    (holding(2**53 - 1), set()),
]


@pytest.mark.parametrize(("sent", "names"), NEEDS)
def test_a_request_needs_exactly_these(sent, names):
    assert {name for name, limit in LIMITS.items() if limit.is_needed_by(sent)} == names


def test_the_schema_and_these_tests_have_every_name():
    hello = json.loads((SCHEMAS / "protocol.schema.json").read_bytes())["$defs"]["hello_reply"]
    assert hello["properties"]["cannot_send"]["items"]["enum"] == list(LIMITS)
    assert {name for _, names in NEEDS for name in names} == set(LIMITS) - {"second_operator"}


def declaring(*names):
    class Limited(Reference):
        def hello(self, request):
            return super().hello(request) | {"cannot_send": list(names)}

    return Limited


def test_a_vector_that_needs_a_declared_name_is_skipped_and_says_why():
    only = ["OTEL-NO-BAGGAGE"]
    assert "skip" not in outcomes(report_of(declaring("bytes"), only)).values()
    skipped = [result for result in report_of(declaring("baggage"), only)["results"] if result["outcome"] == "skip"]
    assert {(result["skipped"], result["expected"]) for result in skipped} == {("inexpressible", "baggage")}


def test_the_list_is_closed():
    with pytest.raises(CannotRun, match="cannot_send"):
        report_of(declaring("anything_hard"), ["OTEL-NO-BAGGAGE"])
