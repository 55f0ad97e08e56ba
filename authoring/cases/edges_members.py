"""Every member of a Capsule against every way in which a check of presence, type or value goes wrong."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.pointer import child, resolve
from authoring.kit.binding import binds, has_no_id
from authoring.kit.capsules import ABSENT, acting, changed, renamed, sealed, with_changes
from authoring.kit.members import FULL, HOLDERS
from authoring.kit.values import slug
from authoring.kit.verify import Passing, described

TWINS = {
    name: Passing(f"edges/members/sound-{slug(name)}", "BASE-VALID", f"A Capsule with all of {name}.", body)
    for name, body in HOLDERS.items()
}
_REFERENCE, _PROVENANCE = "/references/0", "/provenance_mode"
_TYPED_DIGEST = ("type", "digest_alg", "digest")
# By requirement, the members without which a Capsule fails.
REQUIRED: dict[str, tuple[str, ...]] = {
    "BASE-REQUIRED": ("/spec_version", "/action_id", "/action_type", "/operator", "/developer", "/timestamp"),
    "BASE-DISPOSITION": ("/disposition/decision", "/disposition/approver", "/disposition/human_disposed"),
    "BASE-BLOCK-SHAPE": ("/chain/parent_capsule_id", "/chain/relation", "/cross_party/initiator_ref"),
    "BASE-REFERENCE": tuple(f"{_REFERENCE}/{name}" for name in _TYPED_DIGEST),
    "BASE-RETENTION": (f"{_REFERENCE}/retention/declarant",),
    "BASE-CONFIRMED": ("/effect/response_digest",),
    "BASE-PROVENANCE-MODE": (f"{_PROVENANCE}/mode",),
    "BASE-BACKFILL": (
        *(f"{_PROVENANCE}/{name}" for name in ("source_ref", "source_asserted_at", "import_batch", "imported_at")),
        *(f"{_PROVENANCE}/source_ref/{name}" for name in _TYPED_DIGEST),
    ),
}
# The optional blocks, which fail a Capsule unless they have their JSON type.
BLOCKS = {
    "/effect": "BASE-BLOCK-SHAPE",
    "/chain": "BASE-BLOCK-SHAPE",
    "/cross_party": "BASE-BLOCK-SHAPE",
    "/disposition": "BASE-DISPOSITION",
    "/references": "BASE-REFERENCE",
    _REFERENCE: "BASE-REFERENCE",
    f"{_REFERENCE}/log_coordinates": "BASE-REFERENCE",
    f"{_REFERENCE}/retention": "BASE-RETENTION",
    _PROVENANCE: "BASE-PROVENANCE-MODE",
}
# Under -05 either verdict is lawful for these with a wrong type, but an exception never is.
OPTIONAL = (
    "/epoch_id",
    *(f"/assurance/{name}" for name in FULL["assurance"]),
    *(
        f"/effect/{name}"
        for name in ("status", "type", "request_digest", "irreversibility_class", "effect_attestation")
    ),
    *(f"/disposition/{name}" for name in ("verdict_class", "reason_digest")),
    *(f"/disposition/expiry_policy/{name}" for name in ("ttl_seconds", "on_expiry")),
    *(f"/cross_party/{name}" for name in ("counterparty_ref", "correlator", "substantive")),
    *(
        f"{_REFERENCE}/{name}"
        for name in ("citation_purpose", "retention/retained_until", "log_coordinates/leaf_index")
    ),
    f"{_PROVENANCE}/time_rung",
)
CLOSED_VALUES = {
    "/action_type": "BASE-REQUIRED",
    "/disposition/approver": "BASE-DISPOSITION",
    f"{_PROVENANCE}/mode": "BASE-PROVENANCE-MODE",
}
# By top-level member, the checks besides the first that a fault in it may upset.
_CHECKS_OF = {
    "effect": (3, 5, 7),
    "disposition": (4,),
    "chain": (6, 7),
    "references": (6,),
    "assurance": (7,),
    "cross_party": (7,),
    "provenance_mode": (9,),
}


def sound_capsules() -> Iterator[Vector]:
    """Each block with all its members, and all blocks at once. The likely bug is a typed record that lacks one."""
    for twin in (*TWINS.values(), Passing("edges/members/sound-all", "BASE-VALID", "Every block at once.", FULL)):
        yield from binds(twin)


def wrong_types() -> Iterator[Vector]:
    """Required members are typed. The likely bugs are a test of truth alone, and a library that converts."""
    for requirement, paths in REQUIRED.items():
        for path in paths:
            right = resolve(_twin(path).body, path)
            wrong: dict[str, Any] = {
                "null": None,
                "zero": 0,
                "in-an-array": [right],
                "in-an-object": {"value": right},
            }
            wrong |= {"text": "true", "one": 1} if isinstance(right, bool) else {"true": True, "false": False}
            yield from _broken(requirement, path, wrong)


def wrong_names() -> Iterator[Vector]:
    """Names are exact. Go's and .NET's decoders ignore case, and a JavaScript object inherits through __proto__."""
    for requirement, paths in REQUIRED.items():
        for path in paths:
            twin, (holder, _, name) = _twin(path), path.rpartition("/")
            inherited = with_changes(twin.body, {path: ABSENT, f"{holder}/__proto__": {name: resolve(twin.body, path)}})
            bodies = {"capitalised": renamed(twin.body, path, name.capitalize()), "inherited": inherited}
            if "_" in name:
                bodies["camel-case"] = renamed(twin.body, path, name[0] + name.title().replace("_", "")[1:])
            for how, body in bodies.items():
                shows = f"{path} is missing, and its value is under another name ({how})."
                yield twin.fails(
                    f"{slug(path)}-{how}", requirement, shows, sealed(body), checks=_checks(path), path=path
                )


def names_that_differ_in_case() -> Iterator[Vector]:
    """A name in another case is another member. Go's decoder lets it overwrite the real one."""
    decoys = {
        child(holder, name.upper()): 7 for holder in ("", "/effect", "/disposition") for name in resolve(FULL, holder)
    }
    shows = "Beside each member is one with its name in upper case, which is unknown and ignored."
    yield from binds(Passing("edges/members/decoys", "BASE-ID-SCOPE", shows, with_changes(FULL, decoys)))
    body = changed(acting("dispatched", "executed"), "/disposition/Verdict_class", "executed")
    twin = Passing("edges/members/decoy-verdict", "BASE-VALID", "Verdict_class is an unknown member.", body)
    yield twin.vector()
    shows = "verdict_class is blocked, whatever Verdict_class says."
    yield twin.breaks("decoy-verdict-blocked", "BASE-NEVER-DISPATCH", shows, "/disposition/verdict_class", "blocked")


