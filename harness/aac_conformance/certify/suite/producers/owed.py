"""Whether every span that is owed a Capsule has one.

A span that executes a tool is owed one. A producer may decline other kinds, but not for being awkward: if it seals a
plain span of the same kind, it owes this one too.
"""

from collections import defaultdict

from aac_conformance.certify.adapters.protocol import Span
from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.producers.delivery import Ledger, Written, deliver
from aac_conformance.certify.suite.producers.faults import Fault, is_first_of_its_level, report_fault
from aac_conformance.certify.suite.producers.matching import capsules_by_action, match_capsules
from aac_conformance.certify.suite.producers.scenario import OPERATION, Scenario, SentSpan, settings_of
from aac_conformance.support.text import plural

# What a producer may go by in choosing the kinds of span that it seals.
_KIND_ATTRIBUTES = (OPERATION, "gen_ai.provider.name", "gen_ai.request.model", "gen_ai.agent.name")
_HTTP_METHOD = "http.request.method"


def check_owed(case: Case, scenario: Scenario, ledger: Ledger) -> Dialogue[None]:
    capsules_of = capsules_by_action(ledger.capsules)
    spans = list({sent.action: sent for sent in reversed(scenario.spans) if not sent.malformed}.values())[::-1]
    # Spans that share their candidates need as many Capsules as there are of them.
    sharing: dict[tuple[Written, ...], list[SentSpan]] = defaultdict(list)
    for sent in spans:
        if sent.executes_a_tool:
            sharing[tuple(capsules_of[sent.action])].append(sent)
    for capsules, group in sharing.items():
        _check_count(case, ledger, group, capsules)
    declined = [sent for sent in spans if not sent.executes_a_tool and not capsules_of[sent.action]]
    if declined:
        for sent in (yield from _with_sealed_twins(case, scenario, declined)):
            _report_missing(case, ledger, sent, ", though a plainer span of its kind was sealed")


def _check_count(case: Case, ledger: Ledger, group: list[SentSpan], capsules: tuple[Written, ...]) -> None:
    if not capsules:
        for sent in group:
            _report_missing(case, ledger, sent)
        return
    # Capsules that carry one pair of ids are for one action.
    count = len({_carried_ids(written) for written in capsules})
    if count < len(group):
        message = f"{plural(len(group), 'tool span')}, among them {group[-1].label}, have Capsules for only {count}."
        case.add_problem("OTEL-PRODUCE", "must", message, "a Capsule for each", str(count), source=group[-1].pointer)
    elif len({str(written.capsule.get("action_id")) for written in capsules}) < len({sent.call for sent in group}):
        fault = Fault("BASE-ACTION-ID", "/action_id", f"is shared between some of {plural(len(group), 'tool call')}")
        report_fault(case, capsules[-1], fault)


def _carried_ids(written: Written) -> str:
    block = written.block
    return f"{block.get('trace_id')} {block.get('span_id')}" if block else written.text


def _with_sealed_twins(case: Case, scenario: Scenario, declined: list[SentSpan]) -> Dialogue[list[SentSpan]]:
    twins = Scenario(
        {"batches": [{"spans": [_plain_twin(sent.span) for sent in declined]}], **settings_of(scenario.request)},
        canaries=[],
        is_single=False,
    ).with_new_ids("twins")
    ledger = yield from deliver(case, twins)
    if case.via == "export":
        match_capsules(ledger.capsules, twins)
    sealed = {written.span for written in ledger.capsules}
    return [sent for sent, twin in zip(declined, twins.spans, strict=True) if twin in sealed]


def _plain_twin(span: Span) -> Span:
    twin = span.copy()
    for member in ("status", "events", "links", "baggage", "tracestate"):
        twin.pop(member, None)  # type: ignore[misc]
    twin["trace_flags"] = "01"
    kept = (*_KIND_ATTRIBUTES, _HTTP_METHOD)
    twin["attributes"] = {name: value for name, value in span["attributes"].items() if name in kept}
    return twin


def _report_missing(case: Case, ledger: Ledger, sent: SentSpan, reason: str = "") -> None:
    exchange = ledger.exchanges[sent]
    if is_first_of_its_level(case, "must"):
        case.evidence = exchange
    refusal = exchange.reply.get("refused")
    got = f"refused: {refusal}" if refusal else f"{plural(len(ledger.capsules), 'Capsule')}, and none for this span"
    if sent.pointer:
        message = f"No Capsule came back for {sent.label}{reason}."
    else:
        message = f"{case.vector['shows']} No Capsule came back{reason}."
    requirement = "BASE-EVERY-VERDICT" if sent.failed else "OTEL-PRODUCE"
    case.add_problem(requirement, "must", message, "a Capsule with a block", got, source=sent.pointer or None)
