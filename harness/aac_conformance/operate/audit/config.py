"""The parts of a team's TOML file that an audit uses. `gate` reads the same file."""

from pathlib import Path
from typing import NamedTuple

from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml
from aac_conformance.support.schemas import violation
from aac_conformance.traces.conventions import Convention


class Config(NamedTuple):
    team: TeamNames = NO_TEAM_NAMES
    convention: Convention | None = None


def read_config(path: Path) -> Config:
    document = read_toml(path)
    if breach := violation(document, "gate-config"):
        raise CannotRun(f"{path}: {breach}")
    return Config(TeamNames.from_document(document), Convention.from_document(document))
