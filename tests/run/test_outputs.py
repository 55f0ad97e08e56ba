"""No output costs the user a file."""

import os
import stat
import subprocess

import pytest

from tests.conftest import ROOT

RUN = ["run", "--only", "otel/accept/minimal"]


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="there is no /dev/stdout")
@pytest.mark.parametrize("mode", ["a", "r+"])
def test_a_report_to_stdout_adds_to_the_log(cli, tmp_path, mode):
    log = tmp_path / "ci.log"
    log.write_text("earlier\n")
    with log.open(mode) as stdout:
        stdout.seek(0, os.SEEK_END)
        cli(*RUN, "--json", "/dev/stdout", capture_output=False, stdout=stdout, stderr=subprocess.PIPE)
    text = log.read_text("utf-8")
    assert text.startswith('earlier\n{\n"format":1')
    assert "1 pass" in text


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_mode(cli, tmp_path, mode):
    report = tmp_path / "r.json"
    report.touch()
    report.chmod(mode)
    cli(*RUN, "--json", report)
    assert (stat.S_IMODE(report.stat().st_mode), report.read_text()[0]) == (mode, "{")


@pytest.mark.parametrize("output", ["found/mine.json", "link.json", "adapter.py"])
def test_no_output_replaces_an_input_under_any_name(cli, tmp_path, output):
    (tmp_path / "found").mkdir()
    (tmp_path / "found" / "mine.json").write_text('{"format": 1, "vectors": []}')
    (tmp_path / "link.json").hardlink_to(tmp_path / "found" / "mine.json")
    (tmp_path / "adapter.py").write_text("from aac_conformance.certify.adapters.builtin.reference import Reference")
    before = (tmp_path / output).read_text()
    done = cli(*RUN, "--import", "adapter:Reference", "--vectors", "found", "--json", output)
    assert (done.returncode, (tmp_path / output).read_text()) == (2, before)


def test_export_gives_the_vectors_and_their_schemas_again_and_again(cli, tmp_path):
    assert [cli("vectors", "export", "out").returncode for _ in range(2)] == [0, 0]
    for name in ("vectors/otel/hex.json", "vectors/requirements.json", "schemas/vector.schema.json"):
        assert (tmp_path / "out" / name).read_bytes() == (ROOT / name).read_bytes()


def test_export_writes_nothing_where_a_file_of_the_users_is_in_the_way(cli, tmp_path):
    (tmp_path / "vectors").mkdir()
    (tmp_path / "vectors" / "README.md").write_text("Our own vectors.")
    done = cli("vectors", "export", ".")
    assert (done.returncode, "README.md" in done.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["Our own vectors."]
