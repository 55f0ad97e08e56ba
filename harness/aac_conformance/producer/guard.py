"""Takes private values out of Capsules that are about to be sealed.

The allow-list goes by an attribute's name, but an application may put a user's address into `gen_ai.agent.id`. So each
Capsule is also searched for the private values of the spans around it, as `audit --traces` will search it later.
"""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from typing import Any

from aac_conformance.privacy.own_span import find_leaks
from aac_conformance.producer.spans import Span
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import BLOCK_NAME, ID_FIELDS
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.tiers import SEMCONV_MEMBER, SOURCE
from aac_conformance.support.pointer import Steps

_NOT_FROM_ATTRIBUTES = {*ID_FIELDS, "trace_flags"}


def leave_out_leaks(bodies: Sequence[JsonObject], spans: Iterable[Span]) -> None:
    """Deletes each value that was taken from a span and gives away something private in `spans`."""
    for leak in find_leaks([_taken_from_the_span(body) for body in bodies], spans):
        _delete(bodies[leak.capsule], leak.steps)


def leave_out_leaking_members(members: JsonObject, spans: Iterable[Span]) -> list[Finding]:
    """Deletes any leaking value from the members that the caller added, and returns the findings."""
    leaks = find_leaks([members], spans)
    for leak in leaks:
        _delete(members, leak.steps)
    return list(dict.fromkeys(leak.finding for leak in leaks))


def _taken_from_the_span(body: JsonObject) -> JsonObject:
    """The parts that may leak and can be deleted. The rest is required: constants, times, ids and settings."""
    block = _without(part(body, BLOCK_NAME), _NOT_FROM_ATTRIBUTES)
    if SEMCONV_MEMBER.name in block:
        block[SEMCONV_MEMBER.name] = _without(block[SEMCONV_MEMBER.name], {SOURCE})
    digests = {name: value for name, value in part(body, "effect").items() if name.endswith("_digest")}
    return {BLOCK_NAME: block, "model_attestation": part(body, "model_attestation"), "effect": digests}


def _without(members: JsonObject, names: Container[str]) -> JsonObject:
    return {name: value for name, value in members.items() if name not in names}


def _delete(body: JsonObject, steps: Steps) -> None:
    """An array goes as a whole, since one with an item missing would be untrue."""
    last_key = max(index for index, step in enumerate(steps) if isinstance(step, str))
    holder: Any = body
    with suppress(KeyError):  # It went with an earlier leak.
        for step in steps[:last_key]:
            holder = holder[step]
        del holder[steps[last_key]]
    effect = part(body, "effect")
    if steps == ("effect", "response_digest") and effect.get("status") == "confirmed":
        # An effect is confirmed only together with the digest of its response.
        effect["status"] = "dispatched"
        if "effect_mode" in part(body, "assurance"):
            body["assurance"]["effect_mode"] = "dispatched_unconfirmed"
