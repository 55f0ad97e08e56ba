"""The patterns of a whole ledger, the matches that an export gave, and the leaks that these add up to."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from aac_conformance.privacy import shapes
from aac_conformance.privacy.forms import IN_CLEAR, is_hex
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind, Searched
from aac_conformance.privacy.matching import Match, Piece
from aac_conformance.privacy.members import Member, Role
from aac_conformance.privacy.names import NAMED_SETTINGS
from aac_conformance.privacy.patterns import Cell, Outline, Patterns, PatternSet, each_fingerprint, fingerprint
from aac_conformance.privacy.reach import Evidence, Reach, reach_of
from aac_conformance.privacy.runs import EXCERPT_WORDS, WHOLE
from aac_conformance.privacy.search import Matches
from aac_conformance.privacy.verdicts import LEVELS, Level, Verdict, verdict_on
from aac_conformance.privacy.words import is_a_given_name, words_of
from aac_conformance.support.pointer import Steps

_FEW = 0.1  # The share of the Capsules below which a name in an operator is not taken for the tenant.
# Traces. Up to this many, a surname or short number is unlikely to match another trace's Capsule by chance.
_SMALL_EXPORT = 20
_MANY_USERS = 10  # A word that is in the traces of this many users says nothing about any one of them.
_CHANCE_RATIO = 10  # Weak matches with other traces, for each with its own, above which a member matches by chance.
_ORDINARY = (Piece.WORDS, Piece.NAME_WORD, Piece.PREFIX, Piece.SETTING)


class PackedPatterns(NamedTuple):
    """The patterns of a batch of Capsules. The cells stay pickled, since in a clean ledger few are needed again."""

    fingerprints: bytes
    cells: bytes
    outline: Outline


class Leak(NamedTuple):
    row: int
    member: Member
    verdict: Verdict


class _Candidate(NamedTuple):
    row: int
    cell: Cell
    match: Match
    reach: Reach
    in_own_trace: bool


def patterns_of(capsules: Sequence[Any]) -> PackedPatterns:
    patterns = Patterns(capsules)
    return PackedPatterns(patterns.fingerprints(), pickle.dumps(list(map(tuple, patterns.cells))), patterns.outline)


class LedgerIndex:
    """First `add` every Capsule, then `note` the matches of every part of the export, then ask for the `leaks`."""

    def __init__(self) -> None:
        self.patterns = PatternSet()
        self.searched = Searched()
        self._batches: list[tuple[int, bytes, bytes]] = []
        self._traces_of: defaultdict[bytes, dict[Match, set[int]]] = defaultdict(dict)
        self._admitted = PatternSet()
        self._own_words: set[str] = set()
        self._trace_count = 0
        self._users_of: defaultdict[bytes, set[bytes | int]] = defaultdict(set)  # Counted up to `_MANY_USERS`.

    def add(self, packed: PackedPatterns, first_row: int) -> None:
        self.patterns.add(packed.fingerprints)
        self.patterns.outline.update(packed.outline)
        self._batches.append((first_row, packed.fingerprints, packed.cells))

    def note(self, matches: Matches) -> None:
        self.searched.add(matches.searched)
        self._trace_count += matches.trace_count
        self._admitted.add(matches.admitted)
        self._own_words |= matches.own_words
        for (pattern, match), traces in matches.traces_of.items():
            known, users = self._traces_of[pattern].setdefault(match, set()), self._users_of[pattern]
            if len(users) < _MANY_USERS or not known or match.piece not in _ORDINARY or _is_a_person(match):
                known |= traces
            if len(users) < _MANY_USERS:
                users.update(matches.user_of.get(trace, trace) for trace in traces)

    def leaks(self, trace_of_row: Sequence[int]) -> Iterator[Leak]:
        """For each Capsule and member, the gravest verdicts: one for each requirement.

        `trace_of_row` has the numbers that stood for the traces.
        """
        candidates = list(self._candidates(trace_of_row))
        # If a member's weak matches are mostly with other traces' values, it holds counts or common words that match by
        # chance, so its matches with its own trace are only noted.
        tally = Counter((one.cell.steps, one.match.piece, one.in_own_trace) for one in candidates if _is_weak(one))
        best: defaultdict[tuple[int, Member], dict[str, tuple[tuple[int, ...], Verdict]]] = defaultdict(dict)
        judge = cache(verdict_on)
        # A user's address counts as identity alone, though a message holds it too.
        personal: defaultdict[tuple[int, Steps], str] = defaultdict(str)
        for one in candidates:
            if one.match.kind in PERSONAL_KINDS and one.reach is Reach.ANYWHERE:
                personal[one.row, one.cell.steps] += " " + "".join(one.match.words)
        for one in candidates:
            match, member = one.match, Member(one.cell.steps, one.cell.is_key)
            if match.kind in CONTENT_KINDS and match.words and "".join(match.words) in personal[one.row, member.steps]:
                continue
            in_other_traces, own = (tally[member.steps, match.piece, in_own_trace] for in_own_trace in (False, True))
            level = self._level(one, by_chance=_is_weak(one) and in_other_traces > _CHANCE_RATIO * own)
            if level and (verdict := judge(match, member, one.cell.encoding, level)):
                rank = (LEVELS.index(verdict.level), one.reach, not one.cell.encoding, match.form == IN_CLEAR)
                known = best[one.row, member]
                known[verdict.requirement] = max((rank, verdict), known.get(verdict.requirement, ((), verdict)))
        for (row, member), verdicts in best.items():
            gravest = max(rank[0] for rank, _ in verdicts.values())
            yield from (Leak(row, member, verdict) for rank, verdict in verdicts.values() if rank[0] == gravest)

    def _level(self, one: _Candidate, *, by_chance: bool) -> Level | None:
        is_small = self._trace_count <= _SMALL_EXPORT
        if one.reach is Reach.COMMON:
            return "info" if one.in_own_trace else None
        if one.reach is Reach.OWN_TRACE:
            is_near = one.in_own_trace or (is_small and one.match.piece is Piece.WORDS and one.cell.extent == WHOLE)
            return None if not is_near else "info" if by_chance and one.in_own_trace else "must"
        is_proof = one.reach is Reach.ANYWHERE or one.in_own_trace or is_small
        return "must" if is_proof else "should"

    def _candidates(self, trace_of_row: Sequence[int]) -> Iterator[_Candidate]:
        if not self._traces_of:
            return
        self._own_words |= self._words_of_parties(len(trace_of_row))
        reaches_of = cache(self._reaches)
        for first_row, fingerprints, cells in self._batches:
            if self._traces_of.keys().isdisjoint(each_fingerprint(fingerprints)):
                continue
            for cell in map(Cell._make, pickle.loads(cells)):
                for pattern in self._traces_of.keys() & each_fingerprint(cell.fingerprints):
                    for match, reach, traces in reaches_of(pattern, Member(cell.steps, cell.is_key), cell.extent):
                        for row in cell.rows:
                            in_own_trace = trace_of_row[first_row + row] in traces
                            yield _Candidate(first_row + row, cell, match, reach, in_own_trace)

    def _words_of_parties(self, capsule_count: int) -> set[str]:
        """They are the deployment's own, except for a person's name or mailbox that a few Capsules have there."""
        counts: Counter[str] = Counter()
        for party, count in self.patterns.outline.parties.items():
            if party.count(" ") < EXCERPT_WORDS and not shapes.is_persons_name(party):
                counts.update(dict.fromkeys(filter(str.isalpha, words_of(party)), count))
        matches = [match for matches in self._traces_of.values() for match in matches]
        of_people = {word for match in matches if match.names_a_person for word in match.words}
        return {word for word, count in counts.items() if word not in of_people or count >= _FEW * capsule_count}

    def _is_a_labelled_setting(self, match: Match) -> bool:
        """As is "policy: returns-v2", where returns-v2 is a setting."""
        if match.piece is not Piece.WORDS or match.words[0] not in NAMED_SETTINGS:
            return False
        return any(one.piece is Piece.SETTING for one in self._traces_of.get(fingerprint("".join(match.words[1:])), ()))

    def _reaches(self, pattern: bytes, member: Member, extent: int) -> list[tuple[Match, Reach, set[int]]]:
        matches, is_admitted = self._traces_of[pattern], self._admitted.has(pattern)
        is_a_setting = any(match.piece is Piece.SETTING or self._is_a_labelled_setting(match) for match in matches)
        # Frameworks repeat a run's id inside the content that they record. A long hex id that is also an ordinary
        # attribute is therefore not reported as content.
        is_a_run_id = any(match.kind is Kind.UNLISTED and is_hex("".join(match.words)) for match in matches)
        is_widespread = len(self._users_of[pattern]) >= _MANY_USERS
        is_in_most = 2 * len(set().union(*matches.values())) > self._trace_count
        reaches = []
        for match, traces in matches.items():
            reach = reach_of(Evidence(match, member, extent, self._own_words), is_admitted=is_admitted)
            if match.kind in CONTENT_KINDS and is_a_run_id and len("".join(match.words)) >= 32:
                continue
            if (match.kind in CONTENT_KINDS and is_a_setting) or (
                is_widespread and _is_common(match, reach, is_in_most)
            ):
                reach = min(reach, Reach.COMMON)
            # The account that most users' traces name is the tenant's own.
            is_the_tenant = member.role is Role.PARTY and match.kind is Kind.IDENTITY and match.piece is Piece.ID
            if reach and not (is_the_tenant and is_widespread and is_in_most):
                reaches.append((match, reach, traces))
        # A user's address counts as identity alone, though a message holds it too.
        personal = [one for one in reaches if one[0].kind in PERSONAL_KINDS and one[1] is Reach.ANYWHERE]
        return personal or reaches


def _is_common(match: Match, reach: Reach, is_in_most_traces: bool) -> bool:
    """Whether a text that is in many users' traces is the deployment's own wording, and so is not private."""
    if _is_a_person(match):
        return False
    if match.piece in _ORDINARY:
        return reach < Reach.ANYWHERE
    return match.piece in (Piece.NAME, Piece.CODE) and match.kind in CONTENT_KINDS and is_in_most_traces


def _is_a_person(match: Match) -> bool:
    return match.piece in (Piece.NAME, Piece.NAME_WORD) and any(map(is_a_given_name, match.words))


def _is_weak(one: _Candidate) -> bool:
    return one.reach is Reach.OWN_TRACE
