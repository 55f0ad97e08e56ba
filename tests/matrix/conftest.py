import subprocess
import sys
from functools import cache

import pytest

from aac_conformance.certify.report.attestation import blank_attestation
from tests.conftest import ROOT
from tests.matrix.participants import BUILD_SECRET, COMMAND_SECRET, ENVIRONMENT_SECRET, real_ledger

CONFIG = f"""
title = "An <event>"
seed = 5

[[implementation]]
name = "ours"
adapter = "reference"
source = "https://someone:{COMMAND_SECRET}@example.org/ours"
attest = "answers.toml"
maturity = "production"
contact = "team@example.org"

[[implementation]]
name = "strict"
import = "planted:Strict"
cwd = "sub folder"
build = '''{sys.executable} -c 'import shutil; shutil.copy("../planted.py", ".")' {BUILD_SECRET}'''

[[implementation]]
name = "fussy"
cmd = "{sys.executable} talkative.py --token {COMMAND_SECRET}"
env = {{ GREETING = "{ENVIRONMENT_SECRET}" }}

[[implementation]]
name = "../sloppy"
import = "planted:Sloppy"

[[implementation]]
name = "consumer"
import = "planted:Consumer"
base = "06"
jobs = 2

[[implementation]]
name = "shop"
ledger = "ledger.jsonl"

[[implementation]]
cmd = '''{sys.executable} -c 'import sys; sys.exit(open("complaint.txt").read())' {COMMAND_SECRET}'''

[[implementation]]
name = "unbuilt"
adapter = "reference"
build = '''{sys.executable} -c 'import sys; sys.exit(str(sys.argv))' {BUILD_SECRET}'''
"""
FROM_THE_TESTS = f"import sys; sys.path.append({str(ROOT)!r})\nfrom tests.matrix.participants import *\n"


@pytest.fixture(scope="session")
def event(tmp_path_factory):
    """The folder of a matrix with every kind of entry, and the command's output."""
    return _run_event(tmp_path_factory.getbasetemp() / "an event")


@cache  # A module that imports a fixture gets a copy, which would run the matrix again.
def _run_event(folder):
    (folder / "sub folder").mkdir(parents=True)
    (folder / "planted.py").write_text(FROM_THE_TESTS)
    (folder / "talkative.py").write_text(FROM_THE_TESTS + "talk()")
    (folder / "complaint.txt").write_text("no login for hunter two")
    (folder / "ledger.jsonl").write_text(real_ledger())
    answers = blank_attestation().replace('by = ""', 'by = "Example Org"').replace('answer = ""', 'answer = "yes"')
    answers = answers.replace('licence = ""', 'licence = "MIT"').replace('maturity = ""', 'maturity = "alpha"')
    (folder / "answers.toml").write_text(answers)
    (folder / "Event.TOML").write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    argv = [sys.executable, "-m", "aac_conformance", "matrix", folder / "Event.TOML", "--out", folder / "site"]
    done = subprocess.run(argv, check=False, capture_output=True, encoding="utf-8")
    assert (done.returncode, "Open " in done.stdout) == (1, True), done.stderr
    return folder, done.stdout


@pytest.fixture
def site(event):
    return event[0] / "site"
