import gc
import json
import logging
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from opentelemetry import baggage, context, propagate
from opentelemetry.sdk.trace import SpanLimits, TracerProvider, sampling
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

from aac_conformance import api
from aac_conformance.cli.main import main
from aac_conformance.producer import ledger_file
from tests.adapters.spans import PARTIES
from tests.conftest import ROOT, needs_span_naming

KEY = Ed25519PrivateKey.generate()
TOOL = {"gen_ai.operation.name": "execute_tool", "user.id": "u-1042-private"}


class Application:
    def __init__(self, ledger, sampler=sampling.ALWAYS_ON, limits=None, **options):
        self.ledger, self.exported = ledger, InMemorySpanExporter()
        self.processor = api.CapsuleSpanProcessor(ledger, key=KEY, **PARTIES, **options)
        self.provider = TracerProvider(sampler, shutdown_on_exit=False, span_limits=limits)
        self.tracer = self.provider.get_tracer("test")
        # First, so that it would export a span before a later processor's on_end.
        self.provider.add_span_processor(SimpleSpanProcessor(self.exported))
        self.provider.add_span_processor(self.processor)

    def act(self, attributes=TOOL, status=StatusCode.UNSET):
        with self.tracer.start_as_current_span("act", attributes=attributes) as span:
            span.set_status(status)

    def capsules(self):
        return [json.loads(line) for line in self.ledger.read_text().splitlines() if line.strip()]


def audit(*arguments):
    return main(["audit", "--jobs", "1", *map(str, arguments)])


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


@pytest.mark.parametrize("torn", ['{"spec', '{"spec_version":"draft-mih-scitt-agent-action-capsule-05","form'])
def test_a_line_that_a_killed_writer_left_unfinished_is_erased_and_reported(ledger, torn, caplog):
    application = Application(ledger)
    application.act()
    ledger.write_text(ledger.read_text() + torn)
    application.act()
    assert (len(application.capsules()), audit(ledger), "unfinished" in caplog.text) == (2, 0, True)


@pytest.mark.parametrize(
    "ending", [lambda line: line.rstrip(), lambda line: line.rstrip() + "{", lambda line: "a note"]
)
def test_any_other_last_line_without_its_line_break_is_kept_whole(ledger, ending):
    application = Application(ledger)
    application.act()
    ledger.write_text(last := ending(ledger.read_text()))
    application.act()
    kept, added = ledger.read_text().splitlines()
    assert (kept.rstrip(), bool(api.verify(added))) == (last, True)


def test_a_full_disk_leaves_no_half_line(ledger):
    resource = pytest.importorskip("resource")
    application = Application(ledger)
    application.act()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    logging.disable()  # The limit holds for pytest's own files too.
    resource.setrlimit(resource.RLIMIT_FSIZE, (ledger.stat().st_size + 300, limits[1]))
    try:
        application.act()
        application.act()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        logging.disable(logging.NOTSET)
    assert (application.processor.failures, audit(ledger)) == (2, 0)
    application.act()
    assert (len(application.capsules()), audit(ledger)) == (2, 0)


@pytest.mark.parametrize("clock_is_frozen", [False, True])
def test_different_spans_that_share_their_ids_each_get_a_capsule(ledger, clock_is_frozen):
    application, state = Application(ledger), random.getstate()
    for order in range(3):
        random.seed(42)
        span = application.tracer.start_span("act", attributes=TOOL | {"order": order}, start_time=10**18)
        span.end(2 * 10**18 if clock_is_frozen else None)
    random.setstate(state)
    for exported in application.exported.get_finished_spans():
        application.processor.on_end(exported)  # Delivered again, which adds nothing.
    capsules = application.capsules()
    assert len({capsule[api.BLOCK_NAME]["span_id"] for capsule in capsules}) == 1
    assert (len(capsules), len({capsule["action_id"] for capsule in capsules})) == (3, 3)


