"""Whole ledgers: a verdict for each Capsule, what is still open, how actions are counted, and epochs."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, Body, Sealed, acting, chained, changed, sealed, tampered
from authoring.kit.history import ACTION, ORDER, PAYMENT, ledger_vector, step
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Passing

OPEN = ("deferred", "needs_decision", "hitl_dispatched", "escalated", "blocked")
_ITEMS = "BASE-OPEN-ITEMS"


def verdicts() -> Iterator[Vector]:
    """Each Capsule gets its own verdict, with the whole ledger as its store.

    Likely bug: the first bad record ends the run, or the parent is taken to be the record just before.
    """
    first, second, third = _chain(3)
    branch = _action("branch", parent=first)
    shows = "A Capsule's parent need not be the one just before it."
    yield ledger_vector("verdicts/sound", "BASE-CHAIN-PARENT", shows, [first, second, third, branch])
    twin = "ledger/verdicts/sound"
    orphan = sealed(chained(hex_value("lost parent", 64)))
    for name, requirement, fault, bad in (
        ("orphan", "BASE-CHAIN-PARENT", "names a parent that is not in the ledger", orphan),
        ("altered", "BASE-ID", "was changed after sealing", tampered(branch, "/operator", "other-org")),
        ("torn", "BASE-JSON", "is cut short", branch._replace(text=branch.text[:-20])),
        ("repeated-key", "BASE-I-JSON", "repeats a key", branch.respelled("{", '{"operator":"other-org",')),
        ("no-operator", "BASE-REQUIRED", "has no operator", sealed(changed(PLAIN, "/operator", ABSENT))),
    ):
        shows = f"The second record {fault}. It fails, and the others do not."
        yield ledger_vector(f"verdicts/{name}", requirement, shows, [first, bad, second, third], failing=[1], twin=twin)
    shows = "An altered copy of a Capsule fails, though the original passed just before."
    copied = [first, second, tampered(second, "/developer", "other-agent@1")]
    yield ledger_vector("verdicts/altered-copy", "BASE-ID", shows, copied, failing=[2], twin=twin)
    shows = "The parent was in the ledger of the request before, and is not in this one."
    earlier: dict[str, Any] = {
        "before": {"capsules": [first.text]},
        "fresh": {"preimages": [first.preimage, second.preimage]},
    }
    yield ledger_vector("verdicts/remembered", "BASE-CHAIN-PARENT", shows, [second], failing=[0], twin=twin, **earlier)
    shows = "The last of 131 Capsules follows the first, and only the one before it is an orphan."
    long = [*_chain(129), orphan, branch]
    yield ledger_vector("verdicts/long", "BASE-CHAIN-PARENT", shows, long, failing=[129], twin=twin)


def open_items() -> Iterator[Vector]:
    """Five verdict classes are open until a Capsule supersedes them. `follows` and the other links close nothing.

    Likely bug: any child closes its parent, or `blocked` is missing from the open classes.
    """
    classes = (*OPEN, "expired", "denied", "resolved", "timeout", "engine_failure", "executed", None)
    ledger = [_action(f"{number}", acting(None, verdict)) for number, verdict in enumerate(classes)]
    shows = "Of one Capsule for each verdict class, five are open."
    yield ledger_vector("open/classes", _ITEMS, shows, ledger, {"open_items": [0, 1, 2, 3, 4]})
    item = sealed(step("deferred"))
    for relation in ("follows", "confirms", "epoch_opens", "duplicates", "something_new"):
        child = _action("child", BACKFILL if relation == "duplicates" else PLAIN, item, relation)
        shows = f"A {relation} link leaves its parent open."
        yield ledger_vector(f"open/after-{slug(relation)}", _ITEMS, shows, [item, child], {"open_items": [0]})
    # -05 gives each Capsule an action_id of its own, and -06 gives all the steps of an action the same one.
    for base, second_id, third_id in (("05", "act-second", "act-third"), ("06", ACTION, ACTION)):
        escalation = sealed(step("escalated", supersedes=item, action_id=second_id))
        closure = sealed(step("resolved", supersedes=escalation, action_id=third_id))
        for name, shows, steps, still_open in (
            ("escalated", "An escalation closes its parent, and is open itself.", [item, escalation], [1]),
            ("resolved", "A resolution closes the escalation.", [item, escalation, _action("other"), closure], []),
        ):
            yield ledger_vector(f"open/{name}-{base}", _ITEMS, shows, steps, {"open_items": still_open}, bases=[base])


def closures_that_fail() -> Iterator[Vector]:
    """Under -06, a supersedes for another action or effect fails, and leaves its parent open for a sound one.

    Likely bug: the parent is marked as superseded before the closure is checked.
    """
    item = sealed(step("deferred", PAYMENT))
    sound = sealed(step("executed", PAYMENT, supersedes=item))
    for name, wrong in (
        ("action", sealed(step("resolved", supersedes=item, action_id="act-other"))),
        ("effect", sealed(step("executed", ORDER, supersedes=item))),
    ):
        for suffix, outcome, ledger, still_open in (
            ("", "the deferral stays open", [item, wrong], [0]),
            ("-then-sound", "a sound one after it closes the deferral", [item, wrong, sound], []),
        ):
            shows, summary = f"A closure for another {name} fails, and {outcome}.", {"open_items": still_open}
            vector_id, twin = f"open/other-{name}{suffix}", "ledger/open/resolved-06"
            yield ledger_vector(vector_id, _ITEMS, shows, ledger, summary, failing=[1], bases=["06"], twin=twin)


def counts() -> Iterator[Vector]:
    """Replayed Capsules are counted apart from live ones, and a `duplicates` pair counts once, as live.

    Likely bug: any provenance_mode block is taken for a backfill, or the duplicate is counted in place of its parent.
    """
    live, other = _action("live"), _action("other", PLAIN | {"provenance_mode": {"mode": "contemporaneous"}})
    imported = _action("imported", BACKFILL, other)
    copy, second_copy = (_action(name, BACKFILL, live, "duplicates") for name in ("copy", "second-copy"))
    for name, requirement, shows, ledger, counted in (
        ("mixed", "OTEL-REPLAY-APART", "Two actions are live, and one was replayed.", [live, other, imported], (2, 1)),
        ("all-replayed", "OTEL-REPLAY-APART", "The only action was replayed.", [_action("only", BACKFILL)], (0, 1)),
        ("pair", "BASE-DUPLICATES-ONCE", "A live Capsule and its duplicate are one live action.", [live, copy], (1, 0)),
        (
            "two-duplicates",
            "BASE-DUPLICATES-ONCE",
            "Two duplicates of one action add nothing, and a backfill that only follows its parent does.",
            [live, other, copy, imported, second_copy],
            (2, 1),
        ),
    ):
        yield ledger_vector(
            f"counts/{name}", requirement, shows, ledger, {"live": counted[0], "backfilled": counted[1]}
        )


def epochs() -> Iterator[Vector]:
    """A Capsule outside the epoch that its operator opened last should be noted, and stays ok.

    Likely bug: one prevailing epoch is kept for all operators, or the stray Capsule is failed.
    """

    def in_epoch(name: str, epoch: str, operator: str = "example-org") -> Sealed:
        return _action(name, PLAIN | {"epoch_id": epoch, "operator": operator})

    before = in_epoch("before", "epoch-1")
    opening = acting(None, "epoch_boundary") | {"action_type": "fyi"}
    boundary = _action("boundary", opening | {"epoch_id": "epoch-2"}, before, "epoch_opens")
    inside, stray = in_epoch("inside", "epoch-2"), in_epoch("stray", "epoch-1")
    next_boundary = _action("next", opening | {"epoch_id": "epoch-3"}, inside, "epoch_opens")
    for name, shows, later, outside in (
        ("stray", "One Capsule goes back to the earlier epoch.", [stray, inside], [2]),
        ("other-operator", "Another operator has epochs of its own.", [in_epoch("theirs", "e-9", "other-org")], []),
        ("two-boundaries", "The latest boundary counts.", [inside, next_boundary, in_epoch("late", "epoch-2")], [4]),
    ):
        ledger = [before, boundary, *later]
        yield ledger_vector(f"epochs/{name}", "BASE-EPOCH-MARKED", shows, ledger, {"outside_epoch": outside})
    shows = "A Capsule outside the epoch that its store opened last stays ok."
    body = PLAIN | {"epoch_id": "epoch-1"}
    yield Passing("class1/store/outside-the-epoch", "BASE-VALID", shows, body, store=[before, boundary]).vector()


def _action(name: str, body: Body = PLAIN, parent: Sealed | None = None, relation: str = "follows") -> Sealed:
    body = body | {"action_id": f"{PLAIN['action_id']}-{name}"}
    return sealed(chained(parent.capsule_id, relation, body) if parent else body)


def _chain(length: int) -> list[Sealed]:
    capsules = [_action("0")]
    for number in range(1, length):
        capsules.append(_action(f"{number}", parent=capsules[-1]))
    return capsules
