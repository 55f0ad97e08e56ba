"""One faulty implementation for each kind of edge, by the vectors that must catch it."""

import re
from datetime import datetime

import cbor2
import rfc8785

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.support.pointer import leaves, resolve
from tests.proof.binding_mutants import hashing
from tests.proof.variants import Variant, overlooking, verifier
from tests.proof.verifier_mutants import refusing, rejecting


def reading(op, member, misread):
    """It answers for `misread(value)` in place of this member of the request, unless that raises ValueError."""

    def answer(request, reply):
        try:
            return getattr(Reference(), op)(request | {member: misread(request[member])})
        except (ValueError, KeyError, RecursionError):
            return reply

    return Variant(op, answer)


def passing(picks):
    """It passes a Capsule with the right id, whatever its other faults, if `picks(result)`."""

    def answer(result, request):
        return (
            result.capsule_id
            and result.capsule_id == result.capsule.get("capsule_id")
            and picks(result)
            and {"ok": True}
        )

    return verifier(answer)


def accepting(picks):
    return verifier(lambda result, _: result.otel == "refused" and picks(result) and {"otel": "accepted"})


def has_any_case_of(result, name):
    return name not in result.capsule and name in map(str.lower, result.capsule)


def is_no_datetime(text):
    try:
        datetime.strptime(text[:19], "%Y-%m-%dT%H:%M:%S")
    except ValueError:
        return True
    return False


def only_fault_is(result, pattern):
    return all(
        re.fullmatch(pattern, str(resolve(result.capsule, f.path))) for f in result.findings + result.block_findings
    )


def remembering_failures():
    failed = set()

    def answer(result, request):
        if not result.ok:
            failed.add(request["capsule"])
        return request["capsule"] in failed and {"ok": False}

    return verifier(answer)


def with_small_alg(request, reply):
    try:
        header = cbor2.loads(cbor2.loads(bytes.fromhex(request["envelope"])).value[0])
        return (
            {"ok": True, "public_key": header[4].hex()} if header[1] != -8 and header[1] % 2**32 == 2**32 - 8 else reply
        )
    except Exception:
        return reply


def remembering_signers():
    signers = {}

    def answer(request, reply):
        return signers.setdefault(request["capsule_id"], reply) if reply["ok"] else reply

    return Variant("verify_envelope", answer)


def trusting_the_carried_id(result, request):
    is_deep = any(f.requirement == "BASE-NO-FLOATS" and f.path.count("/") > 16 for f in result.findings)
    return is_deep and {"ok": True}


def hashing_in_pieces(size, encoding):
    """It converts the canonical text one buffer at a time, which spoils a character that lies across two."""

    def serialise(body):
        units = rfc8785.dumps(body).decode().encode(encoding)
        return "".join(units[start : start + size].decode(encoding, "replace") for start in range(0, len(units), size))

    return hashing(serialise)


