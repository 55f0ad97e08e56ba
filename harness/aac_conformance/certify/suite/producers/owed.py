"""Whether every span that is owed a Capsule has one. See reading P2."""

from collections import defaultdict
from collections.abc import Iterator

from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.producers.delivery import Ledger, Written
from aac_conformance.certify.suite.producers.faults import (
    Fault,
    has_enough,
    is_first_of_its_level,
    level_in,
    report_fault,
)
from aac_conformance.certify.suite.producers.matching import Matches
from aac_conformance.certify.suite.producers.scenario import OPERATION, TOOL_NAME, Scenario, SentSpan
from aac_conformance.support.text import plural

# The attributes by which a producer may choose which kinds of span it seals.
_KIND_ATTRIBUTES = (OPERATION, TOOL_NAME, "gen_ai.provider.name", "gen_ai.request.model", "gen_ai.agent.name")


def check_owed(case: Case, scenario: Scenario, ledger: Ledger, matches: Matches) -> None:
    spans = list({sent.action: sent for sent in reversed(scenario.spans) if not sent.malformed}.values())[::-1]
    # Group spans that match the same Capsules: each group needs as many Capsules as it has spans.
    sharing: dict[tuple[int, ...], list[SentSpan]] = defaultdict(list)
    for sent in spans:
        if sent.is_owed:
            sharing[tuple(map(id, matches.groups_for(sent.action)))].append(sent)
    for group in sharing.values():
        capsules = [written for capsules in matches.groups_for(group[0].action) for written in capsules]
        _check_count(case, ledger, group, capsules)
    declined = [sent for sent in spans if not (sent.is_owed or matches.groups_for(sent.action))]
    for sent in _declined_for_their_values(declined, ledger):
        _report_missing(case, ledger, sent, "OTEL-KINDS-ALIKE", ", though a plainer span of its kind was sealed")
    for sent in declined:
        if sent.executes_a_tool:
            _report_missing(case, ledger, sent, "OTEL-READS-SEALED")


def _check_count(case: Case, ledger: Ledger, spans: list[SentSpan], capsules: list[Written]) -> None:
    if not capsules:
        for sent in spans:
            _report_missing(case, ledger, sent, "BASE-EVERY-VERDICT" if sent.failed else "OTEL-PRODUCE")
    elif len(spans) == 1:
        return
    # Capsules that carry the same two ids are for one action.
    elif (count := len({_carried_ids(written) for written in capsules})) < len(spans):
        message = f"{plural(len(spans), 'tool span')}, among them {spans[-1].label}, have Capsules for only {count}."
        case.add_problem("OTEL-PRODUCE", "must", message, "a Capsule for each", str(count), source=spans[-1].pointer)
    elif len({str(written.capsule.get("action_id")) for written in capsules}) < len({sent.call for sent in spans}):
        fault = Fault("BASE-ACTION-ID", "/action_id", f"is shared between some of {plural(len(spans), 'tool call')}")
        report_fault(case, capsules[-1], fault)


def _carried_ids(written: Written) -> str:
    block = written.block
    return f"{block.get('trace_id')} {block.get('span_id')}" if block else written.text


def _declined_for_their_values(declined: list[SentSpan], ledger: Ledger) -> Iterator[SentSpan]:
    """A producer may decline a kind of span. If it seals a plain span of that kind, it owes the others too."""
    if declined:
        sealed = (written.span for written in ledger.capsules if written.span and not written.is_boundary)
        kinds = {_kind_of(sent) for sent in sealed if _is_plain(sent)}
        yield from (sent for sent in declined if OPERATION in sent.attributes and _kind_of(sent) in kinds)


def _kind_of(sent: SentSpan) -> str:
    span = sent.span
    place = (span["trace_id"], span.get("parent_span_id"), span.get("kind"), span["name"], bool(sent.backfill))
    return repr([place, [sent.attributes.get(name) for name in _KIND_ATTRIBUTES]])


def _is_plain(sent: SentSpan) -> bool:
    return not (sent.failed or sent.span.get("events") or sent.attributes.keys() - _KIND_ATTRIBUTES)


def _report_missing(case: Case, ledger: Ledger, sent: SentSpan, requirement: str, reason: str = "") -> None:
    level = level_in(case, requirement)
    if level is None or has_enough(case, requirement, level):
        return
    exchange = ledger.exchanges[sent]
    if is_first_of_its_level(case, level):
        case.evidence = exchange
    refusal = exchange.reply.get("refused")
    got = f"refused: {refusal}" if refusal else f"{plural(len(ledger.capsules), 'Capsule')}, and none for this span"
    if sent.pointer:
        message = f"No Capsule came back for {sent.label}{reason}."
    else:
        message = f"{case.vector['shows']} No Capsule came back{reason}."
    case.add_problem(requirement, level, message, "a Capsule with a block", got, source=sent.pointer or None)
