"""Running the suite on an adapter object, in this process."""

import json
import shlex
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from aac_conformance.certify.adapters.session import ObjectSession
from aac_conformance.certify.run.loop import run_vectors
from aac_conformance.certify.run.whole_run import RunOptions, make_report
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import for_base

SEED = 4711


@cache
def bundled():
    return load_vectors()


def results_of(adapter, vectors=None):
    with ObjectSession(adapter) as session:
        chosen = for_base(bundled() if vectors is None else vectors, session.implementation["base"])
        yield from run_vectors(session, chosen, SEED)


def report_of(adapter, only=(), **settings):
    with ObjectSession(adapter) as session:
        report = make_report(
            session, load_vectors(only) if only else bundled(), RunOptions(SEED, only=only, **settings)
        )
    return json.loads(json.dumps(report))


def outcomes(report):
    return {result["vector"]: result["outcome"] for result in report["results"]}


def failures(results):
    return {r["vector"]: r["problems"][0] for r in results if r["outcome"] in ("fail", "error")}


def unruly(way):
    """The options of `run` for tests/adapters/unruly.py."""
    return ["--cmd", shlex.join([sys.executable, str(Path(__file__).parent / "adapters" / "unruly.py"), way])]


def read(path):
    return json.loads(path.read_bytes())


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")
