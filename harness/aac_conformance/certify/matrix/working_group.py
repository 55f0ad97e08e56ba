"""Two documents for the drafts' authors: an Implementation Status section (RFC 7942), and issues to settle."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.matrix.records import NO_WARNING, Row
from aac_conformance.certify.matrix.wording import MatrixView, claim_outcome, standing
from aac_conformance.certify.report.formatting import SELF_CERTIFICATION, suite_of
from aac_conformance.certify.report.markdown import escaped, table
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import CLAIMS
from aac_conformance.profile.readings import readings
from aac_conformance.profile.requirements import REQUIREMENTS, Requirement
from aac_conformance.support.text import plural, printable, shorten

_NOT_STATED = "not stated"
_LONGEST_INPUT = 4000
_ADDRESS = re.compile(r"https?://[\w./~%#?=+-]+|[\w.+-]+@[\w.-]+", re.ASCII)
_STATUS_OPENING = """\
# Implementation Status

Note to the RFC Editor: please remove this section, and the reference to RFC 7942, before publication.

This section follows RFC 7942. It lists the implementations that took part in {title}, as they were on the dates
given. A listing is no endorsement by the IETF, and other implementations may exist. The participants supplied the
facts about themselves, which nobody has checked. Coverage comes from each one's run of the aac-conformance suite.
{standing}
"""


def implementation_status(view: MatrixView) -> str:
    lines = [_STATUS_OPENING.format(title=escaped(view.matrix["title"]), standing=SELF_CERTIFICATION)]
    for row in view.rows.values():
        lines += [f"## {escaped(row['name'])}", ""]
        lines += [f"* {label}: {_link_or_text(text)}" for label, text in _status_of(row, view)]
        lines.append("")
    return "\n".join(lines)


def _link_or_text(text: str) -> str:
    """Makes a URL or email address an autolink, so it stays readable when the Markdown is pasted into a draft."""
    return f"<{text}>" if _ADDRESS.fullmatch(text) else escaped(text)


def _status_of(row: Row, view: MatrixView) -> Iterator[tuple[str, str]]:
    """The items that section 2 of RFC 7942 suggests, in its order."""
    yield "Organisation", row["about"].get("organisation", _NOT_STATED)
    yield "Implementation", row["source"] or row["name"]
    yield "Maturity", row["about"].get("maturity", _NOT_STATED)
    yield "Coverage", _coverage(row)
    if row["suite"]:
        yield "Version compatibility", f"{' on '.join(row['suite']['drafts'])}; suite {suite_of(row['suite'])}"
    yield "Licence", row["about"].get("licence", _NOT_STATED)
    if experience := "; ".join(_interoperability(row, view)):
        yield "Interoperability", experience
    yield "Contact", row["about"].get("contact", _NOT_STATED)
    if row["started"]:
        yield "Last updated", row["started"][:10]


def _coverage(row: Row) -> str:
    if not row["verdict"]:
        brought = f"it brought a ledger of {plural(row['ledger_capsules'], 'Capsule')}"
        return f"Not tested: {brought if row['ledger_capsules'] else row['error']}."
    sentences = [f"The suite's verdict is {standing(row)}."]
    for claim, meaning in CLAIMS.items():
        limits = f" Limits: {row['claim_notes'][claim]}." if claim in row["claim_notes"] else ""
        if claim_outcome(row, claim) == "pass":
            sentences.append(f"Passes {claim} ({meaning[0].lower()}{meaning[1:]}).{limits}")
        elif claim_outcome(row, claim) == "fail":
            sentences.append(f"Fails {claim}.")
    return " ".join(sentences)


def _interoperability(row: Row, view: MatrixView) -> Iterator[str]:
    for role, other, agreed, disputed in (
        ("producer", "verifier", "its Capsules were all accepted by", "some of its Capsules were in dispute with"),
        ("verifier", "producer", "it accepted all Capsules from", "it disputed some Capsules from"),
    ):
        partners = defaultdict(list)
        for (producer, verifier), pairing in view.pairings.items():
            keys = {"producer": producer, "verifier": verifier}
            if keys[role] == row["key"] != keys[other]:
                partners[agreed if pairing["outcome"] == "pass" else disputed].append(view.rows[keys[other]]["name"])
        yield from (f"{words} {', '.join(names)}" for words, names in partners.items())


@dataclass
class _Issue:
    """One input that the drafts leave open, and the answers to it."""

    rule: Requirement
    origin: str
    request: Request
    answers: dict[str, str]  # By participant.
    preferred: str = ""
    disputes: list[str] = field(default_factory=list)

    @property
    def division(self) -> tuple[int, int]:
        """How many differ from the commonest answer, and how many answered."""
        answers = list(self.answers.values())
        return len(answers) - max(map(answers.count, answers)), len(answers)


def draft_issues(view: MatrixView, reports: dict[str, Report]) -> str:
    """Lists the open questions on which implementations differ.

    A missed SHOULD is no fault of the drafts, so it is left out.
    """
    issues = {issue.rule.id: issue for issue in _divided_answers(view, reports)}
    for issue in _disputed_capsules(view):
        issues.setdefault(issue.rule.id, issue).disputes = issue.disputes
    ranked = sorted(issues.values(), key=lambda issue: issue.division, reverse=True)
    lines = [f"# Issues for the drafts, from {escaped(view.matrix['title'])}", ""]
    if ranked:
        lines += ["The drafts leave these questions open, and the implementations answer them differently."]
        lines += ["The one on which most implementations differ from the commonest answer comes first.", ""]
    else:
        lines += ["The implementations differ on no question that the drafts leave open.", ""]
    for number, issue in enumerate(ranked, 1):
        lines += _issue_lines(number, issue, view)
    return "\n".join(lines)


def _divided_answers(view: MatrixView, reports: dict[str, Report]) -> Iterator[_Issue]:
    """For each requirement, the smallest of the inputs that divide the implementations most."""
    requests = {
        result["vector"]: result["request"]
        for report in reports.values()
        for result in report["results"]
        if "request" in result
    }
    for divided in view.matrix["disagreements"]:
        if rule := REQUIREMENTS.get(divided["requirement"]):
            candidates = [
                _Issue(rule, f"vector {case['vector']}", requests[case["vector"]], case["answers"], case["preferred"])
                for case in divided["cases"]
                if case["level"] == "open" and len(set(case["answers"].values())) > 1
                # These mix many features, so an answer may be about any of them.
                if not case["vector"].startswith("combined/")
            ]
            if candidates:
                yield max(candidates, key=lambda issue: (issue.division, -len(str(issue.request))))


def _disputed_capsules(view: MatrixView) -> Iterator[_Issue]:
    for requirement, all_disputes in view.open_disputes.items():
        rule = REQUIREMENTS.get(requirement)
        # A verifier that also refuses this producer's sound Capsules may have refused these for the same bug.
        disputes = [(pairing, dispute) for pairing, dispute in all_disputes if not pairing["blame"]["verifier"]]
        if rule is None or not disputes or "should" in rule.roles.values():
            continue
        answers = {pairing["producer"]: "writes it" for pairing, _ in disputes}
        answers |= {pairing["verifier"]: "refuses it" for pairing, _ in disputes}
        pairs = [(view.rows[one["verifier"]]["name"], view.rows[one["producer"]]["name"]) for one, _ in disputes]
        # A dispute over a real ledger has no Capsule to show.
        _, smallest = min(disputes, key=lambda pair: (len(pair[1]["request"]) == 1, len(str(pair[1]["request"]))))
        sentences = [
            f"{verifier} refuses Capsules from {producer} that raise this question." for verifier, producer in pairs
        ]
        origin = f"the Capsule made for {smallest['vector']}"
        yield _Issue(rule, origin, smallest["request"], answers, disputes=list(dict.fromkeys(sentences)))


def _issue_lines(number: int, issue: _Issue, view: MatrixView) -> Iterator[str]:
    rule, reading = issue.rule, readings().get(issue.rule.reading)
    yield from (f"## {number}. {rule.id}", "", rule.text, "")
    yield f'* Section: "{rule.section}" of the {rule.draft} draft'
    yield f"* Division: {issue.division[0]} of {plural(issue.division[1], 'implementation')} against the rest"
    yield from (f"* {escaped(dispute)}" for dispute in issue.disputes)
    yield from ("", f"The smallest input is {escaped(issue.origin)}:", "", *_fenced(issue.request), "")
    given = defaultdict(list)
    for key, answer in issue.answers.items():
        given["(drew no warning)" if answer == NO_WARNING else answer].append(view.rows[key]["name"])
    yield from table(("Answer", "From"), [(answer, ", ".join(names)) for answer, names in given.items()])
    roles = " and ".join(f"a {role}" for role in rule.roles)
    settle = (
        f'What would settle it: a MUST or MUST NOT in "{rule.section}" that says what {roles} does with this input.'
    )
    yield settle + (f" The suite prefers {escaped(issue.preferred)}." if issue.preferred else "")
    if reading:
        yield from ("", f"The suite's reading {reading.id}: {reading.question} {reading.answer}")
    yield ""


def _fenced(request: Request) -> list[str]:
    """A Capsule is shown as it was sent, since its spelling may be the question."""
    members = {name: value for name, value in request.items() if name not in ("id", "op")}
    only = next(iter(members.values())) if len(members) == 1 else None
    text = only if isinstance(only, str) else json.dumps(members, ensure_ascii=False)
    text = printable(shorten(text, _LONGEST_INPUT)) if members else "(from a real ledger, and not published)"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return [f"{fence}json", text, fence]
