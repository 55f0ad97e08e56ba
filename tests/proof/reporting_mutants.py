"""Mistakes that only an optional op, feature or reply member shows, by the requirement that must catch each."""

import json
from hashlib import sha256

import rfc8785

from aac_conformance.api import verify
from tests.proof.variants import Variant

FEATURES = ("otel", "store", "findings")


def reporting(answer, *, for_failures_too=False):
    """`answer(capsule, reply)` gives the members of the reply that differ."""

    def changed_reply(request, reply):
        result = verify(request["capsule"])
        return reply | answer(result.capsule, reply) if result.ok or for_failures_too else reply

    return Variant("verify", changed_reply, FEATURES)


def silent_on(check):
    return reporting(lambda _, reply: {"findings": [found for found in reply["findings"] if found["check"] != check]})


def deriving(edit):
    return reporting(lambda capsule, reply: {"derived": reply["derived"] | edit(capsule)})


def in_member_order(capsule, reply):
    return {"findings": reply["findings"][:: 1 if next(iter(capsule), "") == "spec_version" else -1]}


def missing_retention(capsule, reply):
    lacking = [reference for reference in capsule.get("references", ()) if "retention" not in reference]
    return {"findings": reply["findings"] + [{"code": "no_retention"} for _ in lacking]}


def grading_up(capsule):
    grade = capsule.get("effect", {}).get("effect_attestation")
    return {} if grade in (None, "runtime_claimed") else {"effect_grade": "gate_executed"}


def anchor_as_witness(capsule):
    return {"provenance_time_rung": "witnessed"} if capsule["assurance"]["attestation_mode"] == "anchored" else {}


def ledger(answer):
    """`answer(capsules, request, reply)` gives the members of the reply that differ."""

    def changed_reply(request, reply):
        return reply | answer([verify(text).capsule for text in request["capsules"]], request, reply)

    return Variant("verify_ledger", changed_reply, FEATURES)


def any_child_closes(capsules, request, reply):
    parents = {capsule.get("chain", {}).get("parent_capsule_id") for capsule in capsules}
    return {"open_items": [at for at in reply["open_items"] if capsules[at]["capsule_id"] not in parents]}


def counting_duplicates(capsules, request, reply):
    return {"backfilled": len(capsules) - reply["live"]}


def counting_together(capsules, request, reply):
    return {"live": reply["live"] + reply["backfilled"], "backfilled": 0}


def trusting_any_signer(capsules, request, reply):
    return {} if request.get("authorized_keys") else {"authorized": [0]}


def trusting_key_id(capsules, request, reply):
    allowed = request.get("authorized_keys", ())
    return {"authorized": [at for at, capsule in enumerate(capsules) if capsule.get("key_id") in allowed]}


def blaming_the_capsule(capsules, request, reply):
    return {"verdicts": [False] * len(capsules)} if reply["span_defects"] else {}


def trusting_the_span(capsules, request, reply):
    named = {span["attributes"].get("aac.capsule_id") for span in request.get("spans", ())}
    return {
        "verdicts": [ok or c.get("capsule_id", "") in named for ok, c in zip(reply["verdicts"], capsules, strict=True)]
    }


def stopping_at_a_failure(capsules, request, reply):
    return {"verdicts": [all(reply["verdicts"][: at + 1]) for at in range(len(capsules))]}


def digesting(edit):
    def answer(request, reply):
        if "refused" in reply:
            return reply
        return {"digest": sha256(rfc8785.dumps(edit(json.loads(request["value"])))).hexdigest()}

    return Variant("digest", answer)


def like_a_capsule(value):
    return {key: member for key, member in value.items() if key != "signature"} if isinstance(value, dict) else value


def with_top_level_keys_only(value, allowed=None):
    if not isinstance(value, dict):
        return value
    allowed = allowed or value.keys()
    return {key: with_top_level_keys_only(member, allowed) for key, member in value.items() if key in allowed}


MUTANTS = [
    ("BASE-PAYLOAD-DIGEST", "reuses the function for ids", digesting(like_a_capsule)),
    ("BASE-PAYLOAD-DIGEST", "passes a replacer array", digesting(with_top_level_keys_only)),
    *(("BASE-FINDINGS", f"is silent on check {check}", silent_on(check)) for check in (6, 7, 8)),
    ("BASE-FINDINGS", "follows the members' order", reporting(in_member_order, for_failures_too=True)),
    ("BASE-FINDINGS", "gives bare strings", reporting(lambda *_: {"findings": ["overclaim"]})),
    ("BASE-TIME-CAP", "leaves the rung out", deriving(lambda _: {"provenance_time_rung": None})),
    ("BASE-TIME-CAP", "takes an anchor for a witness", deriving(anchor_as_witness)),
    ("BASE-GRADE-FLOOR", "grades the unknown up", deriving(grading_up)),
    ("BASE-DECLARED-ONLY", "takes a proof as verified", deriving(lambda _: {"log_coordinates": "verified"})),
    ("BASE-DECLARED-ONLY", "holds a lack of retention against it", reporting(missing_retention)),
    ("BASE-JSON", "stops at the first failure", ledger(stopping_at_a_failure)),
    ("BASE-OPEN-ITEMS", "lets any child close its parent", ledger(any_child_closes)),
    ("BASE-DUPLICATES-ONCE", "counts the duplicate", ledger(counting_duplicates)),
    ("BASE-KEY-AUTHORITY", "trusts any signer without a policy", ledger(trusting_any_signer)),
    ("BASE-KEY-AUTHORITY", "trusts key_id", ledger(trusting_key_id)),
    ("OTEL-REPLAY-APART", "counts replays as live", ledger(counting_together)),
    ("OTEL-SPAN-ADVISORY", "blames the Capsule", ledger(blaming_the_capsule)),
    ("OTEL-SPAN-ADVISORY", "trusts the span's id", ledger(trusting_the_span)),
    (
        "OTEL-NOT-CORROBORATION",
        "counts a span",
        ledger(lambda _, request, __: {"corroborated": [0] if request.get("spans") else []}),
    ),
]
