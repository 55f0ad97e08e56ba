"""Check 9: provenance modes and backfills."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, changed, reference
from authoring.kit.values import slug
from authoring.kit.verify import Changes, Passing


def provenance_mode() -> Iterator[Vector]:
    """provenance_mode is an object whose mode is contemporaneous or backfilled (check 9).

    Likely bug: the closed set of modes is treated like an open registry.
    """
    body = PLAIN | {"provenance_mode": {"mode": "contemporaneous"}}
    twin = Passing("class1/provenance/contemporaneous", "BASE-PROVENANCE-MODE", "The mode may be spelled out.", body)
    yield twin.vector()
    wrong: Changes = (
        ("string", "/provenance_mode", "backfilled"),
        ("no-mode", "/provenance_mode/mode", ABSENT),
        ("mode-unknown", "/provenance_mode/mode", "replayed"),
        ("mode-uppercase", "/provenance_mode/mode", "Backfilled"),
    )
    yield from twin.breaks_each("BASE-PROVENANCE-MODE", wrong, checks=[1])
    shows = "A backfill with none of its four members."
    yield twin.breaks("bare-backfill", "BASE-BACKFILL", shows, "/provenance_mode/mode", "backfilled", checks=[1])
    rung: Changes = (("rung-without-backfill", "/provenance_mode/time_rung", "self_attested"),)
    yield from twin.breaks_each("BASE-BACKFILL-FORM", rung, checks=[1])


def backfill_members() -> Iterator[Vector]:
    """A backfill has four well-formed members, two of them RFC 3339 times (check 9).

    Likely bug: the times only have to be strings, or go through a lenient date parser.
    """
    twin = Passing("class1/backfill/well-formed", "BASE-BACKFILL", "A backfill with its four members.", BACKFILL)
    yield twin.vector()
    at = "/provenance_mode"
    malformed: Changes = (
        *(
            (f"{slug(member)}-{name}", f"{at}/{member}", value)
            for member in ("source_ref", "source_asserted_at", "import_batch", "imported_at")
            for name, value in (("missing", ABSENT), ("null", None), ("number", 1790000000))
        ),
        ("source-ref-string", f"{at}/source_ref", "span-1042"),
        *(
            (f"source-ref-no-{slug(name)}", f"{at}/source_ref/{name}", ABSENT)
            for name in ("type", "digest_alg", "digest")
        ),
        ("source-ref-digest-number", f"{at}/source_ref/digest", 7),
    )
    yield from twin.breaks_each("BASE-BACKFILL", malformed, checks=[1])
    empty: Changes = (
        ("import-batch-empty", f"{at}/import_batch", ""),
        ("rung-unknown", f"{at}/time_rung", "notarised"),
    )
    yield from twin.breaks_each("BASE-BACKFILL-FORM", empty, checks=[1])
    for member in ("source_asserted_at", "imported_at"):

        def times(member: str = member, **values: str) -> Changes:
            return tuple((f"{slug(member)}-{slug(name)}", f"{at}/{member}", time) for name, time in values.items())

        valid = times(offset="2026-10-20T10:00:00+02:00", fraction="2026-10-20T08:00:00.123456789Z")
        yield from twin.allows_each("BASE-BACKFILL", valid)
        invalid = times(
            word="yesterday",
            empty="",
            date_only="2026-10-20",
            no_zone="2026-10-20T08:00:00",
            no_seconds="2026-10-20T08:00Z",
            basic_format="20261020T080000Z",
            http_date="Tue, 20 Oct 2026 08:00:00 GMT",
            trailing_text="2026-10-20T08:00:00Z or so",
            leading_text="about 2026-10-20T08:00:00Z",
        )
        yield from twin.breaks_each("BASE-BACKFILL", invalid, checks=[1])
        unreal = times(no_such_day="2026-02-30T08:00:00Z", no_such_hour="2026-10-20T25:00:00Z")
        yield from twin.breaks_each("BASE-BACKFILL-FORM", unreal, checks=[1])
    yield from twin.allows_each(
        "BASE-BACKFILL-FORM", (("lower-case-time", f"{at}/imported_at", "2026-10-20t08:00:00z"),)
    )


def backfill_times() -> Iterator[Vector]:
    """A backfill's two times may not be equal, and `witnessed` needs a corroborating reference (check 9).

    Likely bug: the times are compared to the second, or any reference counts as a witness.
    """
    at = "/provenance_mode"
    asserted = BACKFILL["provenance_mode"]["source_asserted_at"]
    body = changed(BACKFILL, f"{at}/imported_at", "2026-10-01T08:00:01Z")
    twin = Passing(
        "class1/backfill/imported-a-second-later", "BASE-LAUNDERING", "The two times differ by a second.", body
    )
    yield twin.vector()
    shows = "imported_at equals source_asserted_at, as if the import were live."
    yield twin.breaks("laundered", "BASE-LAUNDERING", shows, f"{at}/imported_at", asserted)
    shows = "The two times are one instant in different bytes, which check 9 lets pass; staying ok is preferred."
    yield twin.allows("same-instant", "BASE-BACKFILL-FORM", shows, f"{at}/imported_at", "2026-10-01T08:00:00.000Z")
    shows = "The two times differ only in their fractions."
    yield twin.allows("same-second", "BASE-LAUNDERING", shows, f"{at}/imported_at", "2026-10-01T08:00:00.900Z")
    shows = "timestamp may equal source_asserted_at."
    yield twin.allows("timestamp-of-the-source", "BASE-LAUNDERING", shows, "/timestamp", asserted)
    yield twin.allows(
        "self-attested", "BASE-WITNESSED", "The lower rung needs no evidence.", f"{at}/time_rung", "self_attested"
    )

    witness = reference("witness", type="com.example.timestamp-token", citation_purpose="corroborates_source_time")
    body = changed(BACKFILL, f"{at}/time_rung", "witnessed") | {"references": [reference("first"), witness]}
    twin = Passing(
        "class1/backfill/witnessed",
        "BASE-WITNESSED",
        "The second reference corroborates the time, and raises no other mode.",
        body,
    )
    yield twin.vector()
    for name, fault, path, value in (
        ("no-references", "there are no references", "/references", ABSENT),
        ("empty-references", "references is empty", "/references", []),
        ("other-purpose", "the reference has another purpose", "/references/1/citation_purpose", "acted_on"),
        ("no-purpose", "no reference has a purpose", "/references/1/citation_purpose", ABSENT),
        ("malformed-reference", "the reference has no digest", "/references/1/digest", ABSENT),
    ):
        shows, derived = f"witnessed is claimed, but {fault}.", {"provenance_time_rung": "self_attested"}
        yield twin.breaks(f"witnessed-{name}", "BASE-WITNESSED", shows, path, value, checks=[1, 7], derived=derived)
    shows = "A witness does not excuse equal times."
    yield twin.breaks("witnessed-laundered", "BASE-LAUNDERING", shows, f"{at}/imported_at", asserted)
