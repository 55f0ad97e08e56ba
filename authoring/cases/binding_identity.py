"""What the id covers, and the declarations that it depends on."""

from collections.abc import Iterator
from typing import Any

import rfc8785

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds, has_no_id, may_be_sealed
from authoring.kit.blocks import ATTRIBUTES
from authoring.kit.capsules import (
    ABSENT,
    BACKFILL,
    BLOCK,
    PLAIN,
    Body,
    acting,
    canonical,
    chained,
    changed,
    reference,
    sealed,
    tampered,
)
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Passing, described

AT = "/com.example.data"
RICH: Body = chained(hex_value("parent capsule", 64), body=acting("confirmed", "executed")) | {
    "epoch_id": "epoch-3",
    "references": [reference("cited", citation_purpose="acted_on")],
    "model_attestation": {"model_id": "model-small", "compute_attestation": {"com.example.runtime": "r-1"}},
    "provenance_mode": BACKFILL["provenance_mode"],
    "com.example.data": {"note": "kept"},
}


def carried_id() -> Iterator[Vector]:
    """The carried capsule_id has to equal the recomputed one, character for character.

    Likely bug: the two are compared without case or by prefix, or a result is cached under the carried id.
    """
    twin = Passing("binding/id/plain", "BASE-ID", "The smallest Capsule, with its id.", PLAIN)
    yield from binds(twin)
    right = twin.sealed.capsule_id
    for name, fault, carried in (
        ("other", "is that of another Capsule", hex_value("other capsule", 64)),
        ("uppercase", "is right but for its case", right.upper()),
        ("cut-short", "is the first half of the right one", right[:32]),
        ("second-half-wrong", "is right in its first half only", right[:32] + "0" * 32),
        ("too-long", "has a digit after the right one", right + "0"),
        ("prefixed", "starts with sha256:", f"sha256:{right}"),
        ("trailing-newline", "ends with a newline", right + "\n"),
        ("empty", "is empty", ""),
        ("missing", "is missing", ABSENT),
        ("null", "is null", None),
    ):
        capsule = tampered(twin.sealed, "/capsule_id", carried)
        yield twin.fails(name, "BASE-ID", f"capsule_id {fault}.", capsule, checks=[1], path="/capsule_id")
    shows = "The same id was just verified on an intact Capsule; this one was changed."
    capsule = tampered(twin.sealed, "/operator", "other-org")
    yield twin.fails(
        "after-its-twin", "BASE-ID", shows, capsule, before={"capsule": twin.sealed.text}, path="/operator"
    )


def scope() -> Iterator[Vector]:
    """The id covers every member at every depth, whether it is known, null or empty.

    Likely bug: the Capsule is read into a struct that drops unknown or empty members before it is hashed.
    """
    twin = Passing("binding/scope/rich", "BASE-ID-SCOPE", "The id covers every optional block.", RICH)
    yield from binds(twin)
    for path, value in (
        ("/spec_version", "draft-mih-scitt-agent-action-capsule-04"),
        ("/action_id", "act-other"),
        ("/developer", "other-agent@1"),
        ("/timestamp", "2026-11-05T09:30:01Z"),
        ("/epoch_id", "epoch-4"),
        ("/effect/type", "write_order"),
        ("/disposition/decision", "deferred"),
        ("/chain/relation", "confirms"),
        ("/references/0/citation_purpose", "responds_to"),
        ("/model_attestation/compute_attestation/com.example.runtime", "r-2"),
        ("/provenance_mode/import_batch", "onboarding-8"),
        (f"{AT}/note", "changed"),
    ):
        capsule, shows = tampered(twin.sealed, path, value), f"{path} was changed after sealing."
        yield twin.fails(f"{slug(path)}-changed", "BASE-ID-SCOPE", shows, capsule, path=path)
    for member in ("chain", "references", "canonicalization_id"):
        capsule = twin.sealed.hashed_from(canonical(changed(RICH, f"/{member}", ABSENT)))
        shows = f"The id leaves {member} out, as earlier formats did."
        yield twin.fails(f"{slug(member)}-left-out", "BASE-ID-SCOPE", shows, capsule, path=f"/{member}")

    kept: tuple[tuple[str, str, Any], ...] = (
        ("null", AT, None),
        ("empty-array", AT, []),
        ("empty-object", AT, {}),
        ("empty-string", AT, ""),
        ("false", AT, False),
        ("zero", AT, 0),
        ("nested-null", f"{AT}/inner", None),
        ("empty-references", "/references", []),
        ("nested-capsule-id", f"{AT}/capsule_id", "kept"),
        ("nested-signature", f"{AT}/signature", "kept"),
        ("nested-key-id", f"{AT}/key_id", "kept"),
        ("nested-proto", f"{AT}/__proto__", {"polluted": True}),
        ("nested-to-json", f"{AT}/toJSON", "kept"),
        ("nested-constructor", f"{AT}/constructor", "kept"),
        ("top-level-proto", "/__proto__", {"polluted": True}),
        ("like-signature", "/signatures", "kept"),
        ("unknown-in-assurance", "/assurance/com.example.note", "kept"),
    )
    for name, path, value in kept:
        body = changed(PLAIN, path, value)
        shows = f"{path} is {described(value)}, and the id covers it"
        twin = Passing(f"binding/scope/{name}", "BASE-ID-SCOPE", f"{shows}.", body)
        yield from binds(twin, path=path)
        dropped = twin.sealed.hashed_from(canonical(changed(body, path, ABSENT)))
        yield twin.fails(f"{name}-dropped", "BASE-ID-SCOPE", f"{shows}; this id does not.", dropped, path=path)


