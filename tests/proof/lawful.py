"""Implementations that differ from the reference in the ways that the readings allow."""

import itertools
import json
import os
import random
import time
import uuid
from hashlib import sha256

from aac_conformance.api import BLOCK_NAME, produce, verify_envelope
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.requirements import REQUIREMENTS
from tests.proof.producer_mutants import admitting, keyed
from tests.proof.variants import Variant, overlooking, producer, verifier


def as_strict_as_allowed(result, request):
    doubted = [f for f in result.findings if REQUIREMENTS[f.requirement].verifier == "open"]
    digested = any(
        len(str(b.get(name))) == 64 for b in result.blocks.values() if isinstance(b, dict) for name in ID_FIELDS
    )
    refuses = result.block_findings or digested or len(result.blocks) > 1
    return {"ok": result.ok and not doubted, "otel": "refused" if refuses else result.otel}


def lax_cbor(request, reply):
    findings = verify_envelope(request["capsule_id"], bytes.fromhex(request["envelope"])).findings
    return reply | {"ok": all(finding.requirement == "BASE-ENVELOPE-STRICT" for finding in findings)}


def ids_as(stand_in):
    def edit(capsule, block, request):
        block.update({name: stand_in(request["span"][name], name) for name in ID_FIELDS if name in block})

    return producer(edit)


def nested(capsule, block, request):
    capsule["model_attestation"] = {"compute_attestation": {BLOCK_NAME: capsule.pop(BLOCK_NAME)}}


def at_both_paths(capsule, block, request):
    capsule["model_attestation"] = {"compute_attestation": {BLOCK_NAME: block}}


def bare_minimum(capsule, block, request):
    capsule[BLOCK_NAME] = {name: block[name] for name in ("trace_id", "span_id")}


def committing(capsule, block, request):
    span = request["span"]
    capsule["effect"]["request_digest"] = digest_of(json.dumps(span["attributes"].get("gen_ai.input.messages")))
    capsule["com.example.record"] = digest_of(json.dumps(span))
    capsule["com.example.span"] = keyed(os.urandom(8).hex() + json.dumps(span))


def restless():
    counter, coin = itertools.count(), random.Random(1)

    def edit(capsule, block, request):
        number = next(counter)
        capsule["action_id"] = str(uuid.uuid4())
        block.update({"com.example.nonce": os.urandom(16).hex(), "com.example.at": str(round(time.time(), 2))})
        block.update(
            {
                "com.example.parity": number % 2,
                "com.example.batch": number // 7,
                "com.example.coin": coin.random() < 0.5,
            }
        )
        if coin.random() < 0.5:
            block["com.example.sometimes"] = os.urandom(16).hex()

    return producer(edit)


def counting_what_it_drops(capsule, block, request):
    attributes = request["span"]["attributes"]
    block["com.example.dropped"] = len(attributes.keys() - block.get("semconv", {}).keys())
    block["com.example.prompt_length"] = len(str(attributes.get("gen_ai.input.messages", "")))


def all_as_text(capsule, block, request):
    for name, value in block.get("semconv", {}).items():
        block["semconv"][name] = json.dumps(value) if isinstance(value, list) else str(value)


def digesting_what_it_may(capsule, block, request):
    span = request["span"]
    block["span_name"] = digest_of(span["name"])
    block.setdefault("resource", {}).update(
        {n: keyed(str(v)) for n, v in span["resource"].items() if n in ("host.name", "container.id")}
    )
    for name in ("gen_ai.prompt.name", "gen_ai.tool.call.id", "gen_ai.response.id"):
        if name in span["attributes"]:
            block.setdefault("semconv", {"source": "semantic-conventions-genai v1.44.0"})[name] = keyed(
                span["attributes"][name]
            )


def baggage_beside_the_block(capsule, block, request):
    capsule["com.example.baggage"] = {
        n: v for n, v in request["span"].get("baggage", {}).items() if n.startswith(("order", "release"))
    }


def tidying_tracestate(capsule, block, request):
    if "tracestate_digest" in block:
        members = (member.strip() for member in request["span"]["tracestate"].split(","))
        block["tracestate_digest"] = digest_of(",".join(filter(None, members)))


def mending(request, reply):
    span = request["span"] | {
        n: request["span"][n].strip().lower().removeprefix("0x") for n in ID_FIELDS if n in request["span"]
    }
    try:
        options = {name: request[name] for name in ("operator", "developer", "policy", "backfill") if name in request}
        return {"capsule": produce(span, **options)}
    except ValueError:
        return reply


def sealing_each_span_once():
    seen = set()

    def answer(request, reply):
        span = request["span"]["trace_id"], request["span"]["span_id"]
        repeated = span in seen
        seen.add(span)
        return {"refused": "already sealed"} if repeated else reply

    return Variant("produce", answer)


def always_assessed(request, reply):
    return {"error": "no such policy"} if request["policy"] == "cautious" else reply


LAWFUL = {
    "a verifier unaware of the block": verifier(lambda *_: {"otel": None, "refused_paths": None}, features=[]),
    "a verifier with the barest replies": Variant(
        "verify", lambda _, reply: {name: reply[name] for name in ("ok", "capsule_id", "otel")}
    ),
    "a verifier that names wrong reasons": verifier(lambda *_: {"failed_checks": [8], "refused_paths": ["/other"]}),
    "the most lenient verifier": overlooking(
        lambda finding: REQUIREMENTS[finding.requirement].verifier != "must" and finding.requirement != "BASE-DEPTH"
    ),
    "the strictest verifier": verifier(as_strict_as_allowed),
    "an envelope verifier with lax CBOR": Variant("verify_envelope", lax_cbor),
    "a sealer that indents": Variant(
        "seal", lambda _, r: {"capsule": json.dumps(json.loads(r["capsule"]), indent=1)} if "capsule" in r else r
    ),
    "the block nested": producer(nested),
    "the block at both paths": producer(at_both_paths),
    "the two ids alone": producer(bare_minimum, features=[]),
    "keyed ids": ids_as(lambda value, name: keyed(value)),
    "pairwise ids of W3C length": ids_as(lambda value, name: keyed(value)[: len(value)]),
    "ids digested as bytes": ids_as(lambda value, name: sha256(bytes.fromhex(value)).hexdigest()),
    "new pairwise ids each time": ids_as(lambda value, name: os.urandom(len(value) // 2).hex()),
    "digests of content and of whole records": producer(committing),
    "nonces, clocks, counters and coins": restless(),
    "counts of what was dropped": producer(counting_what_it_drops),
    "every value as text": producer(all_as_text),
    "digests wherever they are allowed": producer(digesting_what_it_may),
    "other baggage beside the block": producer(baggage_beside_the_block),
    "tidied tracestate": producer(tidying_tracestate),
    "a harmless unlisted attribute": admitting(lambda name: name in ("server.address", "gen_ai.evaluation.name")),
    "mended ids": Variant("produce", mending),
    "each span sealed once": sealing_each_span_once(),
    "assessed deployments only": Variant("produce", always_assessed, features=["assessed_only"]),
}
