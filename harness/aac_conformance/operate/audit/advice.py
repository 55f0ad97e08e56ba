"""What to do about each kind of finding. The texts are in advice.toml."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance.operate.audit.findings import known_requirements
from aac_conformance.operate.findings import Finding
from aac_conformance.profile.revisions import Base
from aac_conformance.support.files import read_toml


class Remedy(NamedTuple):
    """Backticks set off code. A part that does not apply is empty."""

    fix: str  # What to change in the producer, or in how the audit is run.
    sealed: str  # What can be done about the records that are already sealed.
    recheck: str


def advice_for(finding: Finding, base: Base) -> Remedy:
    document = _document()
    row = next(row for row in document["advice"] if _applies(row, finding))
    texts = [document["shared"].get(text, text) for text in (row.get(part, "") for part in Remedy._fields)]
    rule = known_requirements(base)[finding.check].text
    return Remedy(*(text.format(rule=rule, requirement=finding.check) for text in texts))


def _applies(row: dict[str, Any], finding: Finding) -> bool:
    return (
        any(fnmatchcase(finding.check, glob) for glob in row["for"])
        and row.get("message", "") in finding.message
        and row.get("level", finding.level) == finding.level
    )


@cache
def _document() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("advice.toml"))
