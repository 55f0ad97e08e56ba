"""Putting single spans to a producer through the op that it speaks."""

from aac_conformance.adapters.protocol import Batch, Reply, Request
from aac_conformance.suite.case import Case, Dialogue


def open_case(case: Case) -> Dialogue[Reply]:
    if case.via == "produce":
        return (yield from case.open())
    vector = case.vector
    requests = [vector["before"], vector["input"]] if "before" in vector else [vector["input"]]
    case.evidence = (yield from case.exchange([_as_export(request) for request in requests]))[-1]
    return _as_produced(case.evidence.reply)


def ask(case: Case, request: Request) -> Dialogue[Reply]:
    if case.via == "produce":
        return (yield from case.ask(request))
    return _as_produced((yield from case.ask(_as_export(request))))


def _as_export(request: Request) -> Request:
    batch = Batch(spans=[request["span"]])
    if "backfill" in request:
        batch["backfill"] = request["backfill"]
    return Request(
        batches=[batch], policy=request["policy"], operator=request["operator"], developer=request["developer"]
    )


def _as_produced(reply: Reply) -> Reply:
    return {"capsule": reply["capsules"][-1]} if reply["capsules"] else {"refused": "nothing was written"}
