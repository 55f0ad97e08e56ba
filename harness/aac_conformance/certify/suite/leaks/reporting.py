"""Searching every Capsule for canaries, whatever else is wrong with it, and wording each leak as a problem."""

from collections.abc import Iterable

from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.leaks.dependence import Dependence
from aac_conformance.certify.suite.leaks.search import Leak, Sought, find_leaks
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault, report_in
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.producers.subjects import HINT
from aac_conformance.certify.suite.records import Canary
from aac_conformance.profile.block import digest_of, within_block
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import is_within, steps_of


def search_for_canaries(case: Case, scenario: Scenario, capsules: list[Written]) -> list[Leak]:
    if not (scenario.canaries and capsules):
        return []
    found = leaks_in(capsules, [sought(canary, scenario) for canary in scenario.canaries], scenario.ids())
    for written, _, leak in found:
        report_leak(case, scenario, written, leak)
    return [leak for _, _, leak in found]


def leaks_in(capsules: list[Written], canaries: list[Sought], ids: Iterable[str]) -> list[tuple[Written, int, Leak]]:
    """Each leak as (Capsule, index of its canary, leak). `ids` are the spans' trace and span ids."""
    hashes = set(map(digest_of, ids))
    hashes.update(filter(None, [written.verification.capsule_id for written in capsules]))
    leaks = find_leaks(canaries, [(written.capsule or written.text, written.envelope) for written in capsules], hashes)
    return [(written, number, leak) for written, own in zip(capsules, leaks, strict=True) for number, leak in own]


def sought(canary: Canary, scenario: Scenario) -> Sought:
    return Sought(canary["kind"], canary["source"], canary["mark"], scenario.value_of(canary))


def report_dependence(case: Case, scenario: Scenario, found: list[Dependence]) -> None:
    for written, leak, is_coarse in found:
        with case.finding(by_chance=is_coarse):
            report_leak(case, scenario, written, leak, hint=HINT if could_be_a_handle(leak) else "")


def could_be_a_handle(leak: Leak) -> bool:
    """Whether the leak might be a pairwise user handle, which is allowed only outside the block."""
    return leak.requirement == "OTEL-NO-IDENTITY" and within_block(leak.path) is None


def report_leak(case: Case, scenario: Scenario, written: Written, leak: Leak, hint: str = "") -> None:
    origin = _origin(leak, scenario, written)
    fault = Fault(
        leak.requirement, leak.path, f"holds {origin}, {leak.form}", f"no trace of {origin}{hint}", leak.source
    )
    report_in(case, written, fault, f"{leak.form} at {leak.path or 'the top'}")
    if hint:
        handle = Fault("BASE-PAIRWISE-SUBJECT", leak.path, "follows the user, and is not shown to be pairwise")
        report_in(case, written, handle._replace(source=leak.source), leak.form)
    if _is_disguised(leak):
        message = "is not a name that verifiers know to refuse"
        disguise = Fault("OTEL-NO-DISGUISE", leak.path, message, "nothing there", leak.source)
        report_in(case, written, disguise, "a never-enters value")


def _origin(leak: Leak, scenario: Scenario, written: Written) -> str:
    """Where the value came from, in words. A value that several spans hold is named as the Capsule's own if it is."""
    if scenario.is_single:
        return f"the span's {leak.source}"
    holder = next((sent for sent in scenario.spans if is_within(leak.source, sent.pointer)), None)
    if holder is None:
        return leak.source
    place = leak.source.removeprefix(holder.pointer)
    is_own = written.span and written.span.value_at(place) == holder.value_at(place)
    return f"the span's {place}" if is_own else f"{place} of {holder.label}"


def _is_disguised(leak: Leak) -> bool:
    inside = within_block(leak.path)
    if not inside or not leak.requirement.startswith("OTEL-NO-"):
        return False
    return tier_of(steps_of(inside)[-1], "block") is Tier.UNLISTED
