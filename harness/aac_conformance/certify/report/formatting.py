"""Wording that all report formats share."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, zip_longest
from math import inf
from typing import NamedTuple

from aac_conformance.certify.report.records import CrossCheckResult, Named, Party, Report, RequirementOutcome, Suite
from aac_conformance.certify.report.verdict import CLAIMS, base_of, claims_lost, claims_tested
from aac_conformance.certify.suite.records import Problem, Result
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.text import plural, printable, printable_lines, shorten

SELF_CERTIFICATION = "This is a self-certification against this suite. It has no IETF standing."
OUTCOMES = ("pass", "fail", "error", "warn", "skip")
BLAME: dict[Party, str] = {"verifier": "verifier's fault", "producer": "producer's fault", "neither": "neither's fault"}

CLAIM_TITLES = {
    "base-verifier": "Verifies Capsules",
    "otel-verifier": "Verifies with trace data",
    "otel-consumer": "Checks trace data only",
    "binding": "Seals Capsules",
    "otel-producer": "Turns spans into Capsules",
    "envelope-verifier": "Verifies signatures",
}

_SCOPES = {
    "without a store": "without a store, so links to earlier Capsules were not tested",
    "without backfill": "without backfill, so imports of old spans were not tested",
    "for assessed deployments only (assessed_only)": "only for deployments that have assessed which values are private",
    "with pairwise subject handles (pairwise_subjects)": "with a keyed pseudonym for each user (pairwise_subjects)",
}
_LINES_OF_FREE_TEXT = 12


def name_of(implementation: Named) -> str:
    return f"{implementation['name']} {implementation['version']}".strip()


def suite_of(suite: Suite) -> str:
    return f"{suite['version']} ({suite['digest'][:12]})"


def what_was_tested(report: Report) -> str:
    suite, run = report["suite"], report["run"]
    parts = [f"{plural(len(report['results']), 'vector')} of suite {suite_of(suite)}"]
    if run["interrupted"]:
        parts.append("interrupted")
    elif run["only"]:
        parts.append(f"only {' '.join(run['only'])}")
    if run.get("core"):
        parts.append("the core vectors only, which earn no claim")
    return ", ".join([*parts, f"seed {report['seed']}", f"for {' on '.join(suite['drafts'])}"])


def closing_lines(report: Report) -> list[str]:
    """What was tested, what was not, and what the report is worth."""
    caveat = REVISIONS[base_of(report["implementation"])].caveat
    return [f"{what_was_tested(report)}.", *filter(None, [caveat]), to_attest(report), SELF_CERTIFICATION]


def attester(report: Report) -> str:
    return report["attestation"]["by"] or "the implementer"


def to_attest(report: Report) -> str:
    untested = {row["id"] for row in report["requirements"] if row["outcome"] == "attest"}
    sentence = f"{plural(len(untested), 'requirement')} that this run cannot test are left to the implementer."
    if "attestation" not in report:
        return sentence
    attestation = report["attestation"]
    answers = Counter(row["answer"] for row in attestation["answers"] if row["requirement"] in untested)
    counts = [f"{count:,} {answer}" for answer, count in answers.items()]
    counts.append(f"{len(untested) - answers.total():,} unanswered")
    sentence += f" Answered by {attester(report)}: {', '.join(counts)}."
    if attestation["disputes"]:
        sentence += f" Readings disputed: {', '.join(row['reading'] for row in attestation['disputes'])}."
    return sentence


def why_skipped(result: Result) -> str:
    if result.get("skipped") == "inconclusive":
        return "this refusal shows nothing, since the valid twin was refused too"
    if result.get("skipped") == "inexpressible":
        return f"the adapter cannot send {result.get('expected')}"
    return f"the adapter does not declare {result.get('expected')}"


def tally(results: Iterable[Result]) -> str:
    counts = Counter[str](
        "inconclusive" if result.get("skipped") == "inconclusive" else result["outcome"] for result in results
    )
    labels = {outcome: outcome for outcome in OUTCOMES} | {
        "skip": "skip (the subject does not take them)",
        "inconclusive": "show nothing (the valid twin was refused too)",
    }
    return ", ".join(f"{counts[kind]:,} {label}" for kind, label in labels.items() if counts[kind]) or "none"


def by_provenance(report: Report) -> dict[str, list[Result]]:
    return {kind: [r for r in report["results"] if r["provenance"] == kind] for kind in ("live", "backfilled")}


def count_of_causes(count: int, by_requirement: bool) -> str:
    return f"{plural(count, 'group')} of failures" if by_requirement else f"{plural(count, 'bug')} to fix"


class ClaimRow(NamedTuple):
    claim: str
    outcome: str
    why: str  # The count of vectors, or why it is not claimed.
    scope: str  # What the run did not test. It limits the claim, and is never the reason for a failure.

    @property
    def detail(self) -> str:
        return f"{self.why}. Scope of the test: {self.scope}" if self.scope else self.why


def scope_in_plain_words(scope: str) -> list[str]:
    """Expands a claim's notes for display. The short phrases cannot change, since stored reports hold them."""
    return [_SCOPES.get(phrase, phrase) for phrase in scope.split("; ") if phrase]