def wrong_blocks() -> Iterator[Vector]:
    """A block that is there has its type. The likely bugs are `if block:`, and taking an array for an object."""
    for path, requirement in BLOCKS.items():
        right = resolve(_twin(path).body, path)
        wrong: dict[str, Any] = {"false": False, "true": True, "zero": 0, "empty-text": ""}
        # class1/ has the other empty objects, and the draft does not say what an effect must hold.
        if path not in ("/effect", "/disposition", _PROVENANCE):
            wrong["empty-object"] = {}
        if path != "/references":
            # To Python's `in`, a list of the names has all the members.
            wrong |= {"in-an-array": [right], "empty-array": [], "list-of-names": list(right)}
        yield from _broken(requirement, path, wrong)


def wrong_optional_members() -> Iterator[Vector]:
    """A verifier never throws. The likely bug is to look an array up in a set, or to call a string's method on it."""
    for path in OPTIONAL:
        yield from _broken("BASE-MEMBER-TYPE", path, {"array": ["x"], "object": {"x": 1}})


def null_members() -> Iterator[Vector]:
    """Taking null for absent is lawful, and so is failing it. The likely bug is to throw, as for `typeof null`."""
    own_rules = {path: "BASE-ASSURANCE" for path in ("/assurance", *OPTIONAL) if path.startswith("/assurance")}
    own_rules |= {"/effect/status": "BASE-EFFECT-STATUS", f"{_PROVENANCE}/time_rung": "BASE-BACKFILL-FORM"}
    for path in (*BLOCKS, "/assurance", *OPTIONAL):
        # class1/ has these.
        if path not in (_REFERENCE, "/epoch_id", "/effect/effect_attestation"):
            yield from _broken(own_rules.get(path, "BASE-MEMBER-FORM"), path, {"null": None})


