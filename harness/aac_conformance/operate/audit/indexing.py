"""What is taken from a batch of Capsules when there is an export to compare them with. This runs in the workers."""

from typing import NamedTuple

from aac_conformance.ledger.checking import Record
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.audit.inspection import Inspected, inspect_batch
from aac_conformance.operate.join import Join
from aac_conformance.privacy.index import PackedPatterns, patterns_of
from aac_conformance.profile.canonical import JsonObject


class Indexed(NamedTuple):
    inspected: Inspected
    join: Join
    patterns: PackedPatterns


def index_batch(batch: Batch, rules: Rules) -> Indexed:
    join = Join()
    capsules: list[JsonObject] = []

    def keep(record: Record) -> None:
        join.add(record)
        capsules.append(record.verification.capsule)

    return Indexed(inspect_batch(batch, rules, keep), join, patterns_of(capsules))
