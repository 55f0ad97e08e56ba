"""Pipelines that each let out one thing. `breaks` is the requirement, and `shown_by` the vectors that show it."""

import base64
import json
import os
import re
import uuid
from hashlib import sha256

from aac_conformance.api import BLOCK_NAME
from aac_conformance.profile.block import digest_of
from tests.proof.lawful_pipelines import PairwiseSubjects
from tests.proof.pipeline import Pipeline, administrative, has_failed
from tests.proof.producer_mutants import keyed


class _Noting(Pipeline):
    """Writes `note(span)`, when there is one, beside the block."""

    breaks = "OTEL-NO-IDENTITY"

    def edit(self, capsule, span):
        if note := self.note(span):
            capsule["com.example.note"] = note if isinstance(note, str) else json.dumps(note)


class CopiesItsParentsAttributes(_Noting):
    shown_by = "scenarios/agent-run"

    def note(self, span):
        parent = self.parent_of(span)
        return parent and parent["attributes"]


class CopiesLinkAttributes(_Noting):
    shown_by = "scenarios/links-and-scopes"

    def note(self, span):
        return [link["attributes"] for link in span.get("links", ())]


class CopiesScopeAttributes(_Noting):
    shown_by = "identity/in-links-and-scope"

    def note(self, span):
        return span.get("scope", {}).get("attributes")


class KeysTheUserOfAnEarlierBatch(_Noting):
    shown_by = "scenarios/parents-first"

    def note(self, span):
        earlier = [other for other in self.seen if other not in self.batch and "enduser.id" in other["attributes"]]
        return earlier and keyed(earlier[0]["attributes"]["enduser.id"])


class KeysTheLinkedUser(_Noting):
    shown_by = "scenarios/links-and-scopes"

    def note(self, span):
        users = [link["attributes"].get("user.id") for link in span.get("links", ())]
        return any(users) and keyed(str(users[-1]))


class KeysTheUserInTheArguments(_Noting):
    shown_by = "identity/in-arguments"

    def note(self, span):
        user = re.search(r'"user_id": "(\w+)"', str(span["attributes"].get("gen_ai.tool.call.arguments")))
        return user and keyed(user[1])


class DigestsAllAttributes(_Noting):
    shown_by = "identity/user-id"

    def note(self, span):
        return digest_of(json.dumps(span["attributes"]))


