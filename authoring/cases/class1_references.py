"""Check 1 on references, and check 8 on registries."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds
from authoring.kit.capsules import ABSENT, PLAIN, Body, acting, chained, changed, reference
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Changes, Passing, described


def references() -> Iterator[Vector]:
    """A reference has its three members. Log coordinates come as a unit, and a retention has a bound.

    Likely bug: a leaf_index of 0 is taken for a missing one, or only the first reference is checked.
    """
    coordinates = {"log_id": "log.example", "leaf_index": 0, "inclusion_proof": {"path": []}}
    retention = {"declarant": "example-org", "retained_until": "2030-01-01T00:00:00Z"}
    body = PLAIN | {
        "references": [reference("first"), reference("second", log_coordinates=coordinates, retention=retention)]
    }
    twin = Passing(
        "class1/references/well-formed",
        "BASE-REFERENCE",
        "Two references, one with a retention floor and a leaf_index of 0.",
        body,
    )
    yield twin.vector()
    second = "/references/1"
    allowed: Changes = (
        ("other-type", f"{second}/type", "com.example.permit"),
        (
            "other-algorithm",
            second,
            {"type": "com.example.permit", "digest_alg": "SHA-512", "digest": hex_value("long", 128)},
        ),
        ("unknown-member", f"{second}/com.example.locator", "https://example.com/1"),
    )
    yield from twin.allows_each("BASE-REFERENCE", allowed)
    broken: Changes = (
        ("not-an-array", "/references", reference("first")),
        ("entry-string", second, hex_value("second", 64)),
        ("entry-null", second, None),
        *((f"no-{slug(name)}", f"{second}/{name}", ABSENT) for name in ("type", "digest_alg", "digest")),
        *((f"{slug(name)}-number", f"{second}/{name}", 256) for name in ("type", "digest_alg", "digest")),
        ("first-entry-no-digest", "/references/0/digest", ABSENT),
        *((f"coordinates-no-{slug(name)}", f"{second}/log_coordinates/{name}", ABSENT) for name in coordinates),
        ("coordinates-string", f"{second}/log_coordinates", "log.example:0"),
    )
    yield from twin.breaks_each("BASE-REFERENCE", broken)
    mistyped: Changes = (
        ("purpose-number", f"{second}/citation_purpose", 1),
        ("leaf-index-string", f"{second}/log_coordinates/leaf_index", "0"),
        ("leaf-index-boolean", f"{second}/log_coordinates/leaf_index", True),
    )
    yield from twin.breaks_each("BASE-MEMBER-TYPE", mistyped)
    forms: Changes = (
        ("coordinates-null-proof", f"{second}/log_coordinates/inclusion_proof", None),
        ("digest-empty", f"{second}/digest", ""),
        ("capsule-digest-short", f"{second}/digest", "abc123"),
        ("type-empty", f"{second}/type", ""),
        ("log-id-number", f"{second}/log_coordinates/log_id", 7),
        ("retention-ceiling-word", f"{second}/retention/not_retained_after", "soon"),
        ("retention-bound-word", f"{second}/retention/retained_until", "forever"),
    )
    yield from twin.breaks_each("BASE-MEMBER-FORM", forms)
    ceiling = {"declarant": "example-org", "not_retained_after": "2031-01-01T00:00:00Z"}
    bounds: Changes = (
        ("retention-ceiling", f"{second}/retention", ceiling),
        ("retention-window", f"{second}/retention", retention | ceiling),
        ("retention-lapsed", f"{second}/retention/retained_until", "2001-01-01T00:00:00Z"),
    )
    yield from twin.allows_each("BASE-RETENTION", bounds)
    unbounded: Changes = (
        ("retention-no-bound", f"{second}/retention/retained_until", ABSENT),
        ("retention-no-declarant", f"{second}/retention/declarant", ABSENT),
        ("retention-declarant-number", f"{second}/retention/declarant", 7),
        ("retention-empty", f"{second}/retention", {}),
        ("retention-string", f"{second}/retention", "7 years"),
    )
    yield from twin.breaks_each("BASE-RETENTION", unbounded)


def log_coordinates() -> Iterator[Vector]:
    """Log coordinates have all three members. This proof names its leaf_index, so that no verifier can object to it.

    Likely bug: a leaf_index of 0 is taken for a missing one, or a large one overflows 32 bits.
    """
    path = "/references/0/log_coordinates"
    twin = Passing(
        "class1/references/indexed-proof",
        "BASE-REFERENCE",
        "The log coordinates are complete, and they and their proof have a leaf_index of 0.",
        PLAIN | {"references": [reference("first", log_coordinates=_coordinates(0))]},
    )
    shows = "The log coordinates and their proof have a leaf_index of 2^32."
    body = changed(twin.body, path, _coordinates(2**32) | {"log_id": "https://log.example/2027"})
    yield from binds(twin)
    yield from binds(Passing("class1/references/indexed-proof-32-bits", "BASE-REFERENCE", shows, body))
    missing = tuple((f"indexed-proof-no-{slug(name)}", f"{path}/{name}", ABSENT) for name in _coordinates(0))
    yield from twin.breaks_each("BASE-REFERENCE", missing)


def registries() -> Iterator[Vector]:
    """A value outside a registry is reported, and never fails a Capsule (check 8).

    Likely bug: the registries are closed enums in the verifier's types.
    """
    body = chained(hex_value("parent capsule", 64), body=acting("dispatched")) | {"references": [reference("first")]}
    twin = Passing("class1/registries/registered", "BASE-UNREGISTERED", "Every value is registered.", body)
    yield twin.vector()
    registered = {
        "/effect/type": ("write_order", "inference_completion"),
        "/effect/irreversibility_class": (
            "two_way",
            "one_way_recoverable",
            "one_way_consequential",
            "one_way_terminal",
        ),
        "/effect/effect_attestation": ("gate_executed", "host_served_observed"),
        "/references/0/citation_purpose": (
            *("acted_on", "responds_to", "ran_under"),
            *("corroborates_source_time", "counterparty_half", "counterparty_inclusion"),
        ),
    }
    yield from twin.allows_each(
        "BASE-VALID", tuple((slug(value), path, value) for path, values in registered.items() for value in values)
    )
    for path in (*registered, "/disposition/verdict_class", "/disposition/decision", "/chain/relation"):
        member = slug(path.rpartition("/")[2])
        for name, value in (("unregistered", "something_new"), ("namespaced", "com.example.custom")):
            shows = f"{path} is {described(value)}, which is reported and never fails a Capsule."
            yield twin.allows(f"{member}-{name}", "BASE-UNREGISTERED", shows, path, value)
    shows = "An unregistered class that starts like blocked may have an effect."
    yield twin.allows("like-blocked", "BASE-UNREGISTERED", shows, "/disposition/verdict_class", "blocked_then_retried")
    unknown = Passing("class1/registries/type-unregistered", "", "", changed(body, "/effect/type", "something_new"))
    shows = "An unregistered effect type still needs its attestation."
    yield unknown.breaks("unregistered-still-checked", "BASE-ATTESTATION", shows, "/effect/effect_attestation", ABSENT)


def _coordinates(leaf_index: int) -> Body:
    proof = {"leaf_index": leaf_index, "path": [hex_value("sibling", 64)]}
    return {"log_id": "log.example", "leaf_index": leaf_index, "inclusion_proof": proof}
