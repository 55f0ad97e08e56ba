import json
import math
from contextlib import contextmanager
from pathlib import Path

import pytest

from aac_conformance.certify.adapters.limits import unsendable
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import open_session
from aac_conformance.support.errors import CannotRun
from tests.adapters.spans import PARTIES, export, span
from tests.conftest import ROOT
from tests.running import outcomes, read

# They would make the SDK drop or cut what it is given.
HOSTILE_SETTINGS = {
    "OTEL_SDK_DISABLED": "true",
    "OTEL_TRACES_SAMPLER": "always_off",
    "OTEL_ATTRIBUTE_COUNT_LIMIT": "1",
    "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "2",
    "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1",
    "OTEL_RESOURCE_ATTRIBUTES": "host.name=ours",
}


@contextmanager
def session_with(factory):
    subject = f"{Path(__file__).with_name('sdk_subjects.py')}:{factory}"
    with open_session(Target("exporter", subject, env=HOSTILE_SETTINGS)) as session:
        assert session.implementation["ops"] == ["export"]
        yield session


@pytest.fixture(scope="module")
def witness():
    with session_with("Witness") as session:
        yield session


def rows(exchange):
    assert not exchange.fault, exchange
    return [json.loads(text) for text in exchange.reply["capsules"]]


def test_every_part_of_a_span_reaches_the_exporter(witness):
    link = {"trace_id": "a" * 32, "span_id": "b" * 16, "attributes": {"user.id": "linked"}}
    given = span(
        parent_span_id="c" * 16,
        tracestate="a=1,b=2",
        kind="CLIENT",
        baggage={"user.id": "carried"},
        links=[link],
        scope={"name": "library", "attributes": {"tenant": "scoped"}},
        events=[{"name": "retry", "attributes": {"attempts": [1, 2]}}],
        status={"code": "ERROR", "message": "declined"},
    )
    exchange = witness.ask(export([given], policy="assessed"))
    [seen] = rows(exchange)
    assert "ledger" not in exchange.request
    assert seen.items() >= {**PARTIES, "policy": "assessed", "kind": "SpanKind.CLIENT"}.items()
    assert (seen["context"]["trace_id"], seen["context"]["span_id"]) == (
        f"0x{given['trace_id']}",
        f"0x{given['span_id']}",
    )
    assert (seen["parent_id"], "value=2" in seen["context"]["trace_state"]) == (f"0x{'c' * 16}", True)
    assert (seen["attributes"], seen["resource"]["attributes"]) == (given["attributes"], given["resource"])
    assert (seen["baggage"], seen["scope"]) == ({"user.id": "carried"}, {"name": "library", "tenant": "scoped"})
    assert (seen["links"][0]["attributes"], seen["events"][0]["attributes"]) == (
        link["attributes"],
        {"attempts": [1, 2]},
    )
    assert seen["status"] == {"status_code": "ERROR", "description": "declined"}
    assert seen["end"] == 1793871000123456789


def test_batches_keep_their_bounds_their_order_and_each_spans_resource(witness):
    many = [span(name=str(number), resource={"service.name": str(number % 3)}) for number in range(600)]
    seen = rows(witness.ask(export(many, [many[0]])))
    expected = [(1, str(number), str(number % 3)) for number in range(600)] + [(2, "0", "0")]
    assert [(row["batch"], row["name"], row["resource"]["attributes"]["service.name"]) for row in seen] == expected


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({"trace_id": "A" * 32}, "malformed_ids"),
        ({"span_id": "0" * 16}, "malformed_ids"),
        ({"parent_span_id": "abc"}, "malformed_ids"),
        ({"trace_flags": "00"}, "unsampled_spans"),
        ({"tracestate": "a=1, b=2"}, "untidy_tracestate"),
        ({"attributes": {"": "nameless"}}, "empty_attribute_names"),
    ],
)
def test_what_the_sdk_would_change_is_declared(witness, members, said):
    assert unsendable(export([span(), span(**members)]), witness.implementation["cannot_send"]) == said


def test_nan_reaches_the_exporter_as_a_float(witness):
    [seen] = rows(witness.ask(export([span(attributes={"scores": [{"doubleValue": "NaN"}]})])))
    assert math.isnan(seen["attributes"]["scores"][0])


def test_a_processor_sees_parents_start_first_and_baggage_in_the_context():
    parent = span(name="parent")
    child = span(name="child", trace_id=parent["trace_id"], parent_span_id=parent["span_id"], baggage={"k": "v"})
    with session_with("AtTheStart") as session:
        seen = rows(session.ask(export([child], [parent])))
    assert seen == [{"name": "parent", "parent": None}, {"name": "child", "parent": "parent", "k": "v"}]


def test_a_ledger_may_be_a_folder():
    with session_with("InAFolder") as session:
        seen = rows(session.ask(export([span(name=str(number)) for number in range(12)])))
    assert [row["name"] for row in seen] == [str(number) for number in range(12)]


def test_a_crash_costs_one_request():
    with session_with("Crashing") as session:
        assert "exited with code 7" in session.ask(export([span(name="crash")])).fault
        assert len(rows(session.ask(export([span()])))) == 1


def test_a_factory_can_say_who_it_is():
    with session_with("described") as session:
        declared = {"name": "my-exporter", "version": "2.1", "ops": ["export"], "features": ["assessed_only"]}
        assert session.implementation.items() >= declared.items()


def test_a_factory_that_returns_nothing_ends_the_run_at_once():
    with pytest.raises(CannotRun, match="returned NoneType, not a SpanExporter"), session_with("forgetful"):
        pytest.fail("the session opened")


@pytest.mark.slow
def test_the_librarys_processor_is_conformant(cli, tmp_path):
    done = cli("run", "--exporter", f"{ROOT}/examples/exporter/factory.py:make", "--json", "r.json")
    report = read(tmp_path / "r.json")
    assert (done.returncode, report["claims"]["otel-producer"]) == (0, "pass"), done.stdout
    assert set(outcomes(report).values()) == {"pass", "skip"}
