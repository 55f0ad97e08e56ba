"""A producer's fault, and its wording as a problem that names the span."""

from typing import NamedTuple

from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.output import level_in
from aac_conformance.profile.requirements import Level, requirements_for
from aac_conformance.support.pointer import resolve
from aac_conformance.support.text import quote


class Fault(NamedTuple):
    requirement: str
    path: str  # Into the Capsule.
    message: str  # Follows the path, as in "/timestamp is not the span's time".
    expected: str = ""  # Where the requirement's own text does not say it.
    source: str = ""  # Into the span.
    is_certain: bool = True  # A breach of a must only warns if what we see does not prove it.


def report_fault(case: Case, written: Written, fault: Fault) -> None:
    if level_in(case, fault.requirement, is_certain=fault.is_certain) is None:
        return
    value = resolve(written.capsule, fault.path) if fault.path else None
    source = written.span.pointer + fault.source if written.span else ""
    report_in(case, written, fault._replace(source=source), "nothing there" if value is None else quote(value))


def report_in(case: Case, written: Written, fault: Fault, got: str) -> None:
    """Like `report_fault`, for a fault whose source is already a pointer into the vector's input."""
    level = level_in(case, fault.requirement, is_certain=fault.is_certain)
    if level is None:
        return
    requirement = requirements_for(case.base)[fault.requirement]
    if is_first_of_its_level(case, level):
        case.evidence = written.exchange
    message = f"{_subject(case, written, fault.path)} {fault.message}."
    expected = fault.expected or requirement.text
    # A leak into the envelope has a name for its path, and no pointer.
    is_pointer = fault.path[:1] in ("", "/")
    path = _place_in_reply(written) + fault.path if is_pointer else fault.path
    case.add_problem(requirement.id, level, message, expected, got, path=path, source=fault.source)


def is_first_of_its_level(case: Case, level: Level) -> bool:
    """Whether a new problem will head the result, which then shows its exchange."""
    return not any(problem["level"] in ("must", level) for problem in case.problems)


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
