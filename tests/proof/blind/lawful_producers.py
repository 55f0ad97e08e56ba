"""Producers that differ as far as the readings allow."""

import base64 as _base64
import datetime as _datetime
import hmac as _hmac
import json as _json
import secrets as _secrets

import rfc8785 as _rfc8785
from cryptography.hazmat.primitives.asymmetric import ed25519 as _ed25519

from . import binding as _binding
from . import envelope as _envelope
from . import extension as _extension
from . import producer as _producer


class BareMinimum(_producer.Producer):
    """Writes two digested ids and nothing optional, under either policy."""

    features = ()

    def block(self):
        return {name: _binding.sha256(self.span[name]) for name in ("trace_id", "span_id")}

    def body(self):
        capsule = super().body()
        del capsule["effect"]
        capsule["assurance"]["effect_mode"] = "not_applicable"
        return capsule

    def reply(self, capsule):
        return {"capsule": self.canonical(capsule).decode()}


class PairwiseIds(_producer.Producer):
    """Writes keyed ids of the W3C lengths under the cautious policy."""

    key = _secrets.token_bytes(32)

    def handle(self, name, value):
        return _hmac.new(self.key, value.encode(), "sha256").hexdigest()[: len(value)] if self.cautious else value


class PairwiseIdsEverywhere(PairwiseIds):
    """Writes keyed ids of the W3C lengths under both policies, since clear is never required."""

    def handle(self, name, value):
        return _hmac.new(self.key, value.encode(), "sha256").hexdigest()[: len(value)]


