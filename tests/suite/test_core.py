"""The core, and the unit tests in Go and Java that run a vendored copy of it."""

import re
import shutil
import subprocess

import pytest

from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import for_base, requirements_of
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.revisions import REVISIONS
from tests.conftest import ROOT
from tests.suite.mutants import BLIND, LISTED, PIPELINES, first_failure, size


@pytest.mark.parametrize("base", REVISIONS)
def test_the_core_tests_every_must_that_a_vector_can(base):
    musts = {row.id for row in requirements_for(base).values() if row.level == "must" and not row.untestable}
    core = for_base(load_vectors(core=True), base)
    assert musts - {name for vector in core for name in requirements_of(vector)} == set()
    assert {vector["twin"] for vector in core if "twin" in vector} <= {vector["id"] for vector in core}


@pytest.mark.slow
def test_the_core_catches_nearly_every_mutant():
    core, mutants = sorted(load_vectors(core=True), key=size), LISTED | PIPELINES | BLIND
    missed = [name for name, mutant in mutants.items() if not first_failure(name, mutant, core)]
    print(f"{len(core)} vectors catch {len(mutants) - len(missed)} of {len(mutants)} mutants, all but {missed}")
    assert len(missed) <= len(mutants) * 0.1, missed


@pytest.mark.toolchains
@pytest.mark.parametrize(("language", "command"), [("go", "go test -mod=mod -v"), ("java", "mvn -B test")])
def test_a_unit_test_with_none_of_our_code_passes_on_the_vendored_core(cli, tmp_path, language, command):
    folder = shutil.copytree(ROOT / "examples" / "vendored" / language, tmp_path / language)
    assert cli("vectors", "export", "--core", folder / "testdata").returncode == 0
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    if language == "go":
        passed = done.stdout.count("--- PASS: TestVectors/")
    else:
        run, skipped = re.findall(r"Tests run: (\d+),.* Skipped: (\d+)", done.stdout)[-1]
        passed = int(run) - int(skipped)
    assert passed == sum(not vector["id"].startswith("producer/") for vector in for_base(load_vectors(core=True), "05"))
