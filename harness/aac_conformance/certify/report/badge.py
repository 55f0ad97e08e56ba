from html import escape

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.causes.presenting import headline, shown_causes
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import base_of
from aac_conformance.profile.revisions import DEFAULT_BASE
from aac_conformance.support.text import printable

_COLOURS = {"conformant": "#1a7f37", "non-conformant": "#c62828", "incomplete": "#8a6100"}
# textLength fits the text to these widths, whichever font the viewer has.
_CHARACTER_WIDTH, _PADDING = 6.2, 7


def render(report: Report) -> str:
    base = base_of(report["implementation"])
    label = "AAC OTel, self-certified" if base == DEFAULT_BASE else f"AAC OTel on base -{base}, self-certified"
    message = printable(_message(report))
    claims = "; ".join(f"{row.claim} {row.outcome} ({row.detail})" for row in formatting.claim_rows(report))
    title = " ".join([f"{formatting.name_of(report['implementation'])}: {claims}.", *formatting.closing_lines(report)])
    left, right = (round(len(text) * _CHARACTER_WIDTH) + 2 * _PADDING for text in (label, message))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
<title>{escape(printable(title))}</title>
<rect width="{left + right}" height="20" rx="3" fill="{_COLOURS[report["verdict"]]}"/>
<path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="{_PADDING}" y="14" textLength="{left - 2 * _PADDING}">{label}</text>
<text x="{left + _PADDING}" y="14" textLength="{right - 2 * _PADDING}">{escape(message)}</text>
</g>
</svg>
"""


def _message(report: Report) -> str:
    if report["verdict"] == "non-conformant":
        return f"non-conformant: {headline(shown_causes(report))}"
    if report["verdict"] == "incomplete":
        return "incomplete"
    notes = report["claim_notes"]
    earned = [claim for claim, outcome in report["claims"].items() if outcome == "pass"]
    return "conformant: " + ", ".join(f"{claim} ({notes[claim]})" if claim in notes else claim for claim in earned)
