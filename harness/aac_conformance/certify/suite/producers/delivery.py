"""Delivering a scenario through the op that a producer speaks: whole to export, or a span at a time to produce."""

import re
from dataclasses import dataclass
from functools import cached_property

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan, settings_of
from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.profile.canonical import JsonObject, utf8
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.verifier import Verification, verify_each

# Longer than a bare signature, which some ledgers keep in the same member.
_ENVELOPE = re.compile(r"(?:[0-9a-fA-F]{2}){65,}")


@dataclass(eq=False)
class Written:
    """A Capsule that came back, with the spans that it may be for."""

    text: str
    exchange: Exchange
    candidates: list[SentSpan]
    span: SentSpan | None  # The one that it is for, where that is certain.
    verification: Verification

    @property
    def capsule(self) -> JsonObject:
        return self.verification.capsule

    @cached_property
    def block(self) -> JsonObject | None:
        return next((block for block in self.verification.blocks.values() if isinstance(block, dict)), None)

    @property
    def is_import(self) -> bool:
        return is_backfilled(self.capsule)

    @property
    def is_boundary(self) -> bool:
        """Whether it only marks the start of an epoch."""
        if part(self.capsule, "disposition").get("verdict_class") == "epoch_boundary":
            return True
        return self.verification.relation == "epoch_opens" and "effect" not in self.capsule

    @cached_property
    def envelope(self) -> str | None:
        """In hex: from the reply, or from the member `signature`, where ledgers keep it."""
        signature = self.capsule.get("signature")
        in_capsule = signature if isinstance(signature, str) and _ENVELOPE.fullmatch(signature) else None
        return self.exchange.reply.get("envelope") or in_capsule


@dataclass
class Ledger:
    capsules: list[Written]
    exchanges: dict[SentSpan, Exchange]  # The exchange in which each span was sent.


def written_from(texts: list[str], exchange: Exchange, base: Base) -> list[Written]:
    """The Capsules of a ledger, not yet matched to their spans."""
    results = verify_each(list(map(utf8, texts)), base)
    return [Written(text, exchange, [], None, result) for text, result in zip(texts, results, strict=True)]


def deliver(case: Case, scenario: Scenario) -> Dialogue[Ledger]:
    requests = _requests(case, scenario)
    prelude = _requests(case, scenario.prelude) if scenario.prelude else []
    exchanges = (yield from case.exchange(prelude + requests))[len(prelude) :]
    if case.via == "export":
        [exchange] = exchanges
        return Ledger(
            written_from(exchange.reply["capsules"], exchange, case.base), dict.fromkeys(scenario.spans, exchange)
        )
    by_span = dict(zip(scenario.spans, exchanges, strict=True))
    capsules = [
        Written(text, exchange, [sent], sent, verify_each([utf8(text)], case.base)[0])
        for sent, exchange in by_span.items()
        if (text := exchange.reply.get("capsule")) is not None
    ]
    return Ledger(capsules, by_span)


def _requests(case: Case, scenario: Scenario) -> list[Request]:
    if case.via == "export":
        return [scenario.request]
    return [_produce_request(sent, scenario) for sent in scenario.spans]


def _produce_request(sent: SentSpan, scenario: Scenario) -> Request:
    request: Request = {"span": sent.span, **settings_of(scenario.request)}
    if sent.backfill:
        request["backfill"] = sent.backfill
    return request
