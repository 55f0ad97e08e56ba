"""Who takes part in a matrix: the entries of configuration files, which are run, and reports, which are only read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import SETTINGS, TRANSPORTS, target_from
from aac_conformance.certify.report.attestation import about_in, read_attestation
from aac_conformance.certify.report.formatting import name_of
from aac_conformance.certify.report.publishing import for_publication, public_options
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.report.records import About, Attestation, Report
from aac_conformance.certify.report.scrubbing import Scrubber
from aac_conformance.certify.suite.ops import is_verifier
from aac_conformance.certify.suite.records import MadeCapsule
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml
from aac_conformance.support.inputs import files_under
from aac_conformance.support.schemas import checked


@dataclass
class Participant:
    """One implementation in the matrix: a `target` to run, a `ledger` to read, or a report read from a file."""

    fallback_name: str  # Used if neither its entry nor its report gives a name.
    given_name: str = ""
    source: str = ""  # Where its code can be found.
    about: About = field(default_factory=About)  # The facts for RFC 7942 in its configuration entry.
    target: Target | None = None
    ledger: Path | None = None
    build: Target | None = None  # A command to run first.
    timeout: float = DEFAULT_TIMEOUT
    jobs: int = 1  # Copies of it that run the suite at once.
    attestation: Attestation | None = None
    report: Report | None = None  # With secrets already removed.
    ledger_capsules: list[MadeCapsule] = field(default_factory=list)  # Real ones, which are never published.
    error: str = ""  # What went wrong, in full.

    @property
    def name(self) -> str:
        return self.given_name or (name_of(self.report["implementation"]) if self.report else self.fallback_name)

    @property
    def capsules(self) -> list[MadeCapsule]:
        return self.report["capsules"] if self.report else self.ledger_capsules

    @property
    def verifies(self) -> bool:
        return self.report is not None and is_verifier(self.report["implementation"])

    @property
    def can_be_asked(self) -> bool:
        """Whether it can be sent others' Capsules to verify. A report, or stored answers to a challenge, cannot."""
        return self.target is not None and not TRANSPORTS[self.target.transport].is_stored

    @property
    def public_error(self) -> str:
        """The error's first two parts, what failed and how. The rest quotes the subject, and may hold a secret."""
        return ": ".join(self.error.partition("\n")[0].split(": ")[:2])

    def take_report(self, report: Report) -> None:
        self.report = for_publication(report, self._secrets(), with_stderr=False)

    def take_error(self, error: str) -> None:
        self.error = Scrubber(self._secrets()).free_text(error, self.fallback_name)

    def _secrets(self) -> list[str]:
        """What its entry adds to the environment, the arguments of its commands, and its headers' values."""
        commands = [command for command in (self.target, self.build) if command]
        headers = [header.partition(":")[2].strip() for one in commands for header in one.repeated.get("header", ())]
        return headers + [text for one in commands for text in (*one.env.values(), *public_options(one.options())[1])]


def keyed(participants: list[Participant]) -> dict[str, Participant]:
    """The participants, each under a unique key that is safe as a file name."""
    by_key: dict[str, Participant] = {}
    for participant in participants:
        stem = re.sub(r"[^a-z0-9]+", "-", participant.name.lower()).strip("-")[:60] or "unnamed"
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(participants) + 2))
        by_key[next(key for key in candidates if key not in by_key)] = participant
    return by_key


Entry = Mapping[str, Any]  # One [[implementation]], which schemas/matrix.schema.json has checked.

_COMMON_KEYS = ("name", "source", *About.__annotations__, "cwd")
_KEYS_OF_A_REPORT = (*_COMMON_KEYS, "report")
_KEYS_OF_A_LEDGER = (*_COMMON_KEYS, "env", "build", "ledger")
_KEYS_OF_A_RUN = (*_COMMON_KEYS, "env", "build", "base", "attest", "timeout", "jobs", *TRANSPORTS, *SETTINGS)
# Format 1 allowed these beside a report, where they mean nothing.
_IGNORED_BESIDE_A_REPORT = ("timeout", "python")
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/]*@")


@dataclass
class Lineup:
    participants: list[Participant] = field(default_factory=list)
    title: str = "Interop matrix"
    seed: int | None = None


