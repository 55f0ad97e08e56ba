from collections import Counter
from collections.abc import Iterator

from aac_conformance.report import formatting
from aac_conformance.report.records import Report
from aac_conformance.report.verdict import counts_against
from aac_conformance.support.text import as_text, plural

_SHOWN = 12


def render(report: Report, *, verbose: bool = False) -> str:
    return as_text((*_failures(report, verbose), *_summary(report, verbose)))


def _failures(report: Report, verbose: bool) -> Iterator[str]:
    # Someone who picked a few vectors wants to see their warnings too.
    with_warnings = verbose or report["run"]["strict"] or len(report["results"]) <= _SHOWN
    troubled = [result for result in report["results"] if counts_against(result, strict=with_warnings)]
    news = formatting.most_telling(result for result in troubled if verbose or "known" not in result)
    news.sort(key=lambda result: result["outcome"] == "warn")
    for result in news if verbose else news[:_SHOWN]:
        yield from (*formatting.explain_in(report, result), "")
    if not verbose and news[_SHOWN:]:
        yield from (f"... and {len(news) - _SHOWN:,} more; --verbose or --html shows them all.", "")
    if stale := report["run"]["stale_known_failures"]:
        yield from (f"STALE {entry}" for entry in (stale if verbose else stale[:_SHOWN]))
        yield from (f"      --write-known-failures FILE drops the stale entries: {len(stale):,} in all.", "")
    for crossing in report["peers"]:
        for dispute in crossing["disputes"] if verbose else crossing["disputes"][:3]:
            yield f"PEER  {dispute['vector']} from {formatting.name_of(crossing['producer'])}"
            yield from (f"      {formatting.BLAME[dispute['blame']]} · {dispute['requirement']} · {dispute['why']}", "")


def claims(report: Report) -> Iterator[str]:
    yield f"{formatting.name_of(report['implementation'])}: {report['verdict']}"
    for claim, outcome, why in formatting.claim_rows(report):
        yield f"  {claim:<18} {outcome:<12} {why}"


def _summary(report: Report, verbose: bool) -> Iterator[str]:
    yield from (*claims(report), "")
    for provenance, results in formatting.by_provenance(report).items():
        yield f"  {provenance + ' cases':<18} {formatting.tally(results)}"
    for outcome, label in (("fail", "failures"), ("warn", "warnings")):
        kinds = Counter(r["problems"][0]["requirement"] for r in report["results"] if r["outcome"] == outcome)
        for index, (requirement, count) in enumerate(kinds.most_common()):
            yield f"  {'' if index else label:<18} {count:>4}  {requirement}"
    if not verbose and any(result["outcome"] == "warn" for result in report["results"]):
        yield f"  {'':<18} Warnings cost no claim; --verbose shows each."
    if known := sum("known" in result for result in report["results"]):
        yield f"  {'known':<18} {plural(known, 'failure')}; only the exit code overlooks them"
    for crossing in report["peers"]:
        yield f"  {'peer':<18} {formatting.name_of(crossing['producer'])}, {formatting.crossing_summary(crossing)}"
    yield from (
        "",
        f"{formatting.what_was_tested(report)}.",
        formatting.to_attest(report),
        formatting.SELF_CERTIFICATION,
    )
