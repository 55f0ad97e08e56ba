"""Checks users' own vectors, so that a mistake in one is not blamed on the implementation.

An error is a vector that cannot be run, or that pins a value which its input does not give. A warning is a vector that
can be run but is probably not what its author meant. It does not stop a run, since the author may be right.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from aac_conformance.certify.suite.case import said
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.oracle import envelope_vector, verify_vector
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import (
    bundled_vectors,
    for_base,
    group_of,
    grown,
    requirements_of,
    without_fresh_recipe,
)
from aac_conformance.producer.capsules import seal
from aac_conformance.profile.canonical import derive_id, parse, payload_digest, utf8
from aac_conformance.profile.findings import Refused
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS, Base
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes, read_json
from aac_conformance.support.pointer import resolve
from aac_conformance.support.schemas import checked, violation

Severity = Literal["error", "warning"]
Remark = tuple[Severity, str]

# The member of `expect` without which a vector of this op asks nothing.
_VERDICT_OF_OP = {
    "verify": "ok",
    "verify_envelope": "ok",
    "verify_block": "otel",
    "verify_ledger": "verdicts",
    "digest": "digest",
    "seal": "sealed",
    "produce": "sealed",
    "export": "sealed",
}


class Linted(NamedTuple):
    vectors: list[Vector]
    errors: list[str]
    warnings: list[str]


def lint_files(paths: Iterable[Path]) -> Linted:
    """The vectors in these files, and what is wrong with them. A copy of a bundled vector is in order."""
    linted = Linted([], [], [])
    located: list[tuple[Path, Vector]] = []
    for path in paths:
        content = read_bytes(path)
        try:
            file = checked(read_json(path, content), "vector", path, "a file of vectors", bulky=True)
        except CannotRun as damage:
            linted.errors.append(str(damage))
        else:
            located += [(path, vector) for vector in file["vectors"]]
    linted.vectors.extend(vector for _, vector in located)
    named = {name for vector in linted.vectors for name in (vector["id"], vector.get("twin")) if name}
    groups = set(map(group_of, named))
    bundled = {vector["id"]: vector for vector in bundled_vectors(list(groups))} if groups else {}
    known = {*bundled, *(vector["id"] for vector in linted.vectors)}
    seen = set()
    for path, vector in located:
        remarks = lint(vector)
        original = bundled.get(vector["id"], vector)
        if vector["id"] in seen or vector not in (original, without_fresh_recipe(original)):
            remarks.append(("error", "there is already a vector with this id"))
        if "twin" in vector and vector["twin"] not in known:
            remarks.append(("warning", f"its twin {vector['twin']} does not exist"))
        seen.add(vector["id"])
        for severity, message in remarks:
            (linted.errors if severity == "error" else linted.warnings).append(f"{path}: {vector['id']}: {message}")
    return linted


def lint(vector: Vector) -> list[Remark]:
    """What is wrong with one vector that fits the schema, under any revision of the base."""
    remarks = [remark for base in REVISIONS for form in for_base([vector], base) for remark in _remarks(form, base)]
    return list(dict.fromkeys(remarks))


def _remarks(vector: Vector, base: Base) -> list[Remark]:
    """Each step relies on those before it, so only the first that finds an error is reported."""
    if errors := [*filter(None, _shape_errors(vector))] or [*_value_errors(vector, base)]:
        return [("error", error) for error in errors]
    try:
        fresh = freshen(vector, 0)
    except (ValueError, LookupError, TypeError):
        return [("error", "its recipe for fresh values does not fit its input")]
    if fresh and (
        error := violation(fresh, "vector", "vector")
        or next(filter(None, _shape_errors(fresh)), None)
        or next(_value_errors(fresh, base), None)
    ):
        return [("error", f"its fresh form is wrong, so mend or remove `fresh` and `canonical`: {error}")]
    return [("warning", warning) for warning in _warnings(vector, base)]


def _shape_errors(vector: Vector) -> Iterator[str | None]:
    op = vector["op"]
    requests = {"input": vector["input"], "before": vector.get("before"), "mirror": vector.get("mirror")}
    for name, request in requests.items():
        if request is not None:
            yield violation({**request, "id": 0, "op": op}, "protocol", f"{op}_request")
            if "id" in request or "op" in request:
                yield f"{name} has an id or an op"
    yield from (f"{name} is not a requirement" for name in requirements_of(vector) if name not in REQUIREMENTS)
    if _VERDICT_OF_OP[op] not in vector["expect"]:
        yield "expect has no verdict"
    for source in vector["expect"].get("follows", ()):
        if not isinstance(resolve(vector["input"].get("span"), source), str):
            yield f"follows names {source!r}, which is no string in the span"
    try:
        grown(vector, with_copies=False)
    except (ValueError, LookupError, TypeError, AttributeError):
        yield "its recipe in `grow` does not fit its input"


def _value_errors(vector: Vector, base: Base) -> Iterator[str]:
    request, expect, op = vector["input"], vector["expect"], vector["op"]
    if op in ("verify", "seal") and (right := _id_of(request["body" if op == "seal" else "capsule"])):
        if expect.get("ok") and _has_stale_id(request["capsule"]):
            yield f"it expects ok, but the capsule_id in its Capsule is stale; the right one is {right}"
        if expect.get("capsule_id", right) != right:
            yield f"expect.capsule_id is stale; the right one is {right}"
        if "canonical" in vector and sha256(utf8(vector["canonical"])).hexdigest() != right:
            yield "canonical is not the canonical form of its input"
    elif op == "verify_ledger":
        if len(expect["verdicts"]) != len(request["capsules"]):
            yield "expect.verdicts does not have one verdict for each Capsule"
        for position, (text, ok) in enumerate(zip(request["capsules"], expect["verdicts"], strict=False)):
            if ok and _has_stale_id(text):
                yield f"the capsule_id in /capsules/{position} is stale; the right one is {_id_of(text)}"
    elif op == "digest" and expect["digest"]:
        if (right := _digest_of(request["value"])) and expect["digest"] != right:
            yield f"expect.digest is stale; the right one is {right}"
    elif op == "verify_envelope" and expect["ok"]:
        reference = envelope_vector("", request["capsule_id"], request["envelope"], base)
        key = reference["expect"].get("public_key")
        if reference["requirement"] in ("BASE-ENVELOPE-PAYLOAD", "BASE-ENVELOPE-SIGNATURE"):
            yield f"it expects ok, but the envelope is stale. {reference['shows']}"
        elif key and expect.get("public_key", key) != key:
            yield f"expect.public_key is stale; the right one is {key}"


def _warnings(vector: Vector, base: Base) -> Iterator[str]:
    request, op = vector["input"], vector["op"]
    if op in ("verify", "verify_block"):
        yield from _disagreements(vector, verify_vector("", request["capsule"], request.get("store"), base))
        is_about_the_id = any(REQUIREMENTS[name].tier == 1 for name in requirements_of(vector))
        if vector["expect"].get("ok") is False and not is_about_the_id and _has_stale_id(request["capsule"]):
            right = _id_of(request["capsule"])
            yield f"its capsule_id is stale, so a verifier fails it for the wrong reason; the right one is {right}"
    elif op == "verify_envelope":
        yield from _disagreements(vector, envelope_vector("", request["capsule_id"], request["envelope"], base))
    elif op == "seal" and "tolerate" not in vector and vector["expect"]["sealed"] != _can_be_sealed(request["body"]):
        yield f"it expects {said('sealed', vector['expect']['sealed'])}, which the reference does not give"
    elif op == "digest" and "tolerate" not in vector and vector["expect"]["digest"] != _digest_of(request["value"]):
        yield "the reference disagrees with it on whether the value has a digest"
    for canary in vector.get("canaries", ()):
        if canary["mark"] not in str([request, vector.get("before")]).lower():
            yield f"the canary {canary['mark']} is not in its input, so it cannot show a leak"


def _disagreements(vector: Vector, reference: Vector) -> Iterator[str]:
    """Where the vector fails the one answer that the drafts allow."""
    for member in ("ok", "otel"):
        expected, right = vector["expect"].get(member), reference["expect"].get(member)
        is_firm = right is not None and member not in reference.get("tolerate", {})
        if is_firm and expected is not None and right not in (expected, vector.get("tolerate", {}).get(member)):
            rule = f"{reference['requirement']}: {reference['shows']}"
            yield f"it expects {said(member, expected)}, but the reference gives {said(member, right)} ({rule})"


def _id_of(text: str) -> str | None:
    try:
        return derive_id(parse(utf8(text)))
    except Refused:
        return None


def _has_stale_id(text: str) -> bool:
    right = _id_of(text)
    return right is not None and parse(utf8(text)).get("capsule_id", right) != right


def _digest_of(text: str) -> str | None:
    try:
        return payload_digest(utf8(text))
    except Refused:
        return None


def _can_be_sealed(body: str) -> bool:
    try:
        seal(body)
    except Refused:
        return False
    return True
