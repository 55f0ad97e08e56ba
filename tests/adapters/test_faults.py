import shlex
import signal
import subprocess
import sys

import pytest

from aac_conformance.certify.adapters.session import MAX_RESTARTS
from tests.running import is_running, outcomes, read, unruly, wait_for

BAD, GOOD = "otel/hex/trace-id-uppercase", "otel/accept/minimal*"


def python(code):
    return ["--cmd", shlex.join([sys.executable, "-c", code])]


def all_ended(folder):
    return wait_for(lambda: not any(map(is_running, (folder / "children").read_text().split())))


@pytest.mark.parametrize(
    ("way", "said"),
    [
        ("crash", "exited with code 3"),
        pytest.param("hang", "no reply line came within 3 s", marks=pytest.mark.slow),
        ("orphan", "exited with code 0"),
        ("flood", "a line of more than 64 MiB"),
        ("flood-of-lines", "not JSON"),
        pytest.param("flood-of-stderr", "MiB to stderr", marks=pytest.mark.slow),
        ("stray-print", "debug: here"),
        ("wrong-id", "does not echo the id"),
        ("wrong-type", "is not of type 'boolean'"),
        ("no-verdict", "is a required property"),
        ("too-deep", "nests deeper"),
        ("not-utf-8", "not JSON in UTF-8"),
        ("error", "replied with an error"),
    ],
)
def test_a_fault_costs_its_case_and_the_run_goes_on(cli, tmp_path, way, said):
    timeout = 3 if way == "hang" else 30
    done = cli(
        "run", *unruly(way), "--only", BAD, "--only", GOOD, "--seed", 3, "--timeout", timeout, "--json", "r.json"
    )
    report = read(tmp_path / "r.json")
    [error] = [result for result in report["results"] if result["vector"] == BAD]
    assert (done.returncode, sorted(outcomes(report).values())) == (1, ["error", "pass", "pass"])
    assert said in error["got"]
    assert "last words" in error["stderr"]
    assert (report["claims"]["base-verifier"], report["claims"]["otel-verifier"]) == ("fail", "fail")
    if way in ("hang", "orphan"):
        assert all_ended(tmp_path)


def test_restarts_are_bounded_and_one_broken_op_spares_the_others(cli, tmp_path):
    code = (
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    r = json.loads(line)\n"
        "    if r['op'] == 'verify': open('deaths', 'a').write('x'); sys.exit()\n"
        "    print(json.dumps(dict(r, name='n', version='1', ops=['verify', 'seal'], refused='no')), flush=True)"
    )
    cli("run", *python(code), "--only", "otel/identity", "--only", "seal/numbers/fraction*", "--json", "r.json")
    by_op = {(result["op"], result["outcome"]) for result in read(tmp_path / "r.json")["results"]}
    assert by_op == {("verify", "error"), ("seal", "pass")}
    # The experiments that look for the cause start it a few times more.
    assert MAX_RESTARTS <= len((tmp_path / "deaths").read_text()) < 2 * MAX_RESTARTS


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (python("print('Welcome!')"), "Welcome!"),
        (python("raise SystemExit('no licence')"), "no licence"),
        ([*python("import time; time.sleep(60)"), "--timeout", "0.2"], "no reply line came"),
        (python("""print('{"id": 1, "protocol": 2, "name": "n", "version": "1", "ops": []}')"""), "/protocol"),
        (["--cmd", "no-such-program"], "cannot start no-such-program"),
        (["--cmd", "'unclosed"], "cannot split"),
        (["--cmd", ""], "empty"),
        (["--import", "no_such_module:Adapter"], "No module named 'no_such_module'"),
        (["--import", "adapter"], "neither MODULE:OBJECT nor"),
        (["--adapter", "capsule-omit"], "capsule-emit"),
    ],
)
def test_an_adapter_that_never_answers_hello_is_exit_2_with_what_came(cli, tmp_path, options, said):
    done = cli("run", *options, "--json", "r.json")
    assert (done.returncode, said in done.stderr, (tmp_path / "r.json").exists()) == (2, True, False), done.stderr


IMPORTED = """
import os, sys, time

class Adapter:
    def hello(self, request):
        print("a print does no harm")
        return {{"protocol": 1, "name": sys.prefix, "version": "1", "ops": ["verify"], "features": []}}

    def verify(self, request):
        {}
"""


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("os._exit(9)", "code 9"),
        ("sys.exit()", "code 0"),
        ("time.sleep(60)", "no reply"),
        ("raise KeyError('k')", "KeyError"),
        ("input()", "EOFError"),
        ("return None", "not a dict"),
        ("return {'ok': {1}}", "not JSON serializable"),
    ],
)
def test_an_imported_adapter_cannot_take_the_harness_down(cli, tmp_path, body, said):
    (tmp_path / "adapter.py").write_text(IMPORTED.format(body))
    done = cli("run", "--import", "adapter:Adapter", "--only", BAD, "--timeout", 2, "--json", "r.json")
    [result] = read(tmp_path / "r.json")["results"]
    assert (done.returncode, result["outcome"], said in result["got"]) == (1, "error", True), result


def test_python_runs_an_adapter_in_an_environment_with_none_of_our_dependencies(cli, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare env"], check=True)
    (tmp_path / "my adapter.py").write_text(IMPORTED.format("return {'ok': False}"))
    options = ["--import", "my adapter.py:Adapter", "--python", "bare env/bin/python"]
    done = cli("run", *options, "--only", "binding/json/torn", "--json", "r.json")
    assert (done.returncode, read(tmp_path / "r.json")["implementation"]["name"]) == (0, str(tmp_path / "bare env"))


@pytest.mark.slow
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_keeps_its_results_and_leaves_no_process(tmp_path, interruption):
    argv = [sys.executable, "-m", "aac_conformance", "run", *unruly("hang"), "--seed", "1", "--json", "r.json"]
    with subprocess.Popen(
        [*argv, "--timeout", "100"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(interruption, signal.SIG_DFL),
    ) as run:
        assert wait_for(lambda: (tmp_path / "children").exists() and (tmp_path / "children").read_text())
        run.send_signal(interruption)
        _, stderr = run.communicate(timeout=60)
    report = read(tmp_path / "r.json")
    assert (run.returncode, report["verdict"], b"Traceback" in stderr) == (2, "incomplete", False)
    assert set(outcomes(report).values()) == {"pass"}
    assert "pass" not in report["claims"].values()
    assert all_ended(tmp_path)
