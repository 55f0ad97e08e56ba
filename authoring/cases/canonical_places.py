"""Each rule of the canonical form, in each kind of place where a walk over the Capsule might not reach it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds, has_no_id
from authoring.kit.blocks import IDS, PATHS
from authoring.kit.capsules import BLOCK, DATA, PLAIN, Body, changed, nested, tampered
from authoring.kit.members import HOLDERS
from authoring.kit.values import slug
from authoring.kit.verify import Passing


class Place(NamedTuple):
    around: Body
    path: str


def _in_data(value: Any, path: str) -> Place:
    return Place(changed(PLAIN, DATA, value), DATA + path)


def _in_block_of(name: str, path: str) -> Place:
    return Place(HOLDERS[name], f"/{name}{path}/com.example.data")


PLACES = {
    "arrays-in-arrays": _in_data([[1], [2, [0]]], "/1/1/0"),
    "first-of-a-list": _in_data([0, 1, "a"], "/0"),
    "mixed-list": _in_data(["a", None, {}, 0, True], "/3"),
    "long-list": _in_data([0] * 2100, "/1050"),
    "wide-object": _in_data({f"k{number:03}": 0 for number in range(600)}, "/k300"),
    "deep-objects": _in_data(nested(0, 28, "a"), "/a" * 28),
    "deep-arrays": _in_data(nested(0, 28), "/0" * 28),
    "after-escapes": _in_data(["\\", '"', '\\"{[', 0], "/3"),
    "empty-key": _in_data({"": 0}, "/"),
    "inner-signature": _in_data({"signature": 0}, "/signature"),
    "proto": _in_data({"__proto__": 0}, "/__proto__"),
    "assurance": Place(PLAIN, "/assurance/com.example.data"),
    **{
        slug(name): _in_block_of(name, "")
        for name in ("effect", "disposition", "chain", "cross_party", "provenance_mode")
    },
    "reference": _in_block_of("references", "/0"),
    "retention": _in_block_of("references", "/0/retention"),
    "inclusion-proof": _in_block_of("references", "/0/log_coordinates/inclusion_proof"),
    "constraint": _in_block_of("constraints", "/0"),
    "decoding": _in_block_of("model_attestation", "/decoding"),
    "compute-attestation": _in_block_of("model_attestation", "/compute_attestation"),
    **{
        f"block{suffix}": Place(changed(PLAIN, root, IDS), f"{root}/com.example.data") for suffix, root in PATHS.items()
    },
}
# Out of order, with what libraries escape, drop or reformat.
PROBE: Body = {"z": "\u00e9<\u2028\x1f", "\u00e9": [], "a": {}, "9": None, "10": 10**15, "Z": False, "probe": "here"}
_MEMBER = '"probe":"here"'
# The member as it is written, and as a lax implementation would hash it.
NO_ID = {
    "fraction": ("BASE-NO-FLOATS", '"probe":0.5', '"probe":0.5'),
    "whole-float": ("BASE-NO-FLOATS", '"probe":2.0', '"probe":2'),
    "unsafe-integer": ("BASE-SAFE-INTEGERS", '"probe":-9007199254740992', '"probe":-9007199254740992'),
    "duplicate-key": ("BASE-I-JSON", f"{_MEMBER},{_MEMBER}", _MEMBER),
    "lone-surrogate": ("BASE-I-JSON", '"probe":"\\udabc"', '"probe":"\\udabc"'),
}


def everywhere() -> Iterator[Vector]:
    """The rules hold at every depth. The likely bug is a walk that skips arrays, stops early or knows the schema."""
    for name, (around, path) in PLACES.items():
        otel = "accepted" if BLOCK in path else "absent"
        shows = f"What is at {path} is canonicalised like anything else."
        twin = Passing(f"binding/places/{name}", "BASE-JCS-ORDER", shows, changed(around, path, PROBE), otel=otel)
        yield from binds(twin, path=path)
        shows, capsule = f"{path} was changed after sealing.", tampered(twin.sealed, f"{path}/probe", "HERE")
        yield twin.fails(f"{name}-changed", "BASE-ID-SCOPE", shows, capsule, path=path)
        for fault, (requirement, written, hashed_as) in NO_ID.items():
            shows = f"{path} holds {written}, so there is no id."
            capsule = twin.sealed.respelled(_MEMBER, written, hashed_as)
            yield from has_no_id(twin, f"{name}-{fault}", requirement, shows, capsule, path)


def as_items_and_known_members() -> Iterator[Vector]:
    """The likely bugs are to check only the values of objects, and a typed field that converts what it reads."""
    marker = 7654321
    for name, (around, path) in {
        "item": PLACES["arrays-in-arrays"],
        "last-item": _in_data([1, 2, 0], "/2"),
        "middle-item": PLACES["long-list"],
        "ttl": Place(HOLDERS["disposition"], "/disposition/expiry_policy/ttl_seconds"),
        "leaf-index": Place(HOLDERS["references"], "/references/0/log_coordinates/leaf_index"),
        "temperature": Place(HOLDERS["model_attestation"], "/model_attestation/decoding/temperature"),
    }.items():
        twin = Passing(
            f"binding/places/{name}", "BASE-NO-FLOATS", f"{path} is an integer.", changed(around, path, marker)
        )
        yield from binds(twin, path=path)
        for fault, requirement, written, hashed_as in (
            ("fraction", "BASE-NO-FLOATS", "1.5", "1.5"),
            ("whole-float", "BASE-NO-FLOATS", "60.0", "60"),
            ("unsafe-integer", "BASE-SAFE-INTEGERS", str(2**53), str(2**53)),
        ):
            shows, capsule = (
                f"{path} is {written}, so there is no id.",
                twin.sealed.respelled(str(marker), written, hashed_as),
            )
            yield from has_no_id(twin, f"{name}-{fault}", requirement, shows, capsule, path)


def far_down() -> Iterator[Vector]:
    """A verifier may limit nesting, but must not accept a Capsule whose deepest part it left unchecked."""
    for levels in (33, 64, 100):
        path = DATA + "/a" * (levels - 2)
        shows = f"{levels} levels of objects are within the limit of -06."
        twin = Passing(
            f"binding/places/level-{levels}", "BASE-DEPTH", shows, changed(PLAIN, DATA, nested(PROBE, levels - 2, "a"))
        )
        yield from binds(twin, path=path)
    for fault, (requirement, written, hashed_as) in NO_ID.items():
        shows = f"Level {levels} holds {written}, so there is no id."
        capsule = twin.sealed.respelled(_MEMBER, written, hashed_as)
        yield from has_no_id(twin, f"level-{levels}-{fault}", requirement, shows, capsule, path)
