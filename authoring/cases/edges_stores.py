"""Stores of every size and kind, and what one request must not leave behind for the next."""

from collections.abc import Iterator
from dataclasses import replace

from aac_conformance.certify.suite.records import Vector
from authoring.kit.blocks import IDS
from authoring.kit.capsules import (
    BACKFILL,
    BLOCK,
    DATA,
    PLAIN,
    Body,
    Sealed,
    acting,
    chained,
    changed,
    reference,
    sealed,
    tampered,
)
from authoring.kit.combinations import spelled
from authoring.kit.members import FULL
from authoring.kit.values import hex_value, mark
from authoring.kit.verify import Passing

_RULE, _LINK = "BASE-CHAIN-PARENT", "/chain/parent_capsule_id"
_PARENT_BODY = PLAIN | {"action_id": f"act-{mark('stored')}"}
PARENT = sealed(_PARENT_BODY)
NEIGHBOUR = sealed(PLAIN | {"action_id": f"act-{mark('neighbour')}"})
CHILD = Passing(
    "edges/stores/sound",
    _RULE,
    "The parent is in the store.",
    chained(PARENT.capsule_id),
    store=[PARENT],
    earlier=[PARENT],
)


def large_stores() -> Iterator[Vector]:
    """The whole store counts. The likely bugs are a cache, a page of results, and a recursion along the chain."""
    history = _history(2100)
    for name, length, index in (("first", 260, 0), ("last", 260, 259), ("middle", 2100, 1050)):
        shows, body = f"The parent is record {index + 1} of {length}.", chained(history[index].capsule_id)
        twin = Passing(f"edges/stores/{name}-of-{length}", _RULE, shows, body, store=history[:length])
        yield twin.vector()
    shows = "The parent is none of 1,050 records."
    yield twin.fails("none-of-1050", _RULE, shows, twin.sealed, store=history[:1050], path=_LINK)


def any_parent() -> Iterator[Vector]:
    """Check 6 asks only that the parent is there. The likely bug is a further rule, or a second way to hash."""
    parents: dict[str, Body] = {
        "signed": {"signature": hex_value("no envelope", 128), "key_id": hex_value("no key", 64)},
        "of-revision-04": {"spec_version": "draft-mih-scitt-agent-action-capsule-04"},
        "dated-later": {"timestamp": "2035-01-01T00:00:00Z"},
        "of-another-agent": {"developer": "other-agent@2"},
        "of-another-operator": {"operator": "other-org"},
        "of-another-epoch": {"epoch_id": "epoch-1"},
        "of-the-same-action": {"action_id": PLAIN["action_id"]},
        "backfilled": {"provenance_mode": BACKFILL["provenance_mode"]},
        "denied": {name: acting(None, "denied")[name] for name in ("action_type", "disposition")},
        "with-a-refused-block": {BLOCK: IDS | {"baggage": "tenant=7"}},
        "with-awkward-data": {DATA[1:]: {"\uff20": None, "\U0001f600": "\u2028<", "capsule_id": "inner"}},
    }
    stored = {name: sealed(_PARENT_BODY | members) for name, members in parents.items()}
    stored |= {spelling: spelled(PARENT, spelling) for spelling in ("reversed", "spaced", "escaped")}
    for name, parent in stored.items():
        shows, body = f"The parent is in the store ({name}).", chained(parent.capsule_id)
        rule = "BASE-CHAIN-OTHER-OPERATOR" if name == "of-another-operator" else _RULE
        yield Passing(f"edges/stores/parent-{name}", rule, shows, body, store=[parent, NEIGHBOUR]).vector()
    yield CHILD.vector()
    yield replace(
        CHILD, name="edges/stores/parent-twice", shows="The parent is stored twice.", store=[PARENT, PARENT]
    ).vector()
    rivals = [sealed(chained(PARENT.capsule_id, "supersedes") | {"action_id": f"act-{n}"}) for n in range(3)]
    for relation in ("follows", "confirms", "supersedes"):
        shows, body = (
            f"A {relation} link to a parent that three others superseded is ok.",
            chained(PARENT.capsule_id, relation),
        )
        yield Passing(
            f"edges/stores/{relation}-after-three", "BASE-SUPERSEDES", shows, body, store=[PARENT, *rivals]
        ).vector()


