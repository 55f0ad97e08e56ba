"""An audit in words, for a terminal and for a page."""

from aac_conformance.operate import rendering
from aac_conformance.operate.audit.advice import advice_for
from aac_conformance.operate.audit.findings import AuditGroup, is_changed_record, is_missing_capsule, known_requirements
from aac_conformance.operate.audit.result import Audit, Provenance, Traces
from aac_conformance.operate.rendering import Entry, entry_lines, wrapped
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.text import plural, printable

SAME_PRODUCER = "Spans come from the same producer as the Capsules: a join locates a span and proves nothing more."

_ADVICE_LABELS = ("What to change", "Sealed records", "To check again")
_FILES_NAMED, _GROUPS_ON_PAGE = 5, 500


def as_text(audit: Audit) -> str:
    lines = [*entry_lines([_entry(group, audit) for group in audit.groups])]
    lines += [f"{name:<17}{figures}" for name, figures in _counts(audit)]
    lines += [SAME_PRODUCER] if audit.traces else []
    lines += ["", *wrapped(_search_scope(audit)), f"{audit.verdict.upper()}: {_conclusion(audit)}"]
    return "\n".join(map(printable, lines))


def as_page(audit: Audit) -> str:
    # For start-up time: these load the template engine.
    from aac_conformance.pages.readings import shown_readings
    from aac_conformance.pages.rendering import render_page

    return render_page(
        "operate/audit/audit.html",
        audit=audit,
        conclusion=_conclusion(audit),
        search_scope=_search_scope(audit),
        counts=_counts(audit),
        same_producer=SAME_PRODUCER,
        entries=[_entry(group, audit) for group in audit.groups[:_GROUPS_ON_PAGE]],
        rendering=rendering,
        requirements=known_requirements(audit.rules.base),
        readings=shown_readings(),
    )


def _entry(group: AuditGroup, audit: Audit) -> Entry:
    finding = group.finding
    subject = finding.attribute or ("the record" if group.is_of_records else "")
    message = f"{subject} {finding.message}".lstrip()
    if group.backfilled:
        message += f" ({group.times - group.backfilled:,} live, {group.backfilled:,} backfilled)"
    remedy = () if finding.waiver else advice_for(finding, audit.rules.base)
    advice = {label: text for label, text in zip(_ADVICE_LABELS, remedy, strict=False) if text}
    return Entry(finding.outcome, [finding.check], message, group.times, group.places, (), advice, finding.waiver)


def _conclusion(audit: Audit) -> str:
    """Why the verdict is what it is, and whether anything needs doing."""
    failures, warnings, waived = audit.groups_that("fail"), audit.groups_that("warn"), audit.groups_that("waived")
    sentences = []
    if audit.failing:
        sentences.append(f"{audit.failing:,} of {plural(audit.records, 'record')} failed.")
    # Suggest tampering only if some signatures are valid. If none is, the producer probably signs wrong ids.
    changed = sum(group.times for group in failures if is_changed_record(group.finding))
    if changed and audit.signatures["valid"]:
        sentences.append(f"{plural(changed, 'record')} seem{'s' * (changed == 1)} to have changed after signing.")
    if missing := sum(group.times for group in failures + warnings if is_missing_capsule(group.finding)):
        sentences.append(f"No Capsule was found for {plural(missing, 'tool call')} that ran.")
    if audit.records and not audit.failing:
        sentences.append(f"{plural(audit.records, 'record')} checked, and none failed.")
    failures, warnings = ([one for one in some if not is_missing_capsule(one.finding)] for some in (failures, warnings))
    if elsewhere := sum(group.times for group in failures if not group.is_of_records):
        sentences.append(f"The files or spans have {plural(elsewhere, 'failure')}.")
    if warnings:
        sentences.append(f"Look at {plural(len(warnings), 'kind')} of warning.")
    if waived:
        sentences.append(f"Waivers let {plural(sum(group.times for group in waived), 'finding')} through.")
    if audit.passed and not (warnings or missing):
        sentences.append("Nothing needs doing.")
    return " ".join(sentences)


