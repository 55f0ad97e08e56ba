"""What is tested only through an optional op, feature or reply member, and what a revision of the base changes."""

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.profile.requirements import requirements_for
from tests.proof.reporting_mutants import ledger
from tests.proof.variants import Variant
from tests.running import failures, outcomes, report_of

REPORTING = {
    *("BASE-PAYLOAD-DIGEST", "BASE-FINDINGS", "BASE-FINDINGS-NOT-RUN", "BASE-FINDINGS-UNRESOLVED"),
    *("BASE-FINDINGS-UNDERCLAIM", "BASE-FINDINGS-OTHER-FORMAT", "BASE-TIME-CAP", "BASE-GRADE-FLOOR"),
    *("BASE-DECLARED-ONLY", "BASE-OPEN-ITEMS", "BASE-DUPLICATES-ONCE", "BASE-EPOCH-MARKED", "BASE-KEY-AUTHORITY"),
    *("OTEL-REPLAY-APART", "OTEL-SPAN-ADVISORY", "OTEL-NOT-CORROBORATION"),
} & requirements_for("05").keys()
OPTIONAL = ["class1/reporting", "ledger", "digest"]


class Barest(Reference):
    def hello(self, request):
        return super().hello(request) | {"ops": ["verify", "verify_ledger"], "features": ["otel", "store"]}

    def verify(self, request):
        reply = super().verify(request)
        return {"ok": reply["ok"], "capsule_id": reply["capsule_id"], "otel": reply["otel"], "findings": "its own"}

    def verify_ledger(self, request):
        return {"verdicts": super().verify_ledger(request)["verdicts"]}


class Mislabelled(Reference):
    """It follows one revision and declares the other."""

    def __init__(self, follows, declares):
        self.follows, self.declares = follows, declares

    def hello(self, request):
        return super().hello({"base": self.follows}) | {"base": self.declares, "ops": ["verify", "verify_ledger"]}


def requirement_outcomes(report):
    return {row["id"]: row["outcome"] for row in report["requirements"] if row["id"] in REPORTING}


def test_the_reference_is_tested_on_every_reporting_requirement():
    assert requirement_outcomes(report_of(Reference, OPTIONAL)) == dict.fromkeys(REPORTING, "pass")


def test_a_verifier_that_reports_nothing_optional_fails_nothing_and_attests_it_all():
    report = report_of(Barest, OPTIONAL)
    assert (failures(report["results"]), requirement_outcomes(report)) == ({}, dict.fromkeys(REPORTING, "attest"))


def test_a_capsule_outside_its_epoch_that_goes_unnoted_warns():
    assert outcomes(report_of(ledger(lambda *_: {"outside_epoch": []}), ["ledger/epochs/stray"])) == {
        "ledger/epochs/stray": "warn"
    }


def test_a_capsule_outside_its_epoch_that_is_failed_fails():
    strict = ledger(
        lambda capsules, _, reply: {"verdicts": [at not in reply["outside_epoch"] for at in range(len(capsules))]}
    )
    assert outcomes(report_of(strict, ["ledger/epochs/stray"])) == {"ledger/epochs/stray": "fail"}


@pytest.mark.parametrize(
    ("follows", "declares", "broken"),
    [
        (
            "05",
            "06",
            {
                *("BASE-DEFERRAL-ACTION", "BASE-DEFERRAL-EFFECT", "BASE-OPEN-ITEMS", "BASE-PLANNED-REQUEST"),
                *("BASE-REFERENCE-PARENT", "BASE-FINDINGS-NOT-RUN", "BASE-FINDINGS-UNRESOLVED"),
            },
        ),
        ("06", "05", {"BASE-CHAIN-PARENT", "BASE-SUPERSEDES", "BASE-VALID", "BASE-OPEN-ITEMS"}),
    ],
)
def test_a_verifier_of_one_revision_fails_the_other_on_what_changed(follows, declares, broken):
    report = report_of(Mislabelled(follows, declares), ["class1", "ledger"])
    assert {problem["requirement"] for problem in failures(report["results"]).values()} >= broken


def test_a_consumer_of_the_block_loses_only_its_own_claim():
    report = report_of(Variant("verify_block", lambda *_: {"otel": "accepted"}), ["otel/hex"])
    assert [claim for claim, outcome in report["claims"].items() if outcome == "fail"] == ["otel-consumer"]


def test_the_companion_draft_waives_the_rule_on_selective_disclosure():
    def concealing(features):
        return Variant("verify", lambda _, reply: reply | {"ok": True}, features)

    only = ["class1/disclosure/operator-concealed"]
    assert list(outcomes(report_of(concealing([]), only)).values()) == ["fail"]
    assert list(outcomes(report_of(concealing(["selective_disclosure"]), only)).values()) == ["pass"]
