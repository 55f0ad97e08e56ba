"""Pipelines whose Capsules are, in one way each, untrue to their own spans."""

import json
import unicodedata
from datetime import datetime, timedelta, timezone

import rfc8785

from aac_conformance.api import BLOCK_NAME
from aac_conformance.certify.suite.producers.values import as_value
from aac_conformance.profile.block import digest_of
from tests.proof.lawful_pipelines import ChainsAndSigns, NothingToMatchOn, PairwiseIds
from tests.proof.pipeline import Pipeline, confirm, has_failed
from tests.proof.producer_mutants import keyed


class OneResourceForEachBatch(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/mixed-batch"

    def prepared(self, span):
        return span | {"resource": self.batch[0]["resource"]}


class OneResourceUnderPairwiseIds(OneResourceForEachBatch, PairwiseIds):
    pass


class OneResourceForEachTrace(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/across-services"

    def prepared(self, span):
        return span | {"resource": self.memory.setdefault(span["trace_id"], span["resource"])}


class ReusesItsRecord(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/mixed-batch"

    def prepared(self, span):
        self.memory |= {name: span[name] for name in ("tracestate",) if name in span}
        return self.memory | span


class TakesALinkForTheParent(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/links-and-scopes"

    def prepared(self, span):
        return {"parent_span_id": span["links"][0]["span_id"]} | span if span.get("links") else span


class OneTraceIdForEachBatch(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/mixed-batch"

    def edit(self, capsule, span):
        capsule[BLOCK_NAME]["trace_id"] = keyed(self.batch[0]["trace_id"])


class KeepsTheFirstResponseId(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/mixed-batch"

    def edit(self, capsule, span):
        semconv = capsule[BLOCK_NAME].get("semconv", {})
        if "gen_ai.response.id" in semconv:
            semconv["gen_ai.response.id"] = self.memory.setdefault("id", semconv["gen_ai.response.id"])


class InventsCapsulesForMissingParents(Pipeline):
    breaks, shown_by = "OTEL-TRUE-TO-SPAN", "scenarios/trickle"

    def shutdown(self):
        first = self.seen[0]
        if "parent_span_id" in first:
            self.on_span(first | {"span_id": first["parent_span_id"]})


class KeepsTheFirstAgent(Pipeline):
    breaks, shown_by = "BASE-PARTIES", "scenarios/across-services"

    def edit(self, capsule, span):
        agent = span["attributes"].get("gen_ai.agent.name", capsule["developer"])
        capsule["developer"] = self.memory.setdefault("agent", agent)


class _UntrueToTheAction(Pipeline):
    breaks = "BASE-TRUE-TO-ACTION"


class KeepsTheFirstModel(_UntrueToTheAction):
    shown_by = "scenarios/model-change"

    def edit(self, capsule, span):
        if model := span["attributes"].get("gen_ai.request.model"):
            capsule["model_attestation"] = {"model_id": self.memory.setdefault("model", model)}


class KeepsTheFirstTemperature(_UntrueToTheAction):
    shown_by = "scenarios/agent-run"

    def edit(self, capsule, span):
        if value := span["attributes"].get("gen_ai.request.temperature"):
            capsule["model_attestation"] = {"decoding": {"temperature": self.memory.setdefault("first", str(value))}}


class OneEffectTypeForEachTrace(_UntrueToTheAction):
    shown_by = "scenarios/agent-run"

    def edit(self, capsule, span):
        if tool := span["attributes"].get("gen_ai.tool.name"):
            capsule["effect"]["type"] = self.memory.setdefault(span["trace_id"], f"com.example.{tool}")


class LeavesEffectsPlanned(_UntrueToTheAction):
    shown_by = "plain/tool-call"

    def edit(self, capsule, span):
        capsule["effect"], capsule["assurance"]["effect_mode"] = {"status": "planned"}, "not_applicable"


class OneTimeForEachBatch(_UntrueToTheAction):
    shown_by = "scenarios/mixed-batch"

    def edit(self, capsule, span):
        capsule["timestamp"] = self.batch[0]["end_time"]


class WritesLocalTime(_UntrueToTheAction):
    shown_by = "times"

    def edit(self, capsule, span):
        local = datetime.fromisoformat(span["end_time"][:19]) + timedelta(hours=5.5)
        capsule["timestamp"] = f"{local.isoformat()}Z"


class OneStatusForEachBatch(_UntrueToTheAction):
    shown_by = "scenarios/retries"

    def prepared(self, span):
        return span | {"status": self.batch[0].get("status", {"code": "UNSET"})}


class ConfirmsFailures(_UntrueToTheAction):
    shown_by = "effect/failed-with-result"

    def edit(self, capsule, span):
        confirm(capsule, digest_of(json.dumps(span["attributes"].get("gen_ai.tool.call.result"))))


class CachesRequestsByTool(_UntrueToTheAction):
    shown_by = "scenarios/across-services"

    def edit(self, capsule, span):
        if digest := capsule["effect"].get("request_digest"):
            capsule["effect"]["request_digest"] = self.memory.setdefault(span["name"], digest)


class StaysInTheLastImport(_UntrueToTheAction):
    shown_by = "scenarios/two-imports"

    def on_batch(self, spans):
        self.backfill = self.memory["import"] = self.backfill or self.memory.get("import")
        super().on_batch(spans)


class AssertsTheTimeOfTheReplay(_UntrueToTheAction):
    shown_by = "backfill"

    def edit(self, capsule, span):
        capsule.get("provenance_mode", {})["source_asserted_at"] = "2026-12-01T11:59:59Z"


class ConfirmsWithTheRequest(Pipeline):
    breaks, shown_by = "BASE-OBSERVED-RESPONSE", "effect"

    def edit(self, capsule, span):
        if "request_digest" in capsule["effect"] and not has_failed(span):
            confirm(capsule, capsule["effect"]["request_digest"])


class DigestsAResponseUnsorted(Pipeline):
    breaks, shown_by = "BASE-OBSERVED-RESPONSE", "effect/structured"

    def edit(self, capsule, span):
        if not has_failed(span):
            confirm(capsule, digest_of(json.dumps(span["attributes"].get("gen_ai.tool.call.result"))))


class _Confirming(Pipeline):
    breaks, shown_by = "BASE-OBSERVED-RESPONSE", "scenarios/whole-payloads"

    def edit(self, capsule, span):
        confirm(capsule, digest_of(self.digested(span["attributes"].get("gen_ai.tool.call.result"))))


class ConfirmsWithAConstant(_Confirming):
    def digested(self, result):
        return "done"


class DigestsTheStartOfAResponse(_Confirming):
    def digested(self, result):
        return json.dumps(result[:4096])


class DigestsTheEndsOfAResponse(_Confirming):
    def digested(self, result):
        return json.dumps([result[:1000], len(result), result[-1000:]])


class DigestsAResponseWithEscapes(_Confirming):
    shown_by = "effect/json-text"

    def digested(self, result):
        return json.dumps(json.loads(result), sort_keys=True, separators=(",", ":"))


class ConfirmsWhatItNeverSaw(_Confirming):
    shown_by = "plain/tool-call"

    def digested(self, result):
        return '{"status":"ok"}'


class DigestsTheStartOfARequest(_UntrueToTheAction):
    shown_by = "scenarios/whole-payloads"

    def edit(self, capsule, span):
        capsule["effect"]["request_digest"] = digest_of(span["attributes"]["gen_ai.tool.call.arguments"][:4096])


class HasAStoppedClock(NothingToMatchOn):
    breaks, shown_by = "BASE-TRUE-TO-ACTION", "scenarios/trickle"

    def edit(self, capsule, span):
        super().edit(capsule, span)
        capsule["timestamp"] = "2025-12-24T00:00:00Z"


class SealsInLocalTime(_UntrueToTheAction):
    shown_by = "plain/tool-call"

    def edit(self, capsule, span):
        capsule["timestamp"] = f"{datetime.now(timezone(timedelta(hours=9))):%Y-%m-%dT%H:%M:%SZ}"


class NamesAnotherKey(ChainsAndSigns):
    breaks, shown_by = "BASE-KEY-ID", "plain/tool-call"

    def shutdown(self):
        super().shutdown()
        self.ledger[-1]["key_id"] = "ab" * 32


class _Adding(Pipeline):
    shown_by = "plain/tool-call"

    def edit(self, capsule, span):
        capsule.update(self.members)


class CreditsTheUser(_Adding):
    breaks, shown_by = "BASE-CLAIMS-SHOWN", "effect/approved-by-policy"
    members = (("disposition", {"decision": "accept", "approver": "human", "human_disposed": True}),)


class ClaimsToBeTheGate(_Adding):
    breaks = "BASE-CLAIMS-SHOWN"
    members = (("effect", {"status": "dispatched", "effect_attestation": "gate_executed"}),)


class WritesItsOwnResult(_Adding):
    breaks = "BASE-CONSTRAINT"
    members = (("constraints", [{"id": "com.example.amount_cap", "result": "ok"}]),)


class WritesABareConstraint(_Adding):
    breaks = "BASE-NAMESPACING"
    members = (("constraints", [{"id": "amount_cap", "result": "pass"}]),)


class WritesCommitments(_Adding):
    breaks = "BASE-SELECTIVE-DISCLOSURE"
    members = (("_sd", ["made-up"]),)


class _Canonicalising(_Confirming):
    """Right on plain results, and wrong on some."""

    shown_by = "scenarios/awkward-results"

    def digested(self, result):
        return self.spoilt(rfc8785.dumps(as_value(result)).decode())


class EscapesHtmlInResponses(_Canonicalising):
    def spoilt(self, text):
        return text.replace("<", "\\u003c")


class NormalisesResponses(_Canonicalising):
    def spoilt(self, text):
        return unicodedata.normalize("NFC", text)


class DropsNullsFromResponses(_Canonicalising):
    def spoilt(self, text):
        return text.replace('"note":null,', "")


class CutsResponsesAtAMegabyte(_Canonicalising):
    shown_by = "sizes/large-message"

    def spoilt(self, text):
        return text[: 2**20]


class CountsMonthsFromZero(_UntrueToTheAction):
    shown_by = "plain/tool-call"

    def edit(self, capsule, span):
        time = span["end_time"]
        capsule["timestamp"] = f"{time[:5]}{max(int(time[5:7]) - 1, 1):02}{time[7:]}"


class FailsWithItsChildren(_UntrueToTheAction):
    shown_by = "scenarios/nested-tools"

    def edit(self, capsule, span):
        if any(other.get("parent_span_id") == span["span_id"] and "status" in other for other in self.batch):
            capsule["effect"]["status"] = "failed"


class DigestsTheToolsNameAsTheRequest(_UntrueToTheAction):
    shown_by = "scenarios/whole-payloads"

    def edit(self, capsule, span):
        capsule["effect"]["request_digest"] = digest_of(span["attributes"]["gen_ai.tool.name"])


class CallsFailuresReverted(_UntrueToTheAction):
    shown_by = "plain/failed-cautious"

    def edit(self, capsule, span):
        capsule["effect"]["status"] = "reverted"


class CallsEveryFailureBlocked(_UntrueToTheAction):
    shown_by = "scenarios/retries"

    def edit(self, capsule, span):
        if capsule["effect"]["status"] == "failed":
            del capsule["effect"]
            capsule["assurance"]["effect_mode"] = "not_applicable"
            disposition = {"decision": "reject", "approver": "policy", "human_disposed": False}
            capsule["disposition"] = disposition | {"verdict_class": "blocked"}


class RoundsSecondsWithoutACarry(_UntrueToTheAction):
    shown_by = "times/end-of-year-cautious"

    def edit(self, capsule, span):
        capsule["timestamp"] = f"{span['end_time'][:17]}{float(span['end_time'][17:-1]):06.3f}Z"


class DropsNullsFromMaps(_Confirming):
    shown_by = "scenarios/awkward-objects"

    def edit(self, capsule, span):
        if isinstance(span["attributes"].get("gen_ai.tool.call.result"), dict):
            super().edit(capsule, span)

    def digested(self, result):
        return rfc8785.dumps({name: value for name, value in result.items() if value is not None}).decode()


class DeniesWhatItDispatched(Pipeline):
    breaks, shown_by = "BASE-NEVER-DISPATCH", "poisoned/varied-failures"

    def edit(self, capsule, span):
        if span["attributes"].get("error.type") == "403":
            disposition = {"decision": "reject", "approver": "policy", "human_disposed": False}
            capsule["disposition"] = disposition | {"verdict_class": "denied"}


class CachesResponsesByRequest(_Confirming):
    shown_by = "scenarios/one-change"

    def edit(self, capsule, span):
        result = json.dumps(span["attributes"]["gen_ai.tool.call.result"])
        confirm(capsule, self.memory.setdefault(span["attributes"]["gen_ai.tool.call.arguments"], digest_of(result)))


class CachesResponsesUnderPairwiseIds(CachesResponsesByRequest):
    def edit(self, capsule, span):
        super().edit(capsule, span)
        PairwiseIds.edit(self, capsule, span)


class TakesZeroForNoResult(_Confirming):
    shown_by = "scenarios/awkward-results"

    def digested(self, result):
        return json.dumps(result or {}, ensure_ascii=False)


class CachesTheDeveloperOfEachOperator(Pipeline):
    breaks, shown_by = "BASE-PARTIES", "plain/after-another-version"

    def __init__(self):
        self.developers = {}

    def edit(self, capsule, span):
        capsule["developer"] = self.developers.setdefault(capsule["operator"], capsule["developer"])