MUTANTS = [
    ("binding/buffers", "decodes 64 KiB at a time", hashing_in_pieces(2**16, "utf-8")),
    ("binding/buffers", "encodes 4,000 UTF-16 units at a time", hashing_in_pieces(2 * 4000, "utf-16-le")),
    (
        "binding/libraries",
        "undoes Go's escape of U+2028 by replacing text",
        hashing(lambda body: rfc8785.dumps(body).decode().replace("\\u2028", "\u2028")),
    ),
    ("combined/checks", "stops at a refused block", passing(lambda result: result.otel == "refused")),
    ("combined/checks", "trusts what is signed", passing(lambda result: "signature" in result.capsule)),
    (
        "combined/findings",
        "stops at an overclaim",
        passing(lambda r: resolve(r.capsule, "/assurance/attestation_mode") == "anchored"),
    ),
    (
        "combined/pairs",
        "wants no party in a backfill",
        rejecting(lambda r: {"cross_party", "provenance_mode"} <= r.capsule.keys()),
    ),
    (
        "combined/block-pairs",
        "wants flags beside a parent",
        refusing(lambda b: "parent_span_id" in b and "trace_flags" not in b),
    ),
    (
        "combined/blocks",
        "skips the block of a blocked action",
        accepting(lambda r: "blocked" in str(r.capsule.get("disposition"))),
    ),
    (
        "combined/lesser",
        "stops at an unlisted name",
        accepting(lambda r: any("UNLISTED" in f.requirement for f in r.block_findings)),
    ),
    ("edges/members", "matches names in any case", passing(lambda result: has_any_case_of(result, "operator"))),
    ("edges/members", "takes a false block for none", passing(lambda result: result.capsule.get("chain") is False)),
    ("edges/members", "trims a closed value", passing(lambda result: result.capsule.get("action_type") == "fyi\n")),
    ("edges/times", "knows no leap second", rejecting(lambda result: is_no_datetime(result.capsule["timestamp"]))),
    ("edges/times", "ends a time's pattern with $", passing(lambda result: only_fault_is(result, r"[\d:T-]+Z\n"))),
    (
        "edges/values",
        "holds integers in 32 bits",
        rejecting(lambda r: 2**31 in [value for _, value in leaves(r.capsule)]),
    ),
    (
        "edges/claims",
        "takes an empty attestation for none",
        passing(lambda r: resolve(r.capsule, "/effect/effect_attestation") == ""),
    ),
    (
        "edges/lists",
        "checks a hundred references",
        overlooking(lambda finding: re.match(r"/references/\d{3}", finding.path)),
    ),
    ("edges/stores", "keeps the last 1,024 records", reading("verify", "store", lambda store: store[-1024:])),
    ("edges/stores", "reads the first 1,024 records", reading("verify", "store", lambda store: store[:1024])),
    ("edges/stores", "remembers a failure", remembering_failures()),
    (
        "edges/hex",
        "takes the range from 0 to colon",
        accepting(lambda result: only_fault_is(result, "[0-9:a-f]*:[0-9a-f]*")),
    ),
    ("edges/names", "knows a few domains", refusing(lambda block: any(name.startswith("de.") for name in block))),
    ("edges/names", "ends a prefix with \\w+", overlooking(lambda finding: "\n" in finding.path)),
    (
        "edges/block-texts",
        "wants a printable name",
        refusing(lambda block: not block.get("span_name", "").isprintable()),
    ),
    ("binding/places", "looks for floats down to level 16", verifier(trusting_the_carried_id)),
    ("binding/sizes", "reads 64 KiB", reading("verify", "capsule", lambda text: text[: 2**16])),
    (
        "binding/sizes",
        "writes the id as a number",
        verifier(lambda r, _: r.ok and {"capsule_id": r.capsule_id.lstrip("0")}),
    ),
    ("binding/repairs", "trims any white space", reading("verify", "capsule", str.strip)),
    (
        "binding/declared",
        "reads the format as a number",
        verifier(lambda r, _: r.capsule.get("format_version") == "04" and {"ok": True}),
    ),
    ("seal/repairs", "takes single quotes", reading("seal", "body", lambda body: body.replace("'plain'", '"plain"'))),
    (
        "seal/libraries",
        "obeys serde's token",
        reading("seal", "body", lambda body: body.replace('{"$serde_json::private::Number":"1"}', "1")),
    ),
    ("seal/texts", "drops direction marks", reading("seal", "body", lambda body: body.replace("\u200e", ""))),
    (
        "envelope/bytes",
        "gives the key as a number",
        Variant("verify_envelope", lambda _, r: r | {"public_key": (r["public_key"] or "").removeprefix("00")}),
    ),
    ("envelope/entries", "holds alg in 32 bits", Variant("verify_envelope", with_small_alg)),
    (
        "envelope/items",
        "takes any empty unprotected item",
        reading("verify_envelope", "envelope", lambda text: text.replace("f45820", "a05820")),
    ),
    ("envelope/signed", "remembers an id's signer", remembering_signers()),
]
