"""Capsule bodies, single changes to them, and sealing them with rfc8785."""

import copy
import json
from hashlib import sha256
from typing import Any, NamedTuple

import rfc8785

from aac_conformance.support.pointer import child, resolve, steps_of
from authoring.kit.values import hex_value, mark

Body = dict[str, Any]

ABSENT: Any = object()
DATA = "/com.example.data"  # A place for any value.
BLOCK = "org.agentactioncapsule.otel"
SOURCE = "open-telemetry/semantic-conventions-genai@8c1b98a"

PLAIN: Body = {
    "spec_version": "draft-mih-scitt-agent-action-capsule-05",
    "format_version": "4",
    "canonicalization_id": "jcs",
    "action_id": f"act-{mark('action')}",
    "action_type": "fyi",
    "operator": "example-org",
    "developer": "refund-agent@1.4.2",
    "timestamp": "2026-11-05T09:30:00Z",
    "assurance": {"attestation_mode": "self_attested", "effect_mode": "not_applicable", "ledger_mode": "standalone"},
}
DISPOSITION = {"decision": "accept", "approver": "policy", "human_disposed": False}
RESPONSE_DIGEST = hex_value("response", 64)
# Each effect record with the mode that the draft derives from it.
EFFECTS: dict[str, tuple[Body, str]] = {
    "planned": ({}, "not_applicable"),
    "dispatched": ({"request_digest": hex_value("request", 64)}, "dispatched_unconfirmed"),
    "confirmed": ({"response_digest": RESPONSE_DIGEST}, "confirmed"),
    "failed": ({}, "dispatched_unconfirmed"),
    "reverted": ({"external_ref": "refund-1042"}, "dispatched_unconfirmed"),
}


class Sealed(NamedTuple):
    text: str
    preimage: str  # What the carried id is the hash of.
    is_canonical: bool = True  # Whether that is also the RFC 8785 form of the text.

    @property
    def capsule_id(self) -> str:
        return sha256(self.preimage.encode()).hexdigest()

    def respelled(self, old: str, new: str, hashed_as: str | None = None) -> "Sealed":
        """Write `old` as `new`. With `hashed_as`, seal it again as an implementation that read `new` so would."""
        assert old in self.text
        if hashed_as is None:
            return self._replace(text=self.text.replace(old, new, 1))
        assert old in self.preimage
        return self.hashed_from(self.preimage.replace(old, hashed_as, 1)).respelled(old, new)

    def hashed_from(self, preimage: str) -> "Sealed":
        wrong = Sealed(self.text, preimage, is_canonical=False)
        return wrong._replace(text=self.text.replace(self.capsule_id, wrong.capsule_id))


def raw(text: str, like: Sealed) -> Sealed:
    """Any text in place of a Capsule's."""
    return like._replace(text=text, is_canonical=False)


def text_of(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def canonical(body: Body) -> str:
    covered = {name: value for name, value in body.items() if name not in ("capsule_id", "signature", "key_id")}
    return rfc8785.dumps(covered).decode()


def sealed(body: Body) -> Sealed:
    preimage = canonical(body)
    return Sealed(text_of({**body, "capsule_id": Sealed("", preimage).capsule_id}), preimage)


def tampered(original: Sealed, path: str, value: Any) -> Sealed:
    """Changed after sealing."""
    return Sealed(text_of(changed(json.loads(original.text), path, value)), original.preimage, is_canonical=False)


def changed(body: Any, path: str, value: Any) -> Any:
    """A copy with `value` at `path`, or with nothing there if it is ABSENT."""
    if not path:
        return value
    body = holder = copy.deepcopy(body)
    *way, last = steps_of(path)
    for step in way:
        holder = holder[int(step)] if isinstance(holder, list) else holder.setdefault(step, {})
    key = int(last) if isinstance(holder, list) else last
    if value is ABSENT:
        del holder[key]
    else:
        holder[key] = value
    return body


def with_changes(body: Body, changes: dict[str, Any]) -> Body:
    for path, value in changes.items():
        body = changed(body, path, value)
    return body


def renamed(body: Body, path: str, name: str) -> Body:
    """A copy in which the member at `path` has another name."""
    return with_changes(body, {path: ABSENT, child(path.rpartition("/")[0], name): resolve(body, path)})


def nested(value: Any, levels: int, key: str | None = None) -> Any:
    """Inside so many arrays, or objects with this key."""
    for _ in range(levels):
        value = [value] if key is None else {key: value}
    return value


def acting(status: str | None, verdict: str | None = None) -> Body:
    """A decided action whose effect has `status`, with the assurance and attestation that go with it."""
    disposition = DISPOSITION | ({"verdict_class": verdict} if verdict else {})
    body = PLAIN | {"action_type": "decide", "disposition": disposition}
    if status is None:
        return body
    members, mode = EFFECTS[status]
    attestation = {} if status == "planned" else {"effect_attestation": "runtime_claimed"}
    effect = {"status": status, "type": "send_payment", **members, **attestation}
    return body | {"effect": effect, "assurance": PLAIN["assurance"] | {"effect_mode": mode}}


def chained(parent: str, relation: str = "follows", body: Body = PLAIN) -> Body:
    chain = {"parent_capsule_id": parent, "relation": relation}
    return body | {"chain": chain, "assurance": body["assurance"] | {"ledger_mode": "chained"}}


def reference(label: str, **members: Any) -> Body:
    return {"type": "agent-action-capsule", "digest_alg": "SHA-256", "digest": hex_value(label, 64), **members}


BACKFILL: Body = PLAIN | {
    "provenance_mode": {
        "mode": "backfilled",
        "source_ref": reference("exported span", type="com.example.span-record"),
        "source_asserted_at": "2026-10-01T08:00:00Z",
        "import_batch": "onboarding-7",
        "imported_at": "2026-11-05T09:30:00Z",
    }
}
