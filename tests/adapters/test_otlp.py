import base64
import json
import socket
from contextlib import contextmanager
from hashlib import sha256

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from aac_conformance import api
from aac_conformance.certify.adapters.otlp.encoding import encode_batch
from aac_conformance.certify.adapters.transports import open_session, target_from
from aac_conformance.support.errors import CannotRun
from examples.otlp_receiver.receiver import Receiver
from tests.adapters import receivers
from tests.adapters.receivers import Scripted, is_marker, running
from tests.adapters.spans import PARTIES, export, span
from tests.running import outcomes, read


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "ledger").mkdir()
    return tmp_path / "ledger" / "ledger.jsonl"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("aac_conformance.certify.adapters.otlp.session.start_timeout", lambda timeout: 1)


@contextmanager
def session_with(receiver, url=None, timeout=30):
    target = target_from({"otlp": url or receiver.url, "ledger": str(receiver.ledger.parent), **PARTIES})
    with running(receiver), open_session(target, timeout) as session:
        assert session.implementation["parties"] == PARTIES
        yield session


def span_ids(exchange):
    assert not exchange.fault
    return sorted(json.loads(text)[api.BLOCK_NAME]["span_id"] for text in exchange.reply["capsules"])


def digests(spans):
    return sorted(sha256(span["span_id"].encode()).hexdigest() for span in spans)


@pytest.mark.parametrize("kind", [Scripted, receivers.Batching, receivers.Rotating, receivers.ToolsOnly])
def test_each_request_gets_the_capsules_of_its_own_spans(kind, ledger):
    with session_with(kind(ledger)) as session:
        for _ in range(3):
            tools, model = [span(), span(), span()], span("chat")
            sealed = tools if kind is receivers.ToolsOnly else [*tools, model]
            assert span_ids(session.ask(export(tools[:2], [tools[2], model]))) == digests(sealed)


@pytest.mark.parametrize(("kind", "count"), [(receivers.Pairwise, 2), (receivers.Twice, 4), (receivers.Losing, 0)])
def test_markers_are_told_from_the_capsules_that_are_judged(kind, count, ledger):
    with session_with(kind(ledger)) as session:
        capsules = session.ask(export([span(), span()])).reply["capsules"]
    assert (len(capsules), "marker" in "".join(capsules)) == (count, False)


def test_silence_is_an_error_and_never_an_empty_ledger(ledger):
    receiver = receivers.Stalling(ledger)
    with session_with(receiver, timeout=1) as session:
        receiver.stalled = True
        exchange = session.ask(export([span()]))
    assert (exchange.reply, "did not reach the ledger" in exchange.fault) == ({}, True)


def test_a_capsule_that_no_request_caused_is_an_error_and_is_not_shown(ledger):
    with session_with(Scripted(ledger)) as session:
        with ledger.open("a") as file:
            print(api.produce(span(), **PARTIES), file=file)
        exchange = session.ask(export([span()]))
        assert (exchange.reply, "1 Capsule that this request did not cause" in exchange.fault) == ({}, True)
        assert len(span_ids(session.ask(export([span()])))) == 1


def test_only_what_is_appended_is_given(ledger):
    ledger.write_text(api.produce(span(), **PARTIES) + "\n")
    with session_with(Scripted(ledger)) as session:
        assert span_ids(session.ask(export([given := span()]))) == digests([given])


@pytest.mark.parametrize(("older_records", "history"), [(0, set()), (1, None)])
def test_a_parent_outside_the_reply_is_known_to_exist_or_to_be_missing_or_neither(older_records, history, ledger):
    ledger.write_text(f"{api.produce(span(), **PARTIES)}\n" * older_records)
    receiver = receivers.Chaining(ledger)
    with session_with(receiver) as session:
        marker_id = receiver.last_id
        assert session.ask(export([span(), span()])).history == {marker_id}
        receiver.last_id = "f" * 64
        assert session.ask(export([span()])).history == history


