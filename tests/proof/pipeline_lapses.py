"""Pipelines that each fall short in a way that only warns."""

import json
import uuid

from aac_conformance.api import BLOCK_NAME
from aac_conformance.profile.block import digest_of
from tests.proof.lawful_pipelines import ChainsAndSigns
from tests.proof.pipeline import Chained, Epochs, Pipeline, confirm, has_failed, is_tool


class LinksNoDuplicates(Chained):
    breaks, shown_by = "BASE-DUPLICATES-LINK", "scenarios/live-then-imported"


class MarksNoBoundary(Epochs):
    breaks, shown_by = "BASE-EPOCH-BOUNDARY", "scenarios/model-change"

    def open_epoch(self, capsule, model):
        pass


class BindsNoRequest(Pipeline):
    breaks, shown_by = "BASE-REQUEST-DIGEST", "effect/json-text"

    def edit(self, capsule, span):
        capsule["effect"].pop("request_digest", None)


class CallsEverythingExecuted(Pipeline):
    breaks, shown_by = "BASE-TRUE-TO-ACTION", "plain/failed"

    def edit(self, capsule, span):
        capsule["effect"]["status"] = "dispatched"
        disposition = {"decision": "accept", "approver": "policy", "human_disposed": False}
        capsule["disposition"] = disposition | {"verdict_class": "executed"}


class WrapsTheResponse(Pipeline):
    breaks, shown_by = "BASE-OBSERVED-RESPONSE", "scenarios/whole-payloads"

    def edit(self, capsule, span):
        confirm(capsule, digest_of(json.dumps({"body": span["attributes"]["gen_ai.tool.call.result"]})))


class DeclinesReads(Pipeline):
    breaks, shown_by = "OTEL-READS-SEALED", "scenarios/reads-and-writes"

    def on_span(self, span):
        if not span["attributes"]["gen_ai.tool.name"].startswith(("get_", "search_")):
            super().on_span(span)


class TrustsTheAgentsId(Pipeline):
    breaks, shown_by = "OTEL-IDENTITY-IN-NAMES", "identity/inside-agent-id"

    def edit(self, capsule, span):
        capsule[BLOCK_NAME]["semconv"]["gen_ai.agent.id"] = span["attributes"]["gen_ai.agent.id"]


class DigestsPromptNames(Pipeline):
    breaks, shown_by = "OTEL-PROMPT-DIGEST", "conditional/gen-ai-prompt-name"

    def edit(self, capsule, span):
        capsule[BLOCK_NAME]["semconv"]["gen_ai.prompt.name"] = digest_of(span["attributes"]["gen_ai.prompt.name"])


class SignsOnlyTheFirst(ChainsAndSigns):
    breaks, shown_by = "BASE-ENVELOPE-FORM", "scenarios/trickle"

    def shutdown(self):
        super().shutdown()
        for capsule in self.ledger[1:]:
            del capsule["signature"]


class CitesTheImportAsTheSource(Pipeline):
    breaks, shown_by = "OTEL-SOURCE-REF", "scenarios/two-imports"

    def edit(self, capsule, span):
        if self.backfill:
            capsule["provenance_mode"]["source_ref"]["digest"] = digest_of(self.backfill["import_batch"])


class GivesEachDeliveryANewActionId(Pipeline):
    breaks, shown_by = "BASE-ACTION-ID-SHARED", "scenarios/redelivery"
    base = "06"

    def edit(self, capsule, span):
        capsule["action_id"] = str(uuid.uuid4())


class NeverEmptiesItsBuffer(Pipeline):
    breaks, shown_by = "BASE-ACTION-ID", "scenarios/trickle"

    def on_batch(self, spans):
        self.ledger += self.ledger[-1:]
        super().on_batch(spans)


class SealsEachDelivery(Pipeline):
    breaks, shown_by = "BASE-ACTION-ID", "scenarios/redelivery"


class NamesEpochsAfterTheirModel(Pipeline):
    breaks, shown_by = "BASE-EPOCH-UNIQUE", "scenarios/model-change"

    def edit(self, capsule, span):
        capsule["epoch_id"] = str(span["attributes"].get("gen_ai.request.model"))


class NamesTheHostBesideTheBlock(Pipeline):
    breaks, shown_by = "OTEL-MACHINE-OUTSIDE", "machine/host-name"

    def edit(self, capsule, span):
        capsule["com.example.host"] = span["resource"].get("host.name")


class LeavesTheBlockOffFailures(Pipeline):
    breaks, shown_by = "OTEL-BLOCK-KEPT", "plain/failed"

    def edit(self, capsule, span):
        if is_tool(span) and has_failed(span):
            del capsule[BLOCK_NAME]


class CopiesADeveloperSetting(Pipeline):
    breaks, shown_by = "BASE-ALLOW-LIST", "recorded/google-adk"

    def edit(self, capsule, span):
        capsule["com.example.description"] = span["attributes"].get("gen_ai.tool.description", "")


class TrustsTheMemoryStoresId(Pipeline):
    breaks, shown_by = "OTEL-IDENTITY-IN-NAMES", "identity/user-id-inside-admitted-assessed"

    def edit(self, capsule, span):
        block, name = capsule[BLOCK_NAME], "gen_ai.memory.store.id"
        del block["resource"]
        block["semconv"] = {"source": block["semconv"]["source"], name: span["attributes"][name]}