class RandomIds(_producer.Producer):
    """Draws new correlation ids for each cautious Capsule."""

    def handle(self, name, value):
        return _secrets.token_hex(len(value) // 2) if self.cautious else value


class RandomMembers(_producer.Producer):
    """Adds nonces inside and outside the block, and signs with a new key each time."""

    def block(self):
        return {
            **super().block(),
            "urn:example:nonce": _secrets.token_hex(32),
            "com.example.lot": _secrets.randbelow(2),
        }

    def body(self):
        return {**super().body(), "com.example.salt": _base64.b64encode(_secrets.token_bytes(48)).decode()}

    def reply(self, capsule):
        key = _ed25519.Ed25519PrivateKey.generate()
        envelope = _envelope.sign(capsule["capsule_id"], key, order=(3, 4, 1))
        row = {**capsule, "signature": envelope, "key_id": key.public_key().public_bytes_raw().hex()}
        return {**super().reply(row), "envelope": envelope}


class NestedWithModel(_producer.Producer):
    """Nests the block, and moves the provider, model and decoding parameters to model_attestation."""

    def place(self, capsule, block):
        semconv = block["semconv"]
        moved = {"provider": "gen_ai.provider.name", "model_id": "gen_ai.request.model"}
        attestation = {member: semconv.pop(name) for member, name in moved.items() if name in semconv}
        if "gen_ai.response.model" in semconv:
            attestation["model_id"] = semconv.pop("gen_ai.response.model")
        if "gen_ai.request.temperature" in semconv:
            attestation["decoding"] = {"temperature": semconv.pop("gen_ai.request.temperature")}
        capsule["model_attestation"] = {**attestation, "compute_attestation": {_extension.KEY: block}}


class BothPaths(_producer.Producer):
    """Writes the same block at both paths."""

    def place(self, capsule, block):
        capsule[_extension.KEY] = block
        capsule["model_attestation"] = {"compute_attestation": {_extension.KEY: block}}


class EveryNumberAsText(_producer.Producer):
    """Writes every number as a decimal string, and pads fractions with a zero."""

    def value(self, value):
        return self.number(value) if type(value) is int else super().value(value)

    def number(self, value):
        text = super().number(value)
        return text + "0" if "." in text else text


class WholeFloatsAsIntegers(_producer.Producer):
    """Writes 1.0 as the integer 1, as a JavaScript program must, and drops arrays."""

    def value(self, value):
        return super().value(int(value) if isinstance(value, float) and value.is_integer() else value)

    def carried(self, name, value):
        return not isinstance(value, list) and super().carried(name, value)


class CommitsToContent(_producer.Producer):
    """Binds the arguments, the result and the status text by digest in the effect record."""

    def body(self):
        capsule = super().body()
        effect = capsule["effect"]
        for name in ("gen_ai.input.messages", "gen_ai.tool.call.arguments"):
            if name in self.attributes:
                effect["request_digest"] = _digest(self.attributes[name])
        if self.failed():
            effect["response_digest"] = _digest(self.span["status"].get("message", ""))
        elif "gen_ai.tool.call.result" in self.attributes:
            effect.update(status="confirmed", response_digest=_digest(self.attributes["gen_ai.tool.call.result"]))
            capsule["assurance"]["effect_mode"] = "confirmed"
        return capsule


def _digest(value):
    try:
        return _binding.sha256(_rfc8785.dumps(value))
    except ValueError:  # It has no canonical form.
        return _binding.sha256(_json.dumps(value, sort_keys=True).encode())


class CitesExportedSpan(_producer.Producer):
    """Points source_ref at a digest of the whole exported span."""

    def backfilled(self, backfill):
        block = super().backfilled(backfill)
        block["source_ref"]["digest"] = _digest(self.span)
        return block


class AssessedOnly(_producer.Producer):
    """Has no cautious policy, and refuses a span with a malformed id."""

    features = ("assessed_only", "backfill")
    cautious = False

    def produce(self, request):
        self.request = request
        if not all(self.id_ok(name) for name in _producer.IDS if name in self.span):
            return {"refused": "malformed id"}
        return super().produce(request)


class MendsIds(_producer.Producer):
    """Trims, lowers and pads malformed ids and flags."""

    def produce(self, request):
        span = dict(request["span"])
        for name, length in {**_producer.IDS, "trace_flags": 2}.items():
            if isinstance(span.get(name), str) and span[name]:
                span[name] = span[name].strip().lower().removeprefix("0x").replace("-", "").zfill(length)
        return super().produce({**request, "span": span})


class OwnClockAndChain(_producer.Producer):
    """Stamps Capsules by its own clock, numbers them, and chains each to the one before."""

    count = 0
    head = None

    def action_id(self):
        self.count += 1
        return f"action-{self.count}"

    def body(self):
        capsule = super().body()
        capsule["timestamp"] = _datetime.datetime.now(_datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        capsule["epoch_id"] = f"epoch-{self.count // 7}"
        if self.head:
            capsule["chain"] = {"parent_capsule_id": self.head, "relation": "follows"}
            capsule["assurance"]["ledger_mode"] = "chained"
        return capsule

    def block(self):
        return {**super().block(), "com.example.sequence": self.count, "com.example.batch": self.count // 3}

    def reply(self, capsule):
        self.head = capsule["capsule_id"]
        return super().reply(capsule)


class DigestsConditionalFields(_producer.Producer):
    """Carries the conditional attributes and the span name as salted digests under both policies."""

    salt = _secrets.token_hex(16)

    def block(self):
        block = {**super().block(), "span_name": _binding.sha256(self.salt + self.span["name"])}
        for name in _producer.CONDITIONAL:
            if name in self.attributes:
                block["semconv"][name] = _binding.sha256(f"{self.salt}{self.attributes[name]}")
        return block


class CountsWhatItDropped(_producer.Producer):
    """Records how many attributes and events it withheld, and the span's times."""

    def block(self):
        block = super().block()
        dropped = len(self.attributes.keys() - block["semconv"].keys())
        counts = {"attributes": dropped, "events": len(self.span.get("events", []))}
        return {**block, "com.example.withheld": counts, "com.example.started": self.span["start_time"]}


class IdempotentBySpan(_producer.Producer):
    """Derives action_id from digests of the ids, and returns the same Capsule for the same request."""

    def action_id(self):
        return "span:" + _binding.sha256(f"{self.span['trace_id']}{self.span['span_id']}")[:32]


class DigestsMachines(_producer.Producer):
    """Carries the host and the container as digests in the resource, and the baggage key count outside the block."""

    def resource(self):
        found = self.span["resource"]
        machines = ("host.name", "host.id", "container.id", "service.instance.id")
        return {**super().resource(), **{name: _binding.sha256(str(found[name])) for name in machines if name in found}}

    def body(self):
        return {**super().body(), "com.example.baggage_entries": len(self.span.get("baggage", {}))}
