"""Small ledgers and trace exports, and an audit of them as its JSON report."""

import codecs
import gzip
import json
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.operate.audit.run import audit
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.canonical import derive_id
from aac_conformance.profile.envelope import sign_envelope

TRACE = "7d3e19c04b6a4f21a85c90e2d1f7b364"
BLOCK = f"/{BLOCK_NAME}"
KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
BACKFILL = {
    "mode": "backfilled",
    "source_ref": {"type": "span", "digest_alg": "SHA-256", "digest": "5" * 64},
    "source_asserted_at": "2026-03-01T09:00:00Z",
    "import_batch": "march",
    "imported_at": "2026-04-01T09:00:00Z",
}
OF_THE_JOIN = ("OTEL-ASSESSMENT", "OTEL-IDS-JOINABLE", "BASE-EVERY-VERDICT", "BASE-TRUE-TO-ACTION")
# A file as other tools would save it.
SAVED = {
    "plain": bytes,
    "BOM": lambda data: codecs.BOM_UTF8 + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n") + b"\n\n",
    "gzip": lambda data: gzip.compress(codecs.BOM_UTF8 + data),
}


def digest(text):
    return sha256(text.encode()).hexdigest()


def span_id(number):
    return digest(f"span {number}")[:16]


def capsule(number=0, *, block=(), parent=None, relation="follows", **members):
    """Sealed, with a block that points at `span(number)`. `block` adds to it, or is None for no block."""
    body = {
        "spec_version": "draft-mih-scitt-agent-action-capsule-05",
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": f"action-{number}",
        "action_type": "fyi",
        "operator": "northwind",
        "developer": "booking-agent@1",
        "timestamp": "2026-03-01T09:00:00Z",
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "not_applicable",
            "ledger_mode": "standalone",
        },
        **members,
    }
    if block is not None:
        body[BLOCK_NAME] = {"trace_id": TRACE, "span_id": span_id(number), **dict(block)}
    if parent:
        body["chain"] = {"parent_capsule_id": parent["capsule_id"], "relation": relation}
    return {**body, "capsule_id": derive_id(body)}


def disposed(number, verdict_class, **members):
    disposition = {"decision": "accept", "approver": "policy", "human_disposed": False, "verdict_class": verdict_class}
    return capsule(number, disposition=disposition, **members)


def signed(record):
    envelope = sign_envelope(record["capsule_id"], KEY)
    return {**record, "signature": envelope.hex(), "key_id": KEY.public_key().public_bytes_raw().hex()}


def any_value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(item) for item in value]}}
    return {{str: "stringValue", int: "intValue"}[type(value)]: value}


def pairs(attributes):
    return [{"key": name, "value": any_value(value)} for name, value in dict(attributes).items()]


def span(number=0, attributes=(), **members):
    return {"traceId": TRACE, "spanId": span_id(number), "name": "book", "attributes": pairs(attributes), **members}


def otlp(*spans, resource=()):
    return {"resourceSpans": [{"resource": {"attributes": pairs(resource)}, "scopeSpans": [{"spans": list(spans)}]}]}


def json_lines(*records):
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def audited(folder, ledger, traces=None, **options):
    """Each is a list of records, or a file's whole content."""
    files = [
        [write(folder / name, json_lines(*content) if isinstance(content, list) else content)]
        if content is not None
        else []
        for name, content in (("ledger", ledger), ("traces", traces))
    ]
    return audit(*files, **options).as_json()


def found(report, *members):
    members = members or ("line", "requirement")
    return [tuple(finding[member] for member in members) for finding in report["findings"]]


def leaks_in(report, *members):
    """The findings, without those that are about the join."""
    leaks = [finding for finding in report["findings"] if finding["requirement"] not in OF_THE_JOIN]
    return found({"findings": leaks}, *members)
