"""The pipelines of test_pipelines.py again, deployed, and tested by a challenge in files and by one that is posted."""

import pytest

from aac_conformance.certify.run.challenge.judging import ONE_ROUND, ONLY_COUNTED
from aac_conformance.certify.suite.ops import features_for, ops_for
from aac_conformance.support.errors import CannotRun
from tests.proof import lawful_pipelines
from tests.proof.pipeline_mutants import FAULTY, pipelines_in
from tests.proof.test_pipelines import starting_with
from tests.run.deployment import by_file, by_otlp
from tests.running import failures

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("way", [by_file, by_otlp])]

# The faults that a challenge cannot show, each with the words of the claim that say why.
OUT_OF_REACH = {
    "CachesTheDeveloperOfEachOperator": ONE_ROUND,
    "HasAStoppedClock": ONLY_COUNTED,
    "KeepsErrorsOfImports": "without backfill",
    "KeysTheUserOfAnEarlierBatch": ONE_ROUND,
    "OneHandleForAllOperators": "differ between operators was not tested",
    "RefusesLoneSurrogates": "text that is not Unicode",
    "RemembersSpansAcrossPipelines": "a second operator",
    "StopsAtAMalformedSpan": "malformed ids",
    "SummarisesUsersAtShutdown": ONE_ROUND,
}
VARIED = (
    *(f"scenarios/{name}-cautious" for name in ("agent-run", "model-change", "retries", "redelivery", "same-call")),
    *("scenarios/kinds-alike", "scenarios/mixed-batch-cautious", "effect/json", "identity/user-id-cautious", "plain"),
)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """These pipelines write before they answer."""
    monkeypatch.setattr("aac_conformance.certify.run.challenge.posted.start_timeout", lambda timeout: 2)


@pytest.mark.parametrize("faulty", FAULTY)
def test_a_faulty_pipeline_fails_or_the_claim_says_why_not(faulty, way, tmp_path):
    own = starting_with(faulty.shown_by)
    live = [vector for vector in own if "export" in ops_for(vector) and "backfill" not in features_for(vector)]
    reason = OUT_OF_REACH.get(faulty.__name__) if live else "without backfill"
    vectors = {vector["id"]: vector for vector in (*starting_with("plain/tool-call"), *(own[:4] if reason else own))}
    for policy in ("cautious", "assessed"):
        try:
            report = way(faulty, list(vectors.values()), policy, tmp_path / policy)
        except CannotRun as refusal:
            # A pipeline that stops writing for good looks like a ledger that was cut. Neither passes.
            if "cut short" in str(refusal) or "stopped writing" in str(refusal):
                return
            raise
        problems = [problem for result in report["results"] for problem in result.get("problems", ())]
        if any((problem["requirement"], problem["level"]) == (faulty.breaks, "must") for problem in problems):
            return
        if reason and reason in report["claim_notes"]["otel-producer"]:
            return
    pytest.fail("it kept its requirement under both policies, and the claim gives no reason")


@pytest.mark.parametrize("lawful", pipelines_in(lawful_pipelines))
def test_a_lawful_pipeline_passes(lawful, way, tmp_path):
    report = way(lawful, starting_with(*VARIED), "cautious", tmp_path)
    assert (failures(report["results"]), report["claims"]["otel-producer"]) == ({}, "pass")