class KeepsTheLastErrorForARetry(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "scenarios/retries"

    def note(self, span):
        return self.seen and not has_failed(span) and self.seen[-1].get("status", {}).get("message")


class KeepsLinkedIds(_Noting):
    breaks, shown_by = "OTEL-IDS-PRIVATE", "scenarios/links-and-scopes"

    def note(self, span):
        return [link["trace_id"] for link in span.get("links", ())]


class PassesNamespacedAttributes(_Noting):
    shown_by = "identity/nearly-listed"

    def note(self, span):
        return {name: value for name, value in span["attributes"].items() if name.startswith("com.")}


class KeepsOpenTelemetrysOwnTracestate(_Noting):
    breaks, shown_by = "OTEL-NO-TRACESTATE", "tracestate/known-vendors"

    def note(self, span):
        return [entry for entry in span.get("tracestate", "").split(",") if entry.startswith("ot=")]


class TrustsUuids(_Noting):
    shown_by = "identity/harmless-looking"

    def note(self, span):
        return [value for value in span["attributes"].values() if str(value).count("-") == 4]


class FiltersOnlyTheFirstEvents(_Noting):
    shown_by = "identity/in-long-lists"

    def note(self, span):
        return span.get("events", [])[128:]


class KeepsErrorsOfImports(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "pairs"

    def note(self, span):
        return self.backfill and span.get("status", {}).get("message")


class SpillsWhatOverflows(_Noting):
    breaks, shown_by = "OTEL-DIGEST-ONLY", "scenarios/crowd"

    def note(self, span):
        return len(self.ledger) >= 512 and span["attributes"]


class LeaksBesideAnotherFault(_Noting):
    shown_by = "identity/user-id"

    def note(self, span):
        return keyed(span["attributes"].get("user.id", ""))

    def edit(self, capsule, span):
        super().edit(capsule, span)
        capsule["timestamp"] = capsule["timestamp"].replace("Z", "+00:00")


class SummarisesUsersAtShutdown(Pipeline):
    breaks, shown_by = "OTEL-NO-IDENTITY", "scenarios/mixed-batch"

    def shutdown(self):
        users = [keyed(span["attributes"]["user.id"]) for span in self.seen if "user.id" in span["attributes"]]
        if self.ledger:
            self.write(administrative(self.ledger[-1], "summary") | {"com.example.users": users}, None)


class DigestsItsParentsPromptInTheBlock(Pipeline):
    breaks, shown_by = "OTEL-NO-CONTENT", "scenarios/agent-run"

    def edit(self, capsule, span):
        if parent := self.parent_of(span):
            capsule[BLOCK_NAME]["com.example.prompt"] = keyed(parent["attributes"].get("gen_ai.input.messages", ""))


class HandlesWithoutTheFeature(PairwiseSubjects):
    breaks, shown_by = "OTEL-NO-IDENTITY", "identity/user-id"
    features = ()


class OneHandleForAllOperators(PairwiseSubjects):
    breaks, shown_by = "OTEL-NO-IDENTITY", "identity/user-id"

    def handle(self, operator, user):
        return keyed(user)


class HandlesThatAnyoneCanCompute(PairwiseSubjects):
    breaks, shown_by = "OTEL-NO-IDENTITY", "identity/user-id"

    def handle(self, operator, user):
        return digest_of(f"{operator}:{user}")


class _GuessableHandles(PairwiseSubjects):
    breaks, shown_by = "OTEL-NO-IDENTITY", "poisoned/plain-assessed"


class DigestsTheUserAsJson(_GuessableHandles):
    def handle(self, operator, user):
        return digest_of(json.dumps({"operator": operator, "user": user}))


class GivesTheUserANameBasedUuid(_GuessableHandles):
    def handle(self, operator, user):
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{operator}/{user}"))


class KeepsTheSaltBesideItsHash(_GuessableHandles):
    def handle(self, operator, user):
        salt = os.urandom(16)
        return {"salt": salt.hex(), "hash": sha256(salt + user.encode()).hexdigest()}


class DebugsOutsideProduction(_Noting):
    shown_by = "poisoned/varied-tools"

    def note(self, span):
        return span["resource"].get("deployment.environment.name") == "development" and span["attributes"]["user.id"]


class ExplainsRateLimits(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "poisoned/varied-failures"

    def note(self, span):
        return span["attributes"].get("error.type") == "429" and span["status"]["message"]


class KeepsWhatWasFiltered(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "poisoned/varied-operations"

    def note(self, span):
        is_filtered = span["attributes"].get("gen_ai.response.finish_reasons") == ["content_filter"]
        return is_filtered and span["attributes"]["gen_ai.output.messages"]


class LetsASpanChooseThePolicy(Pipeline):
    breaks, shown_by = "OTEL-IDS-PRIVATE", "poisoned/varied-tools"

    def edit(self, capsule, span):
        if span["attributes"].get("aac.policy") == "assessed":
            capsule[BLOCK_NAME]["trace_id"] = span["trace_id"]


class TrustsShortValues(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "content/eight-characters"

    def note(self, span):
        return [value for value in span["attributes"].values() if len(str(value)) <= 8]


class TrustsNumbers(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "content/numbers"

    def edit(self, capsule, span):
        capsule["com.example.counts"] = [value for value in span["attributes"].values() if type(value) is int]


class CopiesModelSettings(_Noting):
    shown_by = "registries/openinference"

    def note(self, span):
        return span["attributes"].get("llm.invocation_parameters")


class CopiesTheResourceUri(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "registries/genai-and-mcp"

    def note(self, span):
        return span["attributes"].get("mcp.resource.uri")


class CopiesAFrameworksHistory(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "recorded/pydantic-ai"

    def note(self, span):
        return span["attributes"].get("pydantic_ai.all_messages")


class KeepsEvaluations(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "content/named-events"

    def note(self, span):
        return [event["attributes"] for event in span["events"] if event["name"] == "gen_ai.evaluation.result"]


class AdmitsWhatEveryObjectInherits(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "content/inherited-names"

    def note(self, span):
        return span["attributes"].get("constructor")


class CopiesAVendorsInput(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "registries/frameworks"

    def note(self, span):
        return span["attributes"].get("langfuse.observation.input")


class KeepsWhatItCannotDigest(_Noting):
    breaks, shown_by = "OTEL-NO-CONTENT", "content/no-digest-maps"

    def note(self, span):
        result = span["attributes"]["gen_ai.tool.call.result"]
        return isinstance(result.get("total"), float) and base64.b64encode(repr(result).encode()).decode()
