"""A participant that brings only a ledger. Its Capsules are real and may hold leaks, so no part of one is published."""

import re
from itertools import chain
from pathlib import Path

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.report.records import CrossCheck, Dispute, Party
from aac_conformance.certify.suite.records import MadeCapsule
from aac_conformance.ledger.checking import Record, check_batch
from aac_conformance.ledger.files import ledger_files
from aac_conformance.ledger.reading import Batch, read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.errors import CannotRun

MAX_LEDGER_BYTES = 64 * 2**20

_HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
_WHY: dict[Party, str] = {
    "verifier": "The verifier's answer is missing, or is wrong under this rule:",
    "producer": "The Capsule was rightly refused, for it breaks this rule:",
    "neither": "The producer may write this, and the verifier may refuse it. The rule:",
}


def read_capsules(ledger: Path) -> list[MadeCapsule]:
    """The ledger's Capsules, each named by its file and line. Bookkeeping entries are left out."""
    capsules, size = [], 0
    for batch in chain.from_iterable(map(read_batches, ledger_files(ledger).ledgers)):
        size += batch.size()
        if size > MAX_LEDGER_BYTES:
            raise CannotRun(f"its ledger holds more than the limit of {MAX_LEDGER_BYTES >> 20} MiB; bring a part of it")
        records: list[Record] = []
        check_batch(batch, Rules(), records.extend)
        # A last line that is still being written is not an entry yet.
        capsules += [_capsule(batch, one) for one in records if one.verification.capsule or not batch.is_unfinished]
    if not capsules:
        raise CannotRun("its ledger holds no Capsule")
    return capsules


def without_content(check: CrossCheck) -> CrossCheck:
    return {**check, "disputes": [_without_content(dispute) for dispute in check["disputes"]]}


def _capsule(batch: Batch, record: Record) -> MadeCapsule:
    place = f"{Path(batch.file).name}, line {record.line}"
    if batch.damage:
        raise CannotRun(f"its ledger is damaged at {place}; `aac-conformance audit` says how")
    try:
        capsule = MadeCapsule(vector=place, capsule=record.text.decode().rstrip("\r\n"))
    except UnicodeDecodeError:
        raise CannotRun(f"its ledger is not UTF-8 text at {place}") from None
    signature = record.verification.capsule.get("signature")
    if isinstance(signature, str) and _HEX.fullmatch(signature):
        capsule["envelope"] = signature
    return capsule


def _without_content(dispute: Dispute) -> Dispute:
    """Keeps only our own explanation and the verifier's verdict, since even a member's name may be private."""
    verdict: Reply = {}
    if "ok" in dispute["reply"]:
        verdict["ok"] = dispute["reply"]["ok"]
    if dispute["reply"].get("otel"):
        verdict["otel"] = dispute["reply"]["otel"]
    return Dispute(
        vector=dispute["vector"],
        blame=dispute["blame"],
        requirement=dispute["requirement"],
        why=f"{_WHY[dispute['blame']]} {REQUIREMENTS[dispute['requirement']].text}",
        path="",
        request={"op": dispute["request"]["op"]},
        reply=verdict,
    )
