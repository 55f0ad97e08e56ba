import os
import signal
import subprocess
import sys

import pytest

from tests.running import is_running, wait_for

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")

# It says which process it is and which worker started it, and then waits for the end of its input.
SILENT = """\
import os, pathlib, sys
pathlib.Path("pids.tmp").write_text(f"{os.getpid()} {os.getppid()}")
os.rename("pids.tmp", "pids")
sys.stdin.read()
"""


@pytest.fixture
def waiting(tmp_path):
    """A matrix that waits for its one participant, with the ids of that and of its worker."""
    (tmp_path / "silent.py").write_text(SILENT)
    (tmp_path / "m.toml").write_text(f"[[implementation]]\ncmd = '{sys.executable} silent.py'\ntimeout = 100")
    argv = [sys.executable, "-m", "aac_conformance", "matrix", "m.toml", "--out", "site"]
    with subprocess.Popen(argv, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as matrix:
        assert wait_for((tmp_path / "pids").exists)
        yield matrix, *map(int, (tmp_path / "pids").read_text().split())
        matrix.kill()


def test_a_killed_worker_ends_the_command(waiting):
    matrix, _, worker = waiting
    os.kill(worker, signal.SIGKILL)
    assert (matrix.wait(60), "a worker process died" in matrix.stderr.read()) == (2, True)


def test_ctrl_c_stops_the_participants_and_prints_one_line(waiting):
    matrix, adapter, _ = waiting
    os.killpg(matrix.pid, signal.SIGINT)
    assert (matrix.wait(60), matrix.stderr.read()) == (2, "aac-conformance: interrupted\n")
    assert wait_for(lambda: not is_running(adapter))
