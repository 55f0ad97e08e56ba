"""Whether an effect's digests are over the span's own request and response."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import OPERATION, Scenario, SentSpan
from aac_conformance.profile.assurance import is_sha256, part
from aac_conformance.profile.block import digest_of
from aac_conformance.profile.canonical import JsonObject, canonical_bytes, parse, utf8
from aac_conformance.profile.findings import Refused
from aac_conformance.support.pointer import child

_REQUEST = ("gen_ai.tool.call.arguments", "gen_ai.input.messages")
_RESPONSE = ("gen_ai.tool.call.result", "gen_ai.output.messages")
_DIGESTS_OF_NOTHING = {"0" * 64, *map(digest_of, ("", '""', "null", "{}", "[]"))}


class Payload(NamedTuple):
    sent: SentSpan
    name: str


class Payloads:
    """The requests and responses in a scenario's spans."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def faults(self, capsule: JsonObject, sent: SentSpan) -> Iterator[Fault]:
        effect = part(capsule, "effect")
        if effect.get("status") == "dispatched" or "request_digest" in effect:
            yield from self._request_faults(effect.get("request_digest"), sent)
        if effect.get("status") == "confirmed" and is_sha256(effect.get("response_digest")):
            yield from self._response_faults(effect["response_digest"], sent)

    def _request_faults(self, carried: Any, sent: SentSpan) -> Iterator[Fault]:
        path, own = "/effect/request_digest", _lawful_digests(sent, _REQUEST)
        if is_sha256(carried):
            if carried in own:
                return
            if other := self._mistaken_for(carried, sent, _REQUEST):
                yield Fault("BASE-TRUE-TO-ACTION", path, f"is the digest of {other}", "that of the span's request")
        if own:
            digest, name = next(iter(own.items()))
            how = "is missing, though the span holds" if carried is None else "is not over the canonical form of"
            yield Fault("BASE-REQUEST-DIGEST", path, f"{how} {name}", digest, child("/attributes", name))

    def _response_faults(self, carried: str, sent: SentSpan) -> Iterator[Fault]:
        path, own = "/effect/response_digest", _lawful_digests(sent, _RESPONSE)
        if carried in own:
            return
        other = self._mistaken_for(carried, sent, _RESPONSE)
        if carried in _DIGESTS_OF_NOTHING:
            other = "an empty value"
        digest, name = next(iter(own.items()), ("", ""))
        expected, source = (digest, child("/attributes", name)) if own else ("the status dispatched", "")
        if other:
            yield Fault("BASE-OBSERVED-RESPONSE", path, f"is the digest of {other}", expected, source)
        else:
            # The producer may have seen the response elsewhere, or wrapped it in a structure of its own.
            message = f"is not over the canonical form of {name}" if own else "confirms a span that holds no response"
            yield Fault("BASE-OBSERVED-RESPONSE", path, message, expected, source, is_certain=False)

    def _mistaken_for(self, carried: str, sent: SentSpan, wanted: tuple[str, ...]) -> str | None:
        """What the digest is really of, if that cannot be the wanted payload of this span."""
        payloads = self._by_digest.get(carried, [])
        if not payloads or any(_may_serve(payload, sent, wanted) for payload in payloads):
            return None
        other, name = payloads[0]
        return name if other.action == sent.action else f"{name} of {other.label}"

    @cached_property
    def _by_digest(self) -> dict[str, list[Payload]]:
        found: dict[str, list[Payload]] = {}
        for sent in self._scenario.spans_and_prelude:
            for name in sent.attributes.keys() & {*_REQUEST, *_RESPONSE}:
                value = sent.attributes[name]
                for digest in {*_json_digests(value), digest_of(str(value))}:
                    found.setdefault(digest, []).append(Payload(sent, name))
        return found


def _may_serve(payload: Payload, sent: SentSpan, wanted: tuple[str, ...]) -> bool:
    """An agent's request or response may be that of a model call in its trace, and the other way round."""
    other = payload.sent
    if other.action == sent.action:
        return payload.name in wanted
    is_same_trace = other.span["trace_id"] == sent.span["trace_id"]
    is_same_operation = other.attributes.get(OPERATION) == sent.attributes.get(OPERATION)
    return is_same_trace and not (is_same_operation or sent.executes_a_tool)


def _lawful_digests(sent: SentSpan, names: tuple[str, ...]) -> dict[str, str]:
    """The attribute by digest, with the preferred digest first."""
    present = [name for name in names if name in sent.attributes]
    return {digest: name for name in present for digest in _json_digests(sent.attributes[name])}


def _json_digests(value: Any) -> list[str]:
    """JSON text in an attribute may be taken as the value that it spells, or as a string."""
    texts = [value, json.dumps(value)] if isinstance(value, str) else [json.dumps(value)]
    digests = []
    for text in texts:
        # Text that is not JSON, or that holds a float, has no canonical form.
        with suppress(Refused, KeyError):
            parsed = parse(utf8(f'{{"value":{text}}}'))["value"]
            digests.append(sha256(canonical_bytes(parsed)).hexdigest())
    return digests
