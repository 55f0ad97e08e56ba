"""What every format says, worded once."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, zip_longest

from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.report.records import CrossCheck, Named, Party, Report, RequirementOutcome
from aac_conformance.report.verdict import CLAIMS, claims_lost, claims_tested
from aac_conformance.suite.records import Problem, Result
from aac_conformance.support.text import plural, printable, printable_lines

SELF_CERTIFICATION = "This is a self-certification against this suite. It has no IETF standing."
OUTCOMES = ("pass", "fail", "error", "warn", "skip")
BLAME: dict[Party, str] = {"verifier": "verifier's fault", "producer": "producer's fault", "neither": "neither's fault"}


def name_of(implementation: Named) -> str:
    return f"{implementation['name']} {implementation['version']}".strip()


def suite_of(report: Report) -> str:
    return f"{report['suite']['version']} ({report['suite']['digest'][:12]})"


def what_was_tested(report: Report) -> str:
    suite, run = report["suite"], report["run"]
    part = ", interrupted" if run["interrupted"] else f", only {' '.join(run['only'])}" if run["only"] else ""
    return (
        f"{plural(len(report['results']), 'vector')} of suite {suite_of(report)}{part}, "
        f"seed {report['seed']}, for {' on '.join(suite['drafts'])}"
    )


def to_attest(report: Report) -> str:
    count = sum(requirement["outcome"] == "attest" for requirement in report["requirements"])
    return f"{plural(count, 'requirement')} that no program can test are the implementer's to attest."


def tally(results: Iterable[Result]) -> str:
    counts = Counter(result["outcome"] for result in results)
    return ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in OUTCOMES if counts[outcome]) or "none"


def by_provenance(report: Report) -> dict[str, list[Result]]:
    return {kind: [r for r in report["results"] if r["provenance"] == kind] for kind in ("live", "backfilled")}


def claim_rows(report: Report) -> Iterator[tuple[str, str, str]]:
    """Each claim, its outcome, and a few words on why."""
    lost = Counter(claim for result in report["results"] for claim in claims_lost(result))
    ran = Counter(
        claim for result in report["results"] if result["outcome"] != "skip" for claim in claims_tested(result)
    )
    for claim in filter(report["claims"].get, CLAIMS):
        outcome, total = report["claims"][claim], plural(ran[claim], "vector")
        counted = {"pass": total, "fail": f"{lost[claim]:,} of {total} failed"}.get(outcome)
        yield claim, outcome, "; ".join(filter(None, (counted, report["claim_notes"].get(claim))))


def crossing_summary(crossing: CrossCheck) -> str:
    sent = f"{plural(crossing['capsules'], 'Capsule')} and {plural(crossing['envelopes'], 'envelope')}"
    return f"{sent}; {disputes_of(crossing) or 'no dispute'}"


def disputes_of(crossing: CrossCheck) -> str:
    return ", ".join(
        f"{fault}: {crossing['blame'][party]}" for party, fault in BLAME.items() if crossing["blame"][party]
    )


def simplest_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: len(str(result["request"] | {"id": 0})))


def most_telling(results: Iterable[Result]) -> list[Result]:
    """One of each requirement before a second of any, so that a list cut short still shows every kind."""
    kinds = defaultdict(list)
    for result in simplest_first(results):
        kinds[result["outcome"], result["problems"][0]["requirement"]].append(result)
    return [result for result in chain(*zip_longest(*kinds.values())) if result]


def command_to_repeat(report: Report, result: Result) -> str:
    options = [*report["run"]["options"], "--only", result["vector"], "--seed", str(report["seed"])]
    return shlex.join(["aac-conformance", "run", *options])


def command_for_request(report: Report, result: Result) -> str:
    options = report["run"]["options"]
    extra = [word for pair in pairwise(options) if pair[0] == "--vectors" for word in pair]
    seed = ["--seed", str(report["seed"])] if result["form"] == "fresh" else []
    return shlex.join(["aac-conformance", "vectors", "show", result["vector"], "--request", *seed, *extra])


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
    if result["stderr"].strip():
        lines += [
            f"{'' if n else 'stderr':<10}{line}" for n, line in enumerate(printable_lines(result["stderr"])[-12:])
        ]
    lines += [f"{label:<10}{command}" for label, command in commands.items()]
    return [printable(line if index == 0 else f"      {line}") for index, line in enumerate(lines)]


def explain_in(report: Report, result: Result) -> list[str]:
    return explain(result, {"again": command_to_repeat(report, result), "request": command_for_request(report, result)})
