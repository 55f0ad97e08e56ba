"""A small valid Capsule for each of the base's blocks, with every member that the block can have."""

from authoring.kit.capsules import BACKFILL, PLAIN, Body, acting, chained, changed, reference, with_changes
from authoring.kit.values import hex_value

COORDINATES: Body = {"log_id": "log.example", "leaf_index": 41, "inclusion_proof": {"path": [hex_value("node", 64)]}}
RETENTION: Body = {
    "declarant": "archive.example",
    "retained_until": "2031-06-30T00:00:00Z",
    "not_retained_after": "2033-01-31T12:00:00Z",
}
WITNESS = reference("witness", type="com.example.timestamp-token", citation_purpose="corroborates_source_time")
CITATION = reference("cited", citation_purpose="responds_to", log_coordinates=COORDINATES, retention=RETENTION)
BILATERAL: Body = {
    "initiator_ref": hex_value("our half", 64),
    "counterparty_ref": hex_value("their half", 64),
    "correlator": "exchange-12",
    "substantive": True,
}
CONSTRAINT: Body = {
    "id": "com.example.refund_limit",
    "check_type": "com.example.threshold",
    "result": "pass",
    "blocking": True,
    "evidence_digest": hex_value("evidence", 64),
}

# By the name of the top-level member. "parties" stands for the members that are plain strings.
HOLDERS: dict[str, Body] = {
    "parties": PLAIN | {"epoch_id": "epoch-9"},
    "effect": with_changes(
        acting("confirmed"),
        {
            "/effect/request_digest": hex_value("request", 64),
            "/effect/external_ref": "refund-77",
            "/effect/irreversibility_class": "one_way_recoverable",
        },
    ),
    "disposition": with_changes(
        acting(None, "deferred"),
        {
            "/disposition/decision": "deferred",
            "/disposition/authority": "policy/refunds@9",
            "/disposition/reason_digest": hex_value("reason", 64),
            "/disposition/expiry_policy": {"ttl_seconds": 900, "on_expiry": "expired"},
        },
    ),
    "chain": chained(hex_value("earlier capsule", 64), "confirms"),
    "references": PLAIN | {"references": [CITATION]},
    "cross_party": changed(PLAIN | {"cross_party": BILATERAL}, "/assurance/cross_party_rung", "full_bilateral"),
    "provenance_mode": changed(BACKFILL, "/provenance_mode/time_rung", "self_attested"),
    "model_attestation": PLAIN
    | {
        "model_attestation": {
            "model_id": "model-small",
            "provider": "example",
            "decoding": {"temperature": "0.2"},
            "compute_attestation": {"com.example.runtime": "r-4"},
        }
    },
    "constraints": PLAIN | {"constraints": [CONSTRAINT]},
}

# Every block at once.
FULL: Body = {
    **HOLDERS["effect"],
    **{name: HOLDERS[name][name] for name in HOLDERS if name not in ("parties", "effect", "disposition")},
    "epoch_id": "epoch-9",
    "disposition": acting(None, "executed")["disposition"] | {"authority": "policy/refunds@9"},
    "assurance": {
        "attestation_mode": "self_attested",
        "effect_mode": "confirmed",
        "ledger_mode": "chained",
        "cross_party_rung": "full_bilateral",
    },
}
