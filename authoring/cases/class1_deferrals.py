"""The deferral binding rule of -06: what closes an open item has to be about the same action and effect."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, Body, Sealed, chained, changed, sealed, tampered
from authoring.kit.history import ACTION, ORDER, PAYMENT, step
from authoring.kit.values import slug
from authoring.kit.verify import Passing, fails_under

BINDING = ("deferred", "needs_decision", "hitl_dispatched", "escalated", "blocked", "expired")
DEFERRAL = sealed(step("deferred", PAYMENT))
_ACTION, _EFFECT = "BASE-DEFERRAL-ACTION", "BASE-DEFERRAL-EFFECT"


def same_action() -> Iterator[Vector]:
    """A Capsule that supersedes an open or expired item carries its action_id. Other parents bind nothing.

    Likely bug: `blocked` or `expired` is missing from the list of binding classes, or every parent is held to the rule.
    """
    for verdict in BINDING:
        item = sealed(step(verdict))
        shows = f"It closes a {verdict} item, and carries its action_id."
        twin = _closure(f"closes-{slug(verdict)}", _ACTION, shows, step("resolved", supersedes=item), [item])
        yield twin.vector()
        shows = f"It supersedes a {verdict} item that has another action_id."
        yield twin.breaks(f"{twin.name}-other-action", _ACTION, shows, "/action_id", "act-other")
    shows = "Its action_id only starts with that of the item."
    yield twin.breaks("action-id-longer", _ACTION, shows, "/action_id", f"{ACTION}-2")
    yield twin.breaks(
        "action-id-in-other-case", _ACTION, "Its action_id differs in case.", "/action_id", f"ACT{ACTION[3:]}"
    )
    for parent_verdict in ("executed", "denied", "resolved", "timeout", "something_new", None):
        parent = sealed(step(parent_verdict, PAYMENT if parent_verdict in ("executed", None) else None))
        shows = (
            f"A parent whose verdict is {parent_verdict or 'absent'} is no open item, so any action may supersede it."
        )
        body = step("executed", ORDER, supersedes=parent, action_id="act-other")
        yield _closure(f"unbound-{slug(parent_verdict or 'no-verdict')}", "BASE-VALID", shows, body, [parent]).vector()
    item = sealed(step("hitl_dispatched"))
    body = step("executed", ORDER, supersedes=item, action_id="act-other")
    shows = "An approval has an action_id of its own, which -05 asks for and -06 forbids."
    yield _closure("approved", "BASE-VALID", shows, body, [item]).vector(under=fails_under("06", _ACTION, shows))


def same_effect() -> Iterator[Vector]:
    """A closure that executes, or has an effect record, keeps the item's effect type and its request_digest, if any.

    Likely bug: the effect is compared only when the verdict is `executed`, or only when both sides have the member.
    """
    shows = "It executes the payment that was deferred."
    twin = _closure("executes", _EFFECT, shows, step("executed", PAYMENT, supersedes=DEFERRAL), [DEFERRAL])
    yield twin.vector()
    yield twin.breaks("other-type", _EFFECT, "It executes another type of effect.", "/effect/type", "write_order")
    yield twin.breaks("no-type", _EFFECT, "Its effect has no type.", "/effect/type", ABSENT, checks=[1])
    path = "/effect/request_digest"
    yield twin.breaks("other-request", _EFFECT, "It executes another request.", path, ORDER["request_digest"])
    yield twin.breaks("no-request", _EFFECT, "It does not say which request it executes.", path, ABSENT)
    shows = "It is executed, and has no effect record to match the deferral's."
    modest = changed(twin.body, "/assurance/effect_mode", "not_applicable")
    understated = _closure(
        "executes-understated", "BASE-UNDERCLAIM", "It executes the payment, and claims less.", modest, [DEFERRAL]
    )
    yield replace(understated, derived={"effect_mode": "confirmed"}).vector(bases=["06"])
    yield understated.breaks("executes-nothing", _EFFECT, shows, "/effect", ABSENT)
    for name, verdict in (("no-verdict", None), ("escalates", "escalated")):
        shows = f"Its verdict is {verdict or 'absent'}, and its effect record is the deferral's."
        twin = _closure(name, _EFFECT, shows, step(verdict, PAYMENT, supersedes=DEFERRAL), [DEFERRAL])
        yield twin.vector()
        shows = f"Its verdict is {verdict or 'absent'}, and its effect record is for another request."
        yield twin.breaks(f"{name}-other-request", _EFFECT, shows, path, ORDER["request_digest"])

    shows = "It declines the payment, and so needs no effect record."
    yield _closure("declines", _EFFECT, shows, step("resolved", supersedes=DEFERRAL), [DEFERRAL]).vector()
    for name, shows, promise in (
        ("no-effect-deferred", "The deferral has no effect record, so any effect may close it.", None),
        ("no-request-deferred", "The deferral names no request, so any of its type will do.", {"type": "write_order"}),
    ):
        item = sealed(step("deferred", promise))
        twin = _closure(name, _EFFECT, shows, step("executed", ORDER, supersedes=item), [item])
        yield twin.vector()
    shows = "The deferral names no request, but still binds the type."
    yield twin.breaks("no-request-deferred-other-type", _EFFECT, shows, "/effect/type", "send_payment")


def through_escalations() -> Iterator[Vector]:
    """The first effect record up the run of open and expired parents is the one to match.

    Likely bug: only the direct parent is looked at, or the nearest effect record is taken in place of the first.
    """
    bare = sealed(step("needs_decision"))
    done = sealed(step("executed", ORDER))
    follower = sealed(chained(sealed(step("deferred", ORDER)).capsule_id, "follows", step("deferred", PAYMENT)))
    for name, why, store in (
        ("after-escalation", "an escalation passes the commitment on", _run(DEFERRAL, ("escalated", None))),
        ("after-expiry", "an expiry passes the commitment on", _run(DEFERRAL, ("expired", None), ("escalated", None))),
        ("after-a-swap", "an escalation cannot change the effect", _run(DEFERRAL, ("escalated", ORDER))),
        ("committed-later", "the escalation made the first commitment", _run(bare, ("escalated", PAYMENT))),
        ("after-a-closed-item", "an executed Capsule further up binds nothing", _run(done, ("deferred", PAYMENT))),
        ("after-a-follows-link", "a follows link is not climbed", [sealed(step("deferred", ORDER)), follower]),
        ("after-20-escalations", "the run has no limit of length", _run(DEFERRAL, *[("escalated", None)] * 20)),
    ):
        body = step("executed", PAYMENT, supersedes=store[-1])
        twin = _closure(name, _EFFECT, f"It executes the payment, and {why}.", body, store)
        yield twin.vector()
        shows = f"It executes an order in place of the payment, though {why}."
        yield twin.breaks(f"{name}-other-effect", _EFFECT, shows, "/effect", body["effect"] | ORDER)


def only_what_the_rule_names() -> Iterator[Vector]:
    """The action_id is the parent's, the request is the first commitment's, and only `supersedes` is bound.

    Likely bug: all the steps are merged into one commitment, or every link to an open item is held to the rule.
    """
    renamed = sealed(step("escalated", supersedes=DEFERRAL, action_id="act-renamed"))
    shows = "It carries its parent's action_id, though the parent did not carry the deferral's."
    body = step("resolved", supersedes=renamed, action_id="act-renamed")
    twin = _closure("after-a-renaming", _ACTION, shows, body, [DEFERRAL, renamed])
    yield twin.vector()
    shows = "It carries the deferral's action_id, which is not its parent's."
    yield twin.breaks("after-a-renaming-first-action", _ACTION, shows, "/action_id", ACTION)
    store = _run(sealed(step("deferred", {"type": "send_payment"})), ("escalated", PAYMENT))
    shows = "The first commitment names no request, so the one that an escalation names binds nothing."
    body = step("executed", ORDER | {"type": "send_payment"}, supersedes=store[-1])
    yield _closure("request-named-later", _EFFECT, shows, body, store).vector()
    for relation in ("follows", "confirms"):
        shows = f"A {relation} link to a deferral may record another effect."
        body = chained(DEFERRAL.capsule_id, relation, step("executed", ORDER))
        yield _closure(f"{relation}-with-other-effect", _EFFECT, shows, body, [DEFERRAL]).vector()


def by_recomputed_id() -> Iterator[Vector]:
    """Each step is found by its recomputed id. What depends on a step that is not found is reported, not failed.

    Likely bug: the store is indexed by the `capsule_id` that each record carries, so an altered copy takes its place.
    """
    escalation = sealed(step("escalated", supersedes=DEFERRAL))
    forged = tampered(DEFERRAL, "/effect", step("deferred", ORDER)["effect"])
    for name, store in (("first", [forged, DEFERRAL, escalation]), ("last", [DEFERRAL, forged, escalation])):
        shows = f"An altered copy of the deferral comes {name} in the store, and is not the deferral."
        twin = _closure(f"copy-{name}", _EFFECT, shows, step("executed", PAYMENT, supersedes=escalation), store)
        yield twin.vector()
        shows = f"It matches an altered copy of the deferral, which comes {name} in the store."
        yield twin.breaks(f"copy-{name}-matched", _EFFECT, shows, "/effect", twin.body["effect"] | ORDER)
    unresolved: dict[str, Any] = {
        "also": ["BASE-FINDINGS-NOT-RUN"],
        "findings": {"include": [6]},
        "earlier": [DEFERRAL],
    }
    for name, store in (("missing", [escalation]), ("altered", [forged, escalation])):
        shows = f"The deferral above the parent is {name}, so the effect cannot be compared; that is only a finding."
        body = step("executed", PAYMENT, supersedes=escalation)
        twin = _closure(f"origin-{name}", "BASE-DEFERRAL-UNRESOLVED", shows, body, store)
        yield twin.vector(**unresolved)
    shows = "The deferral above the parent is altered, and the action_id is still compared."
    yield twin.breaks("origin-altered-other-action", _ACTION, shows, "/action_id", "act-other", earlier=[DEFERRAL])


def second_closure() -> Iterator[Vector]:
    """A second sound closure of one item is a finding and stays ok, but it is held to the rule like the first.

    Likely bug: the check ends once the parent is known to be superseded.
    """
    first = sealed(step("resolved", supersedes=DEFERRAL))
    shows = "A second closure of one deferral is reported, and stays ok."
    body = changed(step("executed", PAYMENT, supersedes=DEFERRAL), "/timestamp", "2026-11-05T09:31:00Z")
    twin = _closure("second", "BASE-SUPERSEDES", shows, body, [DEFERRAL, first])
    yield twin.vector(bases=["06"], also=["BASE-FINDINGS"], findings={"include": [6]})
    yield twin.breaks(
        "second-other-type", _EFFECT, "A second closure has another effect.", "/effect/type", "write_order"
    )


def after_a_failed_closure() -> Iterator[Vector]:
    """A closure that breaks the rule closes nothing, so the next sound one is the first, and is no finding.

    Likely bug: the parent is marked as superseded before the closure is checked.
    """
    failed = sealed(step("executed", ORDER, supersedes=DEFERRAL))
    shows = "The only earlier closure failed, so this one is not reported as a second supersedes."
    twin = _closure("after-a-failure", _EFFECT, shows, step("resolved", supersedes=DEFERRAL), [DEFERRAL, failed])
    alone = {"capsule": twin.sealed.text, "store": [DEFERRAL.text]}
    yield twin.vector(also=["BASE-FINDINGS"], findings={"mirror": "no-more"}, mirror=alone)


def _closure(name: str, requirement: str, shows: str, body: Body, store: Sequence[Sealed]) -> Passing:
    return Passing(f"class1/deferral/{name}", requirement, shows, body, store=store)


def _run(first: Sealed, *later: tuple[str, Body | None]) -> list[Sealed]:
    """Each of the later steps, a verdict and an effect, supersedes the one before it."""
    steps = [first]
    for verdict, effect in later:
        steps.append(sealed(step(verdict, effect, supersedes=steps[-1])))
    return steps
