"""Who takes part in a matrix, and what each one brings or earns."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import TRANSPORTS
from aac_conformance.certify.report.formatting import name_of
from aac_conformance.certify.report.publishing import for_publication, public_options
from aac_conformance.certify.report.records import About, Attestation, Report
from aac_conformance.certify.report.scrubbing import Scrubber
from aac_conformance.certify.suite.ops import is_verifier
from aac_conformance.certify.suite.records import MadeCapsule


@dataclass
class Participant:
    """It has one of `target`, `ledger` and a report that came by file."""

    fallback_name: str  # For one that never says its own.
    given_name: str = ""
    source: str = ""  # Where its code can be found.
    about: About = field(default_factory=About)  # As its entry gives it.
    target: Target | None = None
    ledger: Path | None = None
    build: Target | None = None  # A command to run first.
    timeout: float = DEFAULT_TIMEOUT
    jobs: int = 1  # Copies of it that run the suite at once.
    attestation: Attestation | None = None
    report: Report | None = None  # As it may be published.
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
        """A report, or the stored answers to a challenge, can be given nobody's Capsules."""
        return self.target is not None and not TRANSPORTS[self.target.transport].is_stored

    @property
    def public_error(self) -> str:
        """An error says what failed, then how, and then quotes the subject. The site takes the first two."""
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
    """Each under a key that is safe as a file name, and is its alone."""
    by_key: dict[str, Participant] = {}
    for participant in participants:
        stem = re.sub(r"[^a-z0-9]+", "-", participant.name.lower()).strip("-")[:60] or "unnamed"
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(participants) + 2))
        by_key[next(key for key in candidates if key not in by_key)] = participant
    return by_key
