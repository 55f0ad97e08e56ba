"""`run --otlp`, on a few vectors. tests/proof/test_challenges.py has the mutants."""

import base64
import io
import shlex
import socket
import sys

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from aac_conformance import api
from aac_conformance.certify.adapters.otlp.encoding import as_json, as_protobuf
from aac_conformance.certify.adapters.transports import open_session, target_from
from aac_conformance.certify.run.whole_run import RunOptions, make_report
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from examples.otlp_receiver.receiver import Receiver
from tests.adapters.spans import PARTIES, span
from tests.run import receivers
from tests.run.receivers import Scripted, in_turn, running
from tests.running import SEED, outcomes, read

FEW = ["producer/plain/*", "producer/scenarios/trickle*"]


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "ledger").mkdir()
    return tmp_path / "ledger" / "ledger.jsonl"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("aac_conformance.certify.run.challenge.posted.start_timeout", lambda timeout: 1)


@pytest.fixture(scope="module")
def vectors():
    return load_vectors(FEW)


@pytest.fixture
def post(vectors):
    def report_for(receiver, **options):
        options = {"otlp": receiver.url, "ledger": str(receiver.ledger.parent), **options}
        with running(receiver), open_session(target_from(options), 1) as session:
            return make_report(session, vectors, RunOptions(SEED))

    return report_for


def assert_passes(report):
    assert (report["claims"]["otel-producer"], set(outcomes(report).values())) == ("pass", {"pass", "skip"})


def problems_in(report):
    return [problem for result in report["results"] for problem in result.get("problems", ())]


@pytest.mark.parametrize("kind", [receivers.Rotating, receivers.SlowJobs])
def test_any_order_and_delay_passes(kind, post, ledger):
    assert_passes(post(kind(ledger)))


def test_a_batching_pipeline_is_certified_within_twelve_flushes(post, ledger):
    receiver = receivers.Batching(ledger)
    assert_passes(post(receiver))
    assert receiver.flushes <= 12


def test_a_pipeline_that_writes_at_shutdown_is_stopped_by_a_command(post, ledger, tmp_path):
    move = shlex.join([sys.executable, "-c", f"import os; os.rename({str(ledger)!r}, {str(tmp_path / 'final')!r})"])
    assert_passes(post(Scripted(ledger), **{"ledger": str(tmp_path / "final"), "stop-cmd": move}))


def test_a_ledger_is_read_through_a_command(post, ledger):
    ledger.touch()
    query = shlex.join([sys.executable, "-S", "-c", f"print(open({str(ledger)!r}).read(), end='')"])
    assert_passes(post(Scripted(ledger), **{"ledger": None, "ledger-cmd": query}))


def test_a_ledger_at_a_url_is_not_taken_for_a_path(post, ledger):
    receiver = Scripted(ledger)
    with pytest.raises(CannotRun, match=r"not a URL.*--ledger-cmd"):
        post(receiver, ledger=receiver.url)
    assert receiver.requests == []


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    ("kind", "said"), [(receivers.Silent, "did not reach"), (receivers.Stalling, "stopped writing")]
)
def test_silence_is_no_answer(kind, said, post, ledger):
    with pytest.raises(CannotRun, match=said):
        post(kind(ledger))


def test_only_what_the_ledger_gains_is_judged_and_a_run_can_be_repeated(post, ledger):
    ledger.write_text(api.produce(span(), **PARTIES).replace("example-org", "altered") + "\n")
    first, second = Scripted(ledger), Scripted(ledger)
    second.sealed = first.sealed
    assert_passes(post(first))
    assert_passes(post(second))


