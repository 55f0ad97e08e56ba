"""`run` beside Bowtie, start-up beside a bare interpreter, and the other commands on small and large inputs."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from benchmarks.measure import COMMAND, peer_environment, show, timed

ROOT = Path(__file__).parent.parent
SERVE = ["--cmd", shlex.join([COMMAND, "serve", "reference"])]
NODE = ["--cmd", shlex.join(["node", str(ROOT / "examples" / "javascript" / "adapter.mjs")])]
ONE = ["--only", "otel/hex/trace-id-uppercase"]
EVERY_FORMAT = [word for name in ("html", "junit", "markdown", "badge") for word in (f"--{name}", f"out.{name}")]
CONTRARY = """
from aac_conformance.certify.adapters.builtin.reference import Reference

class Adapter(Reference):
    def verify(self, request):
        reply = super().verify(request)
        return reply | {"ok": not reply["ok"]}
"""
WAITING = """
import time
from aac_conformance.certify.adapters.builtin.reference import Reference

class Adapter(Reference):
    def verify(self, request):
        time.sleep(0.05)
        return super().verify(request)
"""
PLUGIN = """
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.pytest_plugin import conformance_tests

test_conformance = conformance_tests(Reference)
"""


def main(scratch: Path) -> bool:
    met = [*_start_up(), *_beside_bowtie(scratch), _copies(scratch)]
    _other_commands(scratch)
    _plugin(scratch)
    return all(met)


def _start_up() -> list[bool]:
    bare = timed([sys.executable, "-c", "pass"], repeat=20).seconds
    show("python -c pass", f"{bare * 1000:.0f} ms")
    met = []
    for name, arguments, has_target in (
        ("--help", ["--help"], True),
        ("run, one vector", ["run", *ONE], True),
        ("run, one vector, starting a Python adapter too", ["run", *ONE, *SERVE], False),
        ("run, one producer vector", ["run", "--only", "producer/poisoned/plain-cautious"], False),
    ):
        times = timed([COMMAND, *arguments], repeat=20).seconds / bare
        figure = f"{times * bare * 1000:.0f} ms, {times:.1f}x"
        met.append(show(name, figure, target="10x" * has_target, met=times < 10 or not has_target))
    return met


def _beside_bowtie(scratch: Path) -> list[bool]:
    python = shutil.which("python3.13")
    if not python:
        raise SystemExit("Bowtie needs python3.13 on PATH")
    bowtie = peer_environment(scratch / "bowtie", "bowtie-json-schema", python=python) / "bowtie"
    ours = {
        name: timed([COMMAND, "run", *options, "--json", "good.json"], repeat=5, cwd=scratch).seconds
        for name, options in (
            ("through `serve reference`", SERVE),
            ("through the JavaScript example", NODE),
            ("of the built-in reference", []),
        )
    }
    count = len(json.loads((scratch / "good.json").read_bytes())["results"])
    cases = (
        {"description": str(n), "schema": {"type": "integer"}, "tests": [{"description": "t", "instance": n}]}
        for n in range(count)
    )
    (scratch / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    theirs = timed([bowtie, "run", "-i", "direct:null", scratch / "cases.jsonl"]).seconds
    show(f"bowtie run -i direct:null, {count:,} cases", f"{theirs:.2f} s")
    return [
        show(f"run {name}", f"{seconds:.2f} s, {theirs / seconds:.1f}x", target="8x", met=theirs >= 8 * seconds)
        for name, seconds in ours.items()
    ]


def _copies(scratch: Path) -> bool:
    (scratch / "waiting.py").write_text(WAITING)
    run = [COMMAND, "run", "--import", "waiting:Adapter", "--only", "otel/hex"]
    one, eight = (timed([*run, "--jobs", jobs], repeat=1, cwd=scratch).seconds for jobs in (1, 8))
    figure = f"{eight:.2f} s against {one:.2f} s, {one / eight:.1f}x"
    return show("run --jobs 8, a subject that waits 50 ms a request", figure, target="6x", met=one >= 6 * eight)


def _other_commands(scratch: Path) -> None:
    key = Ed25519PrivateKey.generate()
    (scratch / "key.pem").write_bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()))
    (scratch / "key.pub").write_bytes(
        key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    )
    (scratch / "contrary.py").write_text(CONTRARY)
    (scratch / "adapter.go").unlink(missing_ok=True)
    example = scratch / "example"
    timed([sys.executable, "-m", "examples.agent_workflow", example], repeat=1, cwd=ROOT)
    traces, ledger, config = (
        example / "traces.jsonl",
        example / "ledger.jsonl",
        ROOT / "examples/agent_workflow/gate.toml",
    )
    for name, arguments, exit_code in (
        (
            "run, every verify vector failing, all five reports",
            ["run", "--import", "contrary:Adapter", "--json", "bad.json", *EVERY_FORMAT],
            1,
        ),
        ("run --peer", ["run", "--peer", "good.json"], 0),
        ("report render, four formats, no failure", ["report", "render", "good.json", *EVERY_FORMAT], 0),
        (
            "report render, four formats, every verify vector failing",
            ["report", "render", "bad.json", *EVERY_FORMAT],
            0,
        ),
        ("report diff, of those two", ["report", "diff", "good.json", "bad.json"], 1),
        ("report sign, the larger", ["report", "sign", "bad.json", "--key", "key.pem", "--out", "bad.cose"], 0),
        ("report verify, the larger", ["report", "verify", "bad.cose", "--key", "key.pub"], 0),
        ("vectors show", ["vectors", "show", ONE[1]], 0),
        ("vectors list", ["vectors", "list"], 0),
        ("vectors export", ["vectors", "export", "exported"], 0),
        ("init", ["init", "go"], 0),
        ("audit, the example's ledger and traces", ["audit", ledger, "--traces", traces], 0),
        ("gate, the example's traces and ledger", ["gate", traces, "--ledger", ledger, "--config", config], 0),
    ):
        timing = timed([COMMAND, *arguments], expect=exit_code, repeat=1 if name == "init" else 3, cwd=scratch)
        show(name, f"{timing.seconds:.2f} s, {timing.peak_megabytes:.0f} MB")


def _plugin(scratch: Path) -> None:
    folder = scratch / "plugin"
    folder.mkdir(exist_ok=True)
    (folder / "test_suite.py").write_text(PLUGIN)
    (folder / "test_other.py").write_text("def test(): assert 1 + 1 == 2")
    pytest = [sys.executable, "-m", "pytest", "-q"]
    show("pytest plugin, every vector", f"{timed([*pytest, 'test_suite.py'], cwd=folder).seconds:.2f} s")
    loaded, blocked = (
        timed([*pytest, "test_other.py", *off], repeat=10, cwd=folder).seconds for off in ([], ["-pno:aac_conformance"])
    )
    show("pytest, another project's one test", f"{loaded * 1000:.0f} ms; {blocked * 1000:.0f} ms without the plugin")
