"""An audit as text for a terminal, and the words that the page shares with it."""

from itertools import groupby

from aac_conformance.ledger.findings import FindingGroup
from aac_conformance.operate.audit.checks import OWN_CHECKS
from aac_conformance.operate.audit.result import Audit, Provenance, Traces
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.text import plural, printable

GROUPS_IN_TEXT, PLACES_IN_TEXT = 40, 5

LABELS = {"must": "FAIL", "should": "WARN", "open": "WARN", "info": "NOTE"}
SAME_PRODUCER = "Spans come from the same producer as the Capsules: a join locates a span and proves nothing more."


def as_text(audit: Audit) -> str:
    lines = []
    for group in audit.groups[:GROUPS_IN_TEXT]:
        lines += [
            f"{LABELS[group.kind.level]}  {group.kind.requirement} ({group.kind.level}), {plural(group.count, 'time')}",
            f"      {sentence(group)}",
            f"      {whereabouts(group, PLACES_IN_TEXT)}",
            "",
        ]
    if len(audit.groups) > GROUPS_IN_TEXT:
        lines += [f"{plural(len(audit.groups) - GROUPS_IN_TEXT, 'more kind')} of finding: see --json or --html.", ""]
    lines += [f"{name:<17}{figures}" for name, figures in summary(audit)]
    if audit.traces:
        lines.append(SAME_PRODUCER)
    lines += ["", f"{audit.verdict.upper()}: {reason(audit)}"]
    return "\n".join(map(printable, lines))


def summary(audit: Audit) -> list[tuple[str, str]]:
    signatures = audit.signatures
    signers = f" (by {plural(len(audit.keys), 'key')})" if audit.keys else ""
    revision = REVISIONS[audit.rules.base]
    rows = [
        ("base", f"{revision.draft}. {revision.caveat}" if revision.caveat else revision.draft),
        ("records", f"{audit.records:,}: {audit.ok:,} ok, {audit.failed:,} failed"),
        ("blocks", ", ".join(f"{count:,} {status}" for status, count in audit.blocks.items())),
        (
            "signatures",
            f"{signatures['valid']:,} valid{signers}, {signatures['invalid']:,} invalid, "
            f"{signatures['absent']:,} unsigned",
        ),
        ("contemporaneous", _provenance(audit.contemporaneous, audit)),
        ("backfilled", _provenance(audit.backfilled, audit)),
    ]
    if audit.duplicates:
        rows.append(("duplicates", f"{plural(audit.duplicates, 'pair')}, each counted once"))
    if audit.repeated:
        rows.append(("repeated", f"{plural(audit.repeated, 'record')} with the id of an earlier one"))
    if audit.bookkeeping:
        rows.append(
            ("bookkeeping", f"{plural(audit.bookkeeping, 'line')} of the ledger's own, each in its closed form")
        )
    if audit.other_files:
        rows.append(("other files", _other_files(audit)))
    return rows + _export_rows(audit.traces) if audit.traces else rows


def _export_rows(traces: Traces) -> list[tuple[str, str]]:
    unknown, mismatched = traces.spans_naming_unknown_capsules, traces.mismatched_ids
    rows = [
        ("spans", f"{traces.spans:,} read, {unknown:,} naming no known Capsule, {mismatched:,} mismatched"),
        ("unsealed", f"{plural(traces.spans_without_capsule, 'tool or model call')} with no Capsule"),
    ]
    if traces.log_records:
        rows.append(("log records", f"{traces.log_records:,} read"))
    if traces.gaps:
        rows.append(("gaps", f"{plural(traces.gaps, 'place')} where the export is not whole"))
    return rows


def reason(audit: Audit) -> str:
    if audit.passed:
        warnings = sum(group.count for group in audit.groups if LABELS[group.kind.level] == "WARN")
        return f"{plural(audit.records, 'record')} checked, {plural(warnings, 'warning')}"
    counts = {
        "failed record": audit.failed,
        "invalid signature": audit.signatures["invalid"],
        "must-level finding": sum(group.count for group in audit.groups if group.kind.level == "must"),
    }
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)


def sentence(group: FindingGroup) -> str:
    whole = "the file" if group.kind.requirement in OWN_CHECKS else "the record"
    return f"{group.kind.path or whole} {group.kind.message}"


def whereabouts(group: FindingGroup, limit: int) -> str:
    places = group.places[:limit]
    by_file = groupby(places, key=lambda place: place.file)
    listed = "; ".join(
        f"{file}:{', '.join(dict.fromkeys(str(place.line) for place in alike))}" for file, alike in by_file
    )
    return listed + (f" and {group.count - len(places):,} more" if group.count > len(places) else "")


def _other_files(audit: Audit) -> str:
    """A store's own manifests and indexes are only counted."""
    files = [f"{file} ({kind})" for file, kind in audit.other_files.items() if kind != "store"]
    parts = files[:PLACES_IN_TEXT]
    if len(files) > PLACES_IN_TEXT:
        parts.append(f"{len(files) - PLACES_IN_TEXT:,} more")
    if own := len(audit.other_files) - len(files):
        parts.append(f"{own:,} of the store's own")
    return f"{len(audit.other_files):,} with no Capsule: {', '.join(parts)}"


def _provenance(counts: Provenance, audit: Audit) -> str:
    joined = f": {counts.joined:,} joined to a span, {counts.records - counts.joined:,} with no span"
    return plural(counts.records, "record") + (joined if audit.traces and counts.records else "")
