"""What a session returns: the implementation's description of itself, and the outcome of each request."""

from collections.abc import Container
from typing import Literal, NamedTuple

from typing_extensions import NotRequired, TypedDict

from aac_conformance.certify.adapters.protocol import Parties, Reply, Request
from aac_conformance.profile.revisions import Base

# A driver speaks the protocol on behalf of a subject that has no adapter.
Driver = Literal["exporter", "otlp", "check", "challenge"]


class Implementation(TypedDict):
    name: str
    version: str
    ops: list[str]
    features: list[str]
    base: NotRequired[Base]  # Reports of release 1.0 lack it, and are all for -05.
    driver: NotRequired[Driver]  # For readers of a report. Judges go by what is declared below.
    cannot_send: NotRequired[list[str]]  # Names in limits.LIMITS.
    caveats: NotRequired[list[str]]  # Phrases that qualify every claim.
    parties: NotRequired[Parties]  # Those of a pipeline that was set up before the run. They replace the vectors' own.


class Exchange(NamedTuple):
    request: Request
    reply: Reply
    stderr: str = ""
    fault: str = ""  # Why there is no usable reply, if there is none.
    was_not_asked: bool = False  # The answers are stored ones, and their challenge did not have this request.
    verdict_only: bool = False  # The subject can say whether a Capsule is ok, and nothing more.
    # For a pipeline that outlives the request: the ids of the reply's parent Capsules that are elsewhere in its ledger.
    # None if unknown.
    history: Container[str] | None = ()
