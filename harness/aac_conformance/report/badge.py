from html import escape

from aac_conformance.report import formatting
from aac_conformance.report.records import Report
from aac_conformance.support.text import printable

_LABEL = "AAC OTel, self-certified"
_COLOURS = {"conformant": "#1a7f37", "non-conformant": "#c62828", "incomplete": "#8a6100"}
# textLength fits the text to these widths, whichever font the viewer has.
_CHARACTER_WIDTH, _PADDING = 6.2, 7


def render(report: Report) -> str:
    earned = ", ".join(claim for claim, outcome, _ in formatting.claim_rows(report) if outcome == "pass")
    message = f"conformant: {earned}" if report["verdict"] == "conformant" else report["verdict"]
    if report["claims"]["otel-producer"] == "pass" and "assessed_only" in report["implementation"]["features"]:
        message = message.replace("otel-producer", "otel-producer (assessed only)")
    claims = "; ".join(f"{claim} {outcome}" for claim, outcome, _ in formatting.claim_rows(report))
    title = f"{formatting.name_of(report['implementation'])}: {claims}. {formatting.what_was_tested(report)}."
    left, right = (round(len(text) * _CHARACTER_WIDTH) + 2 * _PADDING for text in (_LABEL, message))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
<title>{escape(printable(title))} {formatting.SELF_CERTIFICATION}</title>
<rect width="{left + right}" height="20" rx="3" fill="{_COLOURS[report["verdict"]]}"/>
<path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="{_PADDING}" y="14" textLength="{left - 2 * _PADDING}">{_LABEL}</text>
<text x="{left + _PADDING}" y="14" textLength="{right - 2 * _PADDING}">{message}</text>
</g>
</svg>
"""
