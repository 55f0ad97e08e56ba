"""Which vectors test each requirement, and the page that says so."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.requirements import REQUIREMENTS, Requirement
from aac_conformance.profile.revisions import REVISIONS


def sides(vectors: list[Vector]) -> dict[str, dict[str, set[str]]]:
    """For each requirement, the ids of the vectors that accept, that refuse, and that drive a producer.

    A refusal and its twin test one rule from both sides, so each counts for the other's requirements.
    """
    by_id = {vector["id"]: vector for vector in vectors}
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: {"accept": set(), "refuse": set(), "produce": set()})
    for vector in vectors:
        pair = [vector, by_id[vector["twin"]]] if "twin" in vector else [vector]
        for requirement in {name for member in pair for name in requirements_of(member)}:
            for member in pair:
                found[requirement][side_of(member)].add(member["id"])
    return found


def side_of(vector: Vector) -> str:
    expect = vector["expect"]
    if vector["op"] in ("produce", "export"):
        return "produce"
    if vector["op"] == "digest":
        return "accept" if expect["digest"] else "refuse"
    if vector["op"] == "verify_ledger":
        return "accept" if all(expect["verdicts"]) else "refuse"
    return "accept" if expect.get("ok", expect.get("sealed")) and expect.get("otel") != "refused" else "refuse"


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
            ("Requirement", "Statement", "Source", "Tier", "Verifier", "Producer", "Accept", "Refuse", "Produce"),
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
            ("Requirement", "Statement", "Source", "Level", "Role", "Why it is not tested"),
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
    return [f"`{requirement.id}`", " ".join(statement), _source(requirement)]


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


def _source(requirement: Requirement) -> str:
    """For a must, the key word and the section that it rests on."""
    bases = (requirement.amended_for(base).basis for base in requirement.bases)
    return "; ".join(dict.fromkeys(filter(None, bases))) or f'"{requirement.section}"'
