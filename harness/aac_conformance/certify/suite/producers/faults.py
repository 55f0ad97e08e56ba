"""A fault in a producer's output, the level at which it counts, and its wording as a problem of the case."""

from typing import NamedTuple

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.requirements import Level, requirements_for
from aac_conformance.support.pointer import resolve
from aac_conformance.support.text import quote

# One bug in a burst of thousands of spans gives thousands of problems, and a result keeps only a few.
_PROBLEMS_PER_CASE = 500


class Fault(NamedTuple):
    requirement: str
    path: str  # Into the Capsule.
    message: str  # Follows the path, as in "/timestamp is not the span's time".
    expected: str = ""  # The default is the requirement's text.
    source: str = ""  # Into the span.
    is_certain: bool = True  # False where a lawful producer could write the same. A must then only warns.


def level_in(case: Case, name: str, *, is_certain: bool = True) -> Level | None:
    """The level at which this case reports a breach of the requirement, or None if it does not.

    Every vector reports a broken MUST. A missed SHOULD, or an unproven MUST, is reported only by the vectors that
    test that rule.
    """
    requirement = requirements_for(case.base).get(name)
    if requirement is None or requirement.producer is None or requirement.waived_by in case.features:
        return None
    if requirement.producer == "must" and is_certain:
        return "must"
    if name not in requirements_of(case.vector):
        return None
    return "should" if requirement.producer == "must" else requirement.producer


def report_fault(case: Case, written: Written, fault: Fault) -> None:
    if level_in(case, fault.requirement, is_certain=fault.is_certain) is None:
        return
    if fault.path:
        value = resolve(written.capsule, fault.path)
        got = "nothing there" if value is None else quote(value)
    else:
        got = f"a Capsule that {fault.message}"
    source = written.span.pointer + fault.source if written.span else ""
    report_in(case, written, fault._replace(source=source), got)


def report_in(case: Case, written: Written, fault: Fault, got: str) -> None:
    """Like `report_fault`, for a fault whose source is already a pointer into the vector's input."""
    level = level_in(case, fault.requirement, is_certain=fault.is_certain)
    if level is None or has_enough(case, fault.requirement, level):
        return
    requirement = requirements_for(case.base)[fault.requirement]
    if is_first_of_its_level(case, level):
        case.evidence = written.exchange
    message = f"{_subject(case, written, fault.path)} {fault.message}."
    expected = fault.expected or requirement.text
    # The path of a leak into the envelope is a name, not a pointer.
    is_pointer = fault.path[:1] in ("", "/")
    path = _place_in_reply(written) + fault.path if is_pointer else fault.path
    case.add_problem(requirement.id, level, message, expected, got, path=path, source=fault.source)


def has_enough(case: Case, requirement: str, level: Level) -> bool:
    """Whether the case is full, and already shows a problem of this kind."""
    return len(case.problems) >= _PROBLEMS_PER_CASE and any(
        problem["requirement"] == requirement and problem["level"] == level for problem in reversed(case.problems)
    )


def is_first_of_its_level(case: Case, level: Level) -> bool:
    """Whether a new problem would be listed first, in which case its exchange is the one that the result shows."""
    return not any(problem["level"] in ("must", level) for problem in case.problems)


def report(case: Case, finding: Finding, got: str, expected: str = "") -> None:
    """For the op `seal`, whose Capsule has no span."""
    if level := level_in(case, finding.requirement):
        requirement = requirements_for(case.base)[finding.requirement]
        message = f"{finding.path or 'The Capsule'} {finding.message}."
        case.add_problem(requirement.id, level, message, expected or requirement.text, got, path=finding.path)


def check_envelope(case: Case, capsule_id: str, reply: Reply) -> None:
    if envelope := reply.get("envelope"):
        # On demand, for start-up time: it loads the libraries for CBOR and signatures.
        from aac_conformance.profile.envelope import verify_envelope

        for finding in verify_envelope(capsule_id, bytes.fromhex(envelope), base=case.base).findings:
            report(case, finding._replace(path="", message=f"has an envelope that {finding.message}"), envelope)


def _place_in_reply(written: Written) -> str:
    """Empty where the reply has only one Capsule."""
    texts = written.exchange.reply.get("capsules", [])
    return f"/capsules/{texts.index(written.text)}" if len(texts) > 1 else ""


def _subject(case: Case, written: Written, path: str) -> str:
    if "span" in case.vector["input"]:
        return path or "The Capsule"
    if written.span:
        capsule = f"Capsule of {written.span.label}"
    else:
        capsule = f"Capsule {str(written.capsule.get('capsule_id'))[:12]}"
    return f"In the {capsule}, {path}" if path else f"The {capsule}"
