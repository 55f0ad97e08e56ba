"""Whether an effect's digests are over the span's own request and response. See reading P24."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from aac_conformance.certify.adapters.protocol import special_value
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import OPERATION, Scenario, SentSpan
from aac_conformance.certify.suite.producers.values import as_value
from aac_conformance.profile.assurance import is_sha256, part
from aac_conformance.profile.block import digest_of
from aac_conformance.profile.canonical import JsonObject, payload_digest, utf8
from aac_conformance.profile.findings import Refused
from aac_conformance.support.pointer import child

_REQUEST = ("gen_ai.tool.call.arguments", "gen_ai.input.messages")
_RESPONSE = ("gen_ai.tool.call.result", "gen_ai.output.messages")
_DIGESTS_OF_NOTHING = {"0" * 64, *map(digest_of, ("", '""', "null", "{}", "[]"))}
_OTHER_HASHES = ("sha3_256", "blake2s", "sha512")
# If two requests share this many first characters and have the same digest, the digest covers only their start.
_LONG_START = 100


class Payload(NamedTuple):
    sent: SentSpan
    name: str

    @property
    def value(self) -> Any:
        return self.sent.attributes[self.name]


class Payloads:
    """The requests and responses in a scenario's spans, and the digests that a ledger has for them."""

    def __init__(self, scenario: Scenario, capsules: list[Written]) -> None:
        self._scenario = scenario
        self._capsules = capsules
        self._first_with_digest: dict[tuple[str, str], Payload] = {}
        self._digests: dict[int, list[str]] = {}  # By the identity of a value, which many spans may share.

    def faults(self, capsule: JsonObject, sent: SentSpan) -> Iterator[Fault]:
        effect = part(capsule, "effect")
        if effect.get("status") == "dispatched" or "request_digest" in effect:
            yield from self._request_faults(effect.get("request_digest"), sent)
        if not is_sha256(response := effect.get("response_digest")):
            return
        if effect.get("status") == "confirmed":
            yield from self._response_faults(effect["response_digest"], sent)
        elif other := self._other_payload_behind(str(response), sent, _RESPONSE):
            message, expected = f"is the digest of {other}", "that of the span's response"
            yield Fault("BASE-TRUE-TO-ACTION", "/effect/response_digest", message, expected)

    def _request_faults(self, carried: Any, sent: SentSpan) -> Iterator[Fault]:
        path, own = "/effect/request_digest", self._lawful_digests(sent, _REQUEST)
        if is_sha256(carried):
            if carried in own:
                return
            if other := self._other_payload_behind(carried, sent, _REQUEST):
                yield Fault("BASE-TRUE-TO-ACTION", path, f"is the digest of {other}", "that of the span's request")
            elif carried not in _DIGESTS_OF_NOTHING and (twin := self._ignores_the_end(carried, sent)):
                message = f"is the same as for {twin.sent.label}, whose request ends differently"
                yield Fault("BASE-TRUE-TO-ACTION", path, message, "a digest of the whole request")
        if own:
            digest, name = next(iter(own.items()))
            how = "is missing, though the span holds" if carried is None else "is not over the canonical form of"
            yield Fault("BASE-REQUEST-DIGEST", path, f"{how} {name}", digest, child("/attributes", name))

    def _response_faults(self, carried: str, sent: SentSpan) -> Iterator[Fault]:
        path, own = "/effect/response_digest", self._lawful_digests(sent, _RESPONSE)
        if carried in own:
            return
        digest, name = next(iter(own.items()), ("", ""))
        expected, source = (digest, child("/attributes", name)) if own else ("the status dispatched", "")
        if mistake := self._wrong_response(carried, sent):
            yield Fault("BASE-OBSERVED-RESPONSE", path, mistake, expected, source)
        else:
            # The producer may have wrapped the response in a structure of its own, or found it under another name.
            message = f"is not over the canonical form of {name}" if own else "is not over any result that we know of"
            yield Fault("BASE-OBSERVED-RESPONSE", path, message, expected, source, is_certain=False)

    def _wrong_response(self, carried: str, sent: SentSpan) -> str | None:
        """Why the digest cannot be the canonical digest of the whole response, if that is plain."""
        payloads = _payloads_of(sent, _RESPONSE)
        if other := self._other_payload_behind(carried, sent, _RESPONSE):
            return f"is the digest of {other}"
        if carried in _DIGESTS_OF_NOTHING and not any(_is_empty(payload.value) for payload in payloads):
            return "is the digest of an empty value"
        if not payloads:
            is_unseen = sent.executes_a_tool and sent.span["trace_id"] not in self._traces_with_possible_results
            return "confirms a tool call whose trace holds no response" if is_unseen else None
        if form := _uncanonical_digests(payloads[0].value).get(carried):
            return f"is over {payloads[0].name} {form}, not over its canonical form"
        if twin := self._other_with_same_digest(carried, payloads[0]):
            return f"is the same as for {twin.sent.label}, whose response is different"
        if _form_of(payloads[0]) in self._forms_digested_rightly:
            return f"is not over the canonical form of {payloads[0].name}, as those of plainer responses are"
        return None

    def _ignores_the_end(self, carried: str, sent: SentSpan) -> Payload | None:
        """A different request that has the same digest, and the same long start."""
        for payload in _payloads_of(sent, _REQUEST)[:1]:
            twin = self._other_with_same_digest(carried, payload)
            if twin and str(twin.value)[:_LONG_START] == str(payload.value)[:_LONG_START]:
                return twin
        return None

    def _other_with_same_digest(self, carried: str, payload: Payload) -> Payload | None:
        """An earlier span's payload that has the same digest in the ledger, and another value."""
        first = self._first_with_digest.setdefault((payload.name, carried), payload)
        is_same = first.value == payload.value or as_value(first.value) == as_value(payload.value)
        return None if is_same else first

    def _other_payload_behind(self, carried: str, sent: SentSpan, wanted: tuple[str, ...]) -> str | None:
        """The payload that the digest is really of, if that cannot be the wanted payload of this span."""
        payloads = self._by_digest.get(carried, [])
        if not payloads or any(_may_serve(payload, sent, wanted) for payload in payloads):
            return None
        other, name = payloads[0]
        return name if other.action == sent.action else f"{name} of {other.label}"

    def _lawful_digests(self, sent: SentSpan, names: tuple[str, ...]) -> dict[str, str]:
        """The attribute by digest, with the preferred digest first."""
        return {digest: payload.name for payload in _payloads_of(sent, names) for digest in self._digests_of(payload)}

    def _digests_of(self, payload: Payload) -> list[str]:
        if id(payload.value) not in self._digests:
            self._digests[id(payload.value)] = _canonical_digests(payload.value)
        return self._digests[id(payload.value)]

    @cached_property
    def _by_digest(self) -> dict[str, list[Payload]]:
        found: dict[str, list[Payload]] = {}
        for sent in self._scenario.spans_and_prelude:
            for payload in _payloads_of(sent, _REQUEST) + _payloads_of(sent, _RESPONSE):
                for digest in {*self._digests_of(payload), digest_of(str(payload.value))} - _DIGESTS_OF_NOTHING:
                    found.setdefault(digest, []).append(payload)
        return found

    @cached_property
    def _forms_digested_rightly(self) -> set[tuple[str, type] | None]:
        """The forms of response that this producer digested canonically at least once.

        It evidently does not wrap those in a structure of its own, so its other digests of that form must be canonical
        too.
        """
        return {
            _form_of(payload)
            for written in self._capsules
            for payload in (_payloads_of(written.span, _RESPONSE) if written.span else ())
            if part(written.capsule, "effect").get("response_digest") in self._digests_of(payload)
        } - {None}

    @cached_property
    def _traces_with_possible_results(self) -> set[str]:
        """Frameworks keep results under many names, so any event or unlisted attribute may hold one."""
        return {
            sent.span["trace_id"]
            for sent in self._scenario.spans
            if sent.span.get("events") or sent.unlisted or _payloads_of(sent, _RESPONSE)
        }


