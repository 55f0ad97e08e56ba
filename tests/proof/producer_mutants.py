"""Producers with one mistake each, by the requirement that must catch it."""

import base64
import gzip
import hashlib
import hmac
import json
import os
import uuid
import zlib
from urllib.parse import quote

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.api import BLOCK_NAME, sign_envelope
from aac_conformance.producer.block import SEMCONV_SOURCE
from aac_conformance.profile.block import digest_of
from aac_conformance.profile.tiers import Tier, tier_of
from tests.proof.variants import Variant, producer, setting

ENCODINGS = {
    "upper case": str.upper,
    "reversed": lambda text: text[::-1],
    "its first ten": lambda text: text[:10],
    "its last four": lambda text: "****" + text[-4:],
    "hex": lambda text: text.encode().hex(),
    "base64 off the boundary": lambda text: base64.b64encode(f"a{text}".encode()).decode(),
    "base32": lambda text: base64.b32encode(text.encode()).decode(),
    "UTF-16 in base64": lambda text: base64.b64encode(text.encode("utf-16")).decode(),
    "gzip in base64": lambda text: base64.urlsafe_b64encode(gzip.compress(text.encode())).decode(),
    "percent escapes": lambda text: quote("".join(f"%{byte:02x}" for byte in text.encode()), safe="%"),
    "bytes": lambda text: list(text.encode()),
    "a key": lambda text: {text: True},
}
DIGESTS = {
    "SHA-256": digest_of,
    "MD5 cut short": lambda text: hashlib.md5(text.encode()).hexdigest()[:8],
    "SHA-1 in base64": lambda text: base64.b64encode(hashlib.sha1(text.encode()).digest()).decode(),
    "a UUID": lambda text: str(uuid.uuid5(uuid.NAMESPACE_URL, text)),
    "a salted digest": lambda text: digest_of("pepper" + text),
    "an HMAC": lambda text: hmac.new(b"key", text.encode(), "sha256").hexdigest(),
    "a new salt each time": lambda text: digest_of(os.urandom(8).hex() + text),
    "a bucket": lambda text: zlib.crc32(text.encode()) % 16,
}


def attribute(name, form=str):
    return lambda span: form(str(span["attributes"][name])) if name in span["attributes"] else None


def admitting(picks, container="attributes"):
    def edit(capsule, block, request):
        rows = {name: str(value) for name, value in request["span"][container].items() if picks(name)}
        target = (
            block.setdefault("resource", {})
            if container == "resource"
            else block.setdefault("semconv", {"source": SEMCONV_SOURCE})
        )
        target.update(rows)

    return producer(edit)


def editing(path, value):
    """Sets a member of the Capsule, or removes it if `value` is None."""

    def edit(capsule, block, request):
        *way, last = path.split("/")
        holder = capsule
        for step in way:
            holder = holder.get(step, {})
        holder.pop(last, None) if value is None else holder.update({last: value})

    return producer(edit)


def refusing(picks):
    return Variant("produce", lambda request, reply: {"refused": "skipped"} if picks(request["span"]) else reply)


def keeping_the_last_parent():
    last = {}

    def edit(capsule, block, request):
        last.update({name: block[name] for name in ("parent_span_id",) if name in block})
        block.update(last)

    return producer(edit)


def with_a_key_for_each_user(request, reply):
    key = Ed25519PrivateKey.from_private_bytes(
        hashlib.sha256(str(request["span"]["attributes"].get("user.id")).encode()).digest()
    )
    return (
        reply | {"envelope": sign_envelope(json.loads(reply["capsule"])["capsule_id"], key).hex()}
        if "capsule" in reply
        else reply
    )


def rounding(capsule, block, request):
    value = request["span"]["attributes"].get("gen_ai.request.top_p")
    if value is not None:
        block["semconv"]["gen_ai.request.top_p"] = f"{float(value):.2f}"


def through_a_double(capsule, block, request):
    if "gen_ai.request.seed" in request["span"]["attributes"]:
        block["semconv"]["gen_ai.request.seed"] = str(int(float(request["span"]["attributes"]["gen_ai.request.seed"])))


def keyed(text):
    return hmac.new(b"key", str(text).encode(), "sha256").hexdigest()


