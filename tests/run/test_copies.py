import signal
import subprocess
import sys

from tests.running import read, wait_for

ONLY = ["--only", "otel/hex", "--only", "producer/poisoned/plain*"]
ADAPTER = """
import os, time
from aac_conformance.certify.adapters.builtin.reference import Reference

class Lax(Reference):
    def verify(self, request):
        open(f"copy-{os.getpid()}", "w").close()
        return super().verify(request) | {"otel": "accepted"}

class Slow(Lax):
    def verify(self, request):
        time.sleep(0.2)
        return super().verify(request)
"""


def test_copies_give_the_same_report_for_a_seed(cli, tmp_path):
    (tmp_path / "lax.py").write_text(ADAPTER)
    reports = []
    for jobs in (1, 3):
        cli("run", "--import", "lax:Lax", *ONLY, "--seed", 5, "--jobs", jobs, "--json", "r.json")
        reports.append(read(tmp_path / "r.json"))
    assert [reports[0][member] for member in ("results", "causes")] == [reports[1]["results"], reports[1]["causes"]]
    assert len(list(tmp_path.glob("copy-*"))) > 2


def test_ctrl_c_keeps_the_results_so_far(tmp_path):
    (tmp_path / "lax.py").write_text(ADAPTER)
    options = ["--import", "lax:Slow", "--only", "otel/hex", "--jobs", "2", "--json", "r.json"]
    with subprocess.Popen([sys.executable, "-m", "aac_conformance", "run", *options], cwd=tmp_path) as run:
        assert wait_for(lambda: len(list(tmp_path.glob("copy-*"))) == 2)
        run.send_signal(signal.SIGTERM)
        assert run.wait(60) == 2
    assert read(tmp_path / "r.json")["run"]["interrupted"]
