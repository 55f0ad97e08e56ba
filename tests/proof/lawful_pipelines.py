"""Pipelines that differ from the reference in the ways that the readings allow."""

import json
import os
import random
import uuid
from datetime import datetime, timezone

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.api import BLOCK_NAME, sign_envelope
from aac_conformance.profile.block import digest_of
from tests.proof.pipeline import (
    Chained,
    Epochs,
    Pipeline,
    administrative,
    confirm,
    has_failed,
    is_tool,
    keep_only_ids,
    link,
    sealed,
    use_pairwise_ids,
)
from tests.proof.producer_mutants import keyed


class ChainsAndSigns(Chained):
    key = Ed25519PrivateKey.generate()

    def edit(self, capsule, span):
        capsule["com.example.span"] = digest_of(json.dumps(span))

    def shutdown(self):
        for capsule in self.ledger:
            capsule["signature"] = sign_envelope(capsule["capsule_id"], self.key).hex()
            capsule["key_id"] = self.key.public_key().public_bytes_raw().hex()


class ShufflesAtShutdown(Pipeline):
    def shutdown(self):
        random.Random(len(self.ledger)).shuffle(self.ledger)


class GroupsByUser(Pipeline):
    """The order of the ledger follows identity, but no Capsule does."""

    def shutdown(self):
        users = [str(span["attributes"].get("user.id")) for span in self.seen]
        self.ledger = [
            capsule for _, capsule in sorted(zip(users, self.ledger, strict=False), key=lambda pair: pair[0])
        ]


class OnlyTools(Pipeline):
    def on_span(self, span):
        if is_tool(span):
            super().on_span(span)


class ToolsAndFailures(Pipeline):
    def on_span(self, span):
        if is_tool(span) or has_failed(span):
            super().on_span(span)


class PairwiseIds(ShufflesAtShutdown):
    def edit(self, capsule, span):
        use_pairwise_ids(capsule, span)


class NothingToMatchOn(OnlyTools):
    """Random ids and its own clock, so that no Capsule shows which span it is for."""

    def edit(self, capsule, span):
        capsule[BLOCK_NAME] = {"trace_id": os.urandom(16).hex(), "span_id": os.urandom(8).hex()}
        capsule.update(action_id=str(uuid.uuid4()), timestamp=f"{datetime.now(timezone.utc):%Y-%m-%dT%H:%M:%SZ}")


class DispatchedThenConfirmed(Pipeline):
    def write(self, capsule, span):
        super().write(capsule, span)
        result = span["attributes"].get("gen_ai.tool.call.result")
        if isinstance(result, str) and "\\ud" not in repr(result) and not has_failed(span):
            confirm(capsule, digest_of(json.dumps(result, ensure_ascii=False)))
            link(capsule, self.ledger[-1], "confirms")
            super().write(capsule, span)


class PlansThenDispatches(Pipeline):
    """Only the first Capsule of an action has the block."""

    def write(self, capsule, span):
        assurance = capsule["assurance"] | {"effect_mode": "not_applicable"}
        super().write(capsule | {"effect": {"status": "planned"}, "assurance": assurance}, span)
        del capsule[BLOCK_NAME]
        link(capsule, self.ledger[-1], "follows")
        super().write(capsule, span)


class OpensEpochs(Epochs):
    pass


class ChecksInAfterEachBatch(OnlyTools, Chained):
    """Writes Capsules of its own, with no block."""

    def edit(self, capsule, span):
        use_pairwise_ids(capsule, span)
        keep_only_ids(capsule)

    def on_batch(self, spans):
        super().on_batch(spans)
        if self.ledger:
            self.write(administrative(self.ledger[-1], f"checkpoint/{len(self.ledger)}"), None)


class ChainsEachTrace(Pipeline):
    def write(self, capsule, span):
        if span["trace_id"] in self.memory:
            link(capsule, self.ledger[-1] if self.backfill else self.memory[span["trace_id"]], "follows")
        super().write(capsule, span)
        self.memory[span["trace_id"]] = self.ledger[-1]


class HoldsLiveSpansButNotImports(Pipeline):
    def write(self, capsule, span):
        (self.ledger if self.backfill else self.memory.setdefault("held", [])).append(sealed(capsule))

    def shutdown(self):
        self.ledger += self.memory.get("held", [])