def test_a_span_that_the_garbage_collector_ends_in_the_middle_of_an_append_is_sealed(ledger, monkeypatch):
    application = Application(ledger)

    def stream():
        span = application.tracer.start_span("stream", attributes=TOOL)
        try:
            yield
        finally:
            span.end()

    class CollectsAsItWrites(ledger_file.FileIO):
        def write(self, line):
            abandoned.clear()
            gc.collect(0)
            return super().write(line)

    abandoned = [stream()]
    next(abandoned[0])
    monkeypatch.setattr(ledger_file, "FileIO", CollectsAsItWrites)
    application.act()
    assert (len(application.capsules()), application.processor.failures) == (2, 0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_it_leaves_no_hook_in_its_host_and_threads_may_fork_while_it_seals(ledger):
    code = f"""
import os, sys, threading
from pathlib import Path
from {__name__} import Application
hooks = []
sys.addaudithook = hooks.append
application = Application(Path({str(ledger)!r}))
modules = set(sys.modules)
def act_and_fork():
    for _ in range(5):
        application.act()
        if (child := os.fork()) == 0:
            application.act()
            os._exit(0)
        os.waitpid(child, 0)
threads = [threading.Thread(target=act_and_fork) for _ in range(3)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
assert not hooks and set(sys.modules) == modules, set(sys.modules) - modules
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], cwd=ROOT, check=True, timeout=120)
    assert (len(ledger.read_text().split()), audit(ledger)) == (30, 0)


@pytest.mark.parametrize(
    "wrong",
    [
        {"base": "6"},
        {"operator": None},
        {"developer": "\ud800"},
        {"policy": "Assessed"},
        {"placement": "inside"},
        {"pairwise_key": "a string, not bytes"},
        {"key": KEY.public_key()},
        {"members": {"epoch_id": "a dict, not a function"}},
        {"select": None},
    ],
)
def test_a_wrong_setting_raises_at_once(ledger, wrong):
    with pytest.raises((ValueError, TypeError)):
        api.CapsuleSpanProcessor(ledger, **{"key": KEY, **PARTIES, **wrong})
    assert not ledger.exists()


@pytest.mark.parametrize(
    ("sampler", "capsules", "warnings"),
    [(sampling.DEFAULT_ON, 2, 1), (sampling.TraceIdRatioBased(0.9999999), 2, 1), (sampling.ALWAYS_ON, 3, 0)],
)
def test_a_sampler_that_lets_a_caller_switch_sealing_off_is_reported_once(ledger, caplog, sampler, capsules, warnings):
    application = Application(ledger, sampler)
    application.act()
    application.act()
    caller = propagate.extract({"traceparent": f"00-{'f' * 32}-{'1' * 16}-00"})
    application.tracer.start_span("act", caller, attributes=TOOL).end()
    assert (len(application.capsules()), caplog.text.count("switch sealing off")) == (capsules, warnings)


def test_an_openinference_call_is_sealed_with_its_name_and_its_failure(ledger):
    application = Application(ledger)
    application.act({"openinference.span.kind": "CHAIN"})
    application.act({"openinference.span.kind": "TOOL", "tool.name": "refund", "input.value": "{}"}, StatusCode.ERROR)
    application.act({"openinference.span.kind": "LLM", "llm.model_name": "gpt-5", "llm.token_count.prompt": 7})
    tool, model = application.capsules()
    assert (tool[api.BLOCK_NAME]["semconv"]["gen_ai.tool.name"], tool["effect"]["status"]) == ("refund", "failed")
    assert "request_digest" in tool["effect"]
    assert model["model_attestation"] == {"model_id": "gpt-5"}
    assert model[api.BLOCK_NAME]["semconv"]["gen_ai.usage.input_tokens"] == 7


def test_a_result_that_the_sdk_cut_short_confirms_nothing(ledger):
    application = Application(ledger, limits=SpanLimits(max_span_attribute_length=20))
    for result in ("refunded", "refunded, but only in part"):
        application.act(TOOL | {"gen_ai.tool.call.result": result})
    assert [capsule["effect"]["status"] for capsule in application.capsules()] == ["confirmed", "dispatched"]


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


def test_a_member_that_copies_the_contexts_baggage_is_left_out_and_the_capsule_is_kept(ledger, caplog):
    def members(span):
        return {"com.example.note": {"who": baggage.get_baggage("user.id"), "attempt": 2}}

    application = Application(ledger, members=members)
    token = context.attach(baggage.set_baggage("user.id", "u-2077-carried"))
    application.act()
    context.detach(token)
    assert [capsule["com.example.note"] for capsule in application.capsules()] == [{"attempt": 2}]
    assert ("/com.example.note/who" in caplog.text, "u-2077" in caplog.text) == (True, False)