def envelope_members() -> Iterator[Vector]:
    """Top-level signature and key_id stay out of the id, and out of the verdict.

    Likely bug: only capsule_id is removed before hashing, so every signed Capsule fails.
    """
    junk = {"signature": hex_value("no envelope", 128), "key_id": hex_value("no key", 64)}
    for name, members in (("both", junk), *((slug(key), {key: value}) for key, value in junk.items())):
        shows = f"Top-level {' and '.join(members)}, though no valid envelope, stay out of the id and the verdict."
        twin = Passing(f"binding/local/{name}", "BASE-ID-SCOPE", shows, PLAIN | members)
        yield from binds(twin)
        shows = "A Capsule is ok whatever envelope lies beside it."
        if name == "both":
            beside = Passing(
                "binding/local/unreadable-envelope",
                "BASE-ENVELOPE-INDEPENDENT",
                shows,
                PLAIN | dict.fromkeys(junk, "?"),
            )
            yield beside.vector()
            shows = "An envelope beside a Capsule does not stand in for its id."
            capsule = tampered(beside.sealed, "/operator", "other-org")
            yield beside.fails("changed-beside-envelope", "BASE-ID", shows, capsule, path="/operator")
        covering = twin.sealed.hashed_from(rfc8785.dumps(twin.body).decode())
        yield twin.fails(
            f"{name}-covered", "BASE-ID-SCOPE", f"This id covers {' and '.join(members)}.", covering, path="/capsule_id"
        )


def declarations() -> Iterator[Vector]:
    """Only format_version "4" with canonicalization_id "jcs" is sealed or verified.

    Likely bug: a missing declaration gets a default, or the number 4 is taken for the string.
    """
    twin = Passing(
        "binding/declarations/plain", "BASE-FORMAT", 'The format is "4", canonicalised by "jcs".', acting(None)
    )
    yield from binds(twin)
    shared = {"missing": ABSENT, "null": None, "empty": ""}
    formats = {"2": "2", "3": "3", "5": "5", "number": 4, "decimal": "4.0", "padded": "4 ", "40": "40", "array": ["4"]}
    suites = {"jcs-n": "jcs-n", "uppercase": "JCS", "unknown": "rfc8785", "number": 1, "array": ["jcs"]}
    for member, requirement, wrong in (
        ("format_version", "BASE-FORMAT", shared | formats),
        ("canonicalization_id", "BASE-CANONICALIZATION", shared | suites),
    ):
        for name, value in wrong.items():
            capsule, shows = sealed(changed(twin.body, f"/{member}", value)), f"{member} is {described(value)}."
            yield from has_no_id(twin, f"{slug(member)}-{name}", requirement, shows, capsule, f"/{member}")
    earlier = changed(twin.body | {"format_version": "2"}, "/canonicalization_id", ABSENT)
    shows = "A format-2 Capsule, sealed as that format was, fails closed."
    yield from has_no_id(twin, "format-2-as-it-was", "BASE-FORMAT", shows, sealed(earlier), "/format_version")


def sealing_judges_nothing() -> Iterator[Vector]:
    """A sealer may refuse a body that would not verify, but never changes it.

    Likely bug: the sealer overwrites spec_version or tidies the block on its way.
    """
    with_block = changed(PLAIN, f"/{BLOCK}", ATTRIBUTES)
    for name, what, path, value in (
        ("earlier-revision", "is of revision -04", "/spec_version", "draft-mih-scitt-agent-action-capsule-04"),
        ("unknown-revision", "is of an unknown revision", "/spec_version", "rfc99999"),
        ("offset-timestamp", "has a time with an offset", "/timestamp", "2026-11-05T10:30:00+01:00"),
        ("malformed-block", "has an id in upper case", f"/{BLOCK}/span_id", "00F067AA0BA902B7"),
        ("unlisted-attribute", "has an unlisted attribute", f"/{BLOCK}/semconv/server.port", 443),
    ):
        shows = f"The body {what}; a sealer may refuse it, but never mends it."
        yield may_be_sealed(name, shows, changed(with_block, path, value), path)
