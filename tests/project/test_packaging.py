import subprocess
import sys

import pytest

from aac_conformance import __version__
from aac_conformance.certify.suite.vectors import suite_digest
from tests.conftest import ROOT
from tests.project.test_docs import blocks
from tests.running import read

pytestmark = pytest.mark.packaging


def wheel_from_sdist(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    wheel = next(folder.glob("*.whl"))
    assert wheel.stat().st_size < 5_000_000
    return wheel


@pytest.mark.parametrize("source", [wheel_from_sdist, lambda folder: f"git+{ROOT.as_uri()}"], ids=["sdist", "git"])
def test_an_installed_copy_is_whole_and_conformant(tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    subprocess.run([tmp_path / "env" / "bin" / "pip", "install", "--quiet", source(tmp_path)], check=True)
    for command in (
        "run --json r.json --html r.html",
        "init go",
        "matrix r.json --out site",
        "fuzz --seconds 5 --out found",
    ):
        subprocess.run([tmp_path / "env" / "bin" / "aac-conformance", *command.split()], cwd=tmp_path, check=True)
    report = read(tmp_path / "r.json")
    assert (report["verdict"], report["suite"]["digest"]) == ("conformant", suite_digest())


def test_the_readmes_first_command_works_in_a_fresh_clone(tmp_path):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path], check=True)
    command = blocks(ROOT / "README.md", "shell")[0]
    assert f"reference {__version__}: conformant" in subprocess.check_output(
        command, shell=True, cwd=tmp_path, text=True
    )