def claim_rows(report: Report) -> Iterator[ClaimRow]:
    lost = Counter(claim for result in report["results"] for claim in claims_lost(result))
    ran = Counter(
        claim for result in report["results"] if result["outcome"] != "skip" for claim in claims_tested(result)
    )
    for claim in filter(report["claims"].get, CLAIMS):
        outcome, total = report["claims"][claim], plural(ran[claim], "vector")
        counted = {"pass": total, "fail": f"{lost[claim]:,} of {total} failed"}.get(outcome)
        note = report["claim_notes"].get(claim, "")
        yield ClaimRow(claim, outcome, counted, note) if counted else ClaimRow(claim, outcome, note, "")


def cross_check_summary(check: CrossCheckResult) -> str:
    return f"{what_was_sent(check)}; {', '.join(faults_in(check).values()) or 'no dispute'}"


def what_was_sent(check: CrossCheckResult) -> str:
    counts = {"Capsule": check["capsules"], "envelope": check["envelopes"]}
    return " and ".join(plural(count, noun) for noun, count in counts.items() if count) or "nothing"


def faults_in(check: CrossCheckResult) -> dict[Party, str]:
    """The count of disputes in words, by the party at fault."""
    return {party: f"{fault}: {check['blame'][party]:,}" for party, fault in BLAME.items() if check["blame"][party]}


def why_neither_is_at_fault(requirement: str) -> str:
    rule = REQUIREMENTS.get(requirement)
    if rule is None:
        return f"{requirement} allows both answers."
    reason = "only recommends" if rule.producer == "should" else "does not settle"
    place = f'"{rule.section}" of the {rule.draft} draft'
    return f"{place} {reason} this, so a producer may write it and a verifier may refuse it ({rule.id}: {rule.text})"


def reasons_for_neither(check: CrossCheckResult) -> list[str]:
    requirements = [dispute["requirement"] for dispute in check["disputes"] if dispute["blame"] == "neither"]
    return [why_neither_is_at_fault(requirement) for requirement in dict.fromkeys(requirements)]


def size_of(result: Result) -> float:
    """The length of the request, or infinity if it was so long that the report kept only its id and op."""
    return len(str(result["request"])) if result["request"].keys() - {"id", "op"} else inf


def most_telling(results: Iterable[Result]) -> list[Result]:
    """One of each requirement before a second of any, so that a list cut short still shows every kind."""
    kinds = defaultdict(list)
    for result in sorted(results, key=size_of):
        kinds[result["outcome"], result["problems"][0]["requirement"]].append(result)
    return [result for result in chain(*zip_longest(*kinds.values())) if result]


def command_to_repeat(report: Report, result: Result) -> str:
    options = [*report["run"]["options"], "--only", result["vector"], "--seed", str(report["seed"])]
    return shlex.join(["aac-conformance", "run", *options])


def command_for_request(report: Report, result: Result) -> str:
    options = report["run"]["options"]
    extra = [word for pair in pairwise(options) if pair[0] == "--vectors" for word in pair]
    op = result["request"].get("op", result["op"])
    via = ["--via", op] if op != result["op"] else []
    seed = ["--seed", str(report["seed"])] if result["form"] == "fresh" else []
    return shlex.join(["aac-conformance", "vectors", "show", result["vector"], "--request", *via, *seed, *extra])


def level_of(requirement: RequirementOutcome) -> str:
    weaker = [f"{level} for {role}s" for role, level in requirement["roles"].items() if level != requirement["level"]]
    return ", ".join([requirement["level"], *weaker])


def source_of(problem: Problem) -> str:
    known = REQUIREMENTS.get(problem["requirement"])
    reading = f" · reading {known.reading}" if known and known.reading and problem["level"] != "must" else ""
    return f"{problem['level']} · {problem['requirement']}" + (f' · "{known.section}"{reading}' if known else "")


def explain(result: Result, commands: dict[str, str]) -> list[str]:
    """A result that did not pass, as lines that are enough to fix the bug from."""
    first, *others = result["problems"]
    lines = [f"{result['outcome'].upper():<5} {result['vector']:<44}  {source_of(first)}"]
    for problem in (first, *others[:3]):
        also = "" if problem is first else f"also      {problem['requirement']}: "
        expected, got = (
            f"{'expected' if problem['level'] == 'must' else 'preferred':<10}{problem['expected']}",
            problem["got"],
        )
        compared = [f"{expected}        got  {got}"] if len(expected + got) < 80 else [expected, f"got       {got}"]
        lines += [also + problem["message"], *compared]
    if others[3:]:
        lines.append(f"and {plural(len(others) - 3, 'more problem')}")
    if detail := result["reply"].get("detail"):
        lines += _labelled("detail", printable_lines(shorten(detail, 2000))[:_LINES_OF_FREE_TEXT])
    if result["stderr"].strip():
        lines += _labelled("stderr", printable_lines(result["stderr"])[-_LINES_OF_FREE_TEXT:])
    lines += [f"{label:<10}{command}" for label, command in commands.items()]
    return [printable(line if index == 0 else f"      {line}") for index, line in enumerate(lines)]


def explain_in(report: Report, result: Result) -> list[str]:
    return explain(result, {"again": command_to_repeat(report, result), "request": command_for_request(report, result)})


def _labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{'' if index else label:<10}{line}" for index, line in enumerate(lines)]
