"""Each program runs in a process of its own, which can be timed out and has no thread that a fork could upset."""

import multiprocessing
import signal
import subprocess
import sys

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
every_start_method = pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())

DIED = "a worker process died, perhaps for lack of memory"
PROGRAM = """
import multiprocessing, os, signal, subprocess, sys, threading, time
from functools import partial
from aac_conformance.support.workers import Workers

class Index:
    loads = 0
    def __reduce__(self):
        return load_index, ()

def load_index():
    Index.loads += 1
    return Index()

def times_loaded(index, task):
    return Index.loads

def die_while_replying(task):
    write = multiprocessing.connection.Connection._send
    def write_half(pipe, data):
        write(pipe, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    multiprocessing.connection.Connection._send = write_half
    return bytes(1000)

def run_a_program(task):
    program = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(90)"], start_new_session=True)
    try:
        print("started", flush=True)
        time.sleep(90)
    finally:
        program.kill()

if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    {before}
    with Workers(2, {advice!r}) as workers:
        print([result for _, result in workers.map({arguments})])
"""


@pytest.fixture
def start(tmp_path):
    def started(arguments, method=None, before="", advice=""):
        program = tmp_path / "program.py"
        program.write_text(PROGRAM.format(arguments=arguments, method=method, before=before, advice=advice))
        return subprocess.Popen([sys.executable, program], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    return started


def last_line(process):
    return "".join(process.communicate(timeout=60)).splitlines()[-1]


@every_start_method
def test_state_bound_to_the_work_reaches_each_worker_once(start, method):
    assert last_line(start("partial(times_loaded, Index()), range(9)", method)) == str([1] * 9)


def test_a_short_stream_is_worked_through_without_workers(start):
    assert last_line(start("partial(times_loaded, Index()), 'ab', len")) == "[0, 0]"


@posix
def test_a_worker_that_dies_is_reported_while_large_tasks_wait(start):
    tasks = "['import os; os.kill(os.getpid(), 9)', *[' ' * 2**21] * 20]"
    assert last_line(start(f"exec, {tasks}, len", advice="try --jobs 1")).endswith(f"{DIED}; try --jobs 1")


@posix
@every_start_method
def test_a_worker_that_dies_in_the_middle_of_its_reply_is_reported(start, method):
    assert last_line(start("die_while_replying, range(3)", method)).endswith(DIED)


@posix
@every_start_method
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_program_that_a_task_started_ends_with_the_pool(start, method, ending):
    process = start("run_a_program, [0]", method)
    assert process.stdout.readline() == "started\n"
    process.send_signal(getattr(signal, ending))
    # The program holds the pipes too, so they close only when it has gone.
    _, errors = process.communicate(timeout=60)
    assert "run_a_program, [0]" in errors if ending == "SIGINT" else errors == ""


@posix
def test_an_interrupt_as_a_worker_starts_leaves_none_behind(start):
    before = "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))"
    assert last_line(start("int, ['1']", "fork", before)) == "KeyboardInterrupt"


def test_a_workers_own_error_reaches_the_caller(start):
    assert last_line(start("int, ['1', 'one']")).startswith("ValueError: invalid literal")
