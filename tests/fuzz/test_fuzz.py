import json
import math

import pytest

from aac_conformance.api import verify
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.session import ObjectSession
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import open_session, target_from
from aac_conformance.certify.fuzz.fuzzer import Fuzzer
from aac_conformance.certify.suite.selection import load_vectors
from examples.otlp_receiver.receiver import Receiver
from tests.adapters.spans import PARTIES
from tests.conftest import ROOT
from tests.fuzz.planted import FAULTS
from tests.proof.lawful import LAWFUL
from tests.proof.pipeline import Pipeline
from tests.proof.pipeline_leaks import CopiesLinkAttributes, CopiesTheResourceUri
from tests.proof.pipeline_losses import CutsBatchesAt512, RefusesLoneSurrogates, RefusesNan
from tests.proof.variants import Variant
from tests.run.receivers import running
from tests.running import failures, read, results_of

QUICKLY_FOUND = ("many_references",)


class Counted(Fuzzer):
    """Stops at a number of cases or at its first failure, so that the tests do not depend on the clock."""

    def _is_late(self):
        return self.cases >= self.budget or bool(self.failures)


def fuzz(adapter, out, budget, seed=1, base=None):
    with ObjectSession(adapter, base) as session:
        fuzzer = Counted(session, seed, out, math.inf)
        fuzzer.budget = budget
        fuzzer.run()
    return fuzzer


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_run_finds_what_fuzz_finds(name):
    assert any(result["outcome"] == "fail" for result in results_of(FAULTS[name]))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICKLY_FOUND else pytest.mark.slow) for name in FAULTS]
)
def test_finds_a_fault_and_writes_a_vector_for_it(tmp_path, name):
    assert fuzz(FAULTS[name], tmp_path, 100_000).failures
    found = load_vectors(["fuzz"], [tmp_path])
    assert list(failures(results_of(FAULTS[name], found))) == [vector["id"] for vector in found]
    assert failures(results_of(Reference, found)) == {}


@pytest.mark.slow
def test_shrinks_to_the_edge_of_the_fault_and_a_seed_repeats_it(tmp_path):
    first, second = (fuzz(FAULTS["many_references"], tmp_path / name, 100_000).failures[0].path for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    [vector] = load_vectors(["fuzz"], [first])
    assert len(json.loads(vector["input"]["capsule"])["references"]) == 9


def test_finds_nothing_in_the_reference_in_a_short_run(tmp_path):
    fuzzer = fuzz(Reference, tmp_path, 400)
    assert (fuzzer.failures, fuzzer.untested_ops) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "pipeline", [RefusesNan, RefusesLoneSurrogates, CutsBatchesAt512, CopiesTheResourceUri, CopiesLinkAttributes]
)
def test_draws_the_names_sizes_and_values_of_real_traffic(tmp_path, pipeline):
    assert fuzz(pipeline, tmp_path, 20_000).failures
    found = load_vectors(["fuzz"], [tmp_path])
    assert (len(failures(results_of(pipeline, found))), failures(results_of(Pipeline, found))) == (1, {})


@pytest.mark.slow
@pytest.mark.parametrize(
    "adapter",
    [
        Reference,
        *(
            LAWFUL[name]
            for name in (
                "the most lenient verifier",
                "the strictest verifier",
                "keyed ids",
                "digests wherever they are allowed",
                "each span sealed once",
            )
        ),
    ],
)
def test_finds_nothing_in_a_lawful_implementation(tmp_path, adapter):
    fuzzer = fuzz(adapter, tmp_path, 3000 if adapter is Reference else 800)
    assert [failure.result["problems"] for failure in fuzzer.failures] == []


@pytest.mark.slow
def test_the_command_prints_how_to_repeat_a_failure_and_leaves_nothing_else(cli, tmp_path):
    (tmp_path / "a.py").write_text(
        f"import sys; sys.path.append({str(ROOT)!r})\n"
        "from tests.proof.variants import Variant\n"
        "A = Variant('seal', lambda request, reply: {'refused': 'no'})"
    )
    done = cli("fuzz", "--import", "a:A", "--seconds", 1, "--out", "found")
    again = done.stdout.split("again     aac-conformance ")[1].split("\n")[0].split()
    assert (done.returncode, cli(*again).returncode) == (1, 1)
    assert {path.name for path in tmp_path.iterdir()} - {"__pycache__"} == {"a.py", "found"}


def test_a_failure_that_needs_earlier_requests_is_called_so(tmp_path):
    (tmp_path / "a.py").write_text(
        "import os\nfrom aac_conformance.certify.adapters.builtin.reference import Reference\n"
        "class A(Reference):\n def verify(self, r): return os._exit(1) if r['id'] == 9 else super().verify(r)"
    )
    with open_session(Target("import", "a:A", folder=tmp_path)) as session:
        fuzzer = Counted(session, 1, tmp_path, math.inf)
        fuzzer.budget = 100
        fuzzer.run()
    assert [failure.needs_history for failure in fuzzer.failures] == [True]


class Consumer(Reference):
    def hello(self, request):
        return super().hello(request) | {"ops": ["verify_block"]}

    def verify_block(self, request):
        reply = super().verify_block(request)
        return {"otel": "accepted"} if "enduser." in request["capsule"] else reply


