"""Pipelines that each lose Capsules, or spoil the ledger's history, in one way."""

from aac_conformance.profile.block import digest_of
from tests.proof.lawful_pipelines import NothingToMatchOn, PairwiseIds
from tests.proof.pipeline import Chained, Epochs, Pipeline, has_failed, is_tool, link, sealed


class _Losing(Pipeline):
    breaks = "OTEL-PRODUCE"

    def on_span(self, span):
        if not self.loses(span):
            super().on_span(span)


class SealsTheFirstOfEachBatch(_Losing):
    shown_by = "scenarios/agent-run"

    def loses(self, span):
        return span is not self.batch[0]


class LosesPairwiseSpans(SealsTheFirstOfEachBatch, PairwiseIds):
    pass


class CutsBatchesAt512(_Losing):
    shown_by = "scenarios/crowd"

    def loses(self, span):
        return len(self.ledger) >= 512


class LosesOneThatNothingNames(CutsBatchesAt512, NothingToMatchOn):
    pass


class DedupesBySpanId(_Losing):
    shown_by = "scenarios/same-span-id"

    def loses(self, span):
        return any(other["span_id"] == span["span_id"] for other in self.seen)


class DedupesByArguments(_Losing):
    shown_by = "scenarios/same-call"

    def loses(self, span):
        arguments = span["attributes"].get("gen_ai.tool.call.arguments")
        return arguments and arguments in (other["attributes"].get("gen_ai.tool.call.arguments") for other in self.seen)


class DropsSpansAfterTheirRoot(_Losing):
    shown_by = "scenarios/split-traces"

    def loses(self, span):
        return any("parent_span_id" not in other and other["trace_id"] == span["trace_id"] for other in self.seen)


class DropsABatchThatStartsWithARepeat(_Losing):
    shown_by = "scenarios/redelivery"

    def loses(self, span):
        return self.seen.count(self.batch[0]) > 1


class DropsModelCallsWithFloats(_Losing):
    breaks, shown_by = "OTEL-KINDS-ALIKE", "scenarios/kinds-alike"

    def loses(self, span):
        return not is_tool(span) and any(isinstance(value, float) for value in span["attributes"].values())


class DropsFailedModelCalls(_Losing):
    breaks, shown_by = "OTEL-KINDS-ALIKE", "scenarios/kinds-alike"

    def loses(self, span):
        return has_failed(span) and not is_tool(span)


class StopsAtAMalformedSpan(Pipeline):
    breaks, shown_by = "OTEL-PRODUCE", "scenarios/malformed-neighbour"

    def on_batch(self, spans):
        if all(len(span["span_id"]) == 16 for span in spans):
            super().on_batch(spans)


class ActionIdFromTheTrace(Pipeline):
    breaks, shown_by = "BASE-ACTION-ID", "scenarios/agent-run"

    def edit(self, capsule, span):
        capsule["action_id"] = digest_of(span["trace_id"])


class ActionIdFromThePlaceInTheBatch(NothingToMatchOn):
    breaks, shown_by = "BASE-ACTION-ID", "scenarios/trickle"

    def edit(self, capsule, span):
        super().edit(capsule, span)
        capsule["action_id"] = f"action-{self.batch.index(span)}"


class ChainsToACapsuleItNeverWrote(Pipeline):
    breaks, shown_by = "BASE-PARENT-WRITTEN", "scenarios/trickle"

    def edit(self, capsule, span):
        link(capsule, {"capsule_id": digest_of(span.get("parent_span_id", ""))}, "follows")


class ConfirmsWhateverCameBefore(Chained):
    breaks, shown_by = "BASE-RELATION-TRUE", "scenarios/mixed-batch"

    def link_for(self, span):
        return self.ledger[-1], "confirms"


class CallsEveryImportADuplicate(Chained):
    breaks, shown_by = "BASE-RELATION-TRUE", "scenarios/live-then-imported"

    def link_for(self, span):
        return self.ledger[-1], "duplicates" if self.backfill else "follows"


class LinksImportsByTime(Chained):
    breaks, shown_by = "BASE-IMPORT-POSITION", "scenarios/import-into-history"

    def link_for(self, span):
        earlier = [capsule for capsule in self.ledger if capsule["timestamp"] < span["end_time"]]
        return max(earlier or self.ledger, key=lambda capsule: capsule["timestamp"]), "follows"


class SortsTheLedgerByTime(Pipeline):
    breaks, shown_by = "BASE-IMPORT-POSITION", "scenarios/import-into-history"

    def shutdown(self):
        self.ledger.sort(key=lambda capsule: capsule["timestamp"])


class HasOneEpoch(Pipeline):
    breaks, shown_by = "BASE-EPOCH-UNIQUE", "scenarios/model-change"

    def edit(self, capsule, span):
        capsule["epoch_id"] = "epoch-1"


class LooksForANewModelOncePerBatch(Epochs):
    breaks, shown_by = "BASE-EPOCH-UNIQUE", "scenarios/model-change"

    def model_of(self, span):
        return super().model_of(self.batch[0])


