import pytest
from msgspec.structs import replace

from aac_conformance.support.schemas import violation
from tests.gate.telemetry import (
    FIELDS,
    failed,
    messages,
    model,
    received,
    report_of,
    retrieved,
    span,
    task,
    validated,
)


@pytest.mark.parametrize("form", ["events", "spans"])
@pytest.mark.parametrize(("kind", "field"), [(kind, field) for kind in FIELDS for field in FIELDS[kind]])
def test_each_missing_field_is_named(kind, field, form):
    events = [
        (name, {key: held for key, held in FIELDS[name].items() if (name, key) != (kind, field)}) for name in FIELDS
    ]
    expected = f"{kind} has no {field}; add it, or name yours in [attributes]"
    assert expected in messages(report_of(task(*events, form=form)), "contract")


def test_the_schema_stands_alone():
    name, fields = validated()
    assert violation({"name": name, "attributes": fields}, "agent-events") is None
    assert violation({"name": name, "attributes": fields | {"result": "rejected"}}, "agent-events")


def test_case_punctuation_and_numbers_as_text_make_no_difference():
    def loosely(name, fields):
        return name.upper(), {key.title().replace("_", ""): str(held).upper() for key, held in fields.items()}

    report = report_of(task(*(loosely(name, fields) for name, fields in FIELDS.items())))
    assert (failed(report), report["accepted"], report["checks"]["policy"]) == (set(), 1, "pass")


@pytest.mark.parametrize(
    "usage",
    [
        {"usage": "30"},
        {"usage": {"input_tokens": 10, "output_tokens": 20}},
        {"usage": '{"prompt_tokens": 10, "completion_tokens": 20, "total_tokens": 30}'},
        {"usage.input_tokens": 10, "usage.output_tokens": "20"},
        {"gen_ai.usage.input_tokens": 10, "gen_ai.usage.output_tokens": 20},
    ],
)
def test_usage_in_each_form(usage):
    report = report_of(task(model(**{"usage": None} | usage), validated()))
    assert (failed(report), report["metrics"]["cost"]["tokens_per_accepted"]) == (set(), 30)


@pytest.mark.parametrize("latency", ["soon", -1, float("nan"), True, [1]])
def test_a_latency_must_be_a_number(latency):
    [message] = messages(report_of(task(retrieved(latency_ms=latency))), "contract")
    assert "latency_ms that is not a number" in message


def test_an_event_belongs_to_the_nearest_task_id():
    [outer] = task(id="outer")
    inner = span("task", outer, [(2, received())], attributes={"task_id": "inner"})
    below = span(
        "check", inner, [(3, validated()), (4, validated(task_id="outer", result="failed", failure_class="x"))]
    )
    report = report_of([below, inner, outer])
    assert (report["tasks"], report["accepted"]) == (2, 1)
    assert [place["task"] for found in report["findings"] for place in found["places"]] == ["outer"]


def test_a_span_takes_the_id_of_the_task_that_it_received():
    root = span("run", None, [(1, received(task_id=7))])
    assert report_of([span("check", root, [(2, validated())]), root])["accepted"] == 1


def test_a_very_deep_chain_and_a_cycle():
    spans = task()
    for _ in range(5000):
        spans.append(span("step", spans[-1]))
    spans.append(span("check", spans[-1], [(9, validated())]))
    assert report_of(spans[::-1])["accepted"] == 1
    spans[0] = replace(spans[0], parent_span_id=spans[-1].span_id)
    assert "own ancestor" in messages(report_of(spans), "hierarchy")[0]


def test_an_empty_export_passes_nothing():
    report = report_of([])
    assert (report["verdict"], "pass" in report["checks"].values()) == ("fail", False)


@pytest.mark.parametrize(
    ("name", "attributes", "outcome"),
    [
        ("stage.retrieval", {}, "pass"),
        ("Retrieval Stage", {}, "pass"),
        ("node", {"stage": "retrieval"}, "pass"),
        ("node", {}, "not-shown"),
    ],
)
def test_stages(name, attributes, outcome):
    [root] = task()
    stage = span(name, root, attributes=attributes)
    spans = [root, span("planning", root), stage, span("search", stage, [(2, retrieved())])]
    assert report_of(spans)["checks"]["hierarchy"] == outcome


@pytest.mark.parametrize(
    ("names", "outcome"),
    [
        (["chat claude-3-5-sonnet-20241022", "step 1", "step 2", "t12"], "pass"),
        (["serve t1"], "fail"),
        (["fetch order 918273645"], "fail"),
        ([f"order {number}" for number in range(51)], "fail"),
        ([f"ask {chr(0x4E00 + number)}" for number in range(1001)], "fail"),
    ],
)
def test_name_cardinality(names, outcome):
    [root] = task()
    assert report_of([root, *(span(name, root) for name in names)])["checks"]["names"] == outcome
