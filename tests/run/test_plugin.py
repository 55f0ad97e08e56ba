import subprocess
import sys

import pytest

from tests.conftest import ROOT

MODULE = """
import sys; sys.path.append({root!r})
from aac_conformance.pytest_plugin import conformance_tests
from tests.proof.variants import Variant, overlooking

lax = overlooking(lambda finding: finding.requirement in ("OTEL-HEX-CASE", "OTEL-ZERO-ID"))
raising = Variant("verify", lambda request, reply: 1 / 0)
only = ["otel/hex/span-id-uppercase", "otel/hex/span-id-zero", "otel/accept/minimal", "seal/id/plain"]
test_conformance = conformance_tests({arguments}, only=only)
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(arguments, *options, **process):
        (tmp_path / "test_it.py").write_text(MODULE.format(root=str(ROOT), arguments=arguments))
        argv = [sys.executable, "-m", "pytest", "-q", *options]
        return subprocess.run(argv, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False, **process).stdout

    return run


@pytest.mark.parametrize(
    ("options", "summary"),
    [
        ([], "1 failed, 2 passed, 1 skipped, 1 warning"),
        (["-n", "2"], "1 failed, 2 passed, 1 skipped, 1 warning"),
        (["--aac-strict"], "2 failed, 1 passed, 1 skipped"),
        (["-k", "[otel/accept/minimal]"], "1 passed, 3 deselected"),
    ],
)
def test_each_vector_is_an_item(run_pytest, options, summary):
    assert summary in run_pytest("lax", *options)


def test_the_debugger_stops_in_the_implementation(run_pytest):
    assert "'capsule'" in run_pytest("raising", "--pdb", "-x", input="p list(request)\nquit\n")


def test_known_failures_are_expected_and_stale_ones_fail(run_pytest, tmp_path):
    entries = (
        f'[[failure]]\npattern = "{name}"\nreason = "r"\n' for name in ("*/span-id-uppercase", "otel/accept/minimal")
    )
    (tmp_path / "known.toml").write_text("".join(entries))
    output = run_pytest("lax, known_failures='known.toml'")
    assert "1 failed, 3 passed, 1 skipped, 1 xfailed" in output
    assert "otel/accept/minimal no longer fails" in output


def test_other_projects_load_nothing_but_the_plugin_module(tmp_path):
    loaded = ["aac_conformance", "aac_conformance.pytest_plugin"]
    check = f"import sys\ndef test(): assert [m for m in sys.modules if m.startswith('aac_')] == {loaded}"
    (tmp_path / "test_it.py").write_text(check)
    assert (
        subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, check=False).returncode == 0
    )
