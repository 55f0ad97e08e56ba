"""What is taken from a batch of Capsules when there is an export to compare them with. This runs in the workers."""

from typing import NamedTuple

from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.audit.handles import Handles
from aac_conformance.operate.audit.inspection import Inspected, inspect_batch
from aac_conformance.privacy.search.columns import Columns, columns_of
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.verifier import Verification


class Indexed(NamedTuple):
    inspected: Inspected
    handles: Handles
    columns: Columns


def index_batch(batch: Batch, rules: Rules) -> Indexed:
    handles = Handles()
    capsules: list[JsonObject] = []

    def keep(result: Verification) -> None:
        handles.add(result)
        capsules.append(result.capsule)

    return Indexed(inspect_batch(batch, rules, keep), handles, columns_of(capsules))
