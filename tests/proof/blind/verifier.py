"""The Class 1 checks of the base profile."""

import contextlib
import datetime
import re

from .binding import Binding, is_hex

REQUIRED = ("spec_version", "capsule_id", "action_id", "action_type", "operator", "developer", "timestamp")
OBJECTS = ("effect", "assurance", "disposition", "chain", "cross_party", "provenance_mode")
NEVER_DISPATCH = (
    *("blocked", "hitl_dispatched", "denied", "engine_failure", "deferred"),
    *("needs_decision", "expired", "escalated", "resolved"),
)
TIME = re.compile(r"(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:[Zz]|[+-](\d\d):(\d\d))", re.ASCII)


def is_text(value):
    return isinstance(value, str) and value != ""


class BaseVerifier(Binding):
    ops = ("verify",)
    features = ("store",)

    def verify(self, request):
        try:
            capsule = self.parse(request["capsule"])
            capsule_id = self.identify(capsule)
        except (ValueError, RecursionError):
            return {"ok": False, "capsule_id": None, **self.extension({})}
        ok = self.structure(capsule) and self.checks(capsule, capsule_id, request.get("store"))
        reply = {"ok": bool(ok), "capsule_id": capsule_id, **self.extension(capsule)}
        if ok:
            reply["derived"] = self.derived(capsule)
        return reply

    def extension(self, capsule):
        return {}

    def checks(self, capsule, capsule_id, store):
        return (
            self.identity(capsule, capsule_id)
            and self.confirmed(capsule.get("effect", {}))
            and self.orthogonal(capsule)
            and self.attested(capsule)
            and self.chained(capsule, store)
            and self.boundary(capsule)
            and self.provenance(capsule)
        )

    def structure(self, capsule):
        references = capsule.get("references", [])
        return (
            all(isinstance(capsule.get(name), str) for name in REQUIRED)
            and capsule["action_type"] in ("fyi", "decide")
            and isinstance(capsule.get("epoch_id", ""), str)
            and all(isinstance(capsule.get(name, {}), dict) for name in OBJECTS)
            and ("disposition" not in capsule or self.disposition(capsule["disposition"]))
            and ("chain" not in capsule or self.link(capsule["chain"]))
            and ("cross_party" not in capsule or isinstance(capsule["cross_party"].get("initiator_ref"), str))
            and isinstance(references, list)
            and self.references(references)
        )

    def disposition(self, block):
        return (
            isinstance(block.get("decision"), str)
            and block.get("approver") in ("human", "policy", "counterparty")
            and isinstance(block.get("human_disposed"), bool)
        )

    def link(self, chain):
        return is_hex(chain.get("parent_capsule_id"), 64) and isinstance(chain.get("relation"), str)

    def references(self, entries):
        return all(self.reference(entry) for entry in entries)

    def typed_digest(self, entry):
        return (
            isinstance(entry, dict)
            and all(is_text(entry.get(name)) for name in ("type", "digest_alg", "digest"))
            and (entry["digest_alg"].upper() != "SHA-256" or is_hex(entry["digest"], 64))
        )

    def reference(self, entry):
        return (
            self.typed_digest(entry)
            and ("retention" not in entry or self.retention(entry["retention"]))
            and ("log_coordinates" not in entry or self.coordinates(entry["log_coordinates"]))
        )

    def retention(self, block):
        return (
            isinstance(block, dict)
            and isinstance(block.get("declarant"), str)
            and ("retained_until" in block or "not_retained_after" in block)
            and all(isinstance(block.get(name, ""), str) for name in ("retained_until", "not_retained_after"))
        )

    def coordinates(self, block):
        return (
            isinstance(block, dict)
            and "log_id" in block
            and block.get("inclusion_proof") is not None
            and self.leaf_index(block.get("leaf_index"))
        )

    def leaf_index(self, value):
        return type(value) is int and value >= 0

    def identity(self, capsule, capsule_id):
        return capsule["capsule_id"] == capsule_id

    def response_bound(self, effect):
        return is_hex(effect.get("response_digest"), 64)

    def confirmed(self, effect):
        return effect.get("status") != "confirmed" or self.response_bound(effect)

    def effect_mode(self, capsule):
        effect = capsule.get("effect")
        if effect is None or effect.get("status") == "planned":
            return "not_applicable"
        if effect.get("status") == "confirmed" and self.response_bound(effect):
            return "confirmed"
        return "dispatched_unconfirmed"

    def orthogonal(self, capsule):
        verdict = capsule.get("disposition", {}).get("verdict_class")
        return verdict not in NEVER_DISPATCH or self.effect_mode(capsule) == "not_applicable"

    def attested(self, capsule):
        present = capsule.get("effect", {}).get("effect_attestation") is not None
        return present == (self.effect_mode(capsule) != "not_applicable")

    def stored_ids(self, store):
        found = []
        for text in store:
            with contextlib.suppress(ValueError):
                found.append(self.parse(text).get("capsule_id"))
        return found

    def chained(self, capsule, store):
        if store is None or "chain" not in capsule:
            return True
        return capsule["chain"]["parent_capsule_id"] in self.stored_ids(store)

    def boundary(self, capsule):
        parent = capsule.get("chain", {}).get("parent_capsule_id")
        targets = [(entry["digest_alg"].upper(), entry["digest"]) for entry in capsule.get("references", [])]
        return ("SHA-256", parent) not in targets

    def is_time(self, value):
        match = isinstance(value, str) and TIME.fullmatch(value)
        if not match:
            return False
        year, month, day, hour, minute, second, zone_hour, zone_minute = (int(part or 0) for part in match.groups())
        try:
            datetime.datetime(year or 2000, month, day, hour, minute)
        except ValueError:
            return False
        return second <= 60 and zone_hour < 24 and zone_minute < 60

    def witnessed(self, capsule):
        purposes = [entry.get("citation_purpose") for entry in capsule.get("references", [])]
        return "corroborates_source_time" in purposes

    def laundered(self, block):
        return block["imported_at"] == block["source_asserted_at"]

    def provenance(self, capsule):
        block = capsule.get("provenance_mode", {"mode": "contemporaneous"})
        if block.get("mode") != "backfilled":
            return block.get("mode") == "contemporaneous" and "time_rung" not in block
        rung = block.get("time_rung", "self_attested")
        return (
            self.typed_digest(block.get("source_ref"))
            and is_text(block.get("import_batch"))
            and self.is_time(block.get("source_asserted_at"))
            and self.is_time(block.get("imported_at"))
            and not self.laundered(block)
            and (rung == "self_attested" or (rung == "witnessed" and self.witnessed(capsule)))
        )

    def rung(self, block):
        if not (is_hex(block.get("counterparty_ref"), 64) and is_text(block.get("correlator"))):
            return "unilateral_fallback"
        return "full_bilateral" if block.get("substantive") is True else "acknowledged_receipt"

    def derived(self, capsule):
        modes = {
            "effect_mode": self.effect_mode(capsule),
            "ledger_mode": "chained" if "chain" in capsule else "standalone",
            "attestation_mode": "self_attested",
        }
        if "cross_party" in capsule:
            modes["cross_party_rung"] = self.rung(capsule["cross_party"])
        if "provenance_mode" in capsule:
            modes["provenance_mode"] = capsule["provenance_mode"]["mode"]
            if modes["provenance_mode"] == "backfilled":
                modes["provenance_time_rung"] = capsule["provenance_mode"].get("time_rung", "self_attested")
        return modes
