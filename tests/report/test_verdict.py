import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.report import html, junit
from aac_conformance.certify.report.consistency import contradictions
from aac_conformance.certify.report.verdict import decide, ran_whole, requirement_outcomes
from tests.running import report_of

PRODUCER = {"name": "p", "version": "1", "ops": ["export"], "features": ["backfill"]}


def result(name, outcome="pass", **members):
    return {"vector": name, "outcome": outcome, "op": "export", "requirement": "OTEL-HEX-CASE", **members}


@pytest.fixture(scope="module")
def small():
    return report_of(Reference, ["otel/accept/minimal"])


def test_a_claim_names_each_caveat_once():
    results = [result(name, caveats=["its Capsules could not be joined to their spans"]) for name in "ab"]
    results.append(result("c", "skip", skipped="inexpressible", expected="baggage"))
    notes = decide(PRODUCER | {"caveats": ["judged in one round"]}, results, complete=True)["claim_notes"]
    assert notes["otel-producer"].split("; ") == [
        "judged in one round",
        "its Capsules could not be joined to their spans",
        "not tested, since the adapter cannot send it: baggage",
    ]


@pytest.mark.parametrize(("refusals", "outcome"), [(["counts"], "pass"), ([], "skip")])
def test_a_requirement_shows_nothing_only_if_none_of_its_refusals_counts(refusals, outcome):
    results = [result(name, checked=["OTEL-HEX-CASE"]) for name in ("valid", *refusals)]
    results.append(result("inconclusive", "skip", skipped="inconclusive"))
    rows = requirement_outcomes(results, "05", [{"id": name, "twin": "valid"} for name in ("counts", "inconclusive")])
    assert [row["outcome"] for row in rows if row["id"] == "OTEL-HEX-CASE"] == [outcome]


def test_a_core_run_cannot_pose_as_a_whole_one(small):
    core = small | {"run": small["run"] | {"only": [], "core": True}}
    assert (ran_whole(core), list(contradictions(core))) == (False, [])
    assert "its results do not support its verdict" in contradictions(core | {"verdict": "conformant"})
    assert "the core vectors only, which earn no claim" in html.render(core)


def test_a_section_is_not_green_while_most_of_it_is_untested(small):
    page = html.render(small)
    sections = page.partition('id="requirements"')[2].split("<summary")
    partly_tested = [section for section in sections if "not tested</span>" in section and ">pass</span>" in section]
    assert partly_tested
    assert all(" tested</span>" in section.partition("</summary>")[0] for section in partly_tested)


def test_junit_counts_skips_on_each_suite_but_not_on_the_root(small):
    root, first_suite = junit.render(small).splitlines()[1:3]
    assert ("skipped=" in root, "skipped=" in first_suite) == (False, True)
