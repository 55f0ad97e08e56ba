import json
from hashlib import sha256

import pytest
import rfc8785

from aac_conformance.certify.report import terminal
from tests.proof.binding_mutants import dumps, hashing
from tests.proof.pipeline_untruths import OneResourceUnderPairwiseIds
from tests.proof.variants import Variant, overlooking, verifier
from tests.run.producers import leaky_and_untidy
from tests.running import report_of

BINDING = ["binding/order", "binding/scope", "binding/strings", "*signature*"]


def titles(adapter, only):
    return [cause["title"] for cause in report_of(adapter, only)["causes"]]


def test_two_checks_left_out_are_two_causes_with_their_costs():
    lax = overlooking(lambda finding: finding.requirement in ("BASE-I-JSON", "OTEL-HEX-CASE"))
    report = report_of(lax, ["binding/i-json", "otel/hex"])
    costs = {cause["requirement"]: cause["claims"] for cause in report["causes"]}
    assert costs == {"BASE-I-JSON": ["base-verifier", "otel-verifier"], "OTEL-HEX-CASE": ["otel-verifier"]}
    failed = {result["vector"] for result in report["results"] if result["outcome"] == "fail"}
    assert {name for cause in report["causes"] for name in cause["vectors"]} == failed


def test_one_capsule_can_show_two_bugs():
    assert sorted(title.partition(":")[0] for title in titles(leaky_and_untidy, ["producer/poisoned"])) == [
        "It breaks this rule",
        "What must stay out of a Capsule leaks into `com.example.attributes`",
    ]


def test_dropped_spans_are_told_apart_by_what_they_hold():
    def choosy(request, reply):
        attributes = request["span"]["attributes"]
        is_awkward = any(isinstance(value, float) for value in attributes.values())
        return {"refused": "no"} if is_awkward or request["span"].get("status", {}).get("code") == "ERROR" else reply

    found = titles(Variant("produce", choosy), ["producer"])
    assert sorted(found) == [
        "It writes no Capsule for spans with a float in an attribute",
        "It writes no Capsule for spans with the status ERROR",
    ]


def test_a_capsule_that_is_taken_for_another_spans_is_not_called_lost():
    report = report_of(OneResourceUnderPairwiseIds, ["producer/scenarios"])
    broken = {problem["requirement"] for result in report["results"] for problem in result.get("problems", [])}
    assert "OTEL-PRODUCE" in broken - {cause["requirement"] for cause in report["causes"]}


def test_an_implementation_of_another_format_is_one_cause():
    def older(result, request):
        return {"ok": result.capsule.get("format_version") == "2", "capsule_id": None}

    assert titles(verifier(older), ["binding/declarations", "class1", "otel/accept"]) == ["It refuses all valid input"]


def hashing_the_signature(result, request):
    if result.capsule_id:
        body = {name: value for name, value in result.capsule.items() if name != "capsule_id"}
        capsule_id = sha256(rfc8785.dumps(body)).hexdigest()
        return {"ok": capsule_id == result.capsule.get("capsule_id"), "capsule_id": capsule_id}
    return None


@pytest.mark.parametrize(
    ("faulty", "mistake"),
    [
        (verifier(hashing_the_signature), "`signature` and `key_id` were hashed"),
        (hashing(dumps), "keys were sorted by code point, not by UTF-16 code unit"),
    ],
)
def test_a_wrong_id_is_traced_to_the_mistake_that_gives_it(faulty, mistake):
    [cause] = report_of(faulty, BINDING)["causes"]
    assert cause["title"] == f"The id is wrong: {mistake}"
    assert "The bytes first differ at offset" in cause["diagnosis"]


def test_an_unknown_mistake_is_found_from_the_hashed_text_in_detail():
    def sealing_with_a_tab(request, reply):
        body = json.loads(request["body"])
        text = "\t" + rfc8785.dumps(body).decode()
        return {"capsule": json.dumps(body | {"capsule_id": sha256(text.encode()).hexdigest()}), "detail": text}

    printed = terminal.render(report_of(Variant("seal", sealing_with_a_tab), ["seal/id/plain"]))
    assert "The bytes first differ at offset 0" in printed
    assert "detail    \\t{" in printed
