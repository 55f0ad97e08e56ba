from aac_conformance.certify.report import terminal
from tests.proof.variants import verifier
from tests.running import report_of


def test_a_refusal_shows_nothing_if_its_valid_twin_was_refused_too():
    report = report_of(verifier(lambda result, request: {"ok": False, "failed_checks": None}), ["class1/required"])
    assert {(result["outcome"], result.get("skipped")) for result in report["results"]} == {
        ("fail", None),
        ("skip", "inconclusive"),
    }
    assert "pass" not in {row["outcome"] for row in report["requirements"]}
    assert "show nothing (the valid twin was refused too)" in terminal.render(report)
