"""`vectors from`: what stays of a real trace, what does not, and that a run can use the result."""

import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aac_conformance import traces
from aac_conformance.api import BLOCK_NAME
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.suite.recorded import MOST_SPANS, MOST_TRACES, scenarios_from, write_scenarios
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from tests.proof.pipeline import Pipeline
from tests.running import failures, results_of

TRACE_ID = "5b8efff798038103d269b633813fc60c"
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "issue_refund"}


def span(attributes=(), **members):
    plain = {"trace_id": TRACE_ID, "span_id": "eee19b7ec3c1b174", "parent_span_id": "", "name": "execute_tool"}
    times = {"start_ns": 1_790_000_000 * 10**9, "end_ns": 1_790_000_002 * 10**9}
    return traces.Span(**(plain | times | {"resource": {}} | members), attributes=TOOL | dict(attributes))


def anonymised(*spans):
    return scenarios_from({"recorded/test/trace": list(spans)})


def spans_of(vector):
    return vector["input"]["batches"][0]["spans"]


def export(path, spans):
    """Each span is its trace's number and its attributes."""
    written = [
        {
            "traceId": f"{trace + 1:032x}",
            "spanId": f"{index + 1:016x}",
            "name": "execute_tool issue_refund",
            "startTimeUnixNano": "1790000000000000000",
            "endTimeUnixNano": "1790000001000000000",
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in (TOOL | own).items()],
        }
        for index, (trace, own) in enumerate(spans)
    ]
    path.write_text(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": written}]}]}))
    return path


# Where a private value may be, with nothing else in the trace to show that it is private.
VALUE_PLACES = {
    "an attribute": lambda text: span({"acme.owner": text}),
    "a name-like attribute": lambda text: span({"messaging.destination.name": text, "acme.model.name": text}),
    "an array": lambda text: span({"acme.tags": [text]}),
    "a map's key": lambda text: span({"acme.carts": {text: 1}}),
    "a key in JSON": lambda text: span({"gen_ai.tool.call.result": json.dumps({text: {"role": text}})}),
    "a conditional attribute": lambda text: span({"gen_ai.data_source.id": text, "gen_ai.tool.call.id": text}),
    "the resource": lambda text: span(resource={"host.name": text, "acme.tenant": text}),
    "the span's name": lambda text: span(name=f"GET /users/{text}"),
    "an event's name": lambda text: span(events=[traces.Event(f"login.{text}", 0, {})]),
    "an event": lambda text: span(events=[traces.Event("exception", 0, {"exception.type": text})]),
    "a link": lambda text: span(links=[traces.Link(TRACE_ID, "1" * 16, {"note": text}, f"a={text}")]),
    "the scope": lambda text: span(scope=traces.Scope("acme", text, {"owner": text})),
    "the status": lambda text: span(status="error", status_message=text),
    "the tracestate": lambda text: span(tracestate=f"{text}={text}"),
}
# Where code may have put a value that the trace shows to be a user's.
NAME_PLACES = {
    "a key": lambda text: span({f"acme.quota.{text}": 1}),
    "a pod's label": lambda text: span(resource={f"k8s.pod.label.example.com/{text}": "x"}),
    "the middle of a key": lambda text: span({f"acme.{text}.quota": 1}),
    "a key of the resource": lambda text: span(resource={f"acme.seat_{text}": 1}),
    "the agent's id": lambda text: span({"gen_ai.agent.id": f"assistant:{text}"}, name=f"chat assistant:{text}"),
    "the tool's name": lambda text: span({"gen_ai.tool.name": f"mail_{text}"}),
    "the service's name": lambda text: span(resource={"service.name": f"bot-{text}"}),
    "the scope's name": lambda text: span(scope=traces.Scope(f"acme.{text}", "", {})),
}
# The q and the z keep a word apart from every public word, and from every canary.
words = st.text(string.ascii_lowercase, min_size=3, max_size=10).map("qa{}zo".format)
identifiers = st.one_of(
    st.uuids().map(str),
    words.map("{}@example.org".format),
    st.integers(10**6, 10**15).map(str),
    st.integers(10**3, 10**4 - 1).map("+1-555-867-{}".format),
    st.builds("{} {}".format, words.map(str.title), words.map(str.title)),
)
seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def assert_gone(text, vectors):
    written = json.dumps(vectors).lower()
    assert [piece for piece in text.lower().replace("@example.org", "").split() if piece in written] == []


@seeded
@given(words | identifiers)
def test_no_value_stays(text):
    assert_gone(text, anonymised(*(place(text) for place in VALUE_PLACES.values())))


@seeded
@given(words | identifiers, st.sampled_from(["user.id", "enduser.id", "user.full_name", "session.id"]))
def test_no_name_repeats_a_user(text, attribute):
    assert_gone(text, anonymised(span({attribute: text}), *(place(text) for place in NAME_PLACES.values())))


@seeded
@given(identifiers)
def test_no_name_holds_what_looks_like_an_identifier(text):
    assert_gone(text, anonymised(*(place(text) for place in NAME_PLACES.values())))


def test_a_user_of_one_trace_leaves_the_names_of_another():
    vectors = scenarios_from(
        {"a/b/one": [span({"acme.quota.ines": 1})], "a/b/two": [span({"user.name": "Ines Varga"})]}
    )
    assert_gone("Ines Varga", vectors)


def test_ids_times_and_numbers_do_not_stay():
    numbers = {"user.id": 80412557, "acme.account": 55512399, "geo.location.lat": 47.497913, "acme.age": 4711}
    assert_gone(
        f"{TRACE_ID} eee19b7ec3c1b174 2026-09-21 {' '.join(map(str, numbers.values()))}", anonymised(span(numbers))
    )


def test_structure_attribute_names_and_admitted_values_stay():
    attributes = {
        "user.email": "ines@acme.com",
        "gen_ai.request.model": "claude-sonnet-4-20250514",
        "gen_ai.system_instructions": "You are the Acme assistant.",
        "gen_ai.usage.input_tokens": 82,
        "gen_ai.tool.call.result": '{"kind": "protocol", "source": "shop"}',
        **dict.fromkeys(["network.protocol.version", "genkit:isRoot", "acme.shop_region"], "a b"),
        **dict.fromkeys(["acme.ticket.body", "com.acme.oauth2_scope", "k8s.pod.name", "llm.tools.12.tool.name"], "a b"),
    }
    parent = span(span_id="a" * 16, name="invoke_agent", kind="server")
    child = span(attributes, parent_span_id="a" * 16, status="error", events=[traces.Event("exception", 0, {"a": 1})])
    for vector in anonymised(child, parent):
        new_child, new_parent = spans_of(vector)
        assert list(new_child["attributes"]) == [*TOOL, *attributes]
        assert (new_child["parent_span_id"], new_child["trace_id"]) == (new_parent["span_id"], new_parent["trace_id"])
        assert (new_parent["name"], new_parent["kind"], new_child["status"]["code"]) == (
            "invoke_agent",
            "SERVER",
            "ERROR",
        )
        assert new_child["events"] == [{"name": "exception", "attributes": {"a": 1}}]
        for name in ("gen_ai.tool.name", "gen_ai.request.model", "gen_ai.usage.input_tokens"):
            assert new_child["attributes"][name] == child.attributes[name]


def test_the_reference_passes_whatever_was_replaced():
    places = [*VALUE_PLACES.values(), *NAME_PLACES.values()]
    vectors = [vector for place in places[::2] for vector in anonymised(place("ines@example.org"))[:1]]
    assert {result["outcome"] for result in results_of(Reference, vectors)} == {"pass"}


def test_counts_that_a_producer_takes_from_an_event_are_the_spans_own():
    class ReadsEvents(Pipeline):
        def edit(self, capsule, span):
            capsule[BLOCK_NAME]["semconv"]["gen_ai.usage.input_tokens"] = span["events"][0]["attributes"][
                "input_tokens"
            ]

    chat = span({"gen_ai.operation.name": "chat"}, events=[traces.Event("usage", 0, {"input_tokens": 82})])
    assert failures(results_of(ReadsEvents, anonymised(chat))) == {}


def test_a_run_catches_a_leak_of_a_name_that_only_this_traffic_has(tmp_path, cli):
    class CopiesTickets(Pipeline):
        def edit(self, capsule, span):
            capsule["com.example.ticket"] = span["attributes"].get("acme.ticket.body", "")

    source = export(tmp_path / "traces.json", [(0, {"acme.ticket.body": "Please refund my kettle, it leaks badly."})])
    assert cli("vectors", "from", source, "--out", tmp_path / "ours.json").returncode == 0
    assert cli("vectors", "check", tmp_path / "ours.json").returncode == 0
    vectors = load_vectors(["recorded"], [tmp_path / "ours.json"])
    assert [vector["id"] for vector in vectors] == ["recorded/ours/trace-1-cautious", "recorded/ours/trace-1-assessed"]
    assert failures(results_of(Pipeline, vectors)) == {}
    assert [problem["requirement"] for problem in failures(results_of(CopiesTickets, vectors)).values()] == [
        "OTEL-NO-CONTENT"
    ] * 2


def test_a_large_export_is_cut_down_to_its_shapes(tmp_path):
    spans = [
        *((trace, {}) for trace in range(30)),
        *[(0, {})] * MOST_SPANS,
        (0, {"a.late": "x"}),
        (30, {"a.rare": "x"}),
    ]
    summary = write_scenarios([export(tmp_path / "traces.json", spans)], tmp_path / "out.json")
    vectors = json.loads((tmp_path / "out.json").read_text())["vectors"]
    assert {name for vector in vectors for one in spans_of(vector) for name in one["attributes"]} >= {
        "a.late",
        "a.rare",
    }
    assert "11 traces" in summary
    assert "211 of the 232 spans" in summary


def test_shapes_past_the_limit_are_reported(tmp_path):
    spans = [(trace, {f"acme.field{trace}": "x"}) for trace in range(MOST_TRACES + 1)]
    assert "further shapes" in write_scenarios([export(tmp_path / "traces.json", spans)], tmp_path / "out.json")


def test_the_export_is_never_written_over(tmp_path):
    source = export(tmp_path / "traces.json", [(0, {})])
    with pytest.raises(CannotRun, match=r"traces\.json"):
        write_scenarios([source], source)


def test_an_export_without_spans_writes_nothing(tmp_path):
    with pytest.raises(CannotRun, match="no spans"):
        write_scenarios([export(tmp_path / "traces.json", [])], tmp_path / "out.json")
    assert not (tmp_path / "out.json").exists()