def _payloads_of(sent: SentSpan, names: tuple[str, ...]) -> list[Payload]:
    """Under the GenAI names or, failing those, under the name that the span's framework uses."""
    if (found := [Payload(sent, name) for name in names if name in sent.attributes]) or not sent.unlisted:
        return found
    value = sent.by_convention.arguments if names is _REQUEST else sent.by_convention.result
    return [Payload(sent, name) for name, other in sent.unlisted.items() if other is value and value is not None][:1]


def _form_of(payload: Payload) -> tuple[str, type] | None:
    """Its name and type. None where producers may differ on what its value is, or where it has no canonical form."""
    value = as_value(payload.value)
    if isinstance(payload.value, str) and not isinstance(value, str):
        is_plain = len(_canonical_digests(payload.value)) == 2
    else:
        is_plain = bool(_canonical_digests(value)) and special_value(value) is None
    is_almost_json = isinstance(value, str) and not {"{", "[", '"'}.isdisjoint(payload.value[:2])
    return (payload.name, type(value)) if is_plain and not is_almost_json else None


def _may_serve(payload: Payload, sent: SentSpan, wanted: tuple[str, ...]) -> bool:
    """An agent's request or response may be that of a model call in its trace, and the other way round."""
    other = payload.sent
    if other.action == sent.action:
        return payload in _payloads_of(sent, wanted)
    is_same_trace = other.span["trace_id"] == sent.span["trace_id"]
    is_same_operation = other.attributes.get(OPERATION) == sent.attributes.get(OPERATION)
    return is_same_trace and not (is_same_operation or sent.executes_a_tool)


def _canonical_digests(value: Any) -> list[str]:
    """JSON text in an attribute may be taken as the value that it spells, or as a string."""
    digests = []
    # Text that is not JSON, and a value that holds a float or nests too deeply, have no canonical form.
    if isinstance(value, str):
        with suppress(Refused):
            digests.append(payload_digest(utf8(value)))
    with suppress(Refused, RecursionError):
        digests.append(payload_digest(utf8(json.dumps(value))))
    return digests


def _uncanonical_digests(value: Any) -> dict[str, str]:
    """The usual wrong ways to digest a value, each with its description.

    Empty for a value with floats or lone surrogates. It has no canonical form, so no spelling of it is plainly wrong.
    """
    spelt = as_value(value)
    if not _canonical_digests([spelt]):
        return {}
    canonical = _canonical_digests(spelt)
    forms = {value: "as raw text"} if isinstance(value, str) else {}
    layouts = ((",", ":"), (", ", ": "))
    for taken, sort, escape, separators in product((value, spelt), (True, False), (False, True), layouts):
        text = json.dumps(taken, sort_keys=sort, ensure_ascii=escape, separators=separators)
        forms.setdefault(text, "as ordinary JSON, with other spaces, escapes or order of keys")
    # Text with repeated keys is not strict JSON, but the value that a parser makes of it has a canonical form.
    found = {digest_of(text): form for text, form in forms.items() if digest_of(text) not in canonical}
    for text, name in product(forms, _OTHER_HASHES):
        found[hashlib.new(name, utf8(text)).hexdigest()[:64]] = f"with {name} in place of SHA-256"
    return found


def _is_empty(value: Any) -> bool:
    return as_value(value) in (None, "", {}, [])