class FirstOfEachBatch(Reference):
    def hello(self, request):
        return super().hello(request) | {"ops": ["export"]}

    def export(self, request):
        return super().export(request | {"batches": [b | {"spans": b["spans"][:1]} for b in request["batches"]]})


def _keeps_the_last_duplicate(request, reply):
    return Reference().seal({"body": json.dumps(json.loads(request["body"]))})


@pytest.mark.parametrize(
    ("adapter", "requirement"),
    [
        (Consumer, "OTEL-NO-IDENTITY"),
        (FirstOfEachBatch, "OTEL-PRODUCE"),
        (Variant("seal", _keeps_the_last_duplicate), "BASE-I-JSON"),
    ],
)
def test_fuzzes_through_the_only_op_that_is_declared(tmp_path, adapter, requirement):
    [failure] = fuzz(adapter, tmp_path, 20_000).failures
    assert failure.result["problems"][0]["requirement"] == requirement
    assert list(failures(results_of(adapter, load_vectors(["fuzz"], [tmp_path])))) == [failure.result["vector"]]


@pytest.mark.slow
def test_judges_by_the_chosen_revision(tmp_path):
    class Of05(Reference):
        def hello(self, request):
            return super().hello({"protocol": 1}) | {"ops": ["verify"], "base": None}

        def verify(self, request):
            # -05 lets a verifier overlook the type of an optional member.
            reply, findings = super().verify(request), verify(request["capsule"], request.get("store")).findings
            return reply | {"ok": True} if {f.requirement for f in findings} == {"BASE-MEMBER-TYPE"} else reply

    assert fuzz(Of05, tmp_path, 3000).failures == []
    [failure] = fuzz(Of05, tmp_path, 20_000, base="06").failures
    assert read(failure.path)["vectors"][0]["bases"] == ["06"]
    assert fuzz(Reference, tmp_path, 3000, base="06").failures == []


def test_never_replaces_a_file_in_its_folder(tmp_path):
    first = fuzz(Consumer, tmp_path, 20_000).failures[0].path
    assert fuzz(Consumer, tmp_path, 20_000).failures[0].path == first
    first.write_text("my notes")
    second = fuzz(Consumer, tmp_path, 20_000).failures[0].path
    assert (first.read_text(), len(load_vectors(["fuzz"], [second]))) == ("my notes", 1)


@pytest.mark.slow
def test_a_slow_start_does_not_use_up_the_time(cli, tmp_path):
    (tmp_path / "a.py").write_text(
        f"import sys, time; sys.path.append({str(ROOT)!r}); time.sleep(1.5)\n"
        "from tests.proof.variants import Variant\n"
        "A = Variant('seal', lambda request, reply: reply if request['id'] < 5 else {'refused': 'no'})"
    )
    assert cli("fuzz", "--import", "a:A", "--seconds", 5, "--out", "found").returncode == 1


def test_an_op_that_was_never_tried_has_not_passed(cli):
    done = cli("fuzz", "--seconds", 0.000001, "--out", "found")
    assert (done.returncode, "before any case of verify_block, produce" in done.stderr) == (2, True)


def test_a_case_that_a_driver_cannot_send_is_not_a_tested_one(tmp_path):
    class UnicodeOnly(Pipeline):
        def hello(self, request):
            return super().hello(request) | {"cannot_send": ["lone_surrogates"]}

        def export(self, request):
            assert "\\ud83d'" not in repr(request)
            return super().export(request)

    fuzzer = fuzz(UnicodeOnly, tmp_path, 30)
    assert (fuzzer.cases, fuzzer.skipped > 0) == (30, True)


def test_finds_a_fault_of_an_exporter_and_can_send_it_most_cases(tmp_path):
    (tmp_path / "lossy.py").write_text(
        "from aac_conformance.api import CapsuleSpanProcessor\n"
        "from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey as Key\n"
        "def make(**settings):\n"
        "    return CapsuleSpanProcessor(key=Key.generate(), select=lambda span: not span.parent, **settings)"
    )
    with open_session(Target("exporter", "lossy:make", folder=tmp_path)) as session:
        fuzzer = Counted(session, 1, tmp_path, math.inf)
        fuzzer.budget = 300
        fuzzer.run()
    assert fuzzer.failures[0].result["problems"][0]["requirement"] == "OTEL-PRODUCE"
    assert fuzzer.skipped < fuzzer.cases / 4


@pytest.mark.slow
def test_finds_nothing_in_the_example_receiver_and_can_send_it_most_cases(tmp_path):
    with running(Receiver(tmp_path / "ledger.jsonl", 0)) as receiver:
        target = target_from({"otlp": receiver.url, "ledger": str(receiver.ledger), **PARTIES})
        with open_session(target) as session:
            fuzzer = Counted(session, 1, tmp_path / "found", math.inf)
            fuzzer.budget = 40
            fuzzer.run()
    assert (fuzzer.failures, fuzzer.untested_ops) == ([], [])
    assert fuzzer.skipped < fuzzer.cases / 4
