"""The span processor under a real server: forked workers with threads, which are killed as the ledger is rotated."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

import pytest

from aac_conformance import api
from tests.conftest import ROOT
from tests.producer.test_processor import audit

REQUESTS, KILL_EVERY, ROTATE_EVERY = 3000, 150, 110


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--preload"], []])
def test_no_capsule_is_lost_whose_span_had_ended(tmp_path, options):
    pytest.importorskip("gunicorn")
    ledger = tmp_path / "ledger.jsonl"

    def call(number):
        """Returns whether the worker answered, and so whether the span is known to have ended."""
        connection = HTTPConnection(*listener.getsockname(), timeout=60)
        try:
            connection.request("GET", f"/tool_{number}")
            worker, failures = map(int, connection.getresponse().read().split())
        except (ConnectionError, HTTPException, ValueError):
            return False
        finally:
            connection.close()
        assert failures == 0
        if number % KILL_EVERY == 0:
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
        if number % ROTATE_EVERY == 0:
            with suppress(FileNotFoundError):
                ledger.rename(f"{ledger}.{REQUESTS - number}")
        return True

    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "gunicorn", "--bind", f"fd://{listener.fileno()}", *options]
        command += ["--workers", "3", "--threads", "4", "tests.producer.served_agent:application"]
        environment = os.environ | {"LEDGER": str(ledger), "HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
        with subprocess.Popen(command, cwd=ROOT, env=environment, pass_fds=[listener.fileno()]) as server:
            try:
                with ThreadPoolExecutor(12) as clients:
                    answered = list(clients.map(call, range(1, REQUESTS)))
            finally:
                server.terminate()

    lines = [line for path in tmp_path.glob("ledger.jsonl*") for line in path.read_text().splitlines()]
    # A kill in the middle of a write may leave the start of a line at the end of a file that was then rotated.
    capsules = [json.loads(line) for line in lines if line.endswith("}")]
    tools = [capsule[api.BLOCK_NAME]["semconv"].get("gen_ai.tool.name") for capsule in capsules]
    ended = {f"tool_{number}" for number, is_answered in enumerate(answered, 1) if is_answered}
    assert len(ended) > REQUESTS * 0.9
    assert ended <= set(tools)
    assert tools.count(None) > 0, "the garbage collector ended no span"
    assert len(set(tools) - {None}) == len(tools) - tools.count(None)
    whole = tmp_path / "whole.jsonl"
    whole.write_text("".join(f"{json.dumps(capsule)}\n" for capsule in capsules))
    assert audit(whole) == 0
