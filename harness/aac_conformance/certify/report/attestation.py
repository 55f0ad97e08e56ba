"""The attestation file: the implementer's answers on untested requirements, and objections to our readings."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import wrap
from typing import Any, cast

from aac_conformance.certify.report.records import About, Attestation, AttestedAnswer, DisputedReading
from aac_conformance.profile.readings import readings
from aac_conformance.profile.requirements import REQUIREMENTS, Requirement
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml
from aac_conformance.support.schemas import checked

FILE_NAME = "attestation.toml"

_OPENING = f"""\
# Your answers on the requirements that a run cannot test. `aac-conformance run --attest {FILE_NAME}` puts them in
# the report, where they change no tested outcome. Answer "yes", "no" or "not applicable". An empty answer is none.
format = 1
by = ""  # Who answers: a person, a team or a company.

# For the Implementation Status section (RFC 7942) that `matrix` writes. These are published as you give them.
organisation = ""
maturity = ""  # Such as research, prototype, alpha, beta or production.
licence = ""
contact = ""

# To disagree with one of the suite's readings in CONFORMANCE.md:
# [[dispute]]
# reading = "V4"
# note = "Why the drafts say otherwise."
"""


def blank_attestation() -> str:
    return _OPENING + "".join(
        _question(requirement) for requirement in REQUIREMENTS.values() if _can_be_attested(requirement)
    )


def read_attestation(path: Path) -> Attestation:
    document = checked(read_toml(path), "attestation", path, "an attestation")
    answers = []
    for written, table in document.get("requirement", {}).items():
        name, answer = written.upper(), table["answer"].strip().lower()
        if name not in REQUIREMENTS:
            raise CannotRun(f"{path}: {written} is not a requirement")
        if answer not in ("", "yes", "no", "not applicable"):
            raise CannotRun(f'{path}: the answer on {written} is not "yes", "no" or "not applicable"')
        if answer:
            answers.append(AttestedAnswer(requirement=name, answer=answer, note=table.get("note", "")))
    disputes = []
    for table in document.get("dispute", ()):
        if table["reading"].upper() not in readings():
            raise CannotRun(f"{path}: {table['reading']} is not a reading of CONFORMANCE.md")
        disputes.append(DisputedReading(reading=table["reading"].upper(), note=table["note"]))
    return {"by": document.get("by", "").strip(), "answers": answers, "disputes": disputes, **about_in(document)}


def about_in(table: Mapping[str, Any]) -> About:
    """The facts for RFC 7942 that an attestation or a matrix entry gives."""
    return cast(About, {name: text for name in About.__annotations__ if (text := table.get(name, "").strip())})


def _can_be_attested(requirement: Requirement) -> bool:
    return bool(requirement.untestable or requirement.needs)


def _question(requirement: Requirement) -> str:
    levels = ", ".join(f"{level} for {role}s" for role, level in requirement.roles.items())
    about = f'{requirement.text} ({levels}; {requirement.draft} draft, "{requirement.section}")'
    if requirement.needs:
        about += f" A run tests this itself with {requirement.needs}."
    comment = "".join(f"# {line}\n" for line in wrap(about, 116))
    return f'\n{comment}[requirement.{requirement.id}]\nanswer = ""\nnote = ""\n'
