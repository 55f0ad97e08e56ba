"""Which span each Capsule of a ledger is for.

The block's span id says so, in clear or as a common digest. A pairwise id does not, so every span that the rest of
the block is true to stays a candidate. Order in the ledger is never used, since any order is lawful.
"""

import json
from collections import defaultdict
from functools import cached_property

from aac_conformance.certify.suite.producers.block_truth import count_untrue_facts, facts_of
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.scenario import Action, Scenario, SentSpan
from aac_conformance.privacy.digests import digests
from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.profile.block import digest_of
from aac_conformance.profile.canonical import JsonObject

_SHORTEST_ID = 16


class KnownIds:
    """The scenario's ids, by each form in which anyone could recognise them."""

    def __init__(self, scenario: Scenario) -> None:
        self._ids = set(scenario.ids())
        self._by_usual_form = {form: known for known in self._ids for form in (known, digest_of(known))}

    def behind(self, carried: object) -> str | None:
        if not isinstance(carried, str):
            return None
        return self._by_usual_form.get(carried) or self._by_other_digest.get(carried[:_SHORTEST_ID])

    @cached_property
    def _by_other_digest(self) -> dict[str, str]:
        return {digest[:_SHORTEST_ID]: known for known in self._ids for digest in digests(known)}


def match_capsules(capsules: list[Written], scenario: Scenario) -> None:
    """Fill in the candidates of each Capsule, and its span where that is certain."""
    matcher = _Matcher(scenario)
    for written in capsules:
        if written.block is not None:
            written.candidates = matcher.candidates(written.block)
            written.span = _only_action(written)
    covered = {sent.action for written in capsules for sent in written.candidates}
    uncovered = [sent for sent in scenario.spans if sent.action not in covered]
    # One that shares its action_id with a matched Capsule is a further Capsule of that action.
    taken = {str(written.capsule.get("action_id")) for written in capsules if written.candidates}
    blockless = [
        written
        for written in capsules
        if written.block is None and not written.is_boundary and str(written.capsule.get("action_id")) not in taken
    ]
    for written in blockless:
        written.candidates = uncovered
        # It could be a record of the pipeline's own, unless a span that is owed a Capsule has no other.
        if len(blockless) == 1 and all(sent.executes_a_tool and not sent.malformed for sent in uncovered):
            written.span = _only_action(written)


def capsules_by_action(capsules: list[Written]) -> dict[Action, list[Written]]:
    """Those that may be for each action."""
    found = defaultdict(list)
    for written in capsules:
        for action in {sent.action for sent in written.candidates}:
            found[action].append(written)
    return found


class _Matcher:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._by_span_id: dict[str | None, list[SentSpan]] = defaultdict(list)
        for sent in scenario.spans:
            self._by_span_id[sent.span["span_id"]].append(sent)

    def candidates(self, block: JsonObject) -> list[SentSpan]:
        if len(self._scenario.spans) == 1:
            return self._scenario.spans
        named = self._by_span_id.get(self._known.behind(block.get("span_id")), [])
        if len(named) == 1:
            return named
        trace_id = self._known.behind(block.get("trace_id"))
        groups = [[sent] for sent in named] or self._lookalikes
        if trace_id:
            in_trace = ([sent for sent in group if sent.span["trace_id"] == trace_id] for group in groups)
            groups = list(filter(None, in_trace)) or groups
        # If it is true to none, it is at fault whichever it is for, and the closest gives the clearest message.
        untrue = [count_untrue_facts(block, group[0]) for group in groups]
        fewest = min(untrue, default=0)
        return [sent for group, count in zip(groups, untrue, strict=True) if count == fewest for sent in group]

    @cached_property
    def _known(self) -> KnownIds:
        return KnownIds(self._scenario)

    @cached_property
    def _lookalikes(self) -> list[list[SentSpan]]:
        """Spans that differ only in their ids are compared once, which keeps a large batch quick."""
        groups = defaultdict(list)
        for sent in self._scenario.spans:
            groups[json.dumps(facts_of(sent))].append(sent)
        return list(groups.values())


def _only_action(written: Written) -> SentSpan | None:
    """Of a span that was sent more than once, the delivery that the Capsule says it is from."""
    if len({sent.action for sent in written.candidates}) != 1:
        return None
    alike = [sent for sent in written.candidates if bool(sent.backfill) == is_backfilled(written.capsule)]
    batch = part(written.capsule, "provenance_mode").get("import_batch")
    same_import = [sent for sent in alike if sent.backfill and sent.backfill["import_batch"] == batch]
    return (same_import or alike or written.candidates)[0]
