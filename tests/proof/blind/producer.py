"""A producer that turns one span into a Capsule with the block."""

import uuid
from decimal import Decimal

from .binding import SAFE, Binding, is_hex, sha256
from .envelope import sign
from .extension import KEY

SOURCE = "open-telemetry/semantic-conventions-genai@8c1b98a"
IDS = {"trace_id": 32, "span_id": 16, "parent_span_id": 16}
RESOURCE = (
    *("service.name", "service.version", "service.namespace"),
    *("deployment.environment.name", "telemetry.sdk.name", "telemetry.sdk.version"),
)


def gen_ai(names):
    return tuple(f"gen_ai.{name}" for name in names.split())


CLEAR = gen_ai(
    """provider.name request.model response.model operation.name agent.id agent.name agent.version tool.name tool.type
    usage.input_tokens usage.output_tokens usage.reasoning.output_tokens usage.cache_read.input_tokens
    request.temperature request.top_p request.top_k request.max_tokens request.seed request.stop_sequences
    request.reasoning.level request.choice.count response.finish_reasons response.status output.type"""
)
CONDITIONAL = gen_ai("workflow.name tool.call.id data_source.id memory.store.id prompt.name prompt.version")
DIGEST_ONLY = gen_ai("response.id request.previous_response.id")


class Producer(Binding):
    ops = ("produce",)
    features = ("backfill",)
    request = None

    @property
    def span(self):
        return self.request["span"]

    @property
    def attributes(self):
        return self.span["attributes"]

    @property
    def cautious(self):
        return self.request["policy"] == "cautious"

    def produce(self, request):
        self.request = request
        capsule = self.body()
        if self.well_formed():
            self.place(capsule, self.block())
        capsule["capsule_id"] = self.identify(capsule)
        return self.reply(capsule)

    def reply(self, capsule):
        return {
            "capsule": self.dumps(capsule),
            "envelope": sign(capsule["capsule_id"]),
            "span_attributes": {"aac.capsule_id": capsule["capsule_id"]},
        }

    def well_formed(self):
        return all(self.id_ok(name) for name in ("trace_id", "span_id"))

    def id_ok(self, name):
        return is_hex(self.span.get(name), IDS[name]) and self.span[name].strip("0") != ""

    def place(self, capsule, block):
        capsule[KEY] = block

    def failed(self):
        return self.span.get("status", {}).get("code") == "ERROR"

    def action_id(self):
        return str(uuid.uuid4())

    def effect(self):
        status = "failed" if self.failed() else "dispatched"
        return {"status": status, "type": "com.example.call", "effect_attestation": "runtime_claimed"}

    def body(self):
        capsule = {
            "spec_version": "draft-mih-scitt-agent-action-capsule-05",
            "format_version": "4",
            "canonicalization_id": "jcs",
            "action_id": self.action_id(),
            "action_type": "fyi",
            "operator": self.request["operator"],
            "developer": self.request["developer"],
            "timestamp": self.span["end_time"],
            "effect": self.effect(),
            "assurance": {
                "attestation_mode": "self_attested",
                "effect_mode": "dispatched_unconfirmed",
                "ledger_mode": "standalone",
            },
        }
        if "backfill" in self.request:
            capsule["provenance_mode"] = self.backfilled(self.request["backfill"])
        return capsule

    def backfilled(self, backfill):
        times = [self.span["end_time"], self.span["start_time"]]
        record = sha256(f"{self.span['trace_id']}/{self.span['span_id']}")
        return {
            "mode": "backfilled",
            "source_ref": {"type": "com.example.span", "digest_alg": "SHA-256", "digest": record},
            "source_asserted_at": next((time for time in times if time != backfill["imported_at"]), times[0]),
            "import_batch": backfill["import_batch"],
            "imported_at": backfill["imported_at"],
        }

    def handle(self, name, value):
        return sha256(value) if self.cautious else value

    def tracestate(self, header):
        return sha256(header)

    def block(self):
        block = {name: self.handle(name, self.span[name]) for name in IDS if self.id_ok(name)}
        if is_hex(self.span.get("trace_flags"), 2):
            block["trace_flags"] = self.span["trace_flags"]
        if self.span.get("tracestate"):
            block["tracestate_digest"] = self.tracestate(self.span["tracestate"])
        if not self.cautious:
            block["span_name"] = self.span["name"]
        return {**block, "resource": self.resource(), "semconv": self.semconv()}

    def value(self, value):
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, float) or (isinstance(value, int) and abs(value) > SAFE):
            return self.number(value)
        return value

    def number(self, value):
        return format(Decimal(repr(value)), "f")

    def carried(self, name, value):
        if isinstance(value, list):
            return all(self.carried(name, item) for item in value)
        if isinstance(value, str):
            return not any("\ud800" <= character <= "\udfff" for character in value)
        return not isinstance(value, dict) and value is not None

    def resource(self):
        found = self.span["resource"].items()
        return {name: self.value(value) for name, value in found if name in RESOURCE and self.carried(name, value)}

    def admitted(self, name):
        return name in CLEAR or (name in CONDITIONAL and not self.cautious)

    def semconv(self):
        semconv = {"source": SOURCE}
        for name, value in self.attributes.items():
            if self.admitted(name) and self.carried(name, value):
                semconv[name] = self.value(value)
            elif name in DIGEST_ONLY and isinstance(value, str):
                semconv[name] = sha256(value)
        return semconv
