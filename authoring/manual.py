"""The generated documentation: the readings in CONFORMANCE.md, and the coverage page."""

from collections.abc import Iterable, Iterator

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.readings import readings
from aac_conformance.profile.requirements import REQUIREMENTS, Requirement
from aac_conformance.profile.revisions import REVISIONS
from authoring.coverage import sides

MARKER = "<!-- `python -m authoring` writes the rest of this page from harness/aac_conformance/profile/readings. -->"
_HEADINGS = {"V": "Readings for verifiers", "P": "Readings for producers"}


def with_readings(manual: str) -> str:
    lines = [manual.partition(MARKER)[0] + MARKER]
    for letter, heading in _HEADINGS.items():
        lines.append(f"## {heading}")
        for reading in readings().values():
            if reading.id.startswith(letter):
                lines += [f"### {reading.id}", f"**{reading.question}** {reading.answer}", f"*Why:* {reading.reason}"]
                if reading.example:
                    lines.append(f"*Example:* {reading.example}")
    return "\n\n".join(lines) + "\n"


def coverage_page(vectors: list[Vector]) -> str:
    covered = sides(vectors)
    tested = [requirement for requirement in REQUIREMENTS.values() if not requirement.untestable]
    attested = [requirement for requirement in REQUIREMENTS.values() if requirement.untestable]
    lines = [
        "# Coverage",
        "",
        "<!-- `python -m authoring` writes this page. -->",
        "",
        f"{len(vectors):,} vectors test {len(tested)} requirements. The last three columns count the vectors that are",
        "to be accepted, to be refused, and given to a producer; a vector counts for its twin's requirements too.",
        "",
        *_table(
            ("Requirement", "Statement", "Section", "Tier", "Verifier", "Producer", "Accept", "Refuse", "Produce"),
            (
                [
                    *_described(requirement),
                    requirement.tier,
                    _level(requirement, "verifier"),
                    _level(requirement, "producer"),
                    *(len(names) or "" for names in covered[requirement.id].values()),
                ]
                for requirement in tested
            ),
        ),
        "## Yours to attest",
        "",
        f"No program can test these {len(attested)} from outside. Reports list them, and never as passed.",
        "The same goes for a requirement above that is tested with an op or feature that you do not declare.",
        "",
        *_table(
            ("Requirement", "Statement", "Section", "Level", "Role", "Why it is not tested"),
            ([*_described(row), row.level, ", ".join(row.roles), row.untestable] for row in attested),
        ),
    ]
    return "\n".join(lines)


def _described(requirement: Requirement) -> list[str]:
    statement = [requirement.text]
    for base, amendment in (requirement.under or {}).items():
        if "text" in amendment:
            statement.append(f"Under -{base}: {amendment['text']}")
    if len(requirement.bases) < len(REVISIONS):
        statement.append(f"Only under -{', -'.join(requirement.bases)}.")
    if requirement.needs:
        statement.append(f"Tested with {requirement.needs}.")
    if requirement.reading:
        statement.append(f"([{requirement.reading}](../CONFORMANCE.md#{requirement.reading.lower()}))")
    return [f"`{requirement.id}`", " ".join(statement), requirement.section]


def _level(requirement: Requirement, role: str) -> str:
    levels = {base: requirement.amended_for(base).roles.get(role, "") for base in requirement.bases}
    if len(set(levels.values())) == 1:
        return levels[requirement.bases[0]]
    return ", ".join(f"{level or 'none'} (-{base})" for base, level in levels.items())


def _table(header: tuple[str, ...], rows: Iterable[list[object]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |"
    yield "|---" * len(header) + "|"
    for row in rows:
        yield f"| {' | '.join(map(str, row))} |"
    yield ""
