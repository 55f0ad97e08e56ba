"""Checks 6 and 9: chains, stores and backfills."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aac_conformance.suite.records import Vector
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, acting, chained, changed, reference, sealed, tampered
from authoring.kit.values import mark, slug
from authoring.kit.verify import Changes, Passing, fails_under, passes_under

PARENT, OTHER, THIRD = (sealed(acting(None, "deferred") | {"action_id": f"act-{mark(name)}"}) for name in "abc")
CHILD = chained(PARENT.capsule_id)
_FOR_ANOTHER_ACTION = fails_under("06", "BASE-DEFERRAL-ACTION", "It supersedes a deferral that has another action_id.")


def parents() -> Iterator[Vector]:
    for relation in ("follows", "confirms", "supersedes", "epoch_opens", "duplicates", "something_new"):
        body = chained(PARENT.capsule_id, relation, BACKFILL if relation == "duplicates" else PLAIN)
        name, requirement = f"class1/chain/{slug(relation)}", "BASE-CHAIN-PARENT"
        shows = f"With no store, the parent of a {relation} link is not looked for."
        yield Passing(f"{name}-no-store", requirement, shows, body, earlier=[PARENT]).vector()
        shows = f"The parent of a {relation} link is in the store."
        twin = Passing(name, requirement, shows, body, store=[OTHER, PARENT], earlier=[PARENT])
        options: dict[str, Any] = {"path": "/chain/parent_capsule_id", "store": [OTHER]}
        if relation == "supersedes":
            yield twin.vector(under=_FOR_ANOTHER_ACTION)
            shows = "The parent of a supersedes link is not in the store; failing the Capsule is preferred."
            options |= {"under": fails_under("06", "BASE-DEFERRAL-PARENT", shows), "twin": f"{name}-no-store"}
        else:
            yield twin.vector()
        shows = f"The parent of a {relation} link is not in the store; the Capsule still derives chained."
        yield twin.fails(
            f"{name}-parent-missing", requirement, shows, twin.sealed, derived={"ledger_mode": "chained"}, **options
        )


def stores() -> Iterator[Vector]:
    requirement, path = "BASE-CHAIN-PARENT", "/chain/parent_capsule_id"
    shows = "The parent need not be the last in the store."
    twin = Passing(
        "class1/store/parent-in-the-middle", requirement, shows, CHILD, store=[OTHER, PARENT, THIRD], earlier=[PARENT]
    )
    yield twin.vector()
    yield replace(twin, name="class1/store/parent-first", store=[PARENT, OTHER, THIRD]).vector()
    pretty = PARENT._replace(text=PARENT.text.replace('":"', '": "'))
    yield replace(
        twin, name="class1/store/parent-respaced", shows="A stored text may be spaced.", store=[pretty]
    ).vector()
    for name, store in (("unchained", [OTHER]), ("unchained-empty", [])):
        yield Passing(
            f"class1/store/{name}", requirement, "A Capsule with no chain needs no parent.", PLAIN, store=store
        ).vector()
    sibling = sealed(CHILD | {"action_id": f"act-{mark('sibling')}"})
    yield replace(
        twin, name="class1/store/with-sibling", shows="Two Capsules may follow one parent.", store=[PARENT, sibling]
    ).vector()
    yield twin.fails(
        "empty", requirement, "An empty store is a store, and has no parent.", twin.sealed, store=[], path=path
    )
    shows = "The parent's id is in the store only as another Capsule's parent."
    yield twin.fails("only-mentioned", requirement, shows, twin.sealed, store=[sibling], path=path)
    shows = "The parent was in the store of the request before, and is not in this one."
    before = {"capsule": twin.sealed.text, "store": [PARENT.text]}
    yield twin.fails("remembered", requirement, shows, twin.sealed, store=[OTHER], before=before, path=path)
    shows = "The stored record carries the parent's id, but was changed; failing the child is preferred."
    forged = tampered(PARENT, "/operator", "other-org")
    yield twin.fails("parent-changed", "BASE-CHAIN-PARENT-INTACT", shows, twin.sealed, store=[forged], path=path)


def concurrent_supersedes() -> Iterator[Vector]:
    body = chained(PARENT.capsule_id, "supersedes", acting(None, "resolved"))
    first = sealed(body | {"action_id": f"act-{mark('first')}"})
    shows = "A second supersedes over one parent is a finding, and stays ok."
    twin = Passing(
        "class1/store/second-supersedes", "BASE-SUPERSEDES", shows, body, store=[PARENT, first], earlier=[PARENT]
    )
    yield twin.vector(under=_FOR_ANOTHER_ACTION)
    shows = "A second supersedes still needs its parent."
    yield twin.fails(
        "second-supersedes-parent-missing", "BASE-CHAIN-PARENT", shows, twin.sealed, store=[first], bases=["05"]
    )


def references_and_the_parent() -> Iterator[Vector]:
    requirement = "BASE-REFERENCE-PARENT"
    body = CHILD | {"references": [reference("first"), reference("second")]}
    for suffix, store in (("", None), ("-with-store", [PARENT])):
        shows = "References to targets that no one has are no chain fault."
        twin = Passing(f"class1/boundary/elsewhere{suffix}", requirement, shows, body, store=store, earlier=[PARENT])
        yield twin.vector()
        for index, place in enumerate(("first", "second")):
            shows, path = f"The {place} reference repeats the chain parent.", f"/references/{index}/digest"
            yield twin.breaks(
                f"{place}-repeats-parent{suffix}", requirement, shows, path, PARENT.capsule_id, checks=[1]
            )
    twin = replace(twin, name="class1/boundary/elsewhere", store=None)
    shows = "The parent's digits under another algorithm are another target."
    other = reference("", digest=PARENT.capsule_id, digest_alg="SHA3-256")
    yield twin.allows("other-algorithm", requirement, shows, "/references/1", other)
    shows = "The parent under another type is still the parent; failing it is preferred."
    other = reference("", digest=PARENT.capsule_id, type="com.example.record")
    capsule = sealed(changed(twin.body, "/references/1", other))
    allowed = passes_under("06", requirement, "The parent's digest under another type is another target.", capsule)
    yield twin.fails(
        "other-type", "BASE-REFERENCE-IDENTITY", shows, capsule, path="/references/1", checks=[1], under=allowed
    )


def provenance_mode() -> Iterator[Vector]:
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
