import importlib
import inspect
import pkgutil

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from tests.proof import blind, pipeline_mutants, producer_mutants, verifier_mutants
from tests.proof.lawful import LAWFUL
from tests.proof.variants import Variant
from tests.running import bundled, failures, report_of, results_of

MUTANTS = verifier_mutants.MUTANTS + producer_mutants.MUTANTS


def blind_classes(prefix):
    names = [found.name for found in pkgutil.iter_modules(blind.__path__) if found.name.startswith(prefix)]
    modules = [importlib.import_module(f"{blind.__name__}.{name}") for name in names]
    return [
        pytest.param(member, id=name)
        for module in modules
        for name, member in inspect.getmembers(module, inspect.isclass)
        if member.__module__ == module.__name__ and not name.startswith("_")
    ]


@pytest.mark.slow
def test_the_reference_earns_every_claim_without_a_warning():
    report = report_of(Reference)
    assert (report["verdict"], set(report["claims"].values())) == ("conformant", {"pass"})
    assert {result["outcome"] for result in report["results"]} == {"pass"}
    assert {r["id"]: r["outcome"] for r in report["requirements"]} == {
        name: "attest" if requirement.untestable else "pass" for name, requirement in requirements_for("05").items()
    }


def test_every_testable_must_has_a_mutant():
    musts = {
        name for name, requirement in REQUIREMENTS.items() if requirement.level == "must" and not requirement.untestable
    }
    assert musts - {requirement for requirement, _, _ in MUTANTS + pipeline_mutants.MUTANTS} == set()


@pytest.mark.parametrize(("requirement", "mutant"), [pytest.param(r, m, id=f"{r}: {name}") for r, name, m in MUTANTS])
def test_a_mutant_fails_on_its_requirement(requirement, mutant):
    of_its_op = [vector for vector in bundled() if vector["op"] == mutant.op]
    about_it = [vector for vector in of_its_op if requirement in requirements_of(vector)] or of_its_op
    # Most mutants fail the first vectors that are about them, and a run works on many vectors at once.
    about_it.sort(key=lambda vector: ("poisoned/plain" not in vector["id"], vector["requirement"] != requirement))
    assert any(
        result["outcome"] == "fail" and (problem["requirement"], problem["level"]) == (requirement, "must")
        for chosen in (about_it[:2], about_it[2:])
        for result in results_of(mutant, chosen)
        for problem in result.get("problems", ())
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant", [*(pytest.param(v, id=name) for name, v in LAWFUL.items()), *blind_classes("lawful")]
)
def test_a_lawful_variant_is_conformant(variant):
    report = report_of(variant)
    assert (report["verdict"], failures(report["results"])) == ("conformant", {})


@pytest.mark.slow
@pytest.mark.parametrize("faulty", blind_classes("faults"))
def test_a_fault_written_without_sight_of_the_vectors_is_caught(faulty):
    assert any(result["outcome"] == "fail" for result in results_of(faulty))


@pytest.mark.parametrize("lax", blind_classes("warned"))
def test_a_lapse_that_the_readings_leave_open_is_warned_of(lax):
    worst = {result["outcome"] for result in results_of(lax, [v for v in bundled() if v["id"].endswith(lax.warned_by)])}
    assert worst == {"warn"}


@pytest.mark.slow
@pytest.mark.parametrize("verdict", [True, False])
def test_one_answer_to_everything_earns_no_claim(verdict):
    class Constant(Reference):
        def verify(self, request):
            return super().verify(request) | {"ok": verdict, "otel": "accepted" if verdict else "refused"}

        def verify_block(self, request):
            return {"otel": "accepted" if verdict else "refused"}

        def verify_envelope(self, request):
            return {"ok": verdict, "public_key": None}

        def seal(self, request):
            return {"capsule": request.get("body", "{}")} if verdict else {"refused": "no"}

        produce = seal

    assert set(report_of(Constant)["claims"].values()) == {"fail"}


@pytest.mark.slow
@pytest.mark.parametrize("op", ["verify", "verify_envelope", "seal", "produce"])
def test_a_table_of_remembered_answers_earns_no_claim(op):
    def key(request):
        return str({name: value for name, value in request.items() if name != "id"})

    pinned = [{"op": op, **vector["input"]} for vector in bundled() if vector["op"] == op]
    table = {key(request): getattr(Reference(), op)(request) for request in pinned}
    report = report_of(Variant(op, lambda request, _: table.get(key(request), {"ok": False, "refused": "unknown"})))
    assert "pass" not in report["claims"].values()
    assert "fresh" in {result["form"] for result in report["results"] if result["outcome"] == "fail"}


@pytest.mark.slow
def test_a_wrong_answer_on_the_block_costs_only_the_extension_claim():
    mutant = verifier_mutants.overlooking(lambda finding: finding.requirement == "OTEL-HEX-CASE")
    claims = report_of(mutant)["claims"]
    assert (claims["base-verifier"], claims["otel-verifier"]) == ("pass", "fail")


@pytest.mark.slow
def test_requirements_of_the_block_are_not_passed_by_a_verifier_that_ignores_it():
    report = report_of(LAWFUL["a verifier unaware of the block"])
    outcomes = {requirement["id"]: requirement["outcome"] for requirement in report["requirements"]}
    assert (outcomes["OTEL-VERDICT"], outcomes["OTEL-HEX-CASE"]) == ("pass", "skip")
    assert (report["claims"]["otel-verifier"], report["claim_notes"]["base-verifier"]) == (
        "not-claimed",
        "without a store",
    )


def test_a_leak_names_its_source_its_path_and_its_form():
    form = producer_mutants.DIGESTS["an HMAC"]
    mutant = producer_mutants.setting(
        "com.example.h", producer_mutants.attribute("gen_ai.conversation.id", form), inside=True
    )
    [result] = report_of(mutant, ["producer/poisoned/plain-assessed"])["results"]
    problem = result["problems"][0]
    assert problem["source"] == "/attributes/gen_ai.conversation.id"
    assert problem["got"] == "as a digest or other function of it at /org.agentactioncapsule.otel/com.example.h"
