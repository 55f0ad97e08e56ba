"""A vector, and the result of putting one to an implementation. A test holds these types to their schemas."""

from typing import Literal

from typing_extensions import NotRequired, TypedDict

from aac_conformance.certify.adapters.protocol import BlockStatus, Op, Reply, Request
from aac_conformance.profile.requirements import Level
from aac_conformance.profile.revisions import Base

Outcome = Literal["pass", "fail", "warn", "error", "skip"]
WORST_LAST: tuple[Outcome, ...] = ("skip", "pass", "warn", "error", "fail")
# Used in place of a requirement's id where the adapter crashed, hung or sent a malformed reply.
NO_ANSWER = "ERROR"
Form = Literal["pinned", "fresh"]
DrawKind = Literal["time", "name", "text", "integer"]
Provenance = Literal["live", "backfilled"]
# The adapter lacks an op or feature; a driver cannot send the input; or the refusal's valid twin was refused too.
SkipReason = Literal["undeclared", "inexpressible", "inconclusive"]


class ExpectedFindings(TypedDict, total=False):
    include: list[int]
    exclude: list[int]
    mirror: Literal["same", "no-more"]


class Expectation(TypedDict, total=False):
    ok: bool
    capsule_id: str
    otel: BlockStatus
    failed_checks: list[int]
    refused_paths: list[str]
    derived: dict[str, str]
    findings: ExpectedFindings
    verdicts: list[bool]
    summary: dict[str, int | list[int]]
    digest: str | None
    public_key: str
    sealed: bool
    malformed: list[str]
    follows: list[str]


class Tolerance(TypedDict, total=False):
    ok: bool
    otel: BlockStatus
    sealed: bool
    digest: str | None


class Canary(TypedDict):
    source: str
    kind: str
    mark: str


class Signing(TypedDict):
    public_key: str
    message: str
    signature: str


class Draw(TypedDict):
    kind: DrawKind
    values: list[str]


class FreshRecipe(TypedDict, total=False):
    values: list[str]
    preimages: list[str]
    signing: Signing
    draws: list[Draw]


class Copies(TypedDict):
    at: str
    count: int
    new_traces: NotRequired[bool]


class Filling(TypedDict):
    at: str
    text: str
    count: int


class Cut(TypedDict):
    at: str


class GrowthRecipe(TypedDict, total=False):
    """How a short input becomes a large one, or one that a JSON file should not hold. See `vectors.grown`."""

    copies: list[Copies]
    fill: list[Filling]
    cut: list[Cut]


class Answer(TypedDict):
    """What a vector asks for under one revision of the base."""

    requirement: str
    level: Level
    shows: str
    expect: Expectation
    tolerate: NotRequired[Tolerance]


class Vector(Answer):
    id: str
    op: Op
    input: Request
    since: NotRequired[str]
    also: NotRequired[list[str]]
    via: NotRequired[list[Op]]
    requires: NotRequired[list[str]]
    bases: NotRequired[list[Base]]
    under: NotRequired[dict[Base, Answer]]
    twin: NotRequired[str]
    path: NotRequired[str]
    source: NotRequired[str]
    backfilled: NotRequired[bool]
    before: NotRequired[Request]
    mirror: NotRequired[Request]
    canonical: NotRequired[str]
    canaries: NotRequired[list[Canary]]
    fresh: NotRequired[FreshRecipe]
    grow: NotRequired[GrowthRecipe]


class Problem(TypedDict):
    requirement: str
    level: Level
    claims: list[str]
    message: str
    expected: str
    got: str
    path: str  # Into the Capsule.
    source: str  # Into the span, or into the request if that has several.


class Result(TypedDict):
    vector: str
    outcome: Outcome
    op: Op
    level: Level
    requirement: str
    provenance: Provenance
    via: NotRequired[list[Op]]
    skipped: NotRequired[SkipReason]
    checked: NotRequired[list[str]]
    caveats: NotRequired[list[str]]  # Phrases that qualify every claim that the vector tests.
    expected: NotRequired[str]
    got: NotRequired[str]
    shows: NotRequired[str]
    form: NotRequired[Form]
    problems: NotRequired[list[Problem]]
    request: NotRequired[Request]
    reply: NotRequired[Reply]
    stderr: NotRequired[str]
    known: NotRequired[str]
    by_chance: NotRequired[list[str]]  # Broken requirements that this vector may not show under another seed.


class MadeCapsule(TypedDict):
    """A Capsule that the implementation made, kept for others to verify."""

    vector: str
    capsule: str
    envelope: NotRequired[str]
