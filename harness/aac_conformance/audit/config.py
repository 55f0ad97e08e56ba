"""The parts of a team's TOML file that an audit uses. `gate` reads the same file."""

from pathlib import Path
from typing import NamedTuple

from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.support.files import read_toml
from aac_conformance.support.schemas import checked
from aac_conformance.traces.conventions import Convention


class Config(NamedTuple):
    team: TeamNames = NO_TEAM_NAMES
    convention: Convention | None = None


def read_config(path: Path) -> Config:
    document = checked(read_toml(path), "gate-config", path, "a configuration")
    return Config(TeamNames.from_document(document), Convention.from_document(document))
