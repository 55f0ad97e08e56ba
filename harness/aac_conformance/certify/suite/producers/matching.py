"""Which span each Capsule of a ledger is for.

The block's span id says so, in clear or as a common digest. Pairwise ids cannot be recomputed, so such a Capsule is
matched by the block's other fields and its time, and may still have several candidates. The ledger's order is never
used, since any order is lawful.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aac_conformance.certify.suite.producers.block import attributes_for, count_untrue_facts, facts_of
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import Action, Scenario, SentSpan
from aac_conformance.certify.suite.producers.times import is_during, seconds_of
from aac_conformance.privacy.digests import digests
from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.pointer import child
from aac_conformance.support.text import quote

_SHORTEST_ID = 16
_MOST_TOLD_APART_BY_TIME = 100  # In a burst it would take quadratic time.
_FACTS = ("trace_flags", "tracestate_digest", "span_name", "resource", "semconv")


class KnownIds:
    """The scenario's ids, by each form in which anyone could recognise them."""

    def __init__(self, scenario: Scenario) -> None:
        self._ids = set(scenario.ids())
        self._by_usual_form = {form: known for known in self._ids for form in (known, digest_of(known))}

    def id_for(self, carried: object) -> str | None:
        """The id that a Capsule's value gives, in clear or as an unkeyed digest."""
        if not isinstance(carried, str):
            return None
        return self._by_usual_form.get(carried) or self._by_other_digest.get(carried[:_SHORTEST_ID])

    @cached_property
    def _by_other_digest(self) -> dict[str, str]:
        return {digest[:_SHORTEST_ID]: known for known in self._ids for digest in digests(known)}


class Candidates(NamedTuple):
    """What is known of the spans that a Capsule may be for."""

    actions: frozenset[Action]
    calls: frozenset[tuple[str, str]]
    trace_ids: frozenset[str]
    modes: frozenset[bool]  # For each delivery, whether it was an import.
    ids: frozenset[tuple[str, object]]  # Each id, with the name of its field.


class Matches:
    """A ledger whose Capsules have their candidates.

    Thousands of Capsules with pairwise ids may share one list of thousands of candidates, so each list is read once.
    """

    def __init__(self, capsules: list[Written]) -> None:
        self.capsules = capsules
        self._sharing: dict[int, list[Written]] = defaultdict(list)
        for written in capsules:
            self._sharing[id(written.candidates)].append(written)
        self._summaries: dict[int, Candidates] = {}

    def candidates_of(self, written: Written) -> Candidates:
        spans = written.candidates
        if id(spans) not in self._summaries:
            self._summaries[id(spans)] = Candidates(
                frozenset([sent.action for sent in spans]),
                frozenset([sent.call for sent in spans]),
                frozenset([sent.span["trace_id"] for sent in spans]),
                frozenset([bool(sent.backfill) for sent in spans]),
                frozenset([(name, sent.span.get(name)) for sent in spans for name in ID_FIELDS]),
            )
        return self._summaries[id(spans)]

    def groups_for(self, action: Action) -> list[list[Written]]:
        """The Capsules that may be for the action, grouped by the candidates that they share."""
        return self._groups_by_action.get(action, [])

    def are_different_calls(self, one: Written, other: Written) -> bool:
        """Whether they are for different tool calls, whichever of their candidates they are for."""
        return have_nothing_in_common(self.candidates_of(one).calls, self.candidates_of(other).calls)

    @cached_property
    def _groups_by_action(self) -> dict[Action, list[list[Written]]]:
        found = defaultdict(list)
        for group in self._sharing.values():
            for action in {sent.action for sent in group[0].candidates}:
                found[action].append(group)
        return found


def have_nothing_in_common(one: frozenset[object], other: frozenset[object]) -> bool:
    return bool(one and other) and one is not other and one.isdisjoint(other)


def match_capsules(capsules: list[Written], scenario: Scenario, sealed_after: float) -> None:
    """Fill in the candidates of each Capsule that has none, and its span where that is certain.

    `sealed_after` is the earliest time at which the producer's own clock could have stamped a Capsule.
    """
    matcher = _Matcher(scenario)
    times = [seconds_of(written.capsule.get("timestamp")) for written in capsules]
    capsules_at = Counter(times)
    for written, time in zip(capsules, times, strict=True):
        if written.block is not None and not written.candidates:
            written.candidates = matcher.candidates(written.block)
            # A time that is that of sealing, rounded, or carried over from another Capsule may fall in another span.
            if time and time < sealed_after and time % 5 and capsules_at[time] == 1:
                written.candidates = _running_at(time, written.candidates)
            written.span = _only_span(written)
    # A Capsule that shares its action_id with a matched one is a further Capsule of that action.
    taken = {str(written.capsule.get("action_id")) for written in capsules if written.candidates}
    blockless = [
        written
        for written in capsules
        if not (written.candidates or written.is_boundary) and str(written.capsule.get("action_id")) not in taken
    ]
    if not blockless:
        return
    matches = Matches(capsules)
    uncovered = [sent for sent in scenario.spans if not matches.groups_for(sent.action)]
    for written in blockless:
        written.candidates = uncovered
    # A Capsule with no block may be for no span at all. We assume that it has one only if an owed span lacks its own.
    if len(blockless) == 1 and all(sent.is_owed for sent in uncovered):
        blockless[0].span = _only_span(blockless[0])


