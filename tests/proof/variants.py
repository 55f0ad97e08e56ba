"""Ways to make variants of the reference, faulty or lawful."""

import json

from aac_conformance.api import BLOCK_NAME, Refused, seal, verify
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.profile.findings import decisive


class Variant(Reference):
    """The reference with one op replaced by `answer(request, the reference's reply)`. It declares that op alone."""

    def __init__(self, op, answer, features=("otel", "store", "backfill")):
        self.op, self.features = op, list(features)
        original = getattr(self, op)
        setattr(self, op, lambda request: answer(request, original(request)))

    def hello(self, request):
        return super().hello(request) | {"ops": [self.op], "features": self.features}


def verifier(answer, **options):
    """`answer(result, request)` gives the members of the reply that differ."""
    return Variant(
        "verify",
        lambda request, reply: reply | (answer(verify(request["capsule"], request.get("store")), request) or {}),
        **options,
    )


def overlooking(overlooks, **options):
    """A verifier without the checks whose findings `overlooks` picks."""

    def answer(result, request):
        base, block = (
            [f for f in decisive(found) if not overlooks(f)] for found in (result.findings, result.block_findings)
        )
        otel = result.otel if block or not result.blocks else "accepted"
        return {"ok": not base, "otel": otel, "capsule_id": result.capsule_id or result.capsule.get("capsule_id")}

    return verifier(answer, **options)


def producer(edit, **options):
    """`edit(capsule, block, request)` changes the reference's Capsule, which is then sealed again."""

    def answer(request, reply):
        if "capsule" not in reply:
            return reply
        capsule = json.loads(reply["capsule"])
        edit(capsule, capsule[BLOCK_NAME], request)
        try:
            return {"capsule": seal(json.dumps(capsule))}
        except Refused as refusal:
            return {"refused": str(refusal)}

    return Variant("produce", answer, **options)


def setting(name, value, *, inside):
    """A producer that sets one member, in the block or beside it, to `value(span)` unless that is None."""

    def edit(capsule, block, request):
        computed = value(request["span"])
        if computed is not None:
            (block if inside else capsule)[name] = computed

    return producer(edit)
