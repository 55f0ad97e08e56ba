import shlex
import sys
from pathlib import Path

import pytest

from aac_conformance.certify.adapters.session import MAX_HANGS
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import open_session
from tests.running import outcomes, read

VERIFIER = "from aac_conformance import api; exit(not api.verify(open(sys.argv[1], 'rb').read()))"


def command(code, argument="{capsule}"):
    return shlex.join([sys.executable, "-c", f"import os, sys, time; {code}", argument])


def asked(code, capsule="{}", argument="{capsule}"):
    with open_session(Target("check", command(code, argument))) as session:
        assert session.implementation["driver"] == "check"
        return session.ask({"op": "verify", "capsule": capsule})


@pytest.mark.parametrize(("code", "ok"), [("exit(0)", True), ("exit(1)", False)])
def test_exit_codes_0_and_1_are_the_answers(code, ok):
    assert asked(code).reply["ok"] is ok


@pytest.mark.parametrize(("code", "said"), [("exit(2)", "exited with code 2"), ("os.abort()", "by signal 6")])
def test_any_other_ending_is_an_error(code, said):
    exchange = asked(f"print('last words', flush=True); {code}")
    assert (exchange.reply, said in exchange.fault, exchange.stderr) == ({}, True, "last words\n")


def test_a_time_out_is_an_error_and_they_are_bounded(monkeypatch):
    monkeypatch.setattr("aac_conformance.certify.adapters.check.start_timeout", lambda timeout: timeout)
    with open_session(Target("check", command("time.sleep(60)")), 0.05) as session:
        assert session.implementation
        faults = [session.ask({"op": "verify", "capsule": "{}"}).fault for _ in range(MAX_HANGS + 1)]
    assert "did not end within 0.05 s" in faults[0]
    assert faults[-1].startswith("not sent")


def test_the_file_holds_the_capsules_exact_bytes_and_is_removed():
    code = "path = sys.argv[1][len('--file='):]; print(open(path, 'rb').read().hex(), os.path.dirname(path))"
    content, folder = asked(code, '\ufeff{"é":\r\n1}', "--file={capsule}").stderr.split()
    assert bytes.fromhex(content) == '\ufeff{"é":\r\n1}'.encode()
    assert not Path(folder).exists()


@pytest.mark.parametrize(
    ("words", "said"), [("verify", "needs {capsule}"), ("absent {capsule}", "cannot start absent")]
)
def test_a_command_that_cannot_work_is_exit_2(cli, words, said):
    done = cli("run", "--check", words, "--only", "binding/json/torn")
    assert (done.returncode, said in done.stderr) == (2, True)


def test_a_sound_verifier_passes_and_one_that_only_crashes_passes_nothing(cli, tmp_path):
    only = ["--only", "binding/json/plain", "--only", "binding/json/torn"]
    cli("run", "--check", command(VERIFIER), *only, "--json", "sound.json")
    cli("run", "--check", command("raise KeyError"), *only, "--json", "crash.json")
    assert set(outcomes(read(tmp_path / "sound.json")).values()) == {"pass"}
    assert "pass" not in outcomes(read(tmp_path / "crash.json")).values()
