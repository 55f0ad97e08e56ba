import pytest

from tests.gate.telemetry import task
from tests.gate.test_command import write


def test_allowing_what_is_not_shown_does_not_excuse_lost_data(cli, tmp_path):
    traces = write(tmp_path / "traces.jsonl", task())
    assert cli("gate", traces, "--allow-not-shown").returncode == 0
    with traces.open("a") as file:
        file.write('\n{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":')
    assert cli("gate", traces, "--allow-not-shown").returncode == 1


def test_its_own_report_may_lie_in_the_folder_of_exports(cli, tmp_path):
    (tmp_path / "exports").mkdir()
    write(tmp_path / "exports" / "traces.jsonl", task())
    arguments = ("gate", "exports", "--allow-not-shown", "--json", "exports/gate.json", "--html", "exports/gate.html")
    assert [cli(*arguments).returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("command", ["gate", "audit"])
def test_no_report_replaces_a_file_of_records_even_one_that_is_no_input(cli, tmp_path, command):
    (tmp_path / "a.jsonl").write_text('{"capsule_id": "00"}\n')
    done = cli(command, "--json", "a.jsonl", write(tmp_path / "b.jsonl", task()))
    assert (done.returncode, (tmp_path / "a.jsonl").read_text()) == (2, '{"capsule_id": "00"}\n')
