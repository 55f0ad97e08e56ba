from collections import Counter
from collections.abc import Iterator

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.causes.presenting import ShownCause, headline, shown_causes
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import counts_against
from aac_conformance.support.text import as_text, plural

_SHOWN = 12


def render(report: Report, *, verbose: bool = False) -> str:
    return as_text((*_causes(report), *_other_troubles(report, verbose), *_summary(report, verbose)))


def claims(report: Report) -> Iterator[str]:
    yield f"{formatting.name_of(report['implementation'])}: {report['verdict']}"
    for row in formatting.claim_rows(report):
        yield f"  {row.claim:<18} {row.outcome:<12} {row.detail}"


def _causes(report: Report) -> Iterator[str]:
    causes = shown_causes(report)
    if not causes:
        return
    yield from (headline(causes), "")
    for number, cause in enumerate(causes[:_SHOWN], 1):
        yield from (*cause_lines(report, number, cause), "")
    if causes[_SHOWN:]:
        yield from (f"... and {len(causes) - _SHOWN:,} more; --html shows them all.", "")


def cause_lines(report: Report, number: int, cause: ShownCause) -> Iterator[str]:
    yield f"{number}. {cause.title}{' (known)' if cause.is_known else ''}"
    yield f"   {cause.cost}."
    if cause.is_known:
        return
    yield f"   The rule: {cause.rule}"
    yield from (f"   - {observation}" for observation in cause.observations)
    yield "   A vector that shows it:"
    yield from formatting.explain_in(report, cause.example)


def _other_troubles(report: Report, verbose: bool) -> Iterator[str]:
    examples = {cause.example["vector"] for cause in shown_causes(report) if not cause.is_known}
    others = [r for r in report["results"] if counts_against(r, strict=True) and r["vector"] not in examples]
    if not verbose:
        # Someone who picked a few vectors wants to see each of them, and a strict run fails on its warnings.
        if len(report["results"]) > _SHOWN:
            others = [result for result in others if result["outcome"] == "warn" and report["run"]["strict"]]
        others = [result for result in others if "known" not in result]
    others = sorted(formatting.most_telling(others), key=lambda result: result["outcome"] == "warn")
    for result in others if verbose else others[:_SHOWN]:
        yield from (*formatting.explain_in(report, result), "")
    if not verbose and others[_SHOWN:]:
        yield from (f"... and {len(others) - _SHOWN:,} more; --verbose or --html shows them all.", "")
    if stale := report["run"]["stale_known_failures"]:
        yield from (f"STALE {entry}" for entry in (stale if verbose else stale[:_SHOWN]))
        yield from (f"      --write-known-failures FILE drops the stale entries: {len(stale):,} in all.", "")
    for peer in report["peers"]:
        for dispute in peer["disputes"] if verbose else peer["disputes"][:3]:
            yield f"PEER  {dispute['vector']} from {formatting.name_of(peer['producer'])}"
            yield f"      {formatting.BLAME[dispute['blame']]} · {dispute['requirement']} · {dispute['why']}"
            if dispute["blame"] == "neither":
                yield f"      {formatting.why_neither_is_at_fault(dispute['requirement'])}"
            yield ""


def _summary(report: Report, verbose: bool) -> Iterator[str]:
    results = report["results"]
    yield from (*claims(report), "")
    for provenance, of_provenance in formatting.by_provenance(report).items():
        yield _row(f"{provenance} cases", formatting.tally(of_provenance))
    warnings = Counter(result["problems"][0]["requirement"] for result in results if result["outcome"] == "warn")
    for index, (requirement, count) in enumerate(warnings.most_common()):
        yield _row("" if index else "warnings", f"{count:>4}  {requirement}")
    if warnings and not verbose:
        yield _row("", "Warnings cost no claim; --verbose shows each.")
    if known := sum("known" in result for result in results):
        yield _row("known", f"{plural(known, 'failure')}; only the exit code overlooks them")
    for peer in report["peers"]:
        yield _row("peer", f"{formatting.name_of(peer['producer'])}, {formatting.cross_check_summary(peer)}")
    yield from ("", *formatting.closing_lines(report))


def _row(label: str, text: str) -> str:
    return f"  {label:<18} {text}"
