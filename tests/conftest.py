import signal
import subprocess
import sys
from importlib.metadata import version
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from packaging.version import Version

ROOT = Path(__file__).parent.parent

settings.register_profile("repeatable", derandomize=True, database=None, deadline=None)
settings.register_profile("long", max_examples=6000, database=None, deadline=None)
settings.load_profile("repeatable")

needs_span_naming = pytest.mark.skipif(
    Version(version("opentelemetry-sdk")) < Version("1.46.1"), reason="an older SDK takes no attribute as a span ends"
)


@pytest.fixture(scope="session", autouse=True)
def signals_that_arrive():
    """Under nohup or in a background job these are ignored, and the programs that we signal would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def repeatable_posted_spans(monkeypatch):
    """`--otlp` draws new spans for each run, whatever the seed. A test is to get the same ones every time."""
    monkeypatch.setattr("aac_conformance.certify.run.challenge.posted.uuid4", count().__next__)


@pytest.fixture(scope="session")
def samples():
    """Outside test data, which is read in place beside the checkout."""
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the outside samples (../shared/samples) are not beside this checkout")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Runs the command as a user would, in an empty folder, and holds it to its promise of no traceback."""

    def run(*args, **options):
        options = {"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", "timeout": 300, **options}
        done = subprocess.run([sys.executable, "-m", "aac_conformance", *map(str, args)], check=False, **options)
        assert "internal error" not in str(done.stderr)
        assert 'cli/main.py", line' not in str(done.stderr)
        return done

    return run