def faults_of_others() -> Iterator[Vector]:
    """The verdict is this Capsule's own. The likely bug is to give it the verdict of the whole store."""
    orphan = sealed(chained(hex_value("lost parent", 64)) | {"action_id": "act-orphan"})
    boundary = chained(PARENT.capsule_id, "epoch_opens", acting(None, "epoch_boundary"))
    for name, shows, other in (
        ("an-orphan", "Another record's parent is missing.", orphan),
        ("a-failing-record", "Another record fails check 4.", sealed(acting("dispatched", "blocked"))),
        (
            "another-epoch",
            "The Capsule is outside the prevailing epoch, which is only a finding.",
            sealed(boundary | {"action_id": "act-boundary", "action_type": "fyi", "epoch_id": "epoch-2"}),
        ),
    ):
        yield replace(CHILD, name=f"edges/stores/beside-{name}", shows=shows, store=[PARENT, other]).vector()


def look_alikes() -> Iterator[Vector]:
    """Only a record with the parent's id is the parent. The likely bug is a search of the text, or for a short id."""
    parent_id = PARENT.capsule_id
    for name, body in {
        "an-action-id": PLAIN | {"action_id": parent_id},
        "a-reference": PLAIN | {"references": [reference("", digest=parent_id)]},
        "an-inner-capsule-id": changed(PLAIN, DATA, {"capsule_id": parent_id}),
        "a-key-id": PLAIN | {"key_id": parent_id},
    }.items():
        shows = f"The parent's id is in the store only as {name.replace('-', ' ')}."
        yield CHILD.fails(f"only-as-{name}", _RULE, shows, CHILD.sealed, store=[sealed(body)], path=_LINK)
    for name, other in {
        "first-digit": f"{int(parent_id[0], 16) ^ 1:x}{parent_id[1:]}",
        "last-digit": f"{parent_id[:63]}{int(parent_id[63], 16) ^ 1:x}",
        "zeros": "0" * 64,
    }.items():
        yield CHILD.breaks(
            f"other-id-{name}", _RULE, f"No record has the parent's id ({name}).", _LINK, other, checks=[1]
        )
    junk = [Sealed(text, "") for text in ("", "null", "[]", "{}", '{"capsule_id":[],"chain":7}', NEIGHBOUR.text[:40])]
    shows = "The store holds only texts that are no Capsules, which fails the child and throws nothing."
    yield CHILD.fails("only-junk", _RULE, shows, CHILD.sealed, store=junk, path=_LINK)
    shows = "Texts that are no Capsules lie around the parent; staying ok is preferred."
    store = [*junk, PARENT, *junk]
    yield replace(
        CHILD, name="edges/stores/among-junk", requirement="BASE-CHAIN-PARENT-INTACT", shows=shows, store=store
    ).vector()


def nothing_is_remembered() -> Iterator[Vector]:
    """Each request stands alone. The likely bug is a cache whose key leaves out part of the request."""
    child = CHILD.sealed.text
    for name, shows, store, before in (
        ("after-a-miss", "The parent was missing a moment ago.", [PARENT], {"capsule": child, "store": []}),
        (
            "no-store-after-a-miss",
            "The request before had a store.",
            None,
            {"capsule": child, "store": [NEIGHBOUR.text]},
        ),
        ("after-itself", "The same Capsule was just verified.", [PARENT], {"capsule": child, "store": [PARENT.text]}),
        (
            "after-a-forgery",
            "A changed Capsule just carried this id.",
            None,
            {"capsule": tampered(CHILD.sealed, "/operator", "x").text},
        ),
        ("after-a-torn-text", "The text before broke off deep inside.", None, {"capsule": '{"chain":' * 120}),
        (
            "after-a-richer-one",
            "The Capsule before had every block.",
            None,
            {"capsule": sealed(FULL | {BLOCK: IDS}).text},
        ),
    ):
        earlier = [PARENT, NEIGHBOUR, sealed(FULL | {BLOCK: IDS})] if "richer" in name else [PARENT, NEIGHBOUR]
        yield replace(CHILD, name=f"edges/stores/{name}", shows=shows, store=store, earlier=earlier).vector(
            before=before
        )
    for name, shows, before in (
        ("parent-just-verified", "The parent was just verified, and is not in this store.", {"capsule": PARENT.text}),
        (
            "just-ok-without-a-store",
            "The Capsule was just ok without a store, and this one lacks its parent.",
            {"capsule": child},
        ),
    ):
        yield CHILD.fails(name, _RULE, shows, CHILD.sealed, store=[NEIGHBOUR], before=before, path=_LINK)


def _history(length: int) -> list[Sealed]:
    """One unbroken chain."""
    records = [sealed(PLAIN | {"action_id": "act-0"})]
    for number in range(1, length):
        records.append(sealed(chained(records[-1].capsule_id) | {"action_id": f"act-{number}"}))
    return records
