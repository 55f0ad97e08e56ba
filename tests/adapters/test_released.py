"""The released implementations, each in an environment of its own."""

import json
import shlex
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from aac_conformance.certify.suite.selection import load_vectors
from examples.matrix.released import python_of
from tests.conftest import ROOT
from tests.running import bundled, outcomes, read

pytestmark = pytest.mark.peers

# Thousands of spans each, on which capsule-emit takes minutes.
BURSTS = ("producer/sizes/long-loop", "producer/sizes/burst")

# Its three gaps closed, and nothing else changed.
WRAPPED = """
import json, re
from agent_action_capsule_adapter import Adapter as Released

TIME = re.compile(r"\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)", re.I | re.ASCII)

def unique(pairs):
    if len(dict(pairs)) < len(pairs):
        raise KeyError
    return dict(pairs)

class Adapter(Released):
    def verify(self, request):
        reply = super().verify(request)
        if reply["ok"]:
            try:
                capsule = json.loads(request["capsule"], object_pairs_hook=unique)
            except KeyError:
                return {"ok": False}
            cross_party = capsule.get("cross_party")
            if cross_party is not None and not isinstance(cross_party.get("initiator_ref"), str):
                return {"ok": False}
            provenance = capsule.get("provenance_mode") or {}
            times = [provenance[name] for name in ("source_asserted_at", "imported_at") if name in provenance]
            reply["ok"] = all(map(TIME.fullmatch, times))
        return reply
"""


@pytest.fixture
def report_on(cli, tmp_path):
    def run(release, *options):
        subject = ("--adapter", release.rpartition("-")[0], "--python", python_of(release))
        done = cli("run", *subject, *options, "--timeout", 120, "--json", "r.json", timeout=1800)
        report = read(tmp_path / "r.json")
        assert (done.returncode, report["implementation"]["version"]) == (1, release.rpartition("-")[2])
        assert "error" not in outcomes(report).values()
        return report

    return run


def with_outcome(report, outcome):
    return {requirement["id"] for requirement in report["requirements"] if requirement["outcome"] == outcome}


def test_agent_action_capsule_0_12_has_its_three_gaps_and_no_other(report_on):
    report = report_on("agent-action-capsule-0.12.0")
    assert with_outcome(report, "fail") == {"BASE-I-JSON", "BASE-BACKFILL", "BASE-BLOCK-SHAPE"}
    assert len(report["causes"]) == 3
    assert outcomes(report).items() >= {
        ("binding/i-json/shadowed-block", "fail"),
        ("class1/backfill/imported-at-word", "fail"),
        ("class1/timestamp/word", "warn"),
        ("class1/assurance/missing", "warn"),
        ("class1/effect/status-unknown", "warn"),
        ("envelope/signature/identity-key", "warn"),
    }
    assert report["claims"]["envelope-verifier"] == "pass"


@pytest.mark.parametrize(
    ("version", "vector"),
    [("0.3.0", "binding/declarations/format-2-as-it-was"), ("0.6.0", "class1/disposition/decision-number")],
)
def test_earlier_releases_show_their_own_faults(report_on, version, vector):
    assert outcomes(report_on(f"agent-action-capsule-{version}"))[vector] == "fail"


def test_capsule_emit_0_13_loses_capsules_and_leaks_nothing(report_on):
    chosen = [vector["id"] for vector in load_vectors(["producer"]) if not vector["id"].startswith(BURSTS)]
    report = report_on("capsule-emit-0.13.0", *(f"--only={name}" for name in chosen))
    losses = {"OTEL-PRODUCE", "BASE-EVERY-VERDICT", "OTEL-KINDS-ALIKE"}
    assert with_outcome(report, "fail") == {*losses, "BASE-OBSERVED-RESPONSE", "OTEL-TRUE-TO-SPAN"}
    assert with_outcome(report, "warn") == {"OTEL-SPAN-NAME-DIGEST", "OTEL-IDENTITY-IN-NAMES", "BASE-ACTION-ID"}
    # The lost Capsules may be reported as one cause, or as one for each kind of value.
    assert 2 <= len(report["causes"]) <= 5
    assert with_outcome(report, "pass") >= {"OTEL-NO-IDENTITY", "OTEL-NO-CONTENT", "OTEL-NO-BAGGAGE"}
    lost = ("float", "two-to-the-53", "array", "array-of-escapes")
    assert {outcomes(report)[f"producer/values/{name}-cautious"] for name in lost} == {"fail"}


def test_with_its_three_gaps_closed_agent_action_capsule_is_a_base_verifier(cli, tmp_path):
    released = (
        ROOT / "harness" / "aac_conformance" / "certify" / "adapters" / "builtin" / "agent_action_capsule_adapter.py"
    )
    (tmp_path / released.name).write_bytes(released.read_bytes())
    (tmp_path / "wrapped.py").write_text(
        WRAPPED + "    def hello(self, r): return {**super().hello(r), 'ops': ['verify']}"
    )
    cli("run", "--import", "wrapped:Adapter", "--python", python_of("agent-action-capsule-0.12.0"), "--json", "r.json")
    report = read(tmp_path / "r.json")
    assert (report["verdict"], report["claims"]["base-verifier"]) == ("conformant", "pass")


def is_format_4(capsule):
    return (capsule.get("format_version"), capsule.get("canonicalization_id")) == ("4", "jcs")


def test_upstream_computes_every_pinned_id_alike():
    # It gives no id to a Capsule of another format or canonicalization.
    pinned = [vector for vector in bundled() if "canonical" in vector and is_format_4(json.loads(vector["canonical"]))]
    program = (
        "import json, sys; from agent_action_capsule.canonical import compute_capsule_id as id_of\n"
        "print(json.dumps([id_of(json.loads(text)) for text in json.load(sys.stdin)]))"
    )
    texts = json.dumps([vector["input"].get("capsule", vector["input"].get("body")) for vector in pinned])
    theirs = subprocess.check_output([python_of("agent-action-capsule-0.12.0"), "-c", program], input=texts.encode())
    assert json.loads(theirs) == [sha256(vector["canonical"].encode()).hexdigest() for vector in pinned]


def test_the_released_command_enters_with_no_adapter(cli, tmp_path):
    command = shlex.join(
        [str(Path(python_of("agent-action-capsule-0.12.0")).with_name("agent-action-capsule")), "verify"]
    )
    cli("run", "--check", f"{command} {{capsule}}", "--only", "binding/i-json/*", "--jobs", 2, "--json", "r.json")
    results = outcomes(read(tmp_path / "r.json"))
    assert (results["binding/i-json/shadowed-block"], "pass" in results.values()) == ("fail", True)
