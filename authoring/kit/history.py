"""Capsules that build on each other, and builders of `verify_ledger` vectors."""

from collections.abc import Sequence
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import Body, Sealed, acting, chained
from authoring.kit.values import hex_value, mark
from authoring.kit.vector import revised_vector

ACTION = f"act-{mark('deferred action')}"
PAYMENT = {"type": "send_payment", "request_digest": hex_value("payment request", 64)}
ORDER = {"type": "write_order", "request_digest": hex_value("order request", 64)}


def step(
    verdict: str | None, effect: Body | None = None, *, supersedes: Sealed | None = None, action_id: str = ACTION
) -> Body:
    """One step in an action's life. `effect` is what it plans, or what it did if its verdict is executed or None."""
    status = "confirmed" if verdict in ("executed", None) else "planned"
    body: Body = acting(status if effect else None, verdict) | {"action_id": action_id}
    if effect:
        body["effect"] = body["effect"] | effect
    return chained(supersedes.capsule_id, "supersedes", body) if supersedes else body


def ledger_vector(
    name: str,
    requirement: str,
    shows: str,
    capsules: Sequence[Sealed],
    summary: dict[str, Any] | None = None,
    *,
    failing: Sequence[int] = (),
    request: dict[str, Any] | None = None,
    fresh: dict[str, Any] | None = None,
    **members: Any,
) -> Vector:
    """`failing` holds the positions of the Capsules that are not ok. `request` holds its optional members."""
    verdicts = [position not in failing for position in range(len(capsules))]
    return revised_vector(
        "verifier",
        id=f"ledger/{name}",
        requirement=requirement,
        shows=shows,
        requires=["otel"] if requirement.startswith("OTEL-") else [],
        backfilled=any('"mode":"backfilled"' in capsule.text for capsule in capsules),
        op="verify_ledger",
        input={"capsules": [capsule.text for capsule in capsules], **(request or {})},
        expect={"verdicts": verdicts, "summary": summary} if summary else {"verdicts": verdicts},
        fresh={"preimages": list(dict.fromkeys(capsule.preimage for capsule in capsules)), **(fresh or {})},
        **members,
    )