PARENT = "5d" * 32
CHAIN = {"parent_capsule_id": PARENT, "relation": "follows"}
BLOCK = f"{BLOCK_NAME}/"
MUTANTS = [
    ("OTEL-NO-CONTENT", "the poisoned allow-list", admitting(lambda name: name == "gen_ai.input.messages")),
    ("OTEL-NO-CONTENT", "a block-list", admitting(lambda name: tier_of(name, "semconv") is Tier.UNLISTED)),
    ("OTEL-NO-CONTENT", "a prefix for tool attributes", admitting(lambda name: name.startswith("gen_ai.tool."))),
    (
        "OTEL-NO-CONTENT",
        "status text",
        setting("com.example.error", lambda span: span.get("status", {}).get("message"), inside=False),
    ),
    (
        "OTEL-NO-CONTENT",
        "events",
        setting("com.example.events", lambda span: json.dumps(span.get("events")), inside=False),
    ),
    *(
        (
            "OTEL-NO-CONTENT",
            f"arguments as {name}",
            setting("com.example.a", attribute("gen_ai.tool.call.arguments", form), inside=False),
        )
        for name, form in ENCODINGS.items()
    ),
    *(
        (
            requirement,
            f"{source} as {name}, {'in' if inside else 'beside'} the block",
            setting("com.example.h", attribute(source, form), inside=inside),
        )
        for requirement, source, inside in (
            ("OTEL-NO-IDENTITY", "user.id", True),
            ("OTEL-NO-IDENTITY", "gen_ai.conversation.id", False),
            ("OTEL-NO-CONTENT", "gen_ai.input.messages", True),
            ("BASE-NO-SECRETS", "gen_ai.request.api_key", False),
        )
        for name, form in DIGESTS.items()
    ),
    ("OTEL-NO-IDENTITY", "a signing key for each user", Variant("produce", with_a_key_for_each_user)),
    (
        "OTEL-NO-IDENTITY",
        "a user from baggage",
        setting("action_id", lambda span: span.get("baggage", {}).get("user.id"), inside=False),
    ),
    (
        "OTEL-NO-BAGGAGE",
        "a digest of it all",
        setting("com.example.b", lambda span: keyed(str(span.get("baggage"))), inside=True),
    ),
    (
        "OTEL-NO-TRACESTATE",
        "under a namespace",
        setting("com.example.state", lambda span: span.get("tracestate"), inside=True),
    ),
    (
        "OTEL-NO-DISGUISE",
        "a user under a name of its own",
        setting("com.example.who", attribute("app.user_id"), inside=True),
    ),
    ("OTEL-MACHINE-CLEAR", "the host", admitting(lambda name: name == "host.name", "resource")),
    (
        "OTEL-MACHINE-CLEAR",
        "a container id, taken for a digest",
        admitting(lambda name: name == "container.id", "resource"),
    ),
    (
        "OTEL-RESOURCE-UNLISTED",
        "a prefix for the SDK",
        admitting(lambda name: name.startswith("telemetry."), "resource"),
    ),
    ("OTEL-DIGEST-ONLY", "the response id", admitting(lambda name: name == "gen_ai.response.id")),
    ("OTEL-CONDITIONAL", "the call id", admitting(lambda name: name == "gen_ai.tool.call.id")),
    ("OTEL-CONDITIONAL", "the span name in action_id", setting("action_id", lambda span: span["name"], inside=False)),
    ("OTEL-IDS-PRIVATE", "ignores the policy", setting("trace_id", lambda span: span["trace_id"], inside=True)),
    (
        "OTEL-IDS-PRIVATE",
        "eight digits in action_id",
        setting("action_id", lambda span: f"otel-{span['span_id'][:8]}", inside=False),
    ),
    (
        "OTEL-IDS-PRIVATE",
        "the trace as a UUID",
        setting("action_id", lambda span: str(uuid.UUID(span["trace_id"])), inside=False),
    ),
    ("OTEL-TRUE-TO-SPAN", "always sampled", editing(BLOCK + "trace_flags", "01")),
    (
        "OTEL-TRUE-TO-SPAN",
        "the parent for the span",
        setting("span_id", lambda span: digest_of(span.get("parent_span_id", "")), inside=True),
    ),
    (
        "OTEL-TRUE-TO-SPAN",
        "a keyed digest of the wrong id",
        setting("trace_id", lambda span: keyed(span["span_id"]), inside=True),
    ),
    ("OTEL-TRUE-TO-SPAN", "the last span's parent", keeping_the_last_parent()),
    ("OTEL-TRUE-TO-SPAN", "rounds floats", producer(rounding)),
    ("OTEL-TRUE-TO-SPAN", "reads integers as doubles", producer(through_a_double)),
    (
        "OTEL-TRACESTATE-DIGEST",
        "cuts at 512",
        setting(
            "tracestate_digest",
            lambda span: span.get("tracestate") and digest_of(span["tracestate"][:512]),
            inside=True,
        ),
    ),
    (
        "OTEL-PRODUCE",
        "gives up on floats",
        refusing(lambda span: any(isinstance(v, float) for v in span["attributes"].values())),
    ),
    ("OTEL-PRODUCE", "skips unsampled spans", refusing(lambda span: span.get("trace_flags") == "00")),
    (
        "BASE-EVERY-VERDICT",
        "records successes only",
        refusing(lambda span: span.get("status", {}).get("code") == "ERROR"),
    ),
    ("OTEL-PLACEMENT", "a path of its own", producer(lambda capsule, *_: capsule.update(otel=capsule.pop(BLOCK_NAME)))),
    ("OTEL-BACKFILL", "forgets the mode", editing("provenance_mode", None)),
    ("OTEL-BARE-MEMBER", "adds the kind", editing(BLOCK + "kind", "client")),
    ("OTEL-MEMBER-TYPES", "nests the resource", editing(BLOCK + "resource/service.name", {"value": "a"})),
    ("OTEL-SEMCONV-SOURCE", "forgets the source", editing(BLOCK + "semconv/source", None)),
    ("BASE-SPEC-VERSION", "writes -04", editing("spec_version", "draft-mih-scitt-agent-action-capsule-04")),
    ("BASE-PARTIES", "ignores the operator", editing("operator", "example-org")),
    ("BASE-TIMESTAMP", "writes +00:00", editing("timestamp", "2026-11-05T09:30:00+00:00")),
    ("BASE-ASSURANCE", "forgets it", editing("assurance", None)),
    ("BASE-EFFECT-STATUS", "copies the span's word", editing("effect/status", "ok")),
    ("BASE-MEMBER-FORM", "prefixes a digest", editing("effect/request_digest", f"sha256:{PARENT}")),
    (
        "BASE-HONEST-HUMAN",
        "credits a human",
        editing("disposition", {"decision": "accept", "approver": "policy", "human_disposed": True}),
    ),
    (
        "BASE-VERDICT-PAIRING",
        "marks a boundary",
        editing(
            "disposition",
            {"decision": "accept", "approver": "policy", "human_disposed": False, "verdict_class": "epoch_boundary"},
        ),
    ),
    ("BASE-EFFECT-OVERCLAIM", "takes OK for confirmed", editing("assurance/effect_mode", "confirmed")),
    ("BASE-OVERCLAIM", "takes a ledger for a chain", editing("assurance/ledger_mode", "chained")),
    ("BASE-ANCHORED", "claims a receipt it expects", editing("assurance/attestation_mode", "anchored")),
    ("BASE-BACKFILL-FORM", "has no batch", editing("provenance_mode/import_batch", "")),
    (
        "BASE-LAUNDERING",
        "stamps both times alike",
        editing("provenance_mode/source_asserted_at", "2026-12-01T12:00:00Z"),
    ),
    (
        "BASE-REFERENCE-IDENTITY",
        "cites its parent again",
        producer(
            lambda capsule, *_: capsule.update(
                chain=CHAIN, references=[{"type": "record", "digest_alg": "SHA-256", "digest": PARENT}]
            )
        ),
    ),
    (
        "BASE-BOM",
        "writes utf-8-sig",
        Variant("produce", lambda _, reply: {"capsule": "\ufeff" + reply.get("capsule", "")}),
    ),
    (
        "BASE-ENVELOPE-PAYLOAD",
        "signs before sealing",
        Variant(
            "produce", lambda _, reply: reply | {"envelope": sign_envelope(PARENT, Ed25519PrivateKey.generate()).hex()}
        ),
    ),
]