def read_lineup(paths: Sequence[Path], site: Path | None = None) -> Lineup:
    """Reads configurations and reports.

    Only a *.toml file can cause a command to run. A folder stands for all the reports under it, except those in the
    output folder `site`.
    """
    lineup = Lineup()
    for path in paths:
        if path.suffix.lower() == ".toml":
            _add_configuration(path, lineup)
        elif not path.exists():
            raise CannotRun(f"cannot read {path}: there is no such file")
        else:
            lineup.participants += map(_from_report_file, _reports_in(path, site))
    return lineup


def _add_configuration(path: Path, lineup: Lineup) -> None:
    config = checked(read_toml(path), "matrix", path, "a matrix configuration")
    lineup.title, lineup.seed = config.get("title", lineup.title), config.get("seed", lineup.seed)
    for number, entry in enumerate(config["implementation"], 1):
        try:
            participant = _configured(entry, path.parent / entry.get("cwd", "."), len(lineup.participants) + 1)
        except CannotRun as error:
            raise CannotRun(f"{path}: implementation {number}: {error}") from None
        participant.given_name, participant.about = entry.get("name", ""), about_in(entry)
        participant.source = _LOGIN_IN_URL.sub("", entry.get("source", ""))
        lineup.participants.append(participant)


def _configured(entry: Entry, folder: Path, number: int) -> Participant:
    _refuse_other_keys(entry, (*_KEYS_OF_A_RUN, *_KEYS_OF_A_REPORT), "is not a key of an implementation")
    # Beside a transport, `ledger` is one of its settings.
    ways = [way for way in (*TRANSPORTS, "report") if way in entry] or ["ledger"]
    if len(ways) > 1 or ways[0] not in entry:
        raise CannotRun(f"it needs exactly one of {', '.join(TRANSPORTS)}, report and ledger")
    if ways == ["report"]:
        _refuse_other_keys(entry, (*_KEYS_OF_A_REPORT, *_IGNORED_BESIDE_A_REPORT), "does not go with a report")
        return _from_report_file(folder / entry["report"])
    # Never named after its command or address, which may hold a credential.
    participant = Participant(f"implementation {number} ({ways[0]})")
    if "build" in entry:
        participant.build = target_from({"cmd": entry["build"]}, folder, entry.get("env"))
    if ways == ["ledger"]:
        _refuse_other_keys(entry, _KEYS_OF_A_LEDGER, "does not go with a ledger alone")
        participant.ledger = folder / entry["ledger"]
    else:
        _set_up_run(participant, entry, folder)
    return participant


def _set_up_run(participant: Participant, entry: Entry, folder: Path) -> None:
    if "base" in entry and entry["base"] not in REVISIONS:
        raise CannotRun(f"base is {' or '.join(map(repr, REVISIONS))}, not {entry['base']!r}")
    participant.target = target_from(entry, folder, entry.get("env"))
    participant.timeout, participant.jobs = entry.get("timeout", DEFAULT_TIMEOUT), int(entry.get("jobs", 1))
    if participant.jobs > 1 and not TRANSPORTS[participant.target.transport].allows_copies:
        raise CannotRun(f"jobs does not go with {participant.target.transport}, which has one subject")
    if "attest" in entry:
        participant.attestation = read_attestation(folder / entry["attest"])


def _refuse_other_keys(entry: Entry, allowed: Sequence[str], fault: str) -> None:
    if others := [key for key in entry if key not in allowed]:
        raise CannotRun(f"{others[0]!r} {fault}; it may have {', '.join(dict.fromkeys(allowed))}")


def _reports_in(path: Path, site: Path | None) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [file for file in files_under(path) if file.suffix.lower() in (".json", ".cose")]
    if site and path.resolve() in site.resolve().parents:
        found = [file for file in found if site.resolve() not in file.resolve().parents]
    if not found:
        raise CannotRun(f"{path} holds no .json or .cose report")
    return found


def _from_report_file(path: Path) -> Participant:
    participant = Participant(path.name)
    try:
        participant.take_report(read_report(path))
    except CannotRun as error:
        participant.take_error(str(error).replace(str(path), path.name))
    return participant
