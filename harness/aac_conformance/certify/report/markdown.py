import re
from collections.abc import Iterable, Iterator, Sequence

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.causes.presenting import headline, shown_causes
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import counts_against
from aac_conformance.certify.suite.records import Result
from aac_conformance.support.text import printable

# A job summary on GitHub may have 1 MiB.
_SHOWN = 50
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#!$@]|:(?=\S)|(?<=www)\.")


def escaped(text: object) -> str:
    """Character references mean the same in tables, headings and HTML, which backslashes do not."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", printable(str(text)))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for index, row in enumerate((header, *rows)):
        yield f"| {' | '.join(map(escaped, row))} |"
        if index == 0:
            yield "|---" * len(header) + "|"
    yield ""


def render(report: Report) -> str:
    return "\n".join(_lines(report)) + "\n"


def _lines(report: Report) -> Iterator[str]:
    yield from (f"## {escaped(formatting.name_of(report['implementation']))}: {report['verdict']}", "")
    yield from _causes(report)
    claims = [(row.claim, row.outcome, row.detail) for row in formatting.claim_rows(report)]
    yield from table(("Claim", "Outcome", "Detail"), claims)
    tallies = [(kind, formatting.tally(results)) for kind, results in formatting.by_provenance(report).items()]
    yield from table(("Capsules", "Results"), tallies)
    if report["peers"]:
        peers = [
            (
                formatting.name_of(peer["producer"]),
                ". ".join([formatting.cross_check_summary(peer), *formatting.reasons_for_neither(peer)]),
            )
            for peer in report["peers"]
        ]
        yield from table(("Peer", "Verified"), peers)
    for stale in report["run"]["stale_known_failures"]:
        yield from (f"**Stale:** {escaped(stale)}", "")
    yield from _cases(report)
    yield from _attestation(report)
    yield from map(escaped, formatting.closing_lines(report))


def _causes(report: Report) -> Iterator[str]:
    causes = shown_causes(report)
    if causes:
        yield from (f"### {headline(causes)}", "")
    for number, cause in enumerate(causes[:_SHOWN], 1):
        example, problem = cause.example, cause.example["problems"][0]
        yield f"{number}. **{escaped(cause.title)}**{' (known)' if cause.is_known else ''}"
        details = (
            f"{cause.cost}.",
            f"The rule: {cause.rule}",
            *cause.observations,
            f"A vector that shows it is {example['vector']}: {problem['message']}",
            f"Expected {problem['expected']}; got {problem['got']}.",
        )
        yield from (f"    - {escaped(detail)}" for detail in details if detail)
        yield from (f"    - <code>{escaped(formatting.command_to_repeat(report, example))}</code>", "")


def _cases(report: Report) -> Iterator[str]:
    troubled = formatting.most_telling(result for result in report["results"] if counts_against(result, strict=True))
    troubled.sort(key=lambda result: result["outcome"] == "warn")
    if troubled:
        header = ("Outcome", "Vector", "Capsule", "Requirement", "Expected", "Got")
        yield from table(header, map(_case_row, troubled[:_SHOWN]))
    if troubled[_SHOWN:]:
        yield from (f"The other {len(troubled) - _SHOWN:,} are in the HTML and JSON reports.", "")


def _case_row(result: Result) -> list[str]:
    outcome = f"{result['outcome']} (known)" if "known" in result else result["outcome"]
    requirement = result["problems"][0]["requirement"]
    return [outcome, result["vector"], result["provenance"], requirement, result["expected"], result["got"]]


def _attestation(report: Report) -> Iterator[str]:
    if "attestation" not in report:
        return
    attestation = report["attestation"]
    if attestation["answers"]:
        rows = [(answer["requirement"], answer["answer"], answer["note"]) for answer in attestation["answers"]]
        yield from table(("Attested, not tested", f"Answer of {formatting.attester(report)}", "Note"), rows)
    if attestation["disputes"]:
        yield from table(
            ("Disputed reading", "Why"), [(row["reading"], row["note"]) for row in attestation["disputes"]]
        )
