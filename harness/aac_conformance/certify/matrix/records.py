"""The matrix as matrix.json holds it. Participants are named by their keys."""

from typing import Literal

from typing_extensions import TypedDict

from aac_conformance.certify.report.records import About, ClaimOutcome, CrossCheckResult, Party, Suite, Verdict
from aac_conformance.certify.suite.records import Outcome
from aac_conformance.profile.requirements import Level
from aac_conformance.profile.revisions import Base

FORMAT = 1
# A report keeps no reply that drew no warning, so the matrix cannot say what that reply was.
NO_WARNING = "no warning"


class Bug(TypedDict):
    title: str
    failed_vectors: int
    by_requirement: bool  # Its failures were grouped by requirement alone, so it may not be exactly one bug.
    # The requirements that only this bug fails, if there are many; the matrix shows them as one line. Otherwise empty.
    sweeps: list[str]


class Row(TypedDict):
    key: str
    name: str
    source: str
    about: About
    error: str
    ledger_capsules: int
    verdict: Verdict | None  # None without a report; so are `base`, `suite`, `seed` and `started`.
    claims: dict[str, ClaimOutcome]
    claim_notes: dict[str, str]
    bugs: list[Bug]
    base: Base | None
    suite: Suite | None
    seed: int | None
    started: str | None
    other_suite: bool
    suite_age: str
    attested_by: str
    objections: list[str]  # Why its report is not to be relied on.


class RequirementRow(TypedDict):
    id: str
    level: Level
    roles: dict[str, Level]
    text: str
    outcomes: dict[str, Outcome | Literal["attest"]]
    inconclusive: dict[str, int]  # By participant: refusals that prove nothing, as the valid twin was refused too.
    attested: dict[str, str]


class Pairing(CrossCheckResult):
    """The result of giving one producer's Capsules to one verifier."""

    producer: str
    verifier: str
    outcome: Party | Literal["pass"]
    earlier_run: bool  # The Capsules came from another run of the producer than the one in this matrix.


class DividedCase(TypedDict):
    vector: str
    level: Level
    shows: str
    preferred: str
    answers: dict[str, str]  # What each participant gave, or NO_WARNING.


class Disagreement(TypedDict):
    requirement: str
    reading: str
    text: str
    dissenters: list[str]
    cases: list[DividedCase]


class Matrix(TypedDict):
    format: int
    title: str
    suite_digest: str
    implementations: list[Row]
    requirements: list[RequirementRow]
    producers: list[str]
    verifiers: list[str]
    crossings: list[Pairing]
    disagreements: list[Disagreement]