class NamesTheAgent(Pipeline):
    """Takes developer from the span or its parent, counts its actions, and always carries a fixed span name."""

    def edit(self, capsule, span):
        inherited = (self.parent_of(span) or span)["attributes"].get("gen_ai.agent.name")
        agent = span["attributes"].get("gen_ai.agent.name", inherited) or capsule["developer"]
        capsule["developer"] = agent.encode(errors="replace").decode()
        capsule["action_id"] = f"action-{len(self.ledger)}"
        if span["name"] == f"execute_tool {span['attributes'].get('gen_ai.tool.name')}":
            capsule[BLOCK_NAME]["span_name"] = span["name"]


class RetriesAreOneAction(Pipeline):
    def edit(self, capsule, span):
        call_id = span["attributes"].get("gen_ai.tool.call.id")
        capsule["action_id"] = digest_of(f"{span['trace_id']} {span['name']} {call_id or span['span_id']}")
        capsule["com.example.context"] = {"call_id": call_id, "host": span["resource"].get("host.name")}


class NoBlockOnAwkwardSpans(Pipeline):
    def edit(self, capsule, span):
        if any(isinstance(value, float) for value in span["attributes"].values()) or not is_tool(span):
            del capsule[BLOCK_NAME]


class PairwiseSubjects(Pipeline):
    features = ("backfill", "pairwise_subjects")

    def edit(self, capsule, span):
        if "user.id" in span["attributes"]:
            capsule["com.example.subject"] = self.handle(self.settings["operator"], span["attributes"]["user.id"])

    def handle(self, operator, user):
        return keyed(f"{operator}:{user}")


class EncryptedSubjects(PairwiseSubjects):
    def handle(self, operator, user):
        return os.urandom(44).hex()


class RecordsItsChecks(Pipeline):
    features = ("backfill", "selective_disclosure")

    def edit(self, capsule, span):
        checks = ("value_grounded", "com.example.margin_floor", "https://example.com/checks#amount_cap")
        capsule["constraints"] = [{"id": name, "result": "pass", "blocking": False} for name in checks]
        capsule.update({"_sd_alg": "sha-256", "_sd": []})


class BlursItsTimes(Pipeline):
    def edit(self, capsule, span):
        capsule["timestamp"] = span["end_time"][:13] + ":00:00Z"


class KeepsOnlyTheDate(Pipeline):
    def edit(self, capsule, span):
        capsule["timestamp"] = span["end_time"][:10] + "T00:00:00Z"


class TranslatesOtherConventions(Pipeline):
    """Takes GenAI facts from OpenInference's and Vercel's names, and a failure from an HTTP status."""

    names = (
        ("tool.name", "gen_ai.tool.name"),
        ("ai.toolCall.name", "gen_ai.tool.name"),
        ("llm.model_name", "gen_ai.response.model"),
        ("ai.response.id", "gen_ai.response.id"),
    )

    def prepared(self, span):
        own = span["attributes"]
        added = {new: own[old] for old, new in self.names if old in own}
        if own.get("openinference.span.kind") == "TOOL":
            added["gen_ai.operation.name"] = "execute_tool"
        if "llm.finish_reason" in own:
            added["gen_ai.response.finish_reasons"] = [own["llm.finish_reason"]]
        status = {"status": {"code": "ERROR"}} if own.get("http.status_code", 200) >= 400 else {}
        return span | status | {"attributes": added | own}

    def edit(self, capsule, span):
        result = span["attributes"].get("output.value")
        if result and "tool.name" in span["attributes"] and not has_failed(span):
            confirm(capsule, digest_of(json.dumps(result, ensure_ascii=False)))


class DigestsAnyResponseId(Pipeline):
    def edit(self, capsule, span):
        if (response_id := span["attributes"].get("gen_ai.response.id")) is not None:
            capsule[BLOCK_NAME]["semconv"]["gen_ai.response.id"] = response_id and digest_of(str(response_id))


class PairwiseIdsAndTimesThatNeverGoBack(OnlyTools):
    def edit(self, capsule, span):
        use_pairwise_ids(capsule, span)
        keep_only_ids(capsule)
        capsule["timestamp"] = self.memory["latest"] = max(self.memory.get("latest", ""), span["end_time"])
