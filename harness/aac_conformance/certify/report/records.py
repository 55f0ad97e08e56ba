"""A report, from which every format is rendered. A test holds these types to schemas/report.schema.json."""

from typing import Literal

from typing_extensions import NotRequired, TypedDict

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.suite.records import MadeCapsule, Outcome, Result
from aac_conformance.profile.requirements import Level

FORMAT = 1

Verdict = Literal["conformant", "non-conformant", "incomplete"]
ClaimOutcome = Literal["pass", "fail", "not-claimed"]
Party = Literal["verifier", "producer", "neither"]


class Named(TypedDict):
    name: str
    version: str


class Suite(TypedDict):
    version: str
    digest: str
    drafts: list[str]


class RunDetails(TypedDict):
    started: str
    options: list[str]
    only: list[str]
    strict: bool
    interrupted: bool
    stale_known_failures: list[str]
    core: NotRequired[bool]
    withheld_capsules: NotRequired[int]


class RequirementOutcome(TypedDict):
    id: str
    level: Level
    outcome: Outcome | Literal["attest"]
    text: str
    draft: str
    section: str
    tier: int
    roles: dict[str, Level]
    untestable: NotRequired[str]
    inconclusive: NotRequired[int]
    conclusive: NotRequired[int]


class Trial(TypedDict):
    """One request of an experiment on the subject, and its reply."""

    caption: str
    request: Request
    reply: Reply
    path: str  # What to mark, as in a problem.
    source: str
    expected: str
    is_right: bool


class Cause(TypedDict):
    title: str
    vectors: list[str]
    claims: list[str]
    requirement: str
    example: str
    diagnosis: NotRequired[str]
    observations: NotRequired[list[str]]
    trials: NotRequired[list[Trial]]
    by_requirement: NotRequired[bool]


class AttestedAnswer(TypedDict):
    requirement: str
    answer: Literal["yes", "no", "not applicable"]
    note: str


class DisputedReading(TypedDict):
    reading: str
    note: str


class About(TypedDict, total=False):
    """What RFC 7942 asks of an implementation, in its implementer's words."""

    organisation: str
    maturity: str
    licence: str
    contact: str


class Attestation(About):
    by: str
    answers: list[AttestedAnswer]
    disputes: list[DisputedReading]


class Dispute(TypedDict):
    vector: str
    blame: Party
    requirement: str
    why: str
    path: str
    request: Request
    reply: Reply


class CrossCheckResult(TypedDict):
    """How one verifier answered on one producer's Capsules."""

    capsules_digest: str
    suite_digest: str
    capsules: int
    envelopes: int
    blame: dict[Party, int]
    disputes: list[Dispute]


class CrossCheck(CrossCheckResult):
    producer: Named


class Decision(TypedDict):
    verdict: Verdict
    claims: dict[str, ClaimOutcome]
    claim_notes: dict[str, str]


class Report(Decision):
    format: int
    implementation: Implementation
    suite: Suite
    seed: int
    run: RunDetails
    causes: NotRequired[list[Cause]]
    attestation: NotRequired[Attestation]
    requirements: list[RequirementOutcome]
    results: list[Result]
    capsules: list[MadeCapsule]
    peers: list[CrossCheck]
