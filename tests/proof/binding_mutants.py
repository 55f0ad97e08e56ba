"""Mistakes in canonical bytes, sealing and envelopes, by the requirement that must catch each."""

import json
import unicodedata
from hashlib import sha256

import cbor2
import rfc8785

from aac_conformance.api import BLOCK_NAME, verify_envelope
from aac_conformance.profile.findings import decisive
from tests.proof.variants import Variant, verifier


def without(value, drops):
    if isinstance(value, dict):
        return {key: without(member, drops) for key, member in value.items() if not drops(key, member)}
    return [without(item, drops) for item in value] if isinstance(value, list) else value


def hashing(serialise):
    """A verifier whose canonical form is `serialise(body)`."""

    def answer(result, request):
        if result.capsule_id:
            body = {k: v for k, v in result.capsule.items() if k not in ("capsule_id", "signature", "key_id")}
            theirs = serialise(body)
            capsule_id = sha256(theirs.encode() if isinstance(theirs, str) else theirs).hexdigest()
            sound = not [finding for finding in decisive(result.findings) if finding.requirement != "BASE-ID"]
            return {"ok": sound and capsule_id == result.capsule.get("capsule_id"), "capsule_id": capsule_id}
        return None

    return verifier(answer)


def dumps(body, **options):
    return json.dumps(body, **{"sort_keys": True, "separators": (",", ":"), "ensure_ascii": False, **options})


def envelopes_overlooking(rule):
    def answer(request, reply):
        findings = verify_envelope(request["capsule_id"], bytes.fromhex(request["envelope"])).findings
        return reply | {"ok": all(finding.requirement == rule for finding in findings)}

    return Variant("verify_envelope", answer)


def re_encoding_the_header(request, reply):
    if reply["ok"]:
        protected = cbor2.loads(bytes.fromhex(request["envelope"])).value[0]
        return reply | {"ok": cbor2.dumps(cbor2.loads(protected), canonical=True) == protected}
    return reply


def sealed_with(serialise, text):
    body = json.loads(text)
    covered = {name: value for name, value in body.items() if name not in ("capsule_id", "signature", "key_id")}
    return {"capsule": json.dumps(body | {"capsule_id": sha256(serialise(covered).encode()).hexdigest()})}


def sealing_by_code_point(request, reply):
    return sealed_with(dumps, request["body"]) if "capsule" in reply else reply


def sealing_floats(request, reply):
    return sealed_with(dumps, request["body"]) if reply.get("refused", "").endswith("is a float") else reply


def dropping_the_block(request, reply):
    capsule = without(json.loads(reply.get("capsule", "null")), lambda key, _: key == BLOCK_NAME)
    return {"capsule": json.dumps(capsule)} if capsule else reply


MUTANTS = [
    (
        "BASE-ID-SCOPE",
        "drops nulls",
        hashing(lambda body: rfc8785.dumps(without(body, lambda _, value: value is None))),
    ),
    (
        "BASE-ID-SCOPE",
        "strips nested signatures",
        hashing(lambda body: rfc8785.dumps(without(body, lambda key, _: key == "signature"))),
    ),
    ("BASE-JCS-ORDER", "sorts by code point", hashing(dumps)),
    ("BASE-JCS-VALUES", "escapes beyond ASCII", hashing(lambda body: dumps(body, ensure_ascii=True))),
    ("BASE-JCS-VALUES", "escapes HTML", hashing(lambda body: rfc8785.dumps(body).replace(b"&", b"\\u0026"))),
    ("BASE-JCS-VALUES", "normalises", hashing(lambda body: unicodedata.normalize("NFC", rfc8785.dumps(body).decode()))),
    ("BASE-JCS-SPELLING", "hashes members as they came", hashing(lambda body: dumps(body, sort_keys=False))),
    (
        "OTEL-BOUND",
        "leaves the block out of the id",
        hashing(lambda body: rfc8785.dumps(without(body, lambda key, _: key == BLOCK_NAME))),
    ),
    *(
        (f"BASE-ENVELOPE-{rule}", "leaves the check out", envelopes_overlooking(f"BASE-ENVELOPE-{rule}"))
        for rule in ("FORM", "HEADER", "PAYLOAD", "SIGNATURE")
    ),
    ("BASE-ENVELOPE-HEADER", "re-encodes the header", Variant("verify_envelope", re_encoding_the_header)),
    ("BASE-ENVELOPE-KEY", "returns no key", Variant("verify_envelope", lambda _, reply: reply | {"public_key": None})),
    ("BASE-JCS-ORDER", "seals by code point", Variant("seal", sealing_by_code_point)),
    ("BASE-NO-FLOATS", "seals floats", Variant("seal", sealing_floats)),
    ("OTEL-BOUND", "drops the block after sealing", Variant("seal", dropping_the_block)),
]
