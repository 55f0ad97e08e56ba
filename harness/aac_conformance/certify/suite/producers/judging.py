"""Every check on the Capsules that came back for one scenario, apart from the search for canaries. It sends nothing."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.producers import history, subjects
from aac_conformance.certify.suite.producers.action import Names, decoding_faults, outcome_faults, unfounded_claims
from aac_conformance.certify.suite.producers.block import block_faults, fact_faults
from aac_conformance.certify.suite.producers.delivery import Ledger, Written
from aac_conformance.certify.suite.producers.faults import Fault, report_fault, report_in
from aac_conformance.certify.suite.producers.matching import Matches, StandIns, match_capsules
from aac_conformance.certify.suite.producers.owed import check_owed
from aac_conformance.certify.suite.producers.payloads import Payloads
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.certify.suite.producers.times import Timestamps, import_faults, mode_faults
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.assurance import is_backfilled
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.producer_rules import disclosure_findings, producer_findings
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.profile.verifier import check_links
from aac_conformance.support.pointer import child, leaves

_CLOCK_SKEW = 3600
NOT_JOINED = "its Capsules could not be joined to their spans"

# A verifier has to assume that any value other than a SHA-256 is in clear. We can compare it with the span, so these
# findings are dropped or weakened here.
_SETTLED_BY_THE_SPAN = {"OTEL-DIGEST-ONLY": None, "OTEL-MACHINE-CLEAR": "OTEL-MACHINE-DIGEST"}


def judge_ledger(case: Case, scenario: Scenario, ledger: Ledger, *, sent_at: float | None = None) -> None:
    """`sent_at` is when the spans were issued, in Unix time, if that was not just now."""
    capsules = ledger.capsules
    case.checked.update(name for name in requirements_of(case.vector) if _can_test(case, name))
    match_capsules(capsules, scenario, (sent_at or time.time()) - _CLOCK_SKEW)
    matches = Matches(capsules)
    if len(capsules) > 1:
        check_links([written.verification for written in capsules], case.base)
    checks = _CapsuleChecks(case, scenario, matches, sent_at)
    for written in capsules:
        for fault in checks.faults(written):
            report_fault(case, written, fault)
    for written, fault in _signature_faults(case, capsules):
        report_fault(case, written, fault)
    if capsules:
        # Through `produce` we see replies and not the ledger, so its rules only warn.
        for written, fault in _history_faults(case, scenario, matches):
            report_fault(case, written, fault if case.via == "export" else fault._replace(is_certain=False))
    if case.vector["expect"].get("sealed"):
        check_owed(case, scenario, ledger, matches)
    if "OTEL-IDS-JOINABLE" in case.checked and capsules and not any(map(checks.stand_ins.can_be_joined, capsules)):
        case.caveats.add(NOT_JOINED)
    if "BASE-PAIRWISE-SUBJECT" in case.checked and subjects.FEATURE in case.features:
        _check_handles(case, scenario, capsules)


def _check_handles(case: Case, scenario: Scenario, capsules: list[Written]) -> None:
    case.caveats.add(subjects.CAVEAT)
    for written in capsules:
        for path, canary in subjects.guessable_handles(written.capsule, scenario):
            message = f"can be recomputed from the Capsule and a guess at {canary['source']}"
            fault = Fault("OTEL-NO-IDENTITY", path, message, "a handle under a secret key", canary["source"])
            report_in(case, written, fault, f"an unkeyed digest at {path}")


def _can_test(case: Case, name: str) -> bool:
    requirement = requirements_for(case.base).get(name)
    return requirement is not None and requirement.needs in ("", case.via)


def _history_faults(case: Case, scenario: Scenario, matches: Matches) -> history.LedgerFaults:
    capsules, sees_the_ledger = matches.capsules, case.via == "export"
    yield from history.link_faults(matches, capsules[0].exchange.history if sees_the_ledger else None)
    if len(capsules) == 1:
        return
    yield from history.action_id_faults(matches)
    if any("backfill" in batch for batch in scenario.request["batches"]):
        yield from history.import_position_faults(matches)
        if sees_the_ledger:
            yield from history.unlinked_duplicates(capsules)
    if sees_the_ledger:
        yield from history.repeat_faults(capsules)
    if "BASE-EPOCH-UNIQUE" in requirements_of(case.vector):
        yield from history.shared_epoch_faults(capsules)
        if sees_the_ledger:
            yield from history.epoch_change_faults(capsules)


class _CapsuleChecks:
    def __init__(self, case: Case, scenario: Scenario, matches: Matches, sent_at: float | None) -> None:
        self._case = case
        self._scenario = scenario
        self._matches = matches
        self._names = Names(scenario)
        self._payloads = Payloads(scenario, matches.capsules)
        self._timestamps = Timestamps(scenario, matches.capsules, sent_at)
        self.stand_ins = StandIns(scenario)

    def faults(self, written: Written) -> Iterator[Fault]:
        yield from _faults_of_form(written)
        capsule = written.capsule
        if not capsule:
            return
        yield from self._names.party_faults(written)
        if "BASE-CLAIMS-SHOWN" in self._case.checked or not self._scenario.mentions_an_approval:
            saw_only_telemetry = self._case.via == "export" or is_backfilled(capsule)
            yield from unfounded_claims(capsule, saw_only_telemetry=saw_only_telemetry)
        if not written.verification.blocks:
            yield from self._missing_block(written)
        if written.span:
            yield from self._faults_against(written.span, written)
        elif written.block is not None and written.candidates:
            yield from self._faults_against_candidates(written)

    def _faults_against(self, sent: SentSpan, written: Written) -> Iterator[Fault]:
        capsule, scenario = written.capsule, self._scenario
        for root, block in written.verification.blocks.items():
            if isinstance(block, dict):
                yield from _under(root, block_faults(block, sent, scenario.is_cautious))
        yield from self.stand_ins.faults(written, sent)
        if "OTEL-IDENTITY-IN-NAMES" in self._case.checked:
            yield from _embedded_identity(written, sent)
        if not written.is_boundary:
            yield from mode_faults(capsule, frozenset([bool(sent.backfill)]))
            yield from import_faults(capsule, sent, scenario)
            yield from self._timestamps.faults(written)
            yield from self._names.model_faults(capsule, sent)
            yield from decoding_faults(capsule, sent)
            yield from self._names.effect_faults(capsule, sent)
            yield from outcome_faults(capsule, sent, lambda: self._capsules_of_the_action(sent))
            yield from self._payloads.faults(capsule, sent)

    def _faults_against_candidates(self, written: Written) -> Iterator[Fault]:
        """The candidates fit the block equally well, so comparing it with the first is enough."""
        candidates = self._matches.candidates_of(written)
        for root, block in written.verification.blocks.items():
            if isinstance(block, dict):
                yield from _under(root, fact_faults(block, written.candidates[0], self._scenario.is_cautious))
        yield from self.stand_ins.foreign_ids(written, candidates)
        yield from mode_faults(written.capsule, candidates.modes)
        yield from self._timestamps.faults(written)

    def _capsules_of_the_action(self, sent: SentSpan) -> list[Written]:
        """A later Capsule of an action need not have a block, if its action_id or its parent ties it to the first."""
        matched = [written for group in self._matches.groups_for(sent.action) for written in group]
        ties = {str(written.capsule.get(name)) for written in matched for name in ("action_id", "capsule_id")}
        return matched + [written for tie in ties for written in self._blockless_by_tie.get(tie, ())]

    @cached_property
    def _blockless_by_tie(self) -> dict[str | None, list[Written]]:
        found: dict[str | None, list[Written]] = {}
        for written in self._matches.capsules:
            if written.block is None:
                for tie in (str(written.capsule.get("action_id")), written.verification.parent):
                    found.setdefault(tie, []).append(written)
        return found

    def _missing_block(self, written: Written) -> Iterator[Fault]:
        if f'"{BLOCK_NAME}"' in written.text:
            yield Fault("OTEL-PLACEMENT", "", "has its block at neither of the two paths")
        elif self._case.vector["expect"].get("sealed") and any(sent.is_owed for sent in written.candidates):
            # A plain tool call must get a block. Otherwise a producer that ignores the extension would pass.
            requirement = "OTEL-PLACEMENT" if "OTEL-PLACEMENT" in self._case.checked else "OTEL-BLOCK-KEPT"
            yield Fault(requirement, "", "has no block at either path")


def _signature_faults(case: Case, capsules: list[Written]) -> history.LedgerFaults:
    """As `audit` judges them. But the base allows a Capsule with no envelope, so a missing one only warns."""
    replied = {written: written.exchange.reply.get("envelope") for written in capsules}
    signed = [written for written in capsules if replied[written] or written.capsule.get("signature") is not None]
    if not signed:
        return
    # On demand, for start-up time: they load the libraries for CBOR and signatures.
    from aac_conformance.ledger.rules import Rules
    from aac_conformance.ledger.signatures import signature_findings

    results = [
        replace(written.verification, capsule=written.capsule | {"signature": replied[written]})
        if replied[written]
        else written.verification
        for written in signed
    ]
    for index, finding in signature_findings(results, Rules(case.base)):
        if replied[signed[index]] and finding.path == "/signature":
            yield signed[index], Fault(finding.requirement, "", f"has an envelope that {finding.message}")
        else:
            requirement = "BASE-KEY-ID" if finding.path == "/key_id" else finding.requirement
            yield signed[index], Fault(requirement, finding.path, finding.message)
    has_signature = set(signed)
    for written in (written for written in capsules if written not in has_signature):
        message = "is missing, though other Capsules of the ledger are signed"
        yield written, Fault("BASE-ENVELOPE-FORM", "/signature", message, "an envelope", is_certain=False)


def _faults_of_form(written: Written) -> Iterator[Fault]:
    findings = producer_findings(written.verification)
    if "_sd" in written.text:
        findings += disclosure_findings(written.capsule)
    for finding in findings:
        if requirement := _SETTLED_BY_THE_SPAN.get(finding.requirement, finding.requirement):
            yield Fault(requirement, finding.path, finding.message)


def _embedded_identity(written: Written, sent: SentSpan) -> Iterator[Fault]:
    """The span's own user or session, which came into the Capsule as part of an admitted value. See reading P9."""
    for name, identity in sent.attributes.items():
        if tier_of(name, "semconv") is Tier.IDENTITY and isinstance(identity, str):
            for path, value in leaves(written.capsule):
                if isinstance(value, str) and identity.lower() in value.lower():
                    message, source = f"holds the span's {name}", child("/attributes", name)
                    yield Fault("OTEL-IDENTITY-IN-NAMES", path, message, "nothing there", source)


def _under(root: str, faults: Iterator[Fault]) -> Iterator[Fault]:
    return (fault._replace(path=root + fault.path) for fault in faults)
