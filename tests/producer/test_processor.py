import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from opentelemetry import baggage, context
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

from aac_conformance import api
from tests.adapters.spans import PARTIES
from tests.conftest import ROOT, needs_span_naming

KEY = Ed25519PrivateKey.generate()
TOOL = {"gen_ai.operation.name": "execute_tool", "user.id": "u-1042-private"}


class Application:
    def __init__(self, ledger, **options):
        self.ledger, self.exported = ledger, InMemorySpanExporter()
        self.processor = api.CapsuleSpanProcessor(ledger, key=KEY, **PARTIES, **options)
        self.provider = TracerProvider(shutdown_on_exit=False)
        # First, so that it would export a span before a later processor's on_end.
        self.provider.add_span_processor(SimpleSpanProcessor(self.exported))
        self.provider.add_span_processor(self.processor)

    def act(self, attributes=TOOL, status=StatusCode.UNSET):
        with self.provider.get_tracer("test").start_as_current_span("act", attributes=attributes) as span:
            span.set_status(status)

    def capsules(self):
        return [json.loads(line) for line in self.ledger.read_text().splitlines()]


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "new folder" / "ledger.jsonl"


@needs_span_naming
def test_a_span_is_sealed_signed_and_named_before_it_is_exported(ledger):
    application = Application(ledger)
    application.act(status=StatusCode.ERROR)
    [capsule], [span] = application.capsules(), application.exported.get_finished_spans()
    assert api.verify(ledger.read_text())
    assert (span.attributes[api.SPAN_ATTRIBUTE], capsule["effect"]["status"]) == (capsule["capsule_id"], "failed")
    signer = api.verify_envelope(capsule["capsule_id"], bytes.fromhex(capsule["signature"])).public_key
    assert signer.hex() == capsule["key_id"] == KEY.public_key().public_bytes_raw().hex()
    assert "u-1042" not in ledger.read_text()


def test_only_selected_spans_are_sealed_and_they_get_their_members(ledger):
    application = Application(ledger, members=lambda span: {"epoch_id": f"after-{span.name}"})
    application.act({"http.request.method": "GET"})
    application.act()
    assert [capsule["epoch_id"] for capsule in application.capsules()] == ["after-act"]


def test_a_span_that_only_on_end_sees_is_sealed(ledger, tmp_path):
    source = Application(tmp_path / "other.jsonl")
    source.act()
    wrapped = Application(ledger)
    wrapped.processor.on_end(source.exported.get_finished_spans()[0])
    assert len(wrapped.capsules()) == 1


@pytest.mark.parametrize("members", [lambda span: {"action_type": 1.5}, lambda span: int(span.attributes["user.id"])])
def test_a_failure_is_logged_and_counted_once_and_quotes_nothing(ledger, members, caplog):
    application = Application(ledger, members=members)
    application.act()
    [span] = application.exported.get_finished_spans()
    assert (application.processor.failures, application.capsules(), dict(span.attributes)) == (1, [], TOOL)
    assert ("No Capsule was written" in caplog.text, "u-1042" in caplog.text) == (True, False)


def test_a_ledger_that_cannot_be_written_breaks_nothing_and_names_no_capsule(ledger):
    application = Application(ledger)
    ledger.unlink()
    ledger.mkdir()
    application.act()
    application.processor.shutdown()
    assert application.processor.failures == 1
    assert api.SPAN_ATTRIBUTE not in application.exported.get_finished_spans()[0].attributes


def test_a_torn_line_does_not_take_the_next_capsule_with_it(ledger):
    application = Application(ledger)
    ledger.write_text('{"spec_version": "draft')
    application.act()
    torn, whole = ledger.read_text().splitlines()
    assert (torn, bool(api.verify(whole))) == ('{"spec_version": "draft', True)


def act_on_threads(ledger):
    application = Application(ledger)
    with ThreadPoolExecutor(4) as threads:
        for _ in range(50):
            threads.submit(application.act)


def test_threads_and_processes_share_a_ledger(ledger):
    code = f"from pathlib import Path; from {__name__} import act_on_threads; act_on_threads(Path({str(ledger)!r}))"
    others = [subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) for _ in range(2)]
    assert [other.wait() for other in others] == [0, 0]
    results = [api.verify(line) for line in ledger.read_text().splitlines()]
    assert (all(results), len({result.capsule_id for result in results})) == (True, 100)


def test_the_rest_of_the_library_works_without_the_sdk():
    code = "import sys; sys.modules['opentelemetry.sdk'] = None; from aac_conformance.api import *; produce"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_members_cannot_copy_the_contexts_baggage(ledger):
    application = Application(ledger, members=lambda span: {"com.example.who": baggage.get_baggage("user.id")})
    token = context.attach(baggage.set_baggage("user.id", "u-2077-carried"))
    application.act()
    context.detach(token)
    assert (application.processor.failures, application.capsules()) == (1, [])
