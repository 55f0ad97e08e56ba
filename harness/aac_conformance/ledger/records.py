"""The old names of what is now in `checking`, `rows` and `audit.inspection`."""

from functools import partial

from aac_conformance.audit.inspection import Inspected as Checked
from aac_conformance.audit.inspection import Lines, inspect_batch, note
from aac_conformance.ledger.rows import BADLY_SIGNED, BLOCK_REFUSED, JOINED, OK
from aac_conformance.ledger.rules import Rules

__all__ = ["BADLY_SIGNED", "BLOCK_REFUSED", "JOINED", "OK", "Checked", "Lines", "check_batch", "note"]

check_batch = partial(inspect_batch, rules=Rules())