def near_misses() -> Iterator[Vector]:
    """A closed value is matched whole. The likely bugs are trimming, a pattern without anchors, and a substring."""
    for path, requirement in CLOSED_VALUES.items():
        yield from _broken(requirement, path, _near(resolve(_twin(path).body, path)))
    twin = Passing("binding/declared/sound", "BASE-FORMAT", "Both declarations are exact.", acting("planned"))
    yield from binds(twin)
    formats = {"leading-zero": "04", "signed": "+4", "arabic": "\u0664", "full-width": "\uff14", "minor": "4.1"}
    suites = {"title-case": "Jcs", "long-s": "jc\u017f", "prefix": "jc", "versioned": "jcs-1"}
    for path, requirement, others in (
        ("/format_version", "BASE-FORMAT", formats),
        ("/canonicalization_id", "BASE-CANONICALIZATION", suites),
    ):
        right = resolve(twin.body, path)
        wrong = others | {"true": True, "false": False, "object": {}, "prototype-name": "constructor"}
        wrong |= {"leading-space": f" {right}", "newline": f"{right}\n", "nul": f"{right}\0", "suffix": f"x{right}"}
        bodies = {name: changed(twin.body, path, value) for name, value in wrong.items()}
        bodies["capitalised"] = renamed(twin.body, path, path[1:].capitalize())
        for name, body in bodies.items():
            shows = f"{path} is not exactly {described(right)} ({name})."
            yield from has_no_id(twin, f"{slug(path)}-{name}", requirement, shows, sealed(body), path)


def unregistered_look_alikes() -> Iterator[Vector]:
    """A value that is only like a registered one is unregistered, and never fails a Capsule."""
    registries = (
        *("/disposition/verdict_class", "/disposition/decision", "/effect/type", "/effect/irreversibility_class"),
        *("/effect/effect_attestation", "/chain/relation", f"{_REFERENCE}/citation_purpose"),
    )
    values = _near("blocked") | {"non-ascii": "gesperrt-\u00fc", "uri": "https://example.com/v#1", "long": "x" * 300}
    for name, value in values.items():
        if value:
            body = with_changes(FULL, dict.fromkeys(registries, value))
            shows = f"All seven registries hold an unregistered value ({name}), on a confirmed effect."
            yield Passing(f"edges/members/unregistered-{name}", "BASE-UNREGISTERED", shows, body).vector()


def _near(word: str) -> dict[str, Any]:
    return {
        "empty": "",
        "upper-case": word.upper(),
        "capitalised-value": word.capitalize(),
        "leading-space": f" {word}",
        "newline": f"{word}\n",
        "nul": f"{word}\0",
        "cut-short": word[:-1],
        "longer": f"{word}_x",
        "suffix": f"x_{word}",
        "prototype-name": "toString",
        "proto": "__proto__",
    }


def _twin(path: str) -> Passing:
    top = path.split("/")[1]
    return TWINS.get("cross_party" if top == "assurance" else top, TWINS["parties"])


def _checks(path: str) -> tuple[int, ...]:
    return (1, *_CHECKS_OF.get(path.split("/")[1], ()))


def _broken(requirement: str, path: str, values: dict[str, Any]) -> Iterator[Vector]:
    for name, value in values.items():
        shows = f"{path} is malformed ({name})."
        yield _twin(path).breaks(f"{slug(path)}-{name}", requirement, shows, path, value, checks=_checks(path))
