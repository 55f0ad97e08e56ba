import subprocess
import sys

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def last_words(work, tasks, before=""):
    """The last line of stderr. A process of its own can be timed out, and has no thread that a fork could upset."""
    program = (
        f"import multiprocessing, os, signal\n{before}\n"
        "from aac_conformance.support.workers import Workers\n"
        "with Workers(2) as workers:\n"
        f"    list(workers.map({work}, {tasks}, lambda _: 2**30))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    return done.stderr.splitlines()[-1]


@posix
def test_a_worker_that_dies_is_reported_while_large_tasks_wait():
    tasks = "['import os; os.kill(os.getpid(), 9)', *[' ' * 2**21] * 20]"
    assert last_words("exec", tasks).endswith("a worker process died, perhaps for lack of memory; try --jobs 1")


@posix
def test_an_interrupt_as_a_worker_starts_leaves_none_behind():
    before = (
        "multiprocessing.set_start_method('fork')\n"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))"
    )
    assert last_words("int", "['1']", before) == "KeyboardInterrupt"


def test_a_workers_own_error_reaches_the_caller():
    assert last_words("int", "['1', 'one']").startswith("ValueError: invalid literal")
