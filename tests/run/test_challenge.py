"""`run --challenge` on answers that are right, wrong, cut short or empty."""

import json
import shlex
import sys
from collections import Counter
from hashlib import sha256
from random import Random

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.host import answer
from aac_conformance.certify.run.challenge.files import read_challenge, write_challenge
from aac_conformance.certify.suite.leaks.dependence import _bits_against_chance
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from tests.adapters.spans import PARTIES
from tests.proof.lawful_pipelines import NothingToMatchOn
from tests.proof.pipeline import Pipeline, administrative, sealed
from tests.run.deployment import ledger_for, report_for, spans_in

ONLY = ["producer/plain/tool-call*", "producer/identity/user-id-cautious", "otel/hex/trace-id-uppercase"]


@pytest.fixture(scope="module")
def vectors():
    return load_vectors(ONLY)


@pytest.fixture(scope="module")
def folders(vectors, tmp_path_factory):
    made = [tmp_path_factory.mktemp("challenge") for _ in range(2)]
    for seed, folder in enumerate(made):
        write_challenge(folder, vectors, PARTIES, "cautious", None, seed)
    return made


@pytest.fixture(scope="module")
def ledger(folders):
    return ledger_for(Pipeline, folders[0])


def replies_to(folder):
    requests, reference = map(json.loads, (folder / "requests.jsonl").read_bytes().splitlines()), Reference()
    return [json.dumps(answer(reference, request)) + "\n" for request in requests]


@pytest.fixture
def judge(folders, vectors, tmp_path):
    def report_on(**answers):
        for name, lines in answers.items():
            (tmp_path / name).write_bytes("".join(lines).encode())
        return report_for({"challenge": str(folders[0])} | {name: str(tmp_path / name) for name in answers}, vectors)

    return report_on


def problems_in(report):
    return [problem for result in report["results"] for problem in result.get("problems", ())]


def test_right_answers_pass_and_the_claim_names_what_one_round_cannot_show(judge, ledger, folders):
    report = judge(ledger=ledger, replies=replies_to(folders[0]))
    assert (report["verdict"], report["seed"], problems_in(report)) == ("conformant", 0, [])
    assert (report["claims"]["otel-producer"], report["claims"]["otel-verifier"]) == ("pass", "pass")
    assert "one round" in report["claim_notes"]["otel-producer"]


def test_answers_may_have_any_order_a_bom_crlf_and_blank_lines(judge, ledger, folders):
    def untidy(lines):
        return ["\ufeff", *(line.replace("\n", "\r\n\r\n") for line in reversed(lines))]

    assert judge(ledger=untidy(ledger), replies=untidy(replies_to(folders[0])))["verdict"] == "conformant"


def test_a_seed_gives_the_same_questions(folders, vectors, tmp_path):
    write_challenge(tmp_path, vectors, PARTIES, "cautious", None, 0)
    for name in ("spans.jsonl", "requests.jsonl"):
        assert (folders[0] / name).read_bytes() == (tmp_path / name).read_bytes() != (folders[1] / name).read_bytes()


@pytest.mark.parametrize("name", ["ledger", "replies"])
@pytest.mark.parametrize("content", ["", "\n"])
def test_an_empty_answer_is_named(judge, name, content):
    with pytest.raises(CannotRun, match="is empty"):
        judge(**{name: [content]})


@pytest.mark.parametrize("pipeline", [Pipeline, NothingToMatchOn])
def test_the_ledger_of_another_challenge_is_named(judge, folders, pipeline):
    with pytest.raises(CannotRun, match="answers another challenge"):
        judge(ledger=ledger_for(pipeline, folders[1]))


def test_the_replies_to_another_challenge_are_named(judge, folders):
    with pytest.raises(CannotRun, match="answers another challenge"):
        judge(replies=replies_to(folders[1]))


@pytest.mark.parametrize(
    ("kept", "said"), [(slice(-1), "cut short"), (slice(20), "cut short"), (slice(1, None), "start of the ledger")]
)
def test_a_ledger_that_was_cut_does_not_pass_and_is_not_blamed_for_losses(judge, ledger, kept, said):
    report = judge(ledger=ledger[kept])
    assert report["verdict"] == "non-conformant"
    assert all(said in problem["got"] for problem in problems_in(report))


@pytest.mark.parametrize("kept", [0.1, 0.3, 0.6])
def test_missing_and_repeated_capsules_are_never_taken_for_a_leak(kept, tmp_path):
    vectors = load_vectors(["producer/identity/all-in-event-cautious", "producer/identity/in-arguments-cautious"])
    write_challenge(tmp_path, vectors, PARTIES, "cautious", None, 0)
    whole = ledger_for(Pipeline, tmp_path)
    # Each experiment keeps its first trial, or nothing of it would be compared.
    firsts = [question.tag for question in read_challenge(tmp_path).questions if not question.trial.position]
    random = Random(0)
    lines = [line for line in whole if random.random() < kept or any(tag in line for tag in firsts[::2])]
    (tmp_path / "ledger").write_text("".join(lines + lines[10:40]))
    report = report_for({"challenge": str(tmp_path), "ledger": str(tmp_path / "ledger")}, vectors)
    assert report["verdict"] == "non-conformant"
    assert [problem for problem in problems_in(report) if problem["expected"].startswith("no trace")] == []


def test_values_that_were_never_repeated_are_no_evidence_of_dependence():
    outcomes = {number: frozenset([number]) for number in range(48)}
    assert _bits_against_chance(outcomes, Counter(range(48))) == 0
    assert _bits_against_chance(outcomes, Counter([*range(48)] * 2)) > 25


def test_replies_that_were_cut_do_not_pass(judge, folders):
    with pytest.raises(CannotRun, match="cut short"):
        judge(replies=replies_to(folders[0])[:-1])


@pytest.mark.parametrize("form", [str, lambda user: sha256(user.encode()).hexdigest()])
def test_a_capsule_that_joins_no_span_is_searched_for_every_canary(judge, ledger, folders, form):
    requests = map(json.loads, (folders[0] / "spans.jsonl").read_bytes().splitlines())
    user = next(filter(None, (span["attributes"].get("user.id") for sent in requests for span in spans_in(sent))))
    stray = administrative(json.loads(ledger[0]), "summary") | {"timestamp": "2000-01-01T00:00:00Z"}
    report = judge(ledger=[*ledger, json.dumps(sealed(stray | {"com.example.note": form(user)})) + "\n"])
    assert "OTEL-NO-IDENTITY" in {problem["requirement"] for problem in problems_in(report)}


def test_a_failing_ledger_command_is_no_answer(folders, vectors):
    command = shlex.join([sys.executable, "-S", "-c", "raise SystemExit('no such table')"])
    with pytest.raises(CannotRun, match="exited with code 1\nno such table"):
        report_for({"challenge": str(folders[0]), "ledger-cmd": command}, vectors)


def test_a_cautious_challenge_cannot_be_judged_as_assessed_only(folders, vectors):
    with pytest.raises(CannotRun, match="--policy assessed"):
        report_for({"challenge": str(folders[0]), "ledger": "l", "feature": ["assessed_only"]}, vectors)


def test_a_challenge_is_never_overwritten(cli, folders):
    done = cli("challenge", folders[0])
    assert (done.returncode, "choose a new folder" in done.stderr) == (2, True)
