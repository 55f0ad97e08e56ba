"""Who takes part in a matrix: implementations to run, from a configuration file, and reports that came by file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aac_conformance.adapters import DEFAULT_TIMEOUT
from aac_conformance.adapters.target import Target
from aac_conformance.adapters.transports import target_from
from aac_conformance.report.formatting import name_of
from aac_conformance.report.reading import read_report
from aac_conformance.report.records import Report
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml
from aac_conformance.support.schemas import checked

_WAYS = ("cmd", "import", "adapter", "report")


@dataclass
class Participant:
    origin: str  # What to call it if it never says its name.
    given_name: str = ""
    target: Target | None = None
    timeout: float = DEFAULT_TIMEOUT
    report: Report | None = None
    error: str = ""  # Why there is no report.

    @property
    def name(self) -> str:
        return self.given_name or (name_of(self.report["implementation"]) if self.report else self.origin)


@dataclass
class Event:
    participants: list[Participant] = field(default_factory=list)
    title: str = "Interop matrix"
    seed: int | None = None


def read_event(paths: Sequence[Path], site: Path | None = None) -> Event:
    """Only a file named *.toml can make anything run. A folder stands for the reports under it, but for `site`'s."""
    event = Event()
    for path in paths:
        if path.suffix.lower() == ".toml":
            config = checked(read_toml(path), "matrix", path, "a matrix configuration")
            event.title, event.seed = config.get("title", event.title), config.get("seed", event.seed)
            event.participants += [_configured(entry, path, n) for n, entry in enumerate(config["implementation"], 1)]
        elif not path.exists():
            raise CannotRun(f"cannot read {path}: there is no such file")
        else:
            event.participants += map(_by_file, _reports_in(path, site))
    return event


def _reports_in(path: Path, site: Path | None) -> list[Path]:
    found = (
        sorted(file for suffix in ("json", "cose") for file in path.rglob(f"*.{suffix}")) if path.is_dir() else [path]
    )
    if site and path.resolve() in site.resolve().parents:
        found = [file for file in found if site.resolve() not in file.resolve().parents]
    if not found:
        raise CannotRun(f"{path} holds no .json or .cose report")
    return found


def _configured(entry: dict[str, Any], path: Path, number: int) -> Participant:
    ways = [way for way in _WAYS if way in entry]
    if len(ways) != 1:
        raise CannotRun(f"{path}: implementation {number} needs exactly one of {', '.join(_WAYS)}")
    if "report" in entry:
        return _by_file(path.parent / entry["report"], entry.get("name", ""))
    target = target_from(entry, path.parent)
    return Participant(entry[ways[0]], entry.get("name", ""), target, entry.get("timeout", DEFAULT_TIMEOUT))


def _by_file(path: Path, name: str = "") -> Participant:
    try:
        return Participant(path.name, name, report=read_report(path))
    except CannotRun as error:
        return Participant(path.name, name, error=str(error))
