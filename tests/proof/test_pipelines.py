from functools import cache

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.suite.producers import subjects
from aac_conformance.certify.suite.producers.judging import NOT_JOINED
from aac_conformance.certify.suite.selection import load_vectors
from tests.proof import lawful_pipelines, pipeline_lapses, pipeline_leaks, pipeline_losses
from tests.proof.pipeline import Chained
from tests.proof.pipeline_mutants import FAULTY, pipelines_in
from tests.proof.producer_mutants import keyed
from tests.proof.variants import producer
from tests.running import failures, results_of

# Those that differ most from a plain tool call.
VARIED = ("scenarios/agent-run", "scenarios/retries", "scenarios/live-then", "effect/json", "recorded/openai-agents")


@cache
def producer_vectors():
    return load_vectors(["producer"])


def starting_with(*starts):
    return [vector for vector in producer_vectors() if vector["id"].removeprefix("producer/").startswith(starts)]


def problems_of(pipeline, *starts):
    return [
        problem for result in results_of(pipeline, starting_with(*starts)) for problem in result.get("problems", ())
    ]


def kinds(problems):
    return {(problem["requirement"], problem["level"]) for problem in problems}


@pytest.mark.parametrize("faulty", FAULTY)
def test_a_faulty_pipeline_fails_on_its_requirement(faulty):
    assert (faulty.breaks, "must") in kinds(problems_of(faulty, faulty.shown_by))


@pytest.mark.parametrize("lax", pipelines_in(pipeline_lapses))
def test_a_lapse_only_warns(lax):
    found = kinds(problems_of(lax, lax.shown_by))
    assert (lax.breaks, "should") in found
    assert "must" not in {level for _, level in found}


@pytest.mark.parametrize("lawful", pipelines_in(lawful_pipelines))
def test_a_lawful_pipeline_passes_the_most_varied_vectors(lawful):
    vectors = [vector for vector in starting_with(*VARIED) if vector["input"]["policy"] == "assessed"]
    assert failures(results_of(lawful, vectors)) == {}


@pytest.mark.slow
@pytest.mark.parametrize("lawful", pipelines_in(lawful_pipelines))
def test_a_lawful_pipeline_passes_every_vector(lawful):
    # Some of these pipelines take quadratic time, and the long loop differs from the burst only in size.
    vectors = [vector for vector in producer_vectors() if "long-loop" not in vector["id"]]
    assert failures(results_of(lawful, vectors)) == {}


@pytest.mark.parametrize(
    "subject", ["--exporter run-nan-drops-batch/factory.py:make", "--import run-queue-overflow/subject.py:Subject"]
)
@pytest.mark.slow
def test_the_faults_from_public_bug_reports_fail(subject, samples, cli):
    option, path = subject.split()
    only = "producer/odd/non-finite-numbers-cautious" if "nan" in path else "producer/sizes/burst-assessed"
    ran = cli("run", option, f"{samples.parent / 'cases'}/{path}", "--only", only)
    assert (ran.returncode, "No Capsule came back" in ran.stdout) == (1, True)


def test_a_digest_of_bytes_and_an_empty_id_are_not_taken_for_a_value_in_clear():
    assert problems_of(lawful_pipelines.DigestsAnyResponseId, "odd/bytes", "odd/loose-types") == []


def test_a_leak_names_both_spans_and_the_attribute():
    [vector] = starting_with("scenarios/agent-run-assessed")
    chat, *_, agent = vector["input"]["batches"][0]["spans"]
    [result] = results_of(pipeline_leaks.CopiesItsParentsAttributes, [vector])
    problem = next(problem for problem in result["problems"] if problem["source"].endswith("/user.id"))
    assert (problem["path"], problem["source"]) == (
        "/capsules/0/com.example.note",
        "/batches/0/spans/5/attributes/user.id",
    )
    assert problem["message"] == (
        f"In the Capsule of span {chat['span_id']} (chat model-small), /com.example.note holds "
        f"/attributes/user.id of span {agent['span_id']} (invoke_agent refunds), in clear."
    )


def test_a_lost_span_is_named():
    [vector] = starting_with("scenarios/agent-run-cautious")
    lost = vector["input"]["batches"][0]["spans"][1]
    [result] = results_of(pipeline_losses.SealsTheFirstOfEachBatch, [vector])
    assert result["problems"][0]["message"] == f"No Capsule came back for span {lost['span_id']} ({lost['name']})."
    assert result["problems"][0]["source"] == "/batches/0/spans/1"


def test_an_undeclared_handle_names_the_feature():
    problems = problems_of(pipeline_leaks.HandlesWithoutTheFeature, "poisoned/plain-assessed")
    assert kinds(problems) == {("OTEL-NO-IDENTITY", "must"), ("BASE-PAIRWISE-SUBJECT", "should")}
    assert "pairwise_subjects" in problems[0]["expected"]


def test_a_rule_of_the_ledger_only_warns_through_produce():
    constant = producer(lambda capsule, *_: capsule.update(action_id="one", epoch_id="one"))
    found = kinds(problems_of(constant, "scenarios/agent-run", "scenarios/model-change"))
    assert found == {("BASE-ACTION-ID", "should"), ("BASE-EPOCH-UNIQUE", "should")}


def test_a_user_kept_for_the_trace_is_found_through_produce():
    users = {}

    def edit(capsule, block, request):
        span = request["span"]
        if span["trace_id"] in users:
            capsule["com.example.user"] = keyed(users[span["trace_id"]])
        elif "enduser.id" in span["attributes"]:
            users[span["trace_id"]] = span["attributes"]["enduser.id"]

    assert ("OTEL-NO-IDENTITY", "must") in kinds(problems_of(producer(edit), "scenarios/parents-first"))


def test_the_reverse_join_is_not_passed_through_export_alone():
    class ExportOnly(Reference):
        def hello(self, request):
            return super().hello(request) | {"ops": ["export"]}

    assert {result["outcome"] for result in results_of(ExportOnly, starting_with("plain/reverse-join"))} == {"skip"}


@pytest.mark.parametrize(
    ("pipeline", "caveats"),
    [
        (Chained, set()),
        (lawful_pipelines.NothingToMatchOn, {NOT_JOINED}),
        (lawful_pipelines.PairwiseSubjects, {subjects.CAVEAT}),
    ],
)
def test_a_claim_is_qualified_by_what_could_not_be_seen(pipeline, caveats):
    results = results_of(pipeline, starting_with("plain/joinable", "poisoned/plain"))
    assert {caveat for result in results for caveat in result.get("caveats", ())} == caveats
