from collections import Counter, defaultdict
from typing import Any

from aac_conformance.report import formatting
from aac_conformance.report.excerpts import excerpts
from aac_conformance.report.page import render_page
from aac_conformance.report.records import Report
from aac_conformance.report.verdict import CLAIMS, counts_against

_TIERS = {1: "Tier 1: binding", 2: "Tier 2: the profiles"}


def render(report: Report, *, back: str = "") -> str:
    """`back` is the address of a page that this one belongs to."""
    sections: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for requirement in sorted(report["requirements"], key=lambda r: (r["tier"], r["draft"] == "base")):
        if requirement["outcome"] != "attest":
            tier = _TIERS.get(requirement["tier"], f"Tier {requirement['tier']}")
            sections[tier][f"{requirement['section']} ({requirement['draft']} draft)"].append(requirement)
    troubled = {
        provenance: sorted((r for r in results if counts_against(r, strict=True)), key=lambda r: r["outcome"] == "warn")
        for provenance, results in formatting.by_provenance(report).items()
    }
    in_order = [result for results in troubled.values() for result in results]
    return render_page(
        "report/templates/run.html",
        report=report,
        back=back,
        formatting=formatting,
        meanings=CLAIMS,
        sections=sections,
        troubled=troubled,
        excerpts=excerpts,
        checked=Counter(name for result in report["results"] for name in result.get("checked", ())),
        missed=Counter(name for result in in_order for name in {p["requirement"] for p in result["problems"]}),
        first_miss={
            p["requirement"]: result["vector"]
            for result in reversed(formatting.simplest_first(in_order))
            for p in result["problems"]
        },
    )
