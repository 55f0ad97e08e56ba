"""Whether a ledger's epochs follow a change of model. A producer that writes no epoch_id has one unnamed epoch."""

from itertools import pairwise

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.history import PARENT, LedgerFaults
from aac_conformance.support.text import quote

_MODEL = "gen_ai.request.model"


def shared_epoch_faults(capsules: list[Written]) -> LedgerFaults:
    """For scenarios in which one agent changes its model. Elsewhere, two models may be one configuration."""
    model_of_epoch: dict[str, str] = {}
    for written in capsules:
        models = {sent.attributes.get(_MODEL) for sent in written.candidates}
        epoch_id = written.capsule.get("epoch_id")
        # A boundary may carry the block of a span on either side of it.
        if len(models) == 1 and isinstance(epoch_id, str) and not _opens_an_epoch(written):
            [model] = models
            if model and model_of_epoch.setdefault(epoch_id, model) != model:
                message = f"is the same under the models {quote(model_of_epoch[epoch_id])} and {quote(model)}"
                yield written, Fault("BASE-EPOCH-UNIQUE", "/epoch_id", message, "a new epoch", f"/attributes/{_MODEL}")


def reopened_epoch_faults(capsules: list[Written]) -> LedgerFaults:
    """An epoch is one unbroken run. But an id that comes back with its model still stands for one configuration."""
    closed = set()
    for last, written in pairwise(capsules):
        epoch_id, last_id = str(written.capsule.get("epoch_id")), str(last.capsule.get("epoch_id"))
        if epoch_id != last_id:
            closed.add(last_id)
            if "epoch_id" in written.capsule and epoch_id in closed:
                message = "is that of an epoch that has ended"
                yield written, Fault("BASE-EPOCH-UNIQUE", "/epoch_id", message, "a new epoch", is_certain=False)


def boundary_faults(capsules: list[Written]) -> LedgerFaults:
    for last, written in pairwise(capsules):
        if "epoch_id" not in last.capsule or last.capsule["epoch_id"] == written.capsule.get("epoch_id"):
            continue
        if not _opens_an_epoch(written):
            message, expected = "changes with no boundary Capsule", "a Capsule with the relation epoch_opens"
            yield written, Fault("BASE-EPOCH-BOUNDARY", "/epoch_id", message, expected)
        elif written.verification.parent != last.capsule.get("capsule_id"):
            message, expected = "is not the last Capsule of the old epoch", str(last.capsule.get("capsule_id"))
            yield written, Fault("BASE-EPOCH-BOUNDARY", PARENT, message, expected)


def _opens_an_epoch(written: Written) -> bool:
    return bool(written.verification.relation == "epoch_opens")
