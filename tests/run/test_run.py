import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from aac_conformance import __version__
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.support.schemas import violation
from tests.conftest import ROOT
from tests.running import bundled, outcomes, read

BAD = "otel/hex/trace-id-uppercase"
LAX = """
from tests.proof.variants import overlooking
Adapter = overlooking(lambda finding: finding.requirement in ("OTEL-HEX-CASE", "OTEL-ZERO-ID"))
"""


@pytest.fixture
def lax(cli, tmp_path):
    (tmp_path / "lax.py").write_text(f"import sys; sys.path.append({str(ROOT)!r}){LAX}")
    return lambda *args: cli("run", "--import", "lax:Adapter", *args)


@pytest.mark.slow
def test_a_whole_run_through_serve_is_conformant(cli, tmp_path):
    serve = shlex.join([sys.executable, "-m", "aac_conformance", "serve", "reference"])
    done = cli("run", "--cmd", serve, "--json", "new folder/r.json")
    report = read(tmp_path / "new folder" / "r.json")
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, f"reference {__version__}: conformant")
    assert violation(report, "report") is None
    assert list(outcomes(report)) == [vector["id"] for vector in for_base(bundled(), "05")]


@pytest.mark.slow
def test_a_plain_run_takes_no_module_from_the_current_folder(tmp_path):
    (tmp_path / "orjson.py").write_text("raise SystemExit(9)")
    command = Path(sys.executable).with_name("aac-conformance")
    done = subprocess.run([command, "run"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, f"reference {__version__}: conformant")


def test_a_failure_says_enough_to_fix_the_bug_and_its_commands_work(lax, cli):
    done = lax("--only", BAD, "--seed", 4711)
    lines = done.stdout.split("\n")
    assert lines[0] == "1 bug to fix"
    start = next(number for number, line in enumerate(lines) if line.startswith("FAIL"))
    assert lines[start : start + 5] == [
        f'FAIL  {BAD:<44}  must · OTEL-HEX-CASE · "Verification"',
        "      trace_id has upper-case digits; the block must be refused, and the Capsule stay ok.",
        "      expected  otel: refused        got  otel: accepted",
        f"      again     aac-conformance run --import lax:Adapter --only {BAD} --seed 4711",
        f"      request   aac-conformance vectors show {BAD} --request",
    ]
    request = cli("vectors", "show", BAD, "--request").stdout
    assert json.loads(cli("serve", "lax:Adapter", input=request).stdout)["otel"] == "accepted"


def test_a_filtered_run_is_incomplete_and_earns_nothing(cli, tmp_path):
    done = cli("run", "--only", "OTEL/Accept/", "--json", "r.json")
    report = read(tmp_path / "r.json")
    assert (done.returncode, report["verdict"], set(report["claims"].values())) == (0, "incomplete", {"not-claimed"})


def test_a_seed_repeats_a_run_and_none_is_the_default(cli, tmp_path):
    reports = []
    for options in (["--seed", 7], ["--seed", 7], []):
        cli("run", "--only", "producer/plain", "--json", "r.json", *options)
        reports.append(read(tmp_path / "r.json"))
    assert reports[0]["results"] == reports[1]["results"]
    assert reports[2]["seed"] != 7


def test_an_adapter_that_declares_nothing_has_not_passed(cli, tmp_path):
    (tmp_path / "idle.py").write_text("class A:\n def hello(s, r): return dict(r, name='n', version='1', ops=[])")
    done = cli("run", "--import", "idle:A", "--json", "r.json")
    assert (done.returncode, read(tmp_path / "r.json")["verdict"]) == (2, "incomplete")


def test_warnings_fail_only_a_strict_run(lax):
    assert [lax("--only", "otel/hex/span-id-zero", *strict).returncode for strict in ([], ["--strict"])] == [0, 1]


@pytest.mark.slow
def test_written_known_failures_change_the_exit_code_and_never_the_verdict(lax, tmp_path):
    (tmp_path / "known.toml").write_text('[[failure]]\npattern = "otel/hex/*case*"\nreason = "ticket 7"\n')
    lax("--write-known-failures", "known.toml")
    written = (tmp_path / "known.toml").read_text()
    assert ("ticket 7" in written, BAD in written, "otel/both-paths/both-malformed" in written) == (True, False, True)
    done = lax("--known-failures", "known.toml", "--json", "r.json")
    assert (done.returncode, read(tmp_path / "r.json")["verdict"]) == (0, "non-conformant")


@pytest.mark.parametrize(
    ("pattern", "code", "said"),
    [("otel/accept/minimal", 1, "no longer fails"), ("otel/acept/*", 1, "matches no vector"), (BAD, 0, "incomplete")],
)
def test_a_known_failure_that_passes_or_matches_nothing_is_an_error(cli, tmp_path, pattern, code, said):
    # As Notepad saves it.
    (tmp_path / "k.toml").write_bytes(f'\ufeff[[failure]]\r\npattern = "{pattern}"\r\nreason = "r"\r\n\r\n'.encode())
    done = cli("run", "--only", "otel/accept", "--known-failures", "k.toml")
    assert (done.returncode, said in done.stdout) == (code, True)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'[[failure]]\npattern = "a"', "'reason' is a required property"),
        (b"[[failures]]", "'failures' was unexpected"),
        (b"format = 2", "newer"),
        (b"[[failure", "not valid TOML"),
        (b"format = 2020-01-01", "is not a known-failures file"),
        ("format = 1".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_known_failures_file_is_named_and_never_overwritten(cli, tmp_path, content, said):
    (tmp_path / "k.toml").write_bytes(content)
    done = cli("run", "--write-known-failures", "k.toml")
    assert (done.returncode, said in done.stderr, (tmp_path / "k.toml").read_bytes()) == (2, True, content), done.stderr


@pytest.mark.parametrize(
    "options",
    [
        ["--json", "file/r.json"],
        ["--html", "."],
        ["--json", "a", "--junit", "a"],
        ["--only", "nothing*"],
        ["--timeout", "0"],
    ],
)
def test_what_cannot_work_is_noticed_before_any_vector_is_sent(cli, tmp_path, options):
    (tmp_path / "file").touch()
    spy = "class A:\n def hello(s, r): return dict(r, name='n', version='1', ops=['seal'])\n"
    (tmp_path / "spy.py").write_text(spy + " def seal(s, r): open('sent', 'w')")
    assert (cli("run", "--import", "spy:A", *options).returncode, (tmp_path / "sent").exists()) == (2, False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_disk_is_named(cli):
    done = cli("run", "--only", BAD, "--json", "/dev/full")
    assert ("No space left" in done.stderr, "1 pass" in done.stdout) == (True, True)
    with open("/dev/full", "w") as full:
        done = cli("vectors", "list", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, "aac-conformance: No space left on device\n")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize(("redirection", "code"), [(">/dev/full 2>&1", 2), (">&- 2>&-", 0)])
def test_the_report_is_written_though_there_is_nowhere_to_print(tmp_path, redirection, code):
    command = shlex.join([sys.executable, "-m", "aac_conformance", "run", "--only", BAD, "--json", "r.json"])
    assert subprocess.call(f"{command} {redirection}", shell=True, cwd=tmp_path) == code
    assert outcomes(read(tmp_path / "r.json")) == {BAD: "pass"}


def test_a_closed_pipe_ends_it_quietly(cli):
    reader, writer = os.pipe()
    os.close(reader)
    done = cli("vectors", "list", capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, "")


def test_an_ascii_locale_changes_no_result(cli, tmp_path):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = ["--only", "*/strings/*", "--only", "producer/values/non-ascii*", "--html", "r.html"]
    assert cli("run", "--python", sys.executable, *options, env=ascii_only).returncode == 0
    assert cli("vectors", "list", "class1/required", env=ascii_only).returncode == 0


def test_the_request_of_a_failure_is_shown_for_the_op_that_took_it(cli, tmp_path):
    (tmp_path / "mute.py").write_text(
        "class A:\n def hello(s, r): return dict(r, name='n', version='1', ops=['export'])\n"
        " def export(s, r): return {'capsules': []}"
    )
    done = cli("run", "--import", "mute:A", "--only", "producer/plain/tool-call-assessed", "--json", "r.json")
    [command] = [line.partition("aac-conformance")[2] for line in done.stdout.split("\n") if "  request  " in line]
    assert json.loads(cli(*shlex.split(command)).stdout) == read(tmp_path / "r.json")["results"][0]["request"]
