import json
import os
import shutil
import subprocess
import sys

import pytest

from aac_conformance.certify.report.attestation import blank_attestation
from examples.otlp_receiver.receiver import Receiver
from tests.adapters.spans import PARTIES
from tests.conftest import ROOT
from tests.run.receivers import running
from tests.running import outcomes, read, unruly

pytestmark = pytest.mark.toolchains

JAVASCRIPT = ROOT / "examples" / "javascript" / "adapter.mjs"


@pytest.fixture
def action():
    return pytest.importorskip("yaml").safe_load((ROOT / "action.yml").read_text())


@pytest.fixture
def run_action(action, tmp_path):
    """The action's script, with its inputs passed as a runner passes them."""

    def run(**inputs):
        step = action["runs"]["steps"][0]
        values = {
            f"${{{{ inputs.{name} }}}}": inputs.get(name, about.get("default", ""))
            for name, about in action["inputs"].items()
        }
        runner = {"RUNNER_TEMP": tmp_path / "temp", "RUNNER_OS": "Linux", "GITHUB_ACTION_PATH": ROOT}
        runner |= {"GITHUB_STEP_SUMMARY": tmp_path / "summary", "GITHUB_OUTPUT": tmp_path / "output"}
        env = os.environ | {name: values[value] for name, value in step["env"].items()} | runner
        argv = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)

    return run


def test_the_javascript_example_earns_every_claim_without_a_warning(cli, tmp_path):
    cli("run", "--cmd", f"node '{JAVASCRIPT}'", "--json", "r.json")
    report = read(tmp_path / "r.json")
    assert set(report["claims"].values()) == set(outcomes(report).values()) == {"pass"}


@pytest.mark.parametrize("language", ["python", "node", "go", "rust"])
def test_a_starter_works_at_the_first_try_and_says_where_to_go_on(cli, tmp_path, language):
    cold_and_offline = {"GOCACHE": str(tmp_path / "cache"), "GOPROXY": "off", "CARGO_NET_OFFLINE": "true"}
    printed = cli("init", language).stdout.split("\n")[1]
    done = subprocess.run(
        f"'{sys.executable}' -m {printed.strip().replace('-', '_', 1)}",
        shell=True,
        env=os.environ | cold_and_offline,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "call your verifier in" in done.stdout) == (1, True), done.stderr
    assert "my-implementation 0.1.0: non-conformant" in done.stdout
    assert "already exists" in cli("init", language).stderr


def test_the_action_and_the_example_workflow_pass_actionlint(action, tmp_path):
    (tmp_path / ".github" / "workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    shutil.copy(ROOT / "examples" / "github" / "conformance.yml", tmp_path / ".github" / "workflows")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.run(["actionlint"], cwd=tmp_path, check=False).returncode == 0
    # actionlint reads an action's metadata but not its scripts.
    script = action["runs"]["steps"][0]["run"]
    assert "${{" not in script
    assert subprocess.run(["shellcheck", "--shell=bash", "-"], input=script.encode(), check=False).returncode == 0


def test_the_action_writes_its_summary_and_takes_inputs_as_data(run_action, tmp_path):
    folder = "-a $(touch injected) `touch injected`; b"
    done = run_action(cmd=f"node '{JAVASCRIPT}' $(touch injected)", reports=folder, strict="true")
    assert (done.returncode, (tmp_path / "output").read_text()) == (0, "verdict=conformant\n"), (
        done.stdout + done.stderr
    )
    assert "javascript-example 1.0.0: conformant" in (tmp_path / "summary").read_text()
    assert len(list((tmp_path / folder).iterdir())) == 5
    assert not (tmp_path / "injected").exists()

    done = run_action(cmd=unruly("error")[1], only="otel/hex/trace-id-uppercase")
    lines = done.stdout.strip().split("\n")
    assert (done.returncode, lines[0].replace("stop-commands::", "") + "::") == (1, lines[-1])
    assert run_action().returncode == 2


def test_the_action_reaches_an_exporter_and_a_command(run_action, tmp_path):
    factory = f"{ROOT}/examples/exporter/factory.py:make"
    (tmp_path / "attestation.toml").write_text(blank_attestation())
    inputs = {"python": sys.executable, "base": "6", "jobs": "2", "attest": "attestation.toml"}
    done = run_action(exporter=factory, only="producer/poisoned/*", **inputs)
    implementation = read(tmp_path / "aac-conformance-reports" / "report.json")["implementation"]
    assert (done.returncode, implementation["driver"], implementation["base"]) == (0, "exporter", "06"), done.stdout
    assert run_action(check="true {capsule}", only="binding/json/plain").returncode == 0

    with running(Receiver(tmp_path / "ledger.jsonl", 0)) as receiver:
        done = run_action(otlp=receiver.url, ledger="ledger.jsonl", only="producer/plain/*", **PARTIES)
    assert done.returncode == 0, done.stdout


def test_the_rust_starter_reads_and_writes_any_json(cli, tmp_path):
    cli("init", "rust")
    request_id = {"text": 'é\U0001f600"\\\n\t\x00/', "numbers": [2**70, -1.5e-7], "others": [True, False, None, {}, []]}
    argv = ["cargo", "run", "--quiet", "--offline", "--manifest-path", tmp_path / "aac-adapter" / "Cargo.toml"]
    reply = subprocess.check_output(argv, input=json.dumps({"id": request_id, "op": "verify"}).encode())
    assert json.loads(reply)["id"] == request_id
