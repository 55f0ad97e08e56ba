import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.audit.builders import capsule, digest, json_lines, otlp, signed, span, write

USER = "marit.olsen@fjord.example"
LEAKY = [
    signed(capsule(0, block={f"user.{USER}": 1})),
    capsule(1, extra={USER: digest(USER)}),
    f'{{"{USER}": 1, "{USER}": 2}}',
    f'{{"torn": "{USER}',
]
SPANS = otlp(span(0, {f"user.{USER}": USER}), span(1), span(2, {"aac.capsule_id": USER}))
CONTRACT = {"records", "ok", "failed", "blocks", "signatures", "contemporaneous", "backfilled", "spans", "findings"}


def test_a_good_ledger_on_stdin_passes(cli, tmp_path):
    done = cli("audit", "-", "--allow-unsigned", "--json", "out.json", input=json_lines(signed(capsule(0)), capsule(1)))
    assert done.returncode == 0
    assert "1 valid (by 1 key), 0 invalid, 1 unsigned" in done.stdout
    assert json.loads((tmp_path / "out.json").read_bytes()).keys() >= CONTRACT


def test_no_output_repeats_a_leak_or_calls_a_span_corroboration(cli, tmp_path):
    write(tmp_path / "my ledger", json_lines(*LEAKY))
    write(tmp_path / "spans", json_lines(SPANS))
    done = cli("audit", "my ledger", "--traces", "spans", "--json", "out.json", "--html", "out.html")
    assert done.returncode == 1
    for output in (
        done.stdout + done.stderr,
        *((tmp_path / name).read_text("utf-8") for name in ("out.json", "out.html")),
    ):
        assert "OTEL-NO-IDENTITY" in output
        assert [word for word in ("marit", "olsen", "fjord", digest(USER)[:16], "corroborat") if word in output] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "cannot read absent"),
        (["ledger", "--traces", "ledger"], "not a known trace format"),
        (["ledger", "--json", "ledger"], "another argument names the same file"),
        (["-", "--traces", "-"], "only once"),
        (["ledger", "--jobs", "0"], "1 or more"),
    ],
)
def test_what_cannot_run_exits_2(cli, tmp_path, arguments, cause):
    write(tmp_path / "ledger", json_lines(capsule()))
    done = cli("audit", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.slow
def test_workers_find_what_one_process_does(cli, tmp_path):
    records = [capsule(0)]
    for number in range(1, 600):
        records.append(capsule(number, parent=records[-1], note="x" * 10_000 + f" {USER}" * (number % 100 == 0)))
    write(tmp_path / "ledger", json_lines(*records[:300], *records[301:], *LEAKY))
    write(tmp_path / "spans", json_lines(otlp(*(span(number, {"user.id": USER}) for number in range(590)))))
    for jobs in "12":
        assert cli("audit", "ledger", "--traces", "spans", "--jobs", jobs, "--json", f"{jobs}.json").returncode == 1
    alone, spread = (json.loads((tmp_path / f"{jobs}.json").read_bytes()) for jobs in "12")
    assert (alone["records"], alone["failed"]) == (603, 3)
    assert spread == alone


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX process groups")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.slow
def test_no_worker_is_left_behind(ending):
    process = subprocess.Popen(
        [sys.executable, "-m", "aac_conformance", "audit", "-", "--jobs", "2"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        # The write ends only once most of it has been read, and by then there are workers.
        process.stdin.write(json_lines(capsule(note="x" * 10_000)).encode() * 900)
        process.stdin.flush()
        if ending == "SIGKILL":
            process.kill()
        else:
            os.killpg(process.pid, getattr(signal, ending))
        # Workers hold stderr too, so it ends only when all have gone.
        _, errors = process.communicate(timeout=60)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    assert b"Traceback" not in errors
    assert process.returncode == (-signal.SIGKILL if ending == "SIGKILL" else 2)


@pytest.mark.parametrize(
    "arguments",
    [
        "ledger --traces spans/a spans/b",
        "--traces spans/a spans/b ledger",
        "--traces spans ledger",
        "--traces spans/* ledger",
        "--traces spans/a ledger --traces spans/b",
    ],
)
def test_exports_are_files_folders_or_globs_in_any_order(cli, tmp_path, arguments):
    write(tmp_path / "ledger", json_lines(capsule(0), capsule(1)))
    (tmp_path / "spans").mkdir()
    for number, name in enumerate("ab"):
        write(tmp_path / "spans" / name, json_lines(otlp(span(number))))
    assert "2 records: 2 joined to a span" in cli("audit", *arguments.split()).stdout


def test_its_own_report_may_lie_in_the_folder_of_exports(cli, tmp_path):
    (tmp_path / "exports").mkdir()
    write(tmp_path / "ledger", json_lines(capsule(0)))
    write(tmp_path / "exports" / "spans.jsonl", json_lines(otlp(span(0))))
    arguments = ("audit", "ledger", "--traces", "exports", "--json", "exports/audit.json")
    assert [cli(*arguments).returncode for _ in range(2)] == [0, 0]
