import re
from collections.abc import Iterable, Iterator, Sequence

from aac_conformance.report import formatting
from aac_conformance.report.records import Report
from aac_conformance.report.verdict import counts_against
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
    yield from table(("Claim", "Outcome", "Detail"), formatting.claim_rows(report))
    tallies = [(kind, formatting.tally(results)) for kind, results in formatting.by_provenance(report).items()]
    yield from table(("Capsules", "Results"), tallies)
    if report["peers"]:
        peers = [
            (formatting.name_of(crossing["producer"]), formatting.crossing_summary(crossing))
            for crossing in report["peers"]
        ]
        yield from table(("Peer", "Verified"), peers)
    for stale in report["run"]["stale_known_failures"]:
        yield from (f"**Stale:** {escaped(stale)}", "")
    troubled = formatting.most_telling(result for result in report["results"] if counts_against(result, strict=True))
    troubled.sort(key=lambda result: result["outcome"] == "warn")
    if troubled:
        yield from table(
            ("Outcome", "Vector", "Capsule", "Requirement", "Expected", "Got"),
            (
                (
                    r["outcome"] + " (known)" * ("known" in r),
                    r["vector"],
                    r["provenance"],
                    r["problems"][0]["requirement"],
                    r["expected"],
                    r["got"],
                )
                for r in troubled[:_SHOWN]
            ),
        )
        more = f"The other {len(troubled) - _SHOWN:,} are in the HTML and JSON reports. " if troubled[_SHOWN:] else ""
        yield from (
            f"{more}To repeat the first: <code>{escaped(formatting.command_to_repeat(report, troubled[0]))}</code>",
            "",
        )
    yield f"Tested with {escaped(formatting.what_was_tested(report))}."
    yield f"{formatting.to_attest(report)} {formatting.SELF_CERTIFICATION}"
