"""Delivering a scenario through the op that a producer speaks: whole to export, or a span at a time to produce."""

import re
from dataclasses import dataclass
from functools import cached_property

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan, settings_of
from aac_conformance.profile.assurance import part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.verifier import Verification, verify

# Longer than a bare signature, which some ledgers keep in the same member.
_ENVELOPE = re.compile(r"(?:[0-9a-fA-F]{2}){65,}")


@dataclass(eq=False)
class Written:
    """A Capsule that came back, with the spans that it may be for."""

    text: str
    exchange: Exchange
    candidates: list[SentSpan]
    span: SentSpan | None  # The one that it is for, where that is certain.
    base: Base

    @cached_property
    def verification(self) -> Verification:
        return verify(self.text, base=self.base)

    @property
    def capsule(self) -> JsonObject:
        return self.verification.capsule

    @cached_property
    def block(self) -> JsonObject | None:
        return next((block for block in self.verification.blocks.values() if isinstance(block, dict)), None)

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


def deliver(case: Case, scenario: Scenario) -> Dialogue[Ledger]:
    requests = _requests(case, scenario)
    prelude = _requests(case, scenario.prelude) if scenario.prelude else []
    exchanges = (yield from case.exchange(prelude + requests))[len(prelude) :]
    if case.via == "export":
        [exchange] = exchanges
        capsules = [Written(text, exchange, [], None, case.base) for text in exchange.reply["capsules"]]
        return Ledger(capsules, dict.fromkeys(scenario.spans, exchange))
    by_span = dict(zip(scenario.spans, exchanges, strict=True))
    capsules = [
        Written(text, exchange, [sent], sent, case.base)
        for sent, exchange in by_span.items()
        if (text := exchange.reply.get("capsule")) is not None
    ]
    return Ledger(capsules, by_span)


def outlives_requests(case: Case) -> bool:
    """Whether the producer keeps its state from one request to the next."""
    return case.via == "produce" or case.implementation.get("driver") == "otlp"


def _requests(case: Case, scenario: Scenario) -> list[Request]:
    if case.via == "export":
        return [scenario.request]
    return [_produce_request(sent, scenario) for sent in scenario.spans]


def _produce_request(sent: SentSpan, scenario: Scenario) -> Request:
    request: Request = {"span": sent.span, **settings_of(scenario.request)}
    if sent.backfill:
        request["backfill"] = sent.backfill
    return request