def _search_scope(audit: Audit) -> str:
    """How much could be looked for, so that a pass is not taken for more than it shows."""
    if not audit.traces:
        return (
            "Only plain leaks, such as an e-mail address or a key, were looked for. "
            "To look for prompts, names, user ids and their digests, give --traces."
        )
    searched = audit.traces.searched
    scope = (
        "The Capsules were searched for the private values of the export. Of its spans and log records "
        f"({searched.records:,} in all), {searched.with_content:,} held content, {searched.with_identity:,} a user's "
        f"identity and {searched.with_secrets:,} a secret."
    )
    if not searched.with_content:
        scope += " So a leaked prompt, argument or result would be missed: audit test traffic with content capture on."
    if not searched.with_identity:
        scope += " A user's id or name can be recognised only if the export has it."
    if unjoined := audit.capsules_without_span:
        scope += f" It has no span for {plural(unjoined, 'Capsule')}, so a leak from such a span would be missed."
    return scope


def _counts(audit: Audit) -> list[tuple[str, str]]:
    signatures, revision = audit.signatures, REVISIONS[audit.rules.base]
    signers = f" (by {plural(len(audit.keys), 'key')})" if audit.keys else ""
    records = f"{audit.records:,}: {audit.records - audit.failing - audit.waived:,} passed, {audit.failing:,} failed"
    rows = [
        ("base", f"{revision.draft}. {revision.caveat}" if revision.caveat else revision.draft),
        ("records", records + (f", {audit.waived:,} waived" if audit.waived else "")),
        ("sealed live", _provenance(audit.contemporaneous, audit)),
        ("backfilled", _provenance(audit.backfilled, audit)),
        ("blocks", ", ".join(f"{count:,} {status}" for status, count in audit.blocks.items())),
        (
            "signatures",
            f"{signatures['valid']:,} valid{signers}, {signatures['invalid']:,} invalid, "
            f"{signatures['absent']:,} unsigned",
        ),
    ]
    optional = [
        ("duplicates", audit.duplicates, f"{plural(audit.duplicates, 'pair')}, each counted once"),
        ("repeated", audit.repeated, f"{plural(audit.repeated, 'record')} with the id of an earlier one"),
        ("bookkeeping", audit.bookkeeping, f"{plural(audit.bookkeeping, 'valid line')} of the store's own"),
        ("other files", len(audit.other_files), _other_files(audit)),
        ("--fail-on", len(audit.fail_on), ", ".join(audit.fail_on)),
        *(_export_counts(audit.traces) if audit.traces else []),
    ]
    return rows + [(name, figures) for name, count, figures in optional if count]


def _export_counts(traces: Traces) -> list[tuple[str, int, str]]:
    unknown, mismatched = traces.spans_naming_unknown_capsules, traces.mismatched_ids
    tools, models = traces.tool_calls_without_capsule, traces.model_calls_without_capsule
    return [
        ("spans", 1, f"{traces.spans:,} read, {unknown:,} naming a missing Capsule, {mismatched:,} naming a wrong one"),
        ("tool calls", 1, f"{tools:,} with no Capsule"),
        ("model calls", models, f"{models:,} with no Capsule, which the drafts do not ask for"),
        ("log records", traces.log_records, f"{traces.log_records:,} read"),
        ("gaps", traces.gaps, f"{plural(traces.gaps, 'place')} where the export is not whole"),
    ]


def _other_files(audit: Audit) -> str:
    """A store's own manifests and indexes are only counted."""
    files = [f"{file} ({kind})" for file, kind in audit.other_files.items() if kind != "store"]
    parts = files[:_FILES_NAMED]
    if len(files) > _FILES_NAMED:
        parts.append(f"{len(files) - _FILES_NAMED:,} more")
    if own := len(audit.other_files) - len(files):
        parts.append(f"{own:,} of the store's own")
    return f"{len(audit.other_files):,} with no Capsule: {', '.join(parts)}"


def _provenance(counts: Provenance, audit: Audit) -> str:
    parts = [f"{counts.failing:,} failed"] if counts.failing else []
    if audit.traces and counts.records:
        parts += [f"{counts.joined:,} joined to a span", f"{counts.records - counts.joined:,} with no span"]
    return plural(counts.records, "record") + (f": {', '.join(parts)}" if parts else "")
