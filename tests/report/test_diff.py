import re

import pytest

from aac_conformance.certify.report import json
from aac_conformance.certify.report.diff import compare
from tests.proof.variants import overlooking
from tests.run.producers import leaky_and_untidy, untidy
from tests.running import report_of

ONLY = ["otel/hex/trace-id*", "class1/backfill"]


def lax(*requirements, **options):
    return overlooking(lambda finding: finding.requirement in requirements, **options)


@pytest.fixture
def diff(cli, tmp_path):
    def run(old, new):
        for name, report in (("old", old), ("new", new)):
            (tmp_path / name).write_text(json.render(report))
        return cli("report", "diff", "old", "new")

    return run


def test_it_shows_what_broke_was_mended_and_is_new(diff):
    old, new = report_of(lax("OTEL-HEX-CASE"), ONLY), report_of(lax("BASE-LAUNDERING"), [*ONLY, "otel/accept/minimal"])
    done = diff(old, new)
    assert (done.returncode, re.findall(r"^(\w.*) \(\d+\):$", done.stdout, re.M)) == (1, ["Broke", "Mended", "New"])
    assert diff(old, old).returncode == 0


def test_dropping_a_feature_is_a_regression_and_mending_is_none():
    only = [*ONLY, "class1/chain"]
    sound = report_of(lax(), only)
    assert compare(sound, report_of(lax(features=["otel"]), only)).conclusion == "regression"
    assert compare(report_of(lax("OTEL-HEX-CASE"), only), sound).conclusion == "no regression"


def test_a_vector_that_fails_for_a_new_reason_is_a_regression(diff):
    done = diff(*(report_of(producer, ["producer/poisoned/plain-assessed"]) for producer in (untidy, leaky_and_untidy)))
    assert (done.returncode, "Fails for a new reason" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("by_chance", "was_known", "conclusion"),
    [(True, True, "no regression"), (False, True, "regression"), (True, False, "regression")],
)
def test_a_known_fault_that_shows_in_another_vector_by_chance_is_no_regression(by_chance, was_known, conclusion):
    only = ["otel/hex/trace-id*"]
    sound, old, new = (report_of(verifier, only) for verifier in (lax(), lax("OTEL-HEX-CASE"), lax("OTEL-HEX-CASE")))
    moved = next(index for index, result in enumerate(old["results"]) if result["outcome"] == "fail")
    old["results"][moved] = sound["results"][moved]
    if by_chance:
        new["results"][moved]["by_chance"] = ["OTEL-HEX-CASE"]
    assert compare(old if was_known else sound, new).conclusion == conclusion


@pytest.mark.parametrize("interrupted", [0, 1])
def test_an_interrupted_report_cannot_show_that_nothing_regressed(diff, interrupted):
    reports = [report_of(lax(), ONLY), report_of(lax(), ONLY)]
    reports[interrupted]["run"]["interrupted"] = True
    done = diff(*reports)
    assert (done.returncode, "No regression" in done.stdout, "interrupted" in done.stdout) == (2, False, True)