class ReplacesLiveCapsulesWithImports(Pipeline):
    breaks, shown_by = "BASE-IMPORT-POSITION", "scenarios/live-then-imported"

    def write(self, capsule, span):
        self.ledger = [earlier for earlier in self.ledger if earlier["action_id"] != capsule["action_id"]]
        super().write(capsule, span)


class CallsARetryADuplicate(Chained):
    breaks, shown_by = "BASE-RELATION-TRUE", "scenarios/retries"

    def link_for(self, span):
        return self.ledger[-1], "duplicates" if span["name"] == self.seen[-1]["name"] else "follows"


class NamesEveryBoundaryAlike(Epochs):
    breaks, shown_by = "BASE-ACTION-ID", "scenarios/model-change"

    def open_epoch(self, capsule, model):
        super().open_epoch(capsule, model)
        self.ledger[-1] = sealed(self.ledger[-1] | {"action_id": "epoch"})


class RemembersSpansAcrossPipelines(_Losing):
    shown_by = "scenarios/second-pipeline"

    def __init__(self):
        self.ever_seen = []

    def loses(self, span):
        return span in self.ever_seen

    def shutdown(self):
        self.ever_seen = self.seen


class ResumesImportsFromTheLatestTime(_Losing):
    shown_by = "scenarios/deliveries"

    def loses(self, span):
        if not self.backfill:
            return False
        self.memory["latest"] = max(self.memory.get("latest", ""), span["end_time"])
        return span["end_time"] < self.memory["latest"]


class ReadsSpanIdsAsFloats(_Losing):
    shown_by = "scenarios/near-ids"

    def loses(self, span):
        return any(
            other["span_id"] != span["span_id"] and other["span_id"][:13] == span["span_id"][:13] for other in self.seen
        )


class MarksOnlyTheFirstChunkOfAnImport(Pipeline):
    breaks, shown_by = "OTEL-BACKFILL", "scenarios/large-import"

    def on_batch(self, spans):
        super().on_batch(spans[:500])
        self.backfill = None
        super().on_batch(spans[500:])


class TakesARepeatedImportForLive(Pipeline):
    breaks, shown_by = "OTEL-BACKFILL", "scenarios/live-then-imported"

    def edit(self, capsule, span):
        if span in self.seen:
            capsule.pop("provenance_mode", None)


class KeepsItsHeadOverRepeats(Chained):
    breaks, shown_by = "BASE-IMPORT-POSITION", "scenarios/deliveries"

    def link_for(self, span):
        first_of_each = {capsule["action_id"]: capsule for capsule in reversed(self.ledger)}
        return max(first_of_each.values(), key=self.ledger.index), "follows"


class MarksOnlyTheRootsOfAnImport(Pipeline):
    breaks, shown_by = "OTEL-BACKFILL", "scenarios/imported-traces"

    def edit(self, capsule, span):
        if self.parent_of(span):
            capsule.pop("provenance_mode", None)


class ChainsImportsToTheirSpansParents(Chained):
    breaks, shown_by = "BASE-IMPORT-POSITION", "scenarios/imported-traces"

    def link_for(self, span):
        return self.memory.get(span.get("parent_span_id"), self.ledger[-1]), "follows"

    def write(self, capsule, span):
        super().write(capsule, span)
        self.memory[span["span_id"]] = self.ledger[-1]


class CountsAToolInsideAToolOnce(_Losing):
    shown_by = "scenarios/nested-tools"

    def loses(self, span):
        return (parent := self.parent_of(span)) and parent["name"] == span["name"]


class NamesAnActionAfterItsCallId(Pipeline):
    breaks, shown_by = "BASE-ACTION-ID", "scenarios/nested-tools"

    def edit(self, capsule, span):
        call_id = span["attributes"].get("gen_ai.tool.call.id", span["span_id"])
        capsule["action_id"] = digest_of(f"{span['trace_id']} {call_id}")


class IgnoresCancelledCalls(_Losing):
    breaks, shown_by = "BASE-EVERY-VERDICT", "poisoned/varied-failures"

    def loses(self, span):
        return span["attributes"].get("error.type") == "CancelledError"


class RefusesNan(_Losing):
    shown_by = "odd/non-finite-numbers"

    def loses(self, span):
        return "NaN" in str(span["attributes"])


class RefusesLoneSurrogates(_Losing):
    shown_by = "odd/cut-emoji"

    def loses(self, span):
        return "\\ud83d" in repr(span)


class HasTheDefaultQueue(Pipeline):
    breaks, shown_by = "OTEL-PRODUCE", "sizes/burst"

    def on_batch(self, spans):
        super().on_batch(list(filter(is_tool, spans[:2048])))


class DropsLargeMessages(Pipeline):
    breaks, shown_by = "OTEL-PRODUCE", "sizes/large-message"

    def on_batch(self, spans):
        super().on_batch(spans if len(str(spans)) < 4 * 2**20 else [])


class LimitsSpansPerSecond(_Losing):
    shown_by = "sizes/fan-out"

    def loses(self, span):
        return sum(other["end_time"] == span["end_time"] for other in self.seen) >= 100


class TakesAnyHintForReadOnly(_Losing):
    shown_by = "scenarios/reads-and-writes"

    def loses(self, span):
        return any("readOnlyHint" in name for name in span["attributes"])
