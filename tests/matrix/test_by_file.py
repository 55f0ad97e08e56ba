"""A matrix of reports, which anyone may have written."""

import gzip
import json

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.host import answer
from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.matrix.building import build_matrix
from aac_conformance.certify.matrix.lineup import Participant
from aac_conformance.certify.matrix.texts import markdown
from aac_conformance.certify.report.verdict import decide
from aac_conformance.certify.run.challenge.files import write_challenge
from aac_conformance.certify.suite.selection import load_vectors
from tests.conftest import ROOT
from tests.proof.variants import Variant
from tests.running import read, report_of

STORED = ROOT / "tests" / "report" / "stored"


def rows_of(folder):
    return read(folder / "site" / "matrix.json")["implementations"]


@pytest.fixture
def small(cli, tmp_path):
    cli("run", "--only", "otel/accept/minimal", "--json", "r.json")
    return read(tmp_path / "r.json")


@pytest.mark.slow
def test_a_verifier_is_matched_to_a_producers_later_run_by_name(cli, tmp_path):
    run = ("run", "--only", "producer/plain")
    cli(*run, "--only", "producer/ids", "--json", "first.json")
    cli(*run, "--peer", "first.json", "--json", "second.json")
    assert cli("matrix", "second.json", "--out", "site").returncode == 0
    [pair] = read(tmp_path / "site" / "matrix.json")["crossings"]
    assert (pair["outcome"], pair["earlier_run"]) == ("pass", True)


@pytest.mark.slow
def test_an_entry_names_the_answers_to_a_challenge(cli, tmp_path):
    team = tmp_path / "team"
    team.mkdir()
    (team / "questions").mkdir()
    write_challenge(team / "questions", load_vectors(["otel/accept"]), USUAL_PARTIES, "cautious", None, 1)
    requests = map(json.loads, (team / "questions" / "requests.jsonl").read_text().splitlines())
    (team / "replies.jsonl").write_text("".join(json.dumps(answer(Reference(), one)) + "\n" for one in requests))
    entry = 'name = "remote"\ncwd = "team"\nchallenge = "questions"\nreplies = "replies.jsonl"\n'
    (tmp_path / "m.toml").write_text(f"[[implementation]]\n{entry}")
    done = cli("matrix", "m.toml", "--out", "site")
    [row] = rows_of(tmp_path)
    outcomes = {result["outcome"] for result in read(tmp_path / "site" / "reports" / "report-remote.json")["results"]}
    assert (done.returncode, row["error"], row["seed"], outcomes - {"skip"}) == (0, "", 1, {"pass"})


def test_a_report_runs_nothing_and_is_published_without_its_secrets(cli, tmp_path, small):
    small["run"]["options"] = ["--cmd", "touch ran --token opensesame"]
    (tmp_path / "r.json").write_text(json.dumps(small))
    assert cli("matrix", "r.json", "--out", "site").returncode == 0
    assert not (tmp_path / "ran").exists()
    assert not any("opensesame" in path.read_text("utf-8") for path in (tmp_path / "site").rglob("*.*"))


def test_a_report_of_an_earlier_release_says_its_age_and_an_edited_one_is_broken(cli, tmp_path):
    signed = gzip.decompress((STORED / "whole-1.0.1.cose.gz").read_bytes())
    (tmp_path / "sound.cose").write_bytes(signed)
    (tmp_path / "edited.cose").write_bytes(signed.replace(b'"0.1.0"', b'"9.9.9"'))
    assert cli("matrix", "sound.cose", "edited.cose", "--out", "site").returncode == 1
    sound, edited = rows_of(tmp_path)
    assert (sound["other_suite"], sound["objections"], "older than this one" in sound["suite_age"]) == (True, [], True)
    assert (edited["verdict"], "signature" in edited["error"]) == (None, True)


@pytest.mark.slow
@pytest.mark.parametrize("digest", [None, "0" * 64], ids=["this suite", "an unknown suite"])
def test_a_part_of_a_run_that_poses_as_the_whole_earns_no_pass(cli, tmp_path, digest):
    report = report_of(Variant("verify", lambda request, reply: reply), ["otel/accept/minimal"])
    report["run"]["only"] = []
    report["suite"]["digest"] = digest or report["suite"]["digest"]
    report |= decide(report["implementation"], report["results"], complete=True)
    (tmp_path / "r.json").write_text(json.dumps(report))
    done = cli("matrix", "r.json", "--out", "site")
    assert (done.returncode, "conformant" in done.stdout, "unreliable" in done.stdout) == (1, False, True)
    assert "| pass" not in (tmp_path / "site" / "matrix.md").read_text("utf-8")
    assert 'class="pill pass"' not in (tmp_path / "site" / "index.html").read_text("utf-8")
    assert "Do not rely on this report" in next((tmp_path / "site" / "reports").glob("*.html")).read_text("utf-8")


@pytest.fixture(scope="module")
def refuses_all():
    return report_of(Variant("verify", lambda request, reply: {"ok": False}, features=()), ["class1"])


@pytest.mark.slow
def test_a_rule_that_a_whole_run_breaks_is_one_line_and_its_claim_is_qualified(refuses_all):
    text = markdown(build_matrix("", {"old": Participant("old", report=refuses_all)}))
    assert text.count("requirements for bug 1: ") == 1
    assert ("| fail |" in text, "| fail (scope of the test: without a store) |" in text) == (False, True)


@pytest.mark.slow
def test_a_refusal_whose_twin_was_refused_shows_nothing_even_in_a_report_that_counts_it(refuses_all):
    old = json.loads(json.dumps(refuses_all))
    for result in old["results"]:
        if result.get("skipped") == "inconclusive":
            result |= {"outcome": "pass", "checked": [result["requirement"]], "skipped": None}
    for row in old["requirements"]:
        if row.pop("inconclusive", 0) and row["outcome"] == "skip":
            row["outcome"] = "pass"
    matrix = build_matrix("", {"new": Participant("", report=refuses_all), "old": Participant("", report=old)})
    [row] = [row for row in matrix["requirements"] if row["id"] == "BASE-REQUIRED"]
    assert row["inconclusive"]["old"] == row["inconclusive"]["new"] > 0
    assert all(row["outcomes"]["old"] == row["outcomes"]["new"] for row in matrix["requirements"])


@pytest.mark.slow
def test_a_site_is_written_again_but_never_over_anothers_file(cli, tmp_path, small):
    first, second = (cli("matrix", ".", "--out", "site") for _ in range(2))
    assert (second.returncode, second.stdout) == (0, first.stdout)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "index.html").write_text("Ours.")
    done = cli("matrix", "r.json", "--out", "docs")
    assert (done.returncode, "did not write" in done.stderr) == (2, True)
    assert [path.read_text() for path in (tmp_path / "docs").iterdir()] == ["Ours."]
