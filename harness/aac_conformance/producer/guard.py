"""Takes private values out of Capsules that are about to be sealed.

The allow-list goes by an attribute's name, but an application may put a user's address into `gen_ai.agent.id`. So each
Capsule is also searched for the private values of the spans around it, as `audit --traces` will search it later.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from aac_conformance.privacy.own_span import find_leaks
from aac_conformance.producer.spans import Span
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.tiers import MEMBERS, SEMCONV_MEMBER, SOURCE
from aac_conformance.support.pointer import Steps

_REQUIRED_IN_BLOCK = {
    *((member.name,) for member in MEMBERS if member.is_required),
    (SEMCONV_MEMBER.name, SOURCE),
}


def leave_out_leaks(bodies: Sequence[JsonObject], spans: Iterable[Span]) -> None:
    """Deletes each value that was taken from a span and gives away something private in `spans`."""
    for leak in find_leaks(bodies, spans):
        if _is_from_the_span(leak.steps):
            _delete(bodies[leak.capsule], leak.steps)


def leave_out_leaking_members(members: JsonObject, spans: Iterable[Span]) -> list[Finding]:
    """The same for a caller's own members, any of which may go. Returns what was found."""
    leaks = find_leaks([members], spans)
    for leak in leaks:
        _delete(members, leak.steps)
    return list(dict.fromkeys(leak.finding for leak in leaks))


def _is_from_the_span(steps: Steps) -> bool:
    """All else is required, and is a constant, a time, a span's id or the deployment's own setting."""
    if steps[0] == BLOCK_NAME:
        return steps[1:] not in _REQUIRED_IN_BLOCK
    return steps[0] == "model_attestation" or steps in (("effect", "request_digest"), ("effect", "response_digest"))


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
