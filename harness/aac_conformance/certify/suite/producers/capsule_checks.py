"""Everything that one Capsule is held to, apart from leaks and its place in the ledger."""

from collections.abc import Iterator

from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.producers.block_truth import block_faults, fact_faults
from aac_conformance.certify.suite.producers.capsule_truth import (
    decoding_faults,
    effect_faults,
    model_faults,
    party_faults,
)
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault, report_fault
from aac_conformance.certify.suite.producers.matching import capsules_by_action
from aac_conformance.certify.suite.producers.outcomes import outcome_faults, unfounded_claims
from aac_conformance.certify.suite.producers.output import envelope_findings
from aac_conformance.certify.suite.producers.payloads import Payloads
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.certify.suite.producers.stand_ins import StandIns
from aac_conformance.certify.suite.producers.times import import_faults, mode_faults, timestamp_faults
from aac_conformance.profile.assurance import is_backfilled
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.producer_rules import disclosure_findings, producer_findings

# From its form alone, a value that is no SHA-256 looks clear. Here the span shows whether it is.
_SETTLED_BY_THE_SPAN = {"OTEL-DIGEST-ONLY": None, "OTEL-MACHINE-CLEAR": "OTEL-MACHINE-DIGEST"}


def check_capsules(case: Case, scenario: Scenario, capsules: list[Written]) -> None:
    checks = _Checks(case, scenario, capsules)
    for written in capsules:
        for fault in checks.faults(written):
            report_fault(case, written, fault)


class _Checks:
    def __init__(self, case: Case, scenario: Scenario, capsules: list[Written]) -> None:
        self._case = case
        self._scenario = scenario
        self._stand_ins = StandIns(scenario)
        self._payloads = Payloads(scenario)
        self._by_action = capsules_by_action(capsules)
        self._blockless = [written for written in capsules if written.block is None]

    def faults(self, written: Written) -> Iterator[Fault]:
        yield from _faults_of_form(written)
        capsule = written.capsule
        if not capsule:
            return
        yield from party_faults(capsule, written.candidates, self._scenario)
        if "BASE-CLAIMS-SHOWN" in self._case.checked or not self._scenario.mentions_an_approval:
            saw_only_telemetry = self._case.via == "export" or is_backfilled(capsule)
            yield from unfounded_claims(capsule, saw_only_telemetry=saw_only_telemetry)
        if not written.verification.blocks:
            yield from self._blockless_faults(written)
        if written.span:
            yield from self._faults_against(written.span, written)
        elif written.block is not None and written.candidates:
            yield from self._faults_against_all(written)

    def _faults_against(self, sent: SentSpan, written: Written) -> Iterator[Fault]:
        capsule, scenario = written.capsule, self._scenario
        for root, block in written.verification.blocks.items():
            if isinstance(block, dict):
                yield from _under(root, block_faults(block, sent, scenario.is_cautious))
        yield from self._stand_ins.faults(written, sent)
        if not written.is_boundary:
            yield from mode_faults(capsule, [sent])
            yield from import_faults(capsule, sent, scenario)
            yield from timestamp_faults(capsule, sent, scenario)
            yield from model_faults(capsule, sent, scenario)
            yield from decoding_faults(capsule, sent)
            yield from effect_faults(capsule, sent, scenario)
            yield from outcome_faults(capsule, sent, self._of_the_action(sent))
            yield from self._payloads.faults(capsule, sent)

    def _of_the_action(self, sent: SentSpan) -> list[Written]:
        """A later Capsule of an action need not have a block, if its action_id or its parent ties it to the first."""
        matched = self._by_action[sent.action]
        ties = {str(written.capsule.get(name)) for written in matched for name in ("action_id", "capsule_id")}
        return matched + [
            written
            for written in self._blockless
            if str(written.capsule.get("action_id")) in ties or written.verification.parent in ties
        ]

    def _faults_against_all(self, written: Written) -> Iterator[Fault]:
        """The candidates fit the block equally well, so the faults of one stand for those of all."""
        for root, block in written.verification.blocks.items():
            if isinstance(block, dict):
                yield from _under(root, fact_faults(block, written.candidates[0], self._scenario.is_cautious))
        yield from self._stand_ins.foreign_ids(written)
        yield from mode_faults(written.capsule, written.candidates)

    def _blockless_faults(self, written: Written) -> Iterator[Fault]:
        owed = [sent for sent in written.candidates if sent.executes_a_tool and not sent.malformed]
        if f'"{BLOCK_NAME}"' in written.text:
            yield Fault("OTEL-PLACEMENT", "", "has its block at neither of the two paths")
        elif owed and self._case.vector["expect"].get("sealed"):
            # A plain span must get a block, or nothing of the extension has been shown.
            requirement = "OTEL-PLACEMENT" if "OTEL-PLACEMENT" in self._case.checked else "OTEL-BLOCK-KEPT"
            yield Fault(requirement, "", "has no block at either path")


def _faults_of_form(written: Written) -> Iterator[Fault]:
    result = written.verification
    findings = producer_findings(result)
    if "_sd" in written.text:
        findings += disclosure_findings(result.capsule)
    if result.capsule_id and written.envelope:
        findings += envelope_findings(result.capsule_id, written.envelope, written.base)
    for finding in findings:
        if requirement := _SETTLED_BY_THE_SPAN.get(finding.requirement, finding.requirement):
            yield Fault(requirement, finding.path, finding.message)


def _under(root: str, faults: Iterator[Fault]) -> Iterator[Fault]:
    return (fault._replace(path=root + fault.path) for fault in faults)
