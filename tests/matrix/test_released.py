"""The entries of our own matrix that no built-in adapter covers, on the inputs that docs/results.md names."""

import shutil

import pytest
import tomli

from examples.matrix.released import python_of
from tests.conftest import ROOT
from tests.running import outcomes, read

pytestmark = pytest.mark.peers

FOLDER = ROOT / "examples" / "matrix"
ENTRIES = tomli.loads((FOLDER / "matrix.toml").read_text("utf-8"))["implementation"]


@pytest.mark.parametrize(
    ("release", "transport", "failures"),
    [
        ("agent-action-capsule-0.12.0", "check", ["binding/i-json/duplicate-last-wins"]),
        ("capsule-engine-0.2.0", "cmd", ["binding/local/key-id", "binding/scope/chain-left-out", "binding/scope/null"]),
    ],
)
def test_it_accepts_a_plain_capsule_and_fails_where_the_results_say(cli, tmp_path, release, transport, failures):
    [command] = [entry[transport] for entry in ENTRIES if release in entry.get(transport, "")]
    if command.startswith("node ") and not shutil.which("node"):
        pytest.skip("node is not on PATH")
    python_of(release)
    only = [word for vector in ("class1/required/fyi", *failures) for word in ("--only", vector)]
    cli("run", f"--{transport}", command, *only, "--json", tmp_path / "r.json", cwd=FOLDER)
    assert outcomes(read(tmp_path / "r.json")) == {"class1/required/fyi": "pass"} | dict.fromkeys(failures, "fail")
