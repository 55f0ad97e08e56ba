"""Check 6: chains and stores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import BACKFILL, PLAIN, acting, chained, changed, reference, sealed, tampered
from authoring.kit.values import mark, slug
from authoring.kit.verify import Passing, fails_under, passes_under

PARENT, OTHER, THIRD = (sealed(acting(None, "deferred") | {"action_id": f"act-{mark(name)}"}) for name in "abc")
CHILD = chained(PARENT.capsule_id)
_FOR_ANOTHER_ACTION = fails_under("06", "BASE-DEFERRAL-ACTION", "It supersedes a deferral that has another action_id.")


def parents() -> Iterator[Vector]:
    """Given a store, a parent that is not in it fails the Capsule, whatever the relation (check 6).

    Likely bug: some relations are exempt, or a missing parent also lowers ledger_mode.
    """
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
    """The parent may be anywhere in the store of this request, and nowhere else.

    Likely bug: an empty store is taken for none, only the last record is looked at, or stores are remembered.
    """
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
    """A second supersedes over one parent is a finding, and stays ok.

    Likely bug: every finding is made to fail the Capsule.
    """
    body = chained(PARENT.capsule_id, "supersedes", acting(None, "resolved"))
    first = sealed(body | {"action_id": f"act-{mark('first')}"})
    shows = "A second supersedes over one parent is a finding, and stays ok."
    twin = Passing(
        "class1/store/second-supersedes", "BASE-SUPERSEDES", shows, body, store=[PARENT, first], earlier=[PARENT]
    )
    yield twin.vector(under=_FOR_ANOTHER_ACTION)
    shows = "A second supersedes still needs its parent."
    yield twin.fails(
        "second-supersedes-parent-missing",
        "BASE-CHAIN-PARENT",
        shows,
        twin.sealed,
        store=[first],
        bases=["05"],
        path="/chain/parent_capsule_id",
    )


def references_and_the_parent() -> Iterator[Vector]:
    """A reference may not repeat the chain parent. Any other target is in order, found or not.

    Likely bug: only the first reference is compared, or the comparison is made only when there is a store.
    """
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
    yield twin.allows("other-algorithm", "BASE-REFERENCE-ALGORITHM", shows, "/references/1", other)
    shows = "The parent under another type is still the parent; failing it is preferred."
    other = reference("", digest=PARENT.capsule_id, type="com.example.record")
    capsule = sealed(changed(twin.body, "/references/1", other))
    allowed = passes_under("06", requirement, "The parent's digest under another type is another target.", capsule)
    yield twin.fails(
        "other-type",
        "BASE-REFERENCE-IDENTITY",
        shows,
        capsule,
        path="/references/1",
        checks=[1],
        under=allowed,
        also=[requirement],
    )
