import json
import re
from hashlib import sha256

import pytest
import rfc8785

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.report import terminal
from aac_conformance.certify.report.causes.presenting import headline, shown_causes
from tests.proof.binding_mutants import dumps, hashing, without
from tests.proof.variants import Variant, overlooking, verifier
from tests.proof.verifier_mutants import refusing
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


def test_one_capsule_can_show_two_bugs_and_a_leak_names_every_source_and_rule():
    report = report_of(leaky_and_untidy, ["producer/poisoned/plain-*"])
    [leak] = [cause for cause in report["causes"] if " into `com.example.attributes`" in cause["title"]]
    problems = [problem for result in report["results"] for problem in result["problems"]]
    leaks = [problem for problem in problems if problem["expected"].startswith("no trace of")]
    named = " ".join(leak["observations"])
    assert len(report["causes"]) == 2
    assert len(leaks) > 10
    assert all(problem["requirement"] in named and problem["source"].split("/")[-1] in named for problem in leaks)


def test_without_a_subject_failures_are_grouped_by_requirement_and_not_called_bugs():
    report = report_of(refusing(lambda block: "trace_flags" in block), ["otel/accept"])
    del report["causes"]
    broken = {result["problems"][0]["requirement"] for result in report["results"] if result["outcome"] == "fail"}
    causes = shown_causes(report)
    assert sorted(cause.requirement for cause in causes) == sorted(broken)
    assert re.fullmatch(r"\d+ groups? of failures", headline(causes))
    assert not any("when" in cause.title.partition(":")[0] for cause in causes)


def test_an_id_that_is_merely_echoed_is_not_diagnosed():
    trusting = verifier(lambda result, _: {"ok": True, "capsule_id": result.capsule.get("capsule_id")})
    assert not [title for title in titles(trusting, BINDING) if title.startswith("The id is wrong")]


def test_a_mistake_is_found_from_verdicts_alone():
    mistaken = hashing(lambda body: rfc8785.dumps(without(body, lambda _, value: value is None)))
    silent = Variant("verify", lambda request, _: {"ok": mistaken.verify(request)["ok"]}, features=())
    assert "The id is wrong: null members were left out" in titles(silent, ["binding/scope"])


def test_one_mistake_is_one_cause_in_every_op_that_it_spoils():
    def escaped_id(capsule):
        return sha256(dumps(without(capsule, lambda name, _: name == "capsule_id"), ensure_ascii=True).encode())

    class Escaping(Reference):
        verify = staticmethod(hashing(lambda body: dumps(body, ensure_ascii=True)).verify)

        def produce(self, request):
            capsule = json.loads(super().produce(request)["capsule"])
            return {"capsule": json.dumps(capsule | {"capsule_id": escaped_id(capsule).hexdigest()})}

    report = report_of(Escaping, ["binding/strings", "producer/plain/awkward-parties*"])
    assert {result["op"] for result in report["results"] if result["outcome"] == "fail"} == {"verify", "produce"}
    assert [cause["title"] for cause in report["causes"]] == ["The id is wrong: non-ASCII characters were escaped"]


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
