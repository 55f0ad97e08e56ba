"""The example receiver, certified behind the real Collector."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.deployed.conftest import post
from tests.running import read

pytestmark = pytest.mark.deployed

# The receiver takes one connection at a time, and a Collector that is shutting down does not retry a refused one.
ONE_AT_A_TIME = {"sending_queue": {"num_consumers": 1}}


@pytest.fixture
def exporters(tmp_path):
    """The Collector's settings for a running receiver, whose ledger is ledger.jsonl."""
    command = [sys.executable, ROOT / "examples" / "otlp_receiver" / "receiver.py", "ledger.jsonl", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as receiver:
        try:
            yield {
                "otlp_http": {"traces_endpoint": receiver.stdout.readline().strip(), "timeout": "120s", **ONE_AT_A_TIME}
            }
        finally:
            receiver.terminate()


def assert_certified(done, folder):
    assert (done.returncode, read(folder / "r.json")["claims"]["otel-producer"]) == (0, "pass"), done.stdout


def test_it_is_certified_by_otlp(collector, exporters, cli, tmp_path):
    with collector(exporters) as url:
        assert_certified(cli("run", "--otlp", url, "--ledger", "ledger.jsonl", "--json", "r.json"), tmp_path)


def test_it_is_certified_by_file_and_the_collector_accepts_every_line(collector, exporters, cli, tmp_path):
    assert cli("challenge", "questions").returncode == 0
    with collector(exporters) as url:
        post(url, (tmp_path / "questions" / "spans.jsonl").read_text("utf-8"))
    assert_certified(cli("run", "--challenge", "questions", "--ledger", "ledger.jsonl", "--json", "r.json"), tmp_path)
