"""A plain pipeline with a step for each thing that variants do differently. It declares only `export`."""

import json
from contextlib import suppress

from aac_conformance.api import BLOCK_NAME, Refused
from aac_conformance.producer.block import block_for
from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.canonical import derive_id, payload_digest, utf8
from tests.proof.producer_mutants import keyed


class Pipeline:
    op = "export"
    features = ("backfill",)
    base = "05"

    def hello(self, request):
        described = {"protocol": 1, "name": type(self).__name__, "version": "1", "base": self.base}
        return described | {"ops": [self.op], "features": list(self.features)}

    def export(self, request):
        self.settings = {name: request[name] for name in ("policy", "operator", "developer")}
        self.ledger, self.seen, self.memory = [], [], {}
        for batch in request["batches"]:
            self.batch, self.backfill = batch["spans"], batch.get("backfill")
            self.on_batch(self.batch)
        self.shutdown()
        return {"capsules": [json.dumps(capsule) for capsule in self.ledger]}

    def on_batch(self, spans):
        for span in spans:
            self.on_span(span)
            self.seen.append(span)

    def on_span(self, span):
        try:
            capsule = plain_capsule(self.prepared(span), self.backfill, **self.settings)
        except Refused:
            return
        self.edit(capsule, span)
        self.write(capsule, span)

    def prepared(self, span):
        return span

    def edit(self, capsule, span):
        """Change the plain Capsule in place."""

    def write(self, capsule, span):
        self.ledger.append(sealed(capsule))

    def shutdown(self):
        """Write what was held back."""

    def parent_of(self, span):
        known = (*self.seen, *self.batch)
        return next((other for other in known if other["span_id"] == span.get("parent_span_id")), None)


class Chained(Pipeline):
    def write(self, capsule, span):
        if self.ledger:
            link(capsule, *self.link_for(span))
        super().write(capsule, span)

    def link_for(self, span):
        return self.ledger[-1], "follows"


class Epochs(Pipeline):
    """Opens an epoch whenever a span shows a new model."""

    def write(self, capsule, span):
        model = self.model_of(span)
        if model and self.memory.setdefault("model", model) != model:
            self.memory.update(model=model, epoch=self.memory.get("epoch", 0) + 1)
            self.open_epoch(capsule, model)
        super().write(capsule | {"epoch_id": f"epoch-{self.memory.get('epoch', 0)}"}, span)

    def model_of(self, span):
        return span["attributes"].get("gen_ai.request.model")

    def open_epoch(self, capsule, model):
        boundary = administrative(capsule, f"epoch/{self.memory['epoch']}")
        boundary.update(epoch_id=f"epoch-{self.memory['epoch']}", model_attestation={"model_id": model})
        link(boundary, self.ledger[-1], "epoch_opens")
        self.ledger.append(sealed(boundary))


def plain_capsule(span, backfill, policy, operator, developer):
    """Less than the reference writes, so that a variant can add a model or a confirmation in its own way."""
    if backfill and backfill["imported_at"] == span["end_time"]:
        raise Refused([])
    handle = digest_of(f"{span['trace_id']}-{span['span_id']}")
    capsule = {
        "spec_version": BASE_DRAFT,
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_type": "fyi",
        "action_id": handle,
        "operator": operator,
        "developer": developer,
        "timestamp": span["end_time"],
        "effect": {"status": "failed" if has_failed(span) else "dispatched", "effect_attestation": "runtime_claimed"},
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "dispatched_unconfirmed",
            "ledger_mode": "standalone",
        },
        BLOCK_NAME: block_for(span, policy),
    }
    if isinstance(arguments := span["attributes"].get("gen_ai.tool.call.arguments"), str):
        with suppress(Refused):
            capsule["effect"]["request_digest"] = payload_digest(utf8(arguments))
    if backfill:
        source = {"type": "com.example.span", "digest_alg": "SHA-256", "digest": handle}
        capsule["provenance_mode"] = {"mode": "backfilled", "source_ref": source, **backfill}
        capsule["provenance_mode"]["source_asserted_at"] = span["end_time"]
    return capsule


def sealed(capsule):
    copy = json.loads(json.dumps(capsule))
    return copy | {"capsule_id": derive_id(copy)}


def link(capsule, parent, relation):
    capsule["chain"] = {"parent_capsule_id": parent["capsule_id"], "relation": relation}
    capsule["assurance"] = capsule["assurance"] | {"ledger_mode": "chained"}


def administrative(capsule, action_id):
    """A Capsule for no span, with the parties and the time of this one."""
    dropped = (BLOCK_NAME, "effect", "chain", "provenance_mode")
    body = {name: value for name, value in capsule.items() if name not in dropped}
    assurance = {"attestation_mode": "self_attested", "effect_mode": "not_applicable", "ledger_mode": "standalone"}
    return body | {"action_id": action_id, "assurance": assurance}


def confirm(capsule, response_digest):
    capsule["effect"] = capsule["effect"] | {"status": "confirmed", "response_digest": response_digest}
    capsule["assurance"] = capsule["assurance"] | {"effect_mode": "confirmed"}


def use_pairwise_ids(capsule, span):
    block = capsule[BLOCK_NAME]
    block.update({name: keyed(span[name])[: len(span[name])] for name in ID_FIELDS if name in block})


def keep_only_ids(capsule):
    capsule[BLOCK_NAME] = {name: capsule[BLOCK_NAME][name] for name in ("trace_id", "span_id")}


def is_tool(span):
    return span["attributes"].get("gen_ai.operation.name") == "execute_tool"


def has_failed(span):
    return span.get("status", {}).get("code") == "ERROR"
