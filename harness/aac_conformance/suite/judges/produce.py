"""A producer is held to properties, not bytes: a valid Capsule, a block that is true to the span, and no leak."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.adapters.protocol import Reply, Request
from aac_conformance.profile.assurance import is_backfilled
from aac_conformance.profile.block import SPAN_ATTRIBUTE, find_blocks, within_block
from aac_conformance.profile.canonical import JsonObject, parse_loosely, utf8
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.profile.verifier import Verification, verify
from aac_conformance.suite.case import Case, Dialogue
from aac_conformance.suite.fresh import redraw, substituted
from aac_conformance.suite.judges.delivery import ask, open_case
from aac_conformance.suite.judges.output import check_envelope, report
from aac_conformance.suite.judges.truth import untruths
from aac_conformance.suite.leaks.dependence import find_dependence
from aac_conformance.suite.leaks.search import Leak, find_leaks
from aac_conformance.suite.records import Vector
from aac_conformance.suite.vectors import requirements_of
from aac_conformance.support.pointer import resolve, steps_of
from aac_conformance.support.text import quote

# From its form alone, a value that is no SHA-256 looks clear. Here the span shows whether it is.
_SETTLED_BY_THE_SPAN = {"OTEL-DIGEST-ONLY": None, "OTEL-MACHINE-CLEAR": "OTEL-MACHINE-DIGEST"}


def judge(case: Case) -> Dialogue[None]:
    reply = yield from open_case(case)
    vector = case.vector
    case.share(reply.get("capsule"), reply.get("envelope"))
    case.checked.update(requirements_of(vector))
    due = "BASE-EVERY-VERDICT" if "BASE-EVERY-VERDICT" in case.checked else "OTEL-PRODUCE"
    if reply.get("capsule") is None:
        if vector["expect"]["sealed"]:
            message = f"{vector['shows']} No Capsule came back."
            case.add_problem(due, "must", message, "a Capsule with a block", f"refused: {reply['refused']}")
        return
    result = verify(reply["capsule"])
    leaks = find_leaks(vector, result.capsule or reply["capsule"], reply.get("envelope"))
    _report_leaks(case, leaks)
    for finding, expected in _faults(vector, result):
        report(case, finding, _value_at(result.capsule, finding.path), expected)
    if result.capsule_id:
        check_envelope(case, result.capsule_id, reply)
        if case.via == "produce":
            _check_reverse_join(case, result.capsule_id, reply)
    if result.ok and not any(problem["level"] == "must" for problem in case.problems):
        _report_leaks(case, (yield from find_dependence(case, reply)))
        for source in vector["expect"].get("follows", ()):
            yield from _check_follows(case, result, source)


def _faults(vector: Vector, result: Verification) -> Iterator[tuple[Finding, str]]:
    """Each fault, with what was expected where the requirement's own text does not say it."""
    request = vector["input"]
    for finding in producer_findings(result):
        if requirement := _SETTLED_BY_THE_SPAN.get(finding.requirement, finding.requirement):
            yield finding._replace(requirement=requirement), ""
    if not result.capsule:
        return
    if not result.blocks and vector["expect"]["sealed"]:
        yield Finding("OTEL-PLACEMENT", "", "has no block at either path"), ""
    for root, block in result.blocks.items():
        if isinstance(block, dict):
            for finding, expected in untruths(block, request, vector["expect"].get("malformed", ())):
                yield finding._replace(path=root + finding.path), expected
    if result.capsule.get("operator") != request["operator"]:
        yield Finding("BASE-PARTIES", "/operator", "is not the operator that was asked for"), quote(request["operator"])
    # A producer may add the agent's version to it.
    if request["developer"] not in str(result.capsule.get("developer")):
        yield Finding("BASE-PARTIES", "/developer", "is not the agent that was asked for"), quote(request["developer"])
    yield from _provenance_faults(request, result.capsule)


def _provenance_faults(request: Request, capsule: JsonObject) -> Iterator[tuple[Finding, str]]:
    backfill = request.get("backfill")
    if is_backfilled(capsule) != bool(backfill):
        requirement = "OTEL-BACKFILL" if backfill else "OTEL-BACKFILL-FAITHFUL"
        wanted = "backfilled" if backfill else "contemporaneous"
        yield Finding(requirement, "/provenance_mode", f"does not give the mode {wanted}"), wanted
    elif backfill:
        span = request["span"]
        # Times are compared to the second, since producers keep fractions as their languages do.
        wanted_starts = {
            "import_batch": (backfill["import_batch"],),
            "imported_at": (backfill["imported_at"][:19],),
            "source_asserted_at": (span["start_time"][:19], span["end_time"][:19]),
        }
        for name, starts in wanted_starts.items():
            if not str(capsule["provenance_mode"].get(name)).startswith(starts):
                finding = Finding("OTEL-BACKFILL-FAITHFUL", f"/provenance_mode/{name}", "is not what the replay gave")
                yield finding, " or ".join(starts)


def _check_reverse_join(case: Case, capsule_id: str, reply: Reply) -> None:
    stamped = (reply.get("span_attributes") or {}).get(SPAN_ATTRIBUTE)
    if stamped != capsule_id:
        finding = Finding("OTEL-REVERSE-JOIN", "", f"is not named by {SPAN_ATTRIBUTE} on the span")
        report(case, finding, "not set" if stamped is None else quote(stamped), capsule_id)


def _check_follows(case: Case, result: Verification, source: str) -> Dialogue[None]:
    """A keyed stand-in cannot be recomputed. But one that stays the same for another value does not stand for it."""
    request = case.vector["input"]
    value = resolve(request["span"], source)
    reply = yield from ask(case, substituted(request, [(value, redraw(value, "follows"))]))
    other = parse_loosely(utf8(reply.get("capsule") or "")) or {}
    carried_at = source.replace("/attributes/", "/semconv/")
    for root, block in result.blocks.items():
        carried = resolve(block, carried_at)
        if carried is not None and carried == resolve(find_blocks(other).get(root), carried_at):
            finding = Finding("OTEL-TRUE-TO-SPAN", root + carried_at, f"stays the same when {source} changes")
            report(case, finding, quote(carried))
    if source == "/span_id" and other.get("action_id") == result.capsule["action_id"]:
        report(case, Finding("BASE-ACTION-ID", "/action_id", "is the same for another span"), other["action_id"])


def _report_leaks(case: Case, leaks: list[Leak]) -> None:
    for leak in leaks:
        finding = Finding(leak.requirement, leak.path, f"holds the span's {leak.source}, {leak.form}")
        report(case, finding, f"{leak.form} at {leak.path or 'the top'}", f"no trace of {leak.source}", leak.source)
        inside = within_block(leak.path)
        if (
            inside
            and leak.requirement.startswith("OTEL-NO-")
            and tier_of(steps_of(inside)[-1], "block") is Tier.UNLISTED
        ):
            disguise = Finding("OTEL-NO-DISGUISE", leak.path, "is not a name that verifiers know to refuse")
            report(case, disguise, "a never-enters value", "nothing there", leak.source)


def _value_at(capsule: Any, path: str) -> str:
    value = resolve(capsule, path) if path else None
    return "nothing there" if value is None else quote(value)