@pytest.mark.parametrize("status", [429, 502, 503, 504, None])
def test_a_retryable_status_or_a_dropped_connection_is_retried(status, ledger):
    receiver = Scripted(ledger)
    with session_with(receiver) as session:
        receiver.script = [(status, {}, b""), (status, {"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}, b"")]
        assert span_ids(session.ask(export([given := span()]))) == digests([given])


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [(500, {}, "answered 500"), (404, {}, "/v1/traces"), (429, {"Retry-After": "3600"}, "no time to try again")],
)
def test_another_status_or_too_long_a_wait_is_an_error(status, headers, said, ledger):
    receiver = Scripted(ledger)
    with session_with(receiver) as session:
        receiver.script, receiver.requests = [(status, headers, b"")], []
        assert said in session.ask(export([span()])).fault
    assert len(receiver.requests) == 1


def test_rejected_spans_are_not_sent_again_and_the_reason_is_kept(ledger):
    partial = ExportTraceServiceResponse(partial_success={"rejected_spans": 1, "error_message": "too old"})
    receiver = Scripted(ledger)
    with session_with(receiver) as session:
        receiver.script = [(200, {}, partial.SerializeToString()), (400, {}, b"\x08\x03\x12\x03bad")]
        reply = session.ask(export([span()], [span()])).reply
    assert (reply["capsules"], all(map(is_marker, receiver.spans))) == ([], True)
    assert "rejected 1 span: too old" in reply["detail"]
    assert "status 400: bad" in reply["detail"]


def test_neither_a_redirect_nor_a_proxy_takes_spans_elsewhere(ledger, tmp_path, monkeypatch):
    receiver = Scripted(ledger)
    with running(Scripted(tmp_path / "other.jsonl")) as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "OTEL_EXPORTER_OTLP_ENDPOINT"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with session_with(receiver) as session:
            receiver.script = [(307, {"Location": other.url}, b"")]
            assert "a redirect is never followed" in session.ask(export([span()])).fault
    assert other.requests == []


def test_a_urls_credentials_are_sent_and_never_shown(ledger, capsys):
    receiver = Scripted(ledger)
    url = receiver.url.replace("//", "//user:open%20sesame@") + "?key=sesame"
    with session_with(receiver, url) as session:
        receiver.script = [(401, {}, b"")]
        shown = f"{session.implementation} {session.ask(export([span()]))} {capsys.readouterr()}"
    path, headers = receiver.requests[0]
    assert (path, base64.b64decode(headers["Authorization"].split()[1])) == (
        "/v1/traces?key=sesame",
        b"user:open sesame",
    )
    assert ("answered 401" in shown, "as test records" in shown, "sesame" in shown) == (True, True, False)


@pytest.mark.parametrize(
    "url", ["127.0.0.1:1/sesame", "grpc://127.0.0.1/sesame", "http://a:sesame@127.0.0.1:x", "http://"]
)
def test_what_is_no_http_url_is_refused_without_being_repeated(url):
    with pytest.raises(CannotRun, match="takes an http or https URL") as refusal:
        open_session(target_from({"otlp": url, "ledger": "l", **PARTIES}))
    assert "sesame" not in str(refusal.value)


@pytest.mark.usefixtures("impatient")
def test_a_pipeline_that_cannot_be_followed_ends_the_run_at_once(ledger):
    with pytest.raises(CannotRun, match="no Capsule holds a marker"), session_with(receivers.Anonymous(ledger)):
        pytest.fail("the session opened")


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        (export([span()], [span(baggage={"user.id": "u"})]), "baggage"),
        (export([span(trace_id="A" * 32)]), "malformed ids"),
        (export([span(attributes={"count": 2**63})]), "64 bits"),
        (export([span(name="\ud800")]), "not Unicode"),
        (export([span()], operator="another"), "another operator"),
    ],
)
def test_nothing_is_sent_of_what_otlp_cannot_express(request_, said, ledger):
    receiver = Scripted(ledger)
    with session_with(receiver) as session:
        assert said in session.ask(request_).inexpressible
    assert all(map(is_marker, receiver.spans))


def test_scopes_links_events_and_kinds_are_encoded():
    rich = span(
        kind="CLIENT",
        scope={"name": "library", "attributes": {"tenant": "t"}},
        links=[{"trace_id": "a" * 32, "span_id": "b" * 16, "attributes": {"why": True}}],
        events=[{"name": "retry", "attributes": {"after": 0.5}}],
    )
    request = ExportTraceServiceRequest.FromString(encode_batch([rich, span(resource={}), span()]))
    assert [len(resource.scope_spans) for resource in request.resource_spans] == [2, 1]
    scoped = request.resource_spans[0].scope_spans[0]
    [sent] = scoped.spans
    assert (scoped.scope.name, scoped.scope.attributes[0].key, sent.kind) == (
        "library",
        "tenant",
        sent.SPAN_KIND_CLIENT,
    )
    assert (sent.links[0].span_id.hex(), sent.links[0].attributes[0].value.bool_value) == ("b" * 16, True)
    assert (sent.events[0].attributes[0].value.double_value, sent.end_time_unix_nano) == (0.5, 1793871000123456789)


def test_the_example_receiver_is_conformant(cli, ledger, tmp_path):
    parties = [word for name, value in PARTIES.items() for word in (f"--{name}", value)]
    with running(Receiver(ledger, 0)) as receiver:
        done = cli("run", "--otlp", receiver.url, "--ledger", ledger, *parties, "--json", "r.json")
    report = read(tmp_path / "r.json")
    assert (done.returncode, report["claims"]["otel-producer"]) == (0, "pass"), done.stdout
    assert set(outcomes(report).values()) == {"pass", "skip"}


def test_an_endpoint_that_is_not_listening_is_exit_2(cli):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://user:sesame@127.0.0.1:{reserved.getsockname()[1]}/v1/traces"
        done = cli("run", "--otlp", url, "--ledger", "l", "--operator", "o", "--developer", "d", "--timeout", 0.2)
    assert (done.returncode, "cannot be reached" in done.stderr, "sesame" in done.stderr) == (2, True, False)
