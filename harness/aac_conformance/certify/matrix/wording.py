"""Wording that the terminal, Markdown and HTML views of a matrix share."""

from collections import defaultdict
from functools import cached_property

from aac_conformance.certify.matrix.records import Matrix, Pairing, RequirementRow, Row
from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.records import Dispute
from aac_conformance.certify.report.verdict import CLAIMS
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.text import plural

# For a report that lacks vectors of its suite, or names a suite that this release does not know.
UNRELIABLE = "unreliable"


class MatrixView:
    """A matrix, indexed by participant key, with the text of each table cell."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.rows = {row["key"]: row for row in matrix["implementations"]}
        self.reporting = [row for row in matrix["implementations"] if row["verdict"]]
        self.pairings = {(pairing["producer"], pairing["verifier"]): pairing for pairing in matrix["crossings"]}
        self._sweeping_bug = {
            (row["key"], requirement): number
            for row in self.reporting
            for number, bug in enumerate(row["bugs"], 1)
            for requirement in bug["sweeps"]
        }

    @cached_property
    def claims(self) -> list[str]:
        """The claims that at least one participant passed or failed."""
        return [claim for claim in CLAIMS if any(claim_outcome(row, claim) != "not-claimed" for row in self.reporting)]

    @cached_property
    def missed(self) -> list[RequirementRow]:
        """Requirements that someone failed or was warned of, except those that one sweeping bug accounts for."""
        return [
            requirement
            for requirement in self.matrix["requirements"]
            if any(self._misses(row, requirement) for row in self.reporting)
        ]

    @cached_property
    def open_disputes(self) -> dict[str, list[tuple[Pairing, Dispute]]]:
        """The disputes that are neither party's fault, by requirement."""
        disputes = defaultdict(list)
        for pairing in self.matrix["crossings"]:
            for dispute in pairing["disputes"]:
                if dispute["blame"] == "neither":
                    disputes[dispute["requirement"]].append((pairing, dispute))
        return dict(disputes)

    def outcome(self, row: Row, requirement: RequirementRow) -> str:
        key = row["key"]
        outcome = requirement["outcomes"].get(key, "skip")
        if bug := self._sweeping_bug.get((key, requirement["id"])):
            return f"bug {bug}"
        if outcome == "skip":
            return "shows nothing" if key in requirement["inconclusive"] else "not tested"
        if outcome == "attest":
            return f"attested: {requirement['attested'][key]}" if key in requirement["attested"] else "not tested"
        return UNRELIABLE if outcome == "pass" and row["objections"] else outcome

    def sweeping_bugs(self) -> list[tuple[Row, int, str]]:
        """The bugs that alone fail many requirements, each as (participant, bug number, one-line summary)."""
        return [
            (row, number, f"{row['name']} fails {len(bug['sweeps']):,} requirements for bug {number}: {bug['title']}")
            for row in self.reporting
            for number, bug in enumerate(row["bugs"], 1)
            if bug["sweeps"]
        ]

    def what_was_tested(self) -> list[str]:
        suites = [row["suite"] for row in self.reporting if row["suite"]]
        days = sorted({(row["started"] or "")[:10] for row in self.reporting})
        seeds = {row["seed"] for row in self.reporting}
        when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
        seed = f"seed {seeds.pop()}" if len(seeds) == 1 else "each with the seed in its report"
        versions = " and ".join(dict.fromkeys(map(formatting.suite_of, suites)))
        drafts = ", ".join(dict.fromkeys(draft for suite in suites for draft in suite["drafts"]))
        return [f"Run {when} with suite {versions}, {seed}.", f"For {drafts}."]

    def closing_lines(self) -> list[str]:
        caveats = dict.fromkeys(caveat_of(row) for row in self.reporting)
        return [*filter(None, caveats), f"Each row is a report of its own. {formatting.SELF_CERTIFICATION}"]

    def _misses(self, row: Row, requirement: RequirementRow) -> bool:
        outcome = self.outcome(row, requirement)
        is_swept = any(bug["sweeps"] for bug in row["bugs"])
        return outcome in ("fail", "error", "warn") or (outcome == "shows nothing" and not is_swept)


def standing(row: Row) -> str:
    if row["objections"]:
        return UNRELIABLE
    return row["verdict"] or ("ledger only" if row["ledger_capsules"] else "broken")


def remarks(row: Row) -> list[str]:
    """What is said beside a participant's verdict."""
    said = [f"base -{row['base']}"] if row["base"] else []
    if row["bugs"]:
        said.append(bugs_of(row))
    if row["attested_by"]:
        said.append(f"attestation by {row['attested_by']}")
    if row["ledger_capsules"]:
        said.append(plural(row["ledger_capsules"], "Capsule"))
    if row["suite"] and row["other_suite"]:
        said.append(f"another suite, {formatting.suite_of(row['suite'])}")
    return [*said, *row["objections"], *filter(None, [row["error"]])]


def bugs_of(row: Row) -> str:
    return formatting.count_of_causes(len(row["bugs"]), any(bug["by_requirement"] for bug in row["bugs"]))


def caveat_of(row: Row) -> str:
    return REVISIONS[row["base"]].caveat if row["base"] else ""


def claim_outcome(row: Row, claim: str) -> str:
    outcome = row["claims"].get(claim, "not-claimed")
    return UNRELIABLE if outcome == "pass" and row["objections"] else outcome
