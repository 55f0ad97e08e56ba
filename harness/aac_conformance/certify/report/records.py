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


class Cause(TypedDict):
    title: str
    vectors: list[str]
    claims: list[str]
    requirement: str
    example: str
    diagnosis: NotRequired[str]


class AttestedAnswer(TypedDict):
    requirement: str
    answer: Literal["yes", "no", "not applicable"]
    note: str


class DisputedReading(TypedDict):
    reading: str
    note: str


class Attestation(TypedDict):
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


class CrossCheck(TypedDict):
    """How this implementation verified one producer's Capsules."""

    producer: Named
    capsules_digest: str
    suite_digest: str
    capsules: int
    envelopes: int
    blame: dict[Party, int]
    disputes: list[Dispute]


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
