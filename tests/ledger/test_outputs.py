import subprocess
import sys

import pytest

from tests.audit.builders import capsule, otlp, span
from tests.ledger.builders import PUBLIC_KEY, put

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and /dev/stdin")


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    put(tmp_path / "led/ledger.jsonl", [capsule()])
    put(tmp_path / "led/old/empty.jsonl", "")
    put(tmp_path / "led/signing_key.pem", "-----BEGIN PRIVATE KEY-----")
    put(tmp_path / "exports/a.json", [otlp(span())])
    put(tmp_path / "keys", PUBLIC_KEY.hex())


@pytest.mark.parametrize(
    "arguments",
    [
        "audit led --json led/ledger.jsonl",
        "audit led --html led/old/empty.jsonl",
        "audit led --json led/signing_key.pem",
        "audit led --traces exports --json exports/a.json",
        "audit led --traces exports/*.json --json exports/a.json",
        "audit led --key keys --json keys",
    ],
)
def test_an_output_never_replaces_an_input(cli, tmp_path, arguments):
    output = tmp_path / arguments.split()[-1]
    before = output.read_bytes()
    done = cli(*arguments.split())
    assert (done.returncode, "names the same file" in done.stderr, output.read_bytes()) == (2, True, before)


@posix
def test_nor_one_behind_a_link(cli, tmp_path):
    (tmp_path / "led/link").symlink_to(put(tmp_path / "cold.jsonl", [capsule(1)]))
    assert "names the same file" in cli("audit", "led", "--json", "cold.jsonl").stderr


@posix
def test_nor_the_file_that_is_stdin(tmp_path):
    ledger = tmp_path / "led/ledger.jsonl"
    with ledger.open("rb") as stdin:
        command = [sys.executable, "-m", "aac_conformance", "audit", "-", "--json", ledger]
        assert b"names the same file" in subprocess.run(command, stdin=stdin, capture_output=True, timeout=60).stderr


def test_reports_in_the_ledger_folder_are_replaced_until_one_gains_a_capsule(cli, tmp_path):
    arguments = ("audit", "led", "--json", "led/audit.json", "--html", "led/audit.html")
    assert [cli(*arguments).returncode for _ in range(2)] == [0, 0]
    report = tmp_path / "led/audit.json"
    report.write_bytes(report.read_bytes() + (tmp_path / "led/ledger.jsonl").read_bytes())
    assert "names the same file" in cli(*arguments).stderr