def test_a_retryable_status_or_a_dropped_connection_is_retried(post, ledger):
    answers = [(status, {}, b"") for status in (429, 502, 503, None)]
    assert_passes(
        post(Scripted(ledger, in_turn(*answers, (504, {"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}, b""))))
    )


def test_a_request_that_is_too_large_is_split(post, ledger):
    assert_passes(
        post(Scripted(ledger, lambda handler: int(handler.headers["Content-Length"]) > 3000 and (413, {}, b"")))
    )


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [(401, {}, "--header"), (404, {}, "/v1/traces"), (429, {"Retry-After": "3600"}, "no time to try again")],
)
def test_a_wrong_set_up_ends_the_run_at_the_first_request(status, headers, said, post, ledger):
    receiver = Scripted(ledger, in_turn((status, headers, b"")))
    with pytest.raises(CannotRun, match=said):
        post(receiver)
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((500, {}, b"\x08\x0d\x12\x09disk full"), "status 500: disk full"),
        (
            (200, {}, ExportTraceServiceResponse(partial_success={"rejected_spans": 1}).SerializeToString()),
            "rejected 1 span",
        ),
    ],
)
@pytest.mark.usefixtures("impatient")
def test_rejected_spans_fail_their_vector_with_the_endpoints_reason(answer, said, post, ledger):
    def rejects_a_tool_call(handler):
        """Only a tool call is owed a Capsule. The control spans, which are the agent warm-up's, are let through."""
        body = handler.rfile.read(int(handler.headers["Content-Length"]))
        handler.rfile = io.BytesIO(body)
        return b"gen_ai.tool.name" in body and b"warm-up" not in body and next(once, None)

    once = iter([answer])
    report = post(Scripted(ledger, rejects_a_tool_call))
    details = [result["reply"].get("detail", "") for result in report["results"] if result["outcome"] == "fail"]
    assert details
    assert all(said in detail for detail in details)


@pytest.mark.usefixtures("impatient")
def test_a_receiver_that_refuses_the_flags_of_real_sdks_fails(post, ledger, monkeypatch):
    def strict(request, original=sys.modules[Receiver.__module__].spans_in):
        flags = [
            span.flags for resource in request.resource_spans for scope in resource.scope_spans for span in scope.spans
        ]
        return original(request) if max(flags) < 256 else []

    monkeypatch.setattr("examples.otlp_receiver.receiver.spans_in", strict)
    assert "OTEL-PRODUCE" in {problem["requirement"] for problem in problems_in(post(Scripted(ledger)))}


def test_neither_a_redirect_nor_a_proxy_takes_spans_elsewhere(post, ledger, tmp_path, monkeypatch):
    with running(Scripted(tmp_path / "other.jsonl")) as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "OTEL_EXPORTER_OTLP_ENDPOINT"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(CannotRun, match="a redirect is never followed"):
            post(Scripted(ledger, in_turn((307, {"Location": other.url}, b""))))
    assert other.requests == []


def test_a_urls_credentials_are_sent_and_never_shown(post, ledger, capsys):
    receiver = Scripted(ledger, in_turn((400, {"Content-Type": "text/plain"}, b"who is open sesame?")))
    with pytest.raises(CannotRun, match="withheld") as refusal:
        post(receiver, otlp=receiver.url.replace("//", "//user:open%20sesame@") + "?key=sesame")
    path, headers = receiver.requests[0]
    assert path == "/v1/traces?key=sesame"
    assert base64.b64decode(headers["Authorization"].split()[1]) == b"user:open sesame"
    shown = f"{refusal.value} {capsys.readouterr()}"
    assert ("as test records" in shown, "sesame" in shown) == (True, False)


def test_a_header_is_sent_and_reaches_no_output(cli, ledger, tmp_path):
    class Altering(Scripted):
        def consume(self, spans):
            return super().consume([span | {"name": "other", "tracestate": "a=b"} for span in spans])

    receiver = Altering(ledger, lambda handler: handler.headers["Authorization"] != "Bearer s3same" and (401, {}, b""))
    files = ["--json", "r.json", "--html", "r.html", "--junit", "r.xml", "--markdown", "r.md"]
    with running(receiver):
        options = ["--otlp", receiver.url, "--ledger", ledger, "--header", "Authorization: Bearer s3same"]
        done = cli("run", *options, "--only", FEW[0], "--timeout", 1, *files)
    assert done.returncode == 1, done.stderr
    assert "s3same" not in done.stdout + done.stderr + "".join((tmp_path / name).read_text() for name in files[1::2])


@pytest.mark.parametrize(
    "options",
    [
        *({"otlp": url} for url in ("127.0.0.1:1/sesame", "grpc://127.0.0.1/sesame", "http://a:sesame@127.0.0.1:x")),
        *({"header": [header]} for header in ("sesame", "A: sesame\r\nB: c", "Content-Type: sesame", "A:")),
    ],
)
def test_a_malformed_url_or_header_is_refused_without_being_repeated(options):
    with pytest.raises(CannotRun, match=f"--{next(iter(options))} ") as refusal:
        open_session(target_from({"otlp": "http://127.0.0.1:1/", "ledger": "l", **options}))
    assert "sesame" not in str(refusal.value)


def test_scopes_links_events_kinds_and_flags_are_encoded():
    rich = span(
        kind="CLIENT",
        scope={"name": "library", "attributes": {"tenant": "t"}},
        links=[{"trace_id": "a" * 32, "span_id": "b" * 16, "attributes": {"why": True}}],
        events=[{"name": "retry", "attributes": {"after": 0.5}}],
    )
    request = ExportTraceServiceRequest.FromString(as_protobuf(as_json([rich, span(resource={}), span()])))
    assert [len(resource.scope_spans) for resource in request.resource_spans] == [2, 1]
    scoped = request.resource_spans[0].scope_spans[0]
    [sent] = scoped.spans
    assert (scoped.scope.name, scoped.scope.attributes[0].key) == ("library", "tenant")
    assert (sent.kind, sent.flags) == (sent.SPAN_KIND_CLIENT, 0x101)
    assert (sent.links[0].span_id.hex(), sent.links[0].attributes[0].value.bool_value) == ("b" * 16, True)
    assert (sent.events[0].attributes[0].value.double_value, sent.end_time_unix_nano) == (0.5, 1793871000123456789)


@pytest.mark.slow
def test_the_example_receiver_is_conformant(cli, ledger, tmp_path):
    with running(Receiver(ledger, 0)) as receiver:
        done = cli("run", "--otlp", receiver.url, "--ledger", ledger, "--json", "r.json")
    assert done.returncode == 0, done.stdout
    assert_passes(read(tmp_path / "r.json"))


def test_an_endpoint_that_is_not_listening_is_exit_2(cli):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://user:sesame@127.0.0.1:{reserved.getsockname()[1]}/v1/traces"
        done = cli("run", "--otlp", url, "--ledger", "l", "--only", FEW[0], "--timeout", 0.2)
    assert (done.returncode, "cannot be reached" in done.stderr, "sesame" in done.stderr) == (2, True, False)
