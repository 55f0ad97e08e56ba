"""Whole ledgers with signatures, which prove no authority, and the producer's spans, which corroborate nothing."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.blocks import PATHS
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, Body, Sealed, acting, changed, sealed, tampered
from authoring.kit.envelopes import OTHER_KEY, PUBLIC, Envelope
from authoring.kit.history import ledger_vector
from authoring.kit.values import hex_value

TOP, NESTED = PATHS.values()
TRACE_ID, OTHER_TRACE_ID = hex_value("trace", 32), hex_value("other trace", 32)


def key_authority() -> Iterator[Vector]:
    """A signature shows who holds a key. Only the caller's policy says whether that key may speak for an operator.

    Likely bug: no policy, or an empty one, allows every key; or `key_id` is compared in place of the key that signed.
    """
    ours, theirs = PUBLIC.hex(), OTHER_KEY.public_key().public_bytes_raw().hex()
    many = [sha256(f"another key {number}".encode()).hexdigest() for number in range(120)]
    cases: tuple[tuple[str, str, Envelope, str, list[str] | None, list[int]], ...] = (
        ("allowed", "The policy names the key that signed", Envelope(), ours, [theirs, ours], [0]),
        ("no-policy", "There is no policy", Envelope(), ours, None, []),
        ("empty-policy", "The policy names no key", Envelope(), ours, [], []),
        ("other-keys", "The policy names 120 other keys", Envelope(), ours, many, []),
        ("borrowed-key-id", "key_id names an allowed key, but another one signed", Envelope(), theirs, [theirs], []),
        (
            "forged",
            "The envelope names an allowed key, which did not sign it",
            Envelope(signature=bytes(64)),
            ours,
            [ours],
            [],
        ),
    )
    for name, situation, envelope, key_id, policy, authorized in cases:
        signed = sealed(PLAIN | {"signature": envelope.encoded.hex(), "key_id": key_id})
        yield ledger_vector(
            f"keys/{name}",
            "BASE-KEY-AUTHORITY",
            f"{situation}, so the signer {'may be' if authorized else 'is not'} authorised. The Capsule stays ok.",
            [signed],
            {"authorized": authorized},
            request={} if policy is None else {"authorized_keys": policy},
            fresh={"signing": envelope.signing_recipe()},
            # A policy holds for its own request only.
            before={"capsules": [signed.text], "authorized_keys": [ours]} if policy == [] else None,
        )


def advisory_attribute() -> Iterator[Vector]:
    """A span's aac.capsule_id that is not the recomputed id is a defect in the span, and never in the Capsule.

    Likely bug: the mismatch fails the Capsule, or a matching attribute is trusted in place of recomputing the id.
    """
    first, second = _observed("first"), _observed("second", root=NESTED)
    third = sealed(changed(PLAIN, TOP, {"trace_id": OTHER_TRACE_ID, "span_id": hex_value("first span", 16)}))
    right, wrong = _span("first", first.capsule_id), hex_value("other capsule", 64)
    other_trace = _span("first", third.capsule_id) | {"trace_id": OTHER_TRACE_ID}
    for name, shows, spans, defects in (
        ("agree", "Both spans name their Capsules.", [right, _span("second", second.capsule_id)], []),
        ("unset", "A span need not name its Capsule.", [_span("first")], []),
        ("wrong", "The first span names no Capsule of the ledger.", [_span("first", wrong)], [0]),
        ("other-trace", "A span of another trace has the same span_id.", [right, other_trace], []),
        ("nested", "The span of the nested block has a wrong id.", [right, _span("second", wrong)], [1]),
        (
            "swapped",
            "Each span names the other's Capsule.",
            [_span("second", first.capsule_id), _span("first", second.capsule_id)],
            [0, 1],
        ),
        ("among-many", "The last of 111 spans has a wrong id.", [*_unrelated(110), _span("first", wrong)], [110]),
    ):
        yield ledger_vector(
            f"spans/{name}",
            "OTEL-SPAN-ADVISORY",
            f"{shows} The Capsules stay ok.",
            [first, second, third],
            {"span_defects": defects},
            request={"spans": spans},
        )
    yield ledger_vector(
        "spans/vouches-for-altered",
        "OTEL-SPAN-ADVISORY",
        "A span names the id that an altered Capsule carries, which does not save the Capsule.",
        [tampered(first, "/operator", "other-org")],
        failing=[0],
        request={"spans": [right]},
        twin="ledger/spans/agree",
    )


def spans_are_no_evidence() -> Iterator[Vector]:
    """A span comes from the same producer, so it corroborates nothing, and a missing one fails nothing.

    Likely bug: a Capsule that joins a span is counted as corroborated, or one that joins none is failed.
    """
    unilateral = changed(PLAIN, "/assurance/cross_party_rung", "unilateral_fallback")
    unilateral["cross_party"] = {"initiator_ref": hex_value("initiator", 64)}
    elsewhere = _span("child") | {
        "parent_span_id": hex_value("first span", 16),
        "resource": {"service.name": "billing"},
    }
    for name, shows, body, has_span in (
        ("joined", "The span of a confirmed action is there, and agrees.", acting("confirmed", "executed"), True),
        ("replayed", "The span that a backfill was made from is there.", BACKFILL, True),
        ("unilateral", "The span is there, and no counterparty has answered.", unilateral, True),
        ("no-span", "No span is there for the Capsule, which stays ok.", acting("dispatched"), False),
    ):
        capsule = _observed("first", body)
        request = {"spans": [_span("first", capsule.capsule_id), elsewhere] if has_span else []}
        shows = f"{shows} Nothing is corroborated."
        summary: dict[str, Any] = {"corroborated": []}
        yield ledger_vector(
            f"corroboration/{name}", "OTEL-NOT-CORROBORATION", shows, [capsule], summary, request=request
        )
    unbound = _observed("first", changed(acting("confirmed"), "/effect/response_digest", ABSENT))
    yield ledger_vector(
        "corroboration/in-place-of-a-response",
        "OTEL-NOT-CORROBORATION",
        "A span that ended well does not stand in for the response_digest of a confirmed effect.",
        [unbound],
        {"corroborated": []},
        failing=[0],
        request={"spans": [_span("first", unbound.capsule_id)]},
        twin="ledger/corroboration/joined",
    )


def _observed(name: str, body: Body = PLAIN, root: str = TOP) -> Sealed:
    block = {"trace_id": TRACE_ID, "span_id": hex_value(f"{name} span", 16)}
    return sealed(changed(body | {"action_id": f"act-{name}"}, root, block))


def _span(name: str, capsule_id: str | None = None) -> Body:
    attributes = {"gen_ai.operation.name": "execute_tool"} | ({"aac.capsule_id": capsule_id} if capsule_id else {})
    return {
        "name": "execute_tool",
        "trace_id": TRACE_ID,
        "span_id": hex_value(f"{name} span", 16),
        "start_time": "2026-11-05T09:29:58Z",
        "end_time": "2026-11-05T09:29:59Z",
        "status": {"code": "OK"},
        "attributes": attributes,
        "resource": {},
    }


def _unrelated(count: int) -> list[Body]:
    return [_span("unrelated") | {"span_id": f"{number + 1:016x}"} for number in range(count)]