class _Matcher:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._by_span_id: dict[str | None, list[SentSpan]] = defaultdict(list)
        for sent in scenario.spans:
            self._by_span_id[sent.span["span_id"]].append(sent)
        self._by_facts: dict[str, list[SentSpan]] = {}

    def candidates(self, block: JsonObject) -> list[SentSpan]:
        if len(self._scenario.spans) == 1:
            return self._scenario.spans
        named = self._by_span_id.get(self._scenario_ids.id_for(block.get("span_id")), [])
        if len(named) == 1:
            return named
        trace_id = self._scenario_ids.id_for(block.get("trace_id"))
        if named:
            return _best_fitting(block, trace_id, [[sent] for sent in named])
        facts = repr([trace_id, "parent_span_id" in block, *(block.get(name) for name in _FACTS)])
        if facts not in self._by_facts:
            self._by_facts[facts] = _best_fitting(block, trace_id, self._groups_of_alike_spans)
        return self._by_facts[facts]

    @cached_property
    def _scenario_ids(self) -> KnownIds:
        return KnownIds(self._scenario)

    @cached_property
    def _groups_of_alike_spans(self) -> list[list[SentSpan]]:
        """Spans that differ only in their ids and times are compared once, which keeps a large batch quick."""
        groups = defaultdict(list)
        for sent in self._scenario.spans:
            groups[repr(facts_of(sent))].append(sent)
        return list(groups.values())


def _best_fitting(block: JsonObject, trace_id: str | None, groups: list[list[SentSpan]]) -> list[SentSpan]:
    if trace_id:
        in_trace = ([sent for sent in group if sent.span["trace_id"] == trace_id] for group in groups)
        groups = list(filter(None, in_trace)) or groups
    # A block that fits no span is wrong whichever it is for, and the closest span gives the clearest message.
    untrue = [count_untrue_facts(block, group[0]) for group in groups]
    fewest = min(untrue, default=0)
    return [sent for group, count in zip(groups, untrue, strict=True) if count == fewest for sent in group]


def _running_at(time: int, candidates: list[SentSpan]) -> list[SentSpan]:
    """The one candidate that was running at that time, if there is only one. Otherwise all of them."""
    if not 1 < len(candidates) <= _MOST_TOLD_APART_BY_TIME:
        return candidates
    running = [sent for sent in candidates if is_during(time, sent)]
    return running if len(running) == 1 else candidates


def _only_span(written: Written) -> SentSpan | None:
    """The Capsule's span, or None if it is uncertain. If the span was sent twice, the delivery that fits best."""
    spans = written.candidates
    if not spans or any(sent.action != spans[0].action for sent in spans):
        return None
    if len(spans) == 1:
        return spans[0]
    same_mode = [sent for sent in spans if bool(sent.backfill) == is_backfilled(written.capsule)]
    batch = part(written.capsule, "provenance_mode").get("import_batch")
    same_import = [sent for sent in same_mode if sent.backfill and sent.backfill["import_batch"] == batch]
    return (same_import or same_mode or spans)[0]


class StandIns:
    """The keyed digests and pairwise ids of one ledger. We cannot recompute them, but each stands for one value."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._true_value_of: dict[str, str] = {}

    def faults(self, written: Written, sent: SentSpan) -> Iterator[Fault]:
        for root, block in written.verification.blocks.items():
            for path, carried, true in _stand_ins_in(block, sent):
                stands_for = self._ids.id_for(carried) or self._digested.get(carried)
                stands_for = stands_for or self._true_value_of.setdefault(carried, true)
                if stands_for != true:
                    message = f"stands for {quote(stands_for)}, which is not this span's value"
                    yield Fault("OTEL-TRUE-TO-SPAN", root + path, message, f"{quote(true)}, or a stand-in for it")

    def foreign_ids(self, written: Written, candidates: Candidates) -> Iterator[Fault]:
        """For a Capsule whose span is not certain: ids that are known to belong to none of its candidates."""
        for root, block in written.verification.blocks.items():
            for name in ID_FIELDS:
                stands_for = self._ids.id_for(block.get(name)) if isinstance(block, dict) else None
                if stands_for and (name, stands_for) not in candidates.ids:
                    message = f"stands for {stands_for}, which is not the {name} of a span that the block fits"
                    yield Fault("OTEL-TRUE-TO-SPAN", f"{root}/{name}", message)

    def can_be_joined(self, written: Written) -> bool:
        """Whether someone who holds the spans, and no key, can find the Capsule's span from its block."""
        return written.block is not None and self._ids.id_for(written.block.get("span_id")) is not None

    @cached_property
    def _ids(self) -> KnownIds:
        return KnownIds(self._scenario)

    @cached_property
    def _digested(self) -> dict[str, str]:
        spans = [sent.span for sent in self._scenario.spans_and_prelude]
        values = (value for span in spans for value in (span["name"], *span["attributes"].values()))
        return {digest_of(text): text for text in {value for value in values if isinstance(value, str)}}


def _stand_ins_in(block: JsonObject, sent: SentSpan) -> Iterator[tuple[str, str, str]]:
    """The path, the stand-in and the true value, wherever the block has neither the value nor its SHA-256."""
    if not isinstance(block, dict):
        return
    members = {name: sent.span.get(name) for name in ID_FIELDS if name not in sent.malformed}
    members["span_name"] = sent.span["name"]
    for root, carried, true in (
        ("", block, members),
        ("/semconv", part(block, "semconv"), attributes_for("semconv", sent)),
    ):
        for name, value in carried.items():
            own = true.get(name)
            is_text = isinstance(own, str) and isinstance(value, str) and len(value) >= _SHORTEST_ID
            if is_text and value != own and value != digest_of(str(own)):
                yield child(root, name), value, str(own)
