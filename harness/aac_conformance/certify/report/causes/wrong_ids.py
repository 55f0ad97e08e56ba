"""Which known mistake gives exactly the wrong id that an implementation computed."""

from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import chain, zip_longest
from typing import NamedTuple

from aac_conformance.certify.report.causes.groups import REFUSES, Failure, Group, typical, vectors_of, without
from aac_conformance.certify.report.causes.mistakes import MISTAKES, RULE_BROKEN_BY, covered
from aac_conformance.profile.canonical import JsonObject, bulk_canonical_bytes, parse, parse_loosely, utf8
from aac_conformance.profile.findings import Refused

# Give up after this many wrong ids that no mistake gives, since each costs a try of them all.
_MOST_FAILED_SEARCHES = 30
_CONTEXT_BYTES = 24
_MISSPELT = "it is not written as 64 lower-case hex digits alone"


class Ids(NamedTuple):
    capsule: JsonObject
    canonical: bytes
    computed: str | None  # By the subject.

    @property
    def right(self) -> str:
        return sha256(self.canonical).hexdigest()

    def hashed_by(self, mistake: str) -> bytes | None:
        """The text that this mistake hashes, if that gives the computed id."""
        text = self.text_under(mistake)
        return text if sha256(text).hexdigest() == self.computed else None

    def text_under(self, mistake: str) -> bytes:
        try:
            return utf8(MISTAKES[mistake](self.capsule))
        except (ValueError, RecursionError):
            return self.canonical

    @property
    def is_only_misspelt(self) -> bool:
        return self.computed != self.right and self.right in (self.computed or "").lower()


def by_mistake(failures: list[Failure], accepted: Iterable[str] | None = None) -> list[Group]:
    """The failures that known mistakes explain.

    A subject that gives no id of its own is diagnosed too, if `accepted` has the valid Capsules that it accepted.
    """
    ids = {failure.vector: found for failure in failures if (found := _ids_in(failure))}
    wrong_ids = {name: found for name, found in ids.items() if found.computed not in (None, found.right)}
    explained = {_MISSPELT: {name for name, found in wrong_ids.items() if found.is_only_misspelt}}
    # Some vectors carry the id that a mistake gives, so a subject that merely echoes that id proves nothing.
    own = {name: found for name, found in wrong_ids.items() if found.computed != found.capsule.get("capsule_id")}
    failed_searches = 0
    for name, found in own.items():
        if failed_searches < _MOST_FAILED_SEARCHES and not any(name in names for names in explained.values()):
            fitting = [mistake for mistake in MISTAKES if found.hashed_by(mistake)]
            failed_searches += not fitting
            for mistake in fitting:
                explained[mistake] = {other for other, its in wrong_ids.items() if its.hashed_by(mistake)}
    if accepted is not None and not own:
        explained |= _by_verdicts(failures, ids, list(accepted))
    chosen = dict(_cover(failures, explained))
    # These too follow from a mistake: an id that two mistakes spoil, and a refusal that came without an id.
    for failure in without(failures, chain(*chosen.values())):
        found = ids.get(failure.vector)
        if found and (failure.vector in wrong_ids or (found.computed is None and failure.effect.kind == REFUSES)):
            bearing = [name for name in chosen if name in MISTAKES and _bears_on(name, found)]
            if bearing:
                chosen[bearing[0]].append(failure)
    groups = []
    for mistake, taken in chosen.items():
        proved = [failure for failure in taken if failure.vector in explained[mistake]]
        rule = RULE_BROKEN_BY.get(mistake, "BASE-ID")
        example = typical([failure for failure in proved if failure.problem["requirement"] == rule] or proved)
        groups.append(Group(f"The id is wrong: {mistake}", taken, example, diagnosis=diagnosis_of(example), rule=rule))
    return groups


def _by_verdicts(failures: list[Failure], ids: dict[str, Ids], accepted: list[str]) -> dict[str, set[str]]:
    """Mistakes that give an id which was wrongly accepted, and would have spoilt none that was rightly accepted."""
    refused = [ids[f.vector] for f in failures if f.vector in ids and f.effect.kind == REFUSES]
    trusted = {name: found for name, found in ids.items() if found.computed not in (None, found.right)}
    explained: dict[str, set[str]] = {}
    for found in list(trusted.values())[:_MOST_FAILED_SEARCHES] if refused else ():
        for mistake in [mistake for mistake in MISTAKES if mistake not in explained and found.hashed_by(mistake)]:
            bears_on = partial(_bears_on, mistake)
            holds = any(map(bears_on, refused)) and not any(map(bears_on, map(_ids_of, accepted)))
            explained[mistake] = {name for name, its in trusted.items() if holds and its.hashed_by(mistake)}
    return explained


def _bears_on(mistake: str, found: Ids | None) -> bool:
    return found is not None and found.text_under(mistake) != found.canonical


def _cover(failures: list[Failure], candidates: dict[str, set[str]]) -> Iterator[tuple[str, list[Failure]]]:
    """A small input can fit several mistakes, so each time the one that explains the most is chosen."""
    left = vectors_of(failures)
    while True:
        best = max(candidates, key=lambda key: len(candidates[key] & left))
        if not (taken := candidates[best] & left):
            return
        yield best, [failure for failure in failures if failure.vector in taken]
        left -= taken


def diagnosis_of(failure: Failure) -> str:
    """Where the bytes that were hashed first differ from the canonical ones, if the failure is a wrong id."""
    wrong = _ids_in(failure)
    if wrong is None or wrong.computed in (None, wrong.right) or wrong.is_only_misspelt:
        return ""
    detail = utf8(failure.result["reply"].get("detail") or "")
    hashed = (
        detail
        if sha256(detail).hexdigest() == wrong.computed
        else next(filter(None, map(wrong.hashed_by, MISTAKES)), None)
    )
    if hashed is not None:
        return _first_difference(wrong.canonical, hashed)
    if wrong.computed == wrong.capsule.get("capsule_id"):
        return ""
    return "No known mistake gives this id. Reply with the text that you hashed as `detail`, to see where it differs."


def _ids_in(failure: Failure) -> Ids | None:
    request, reply = failure.result["request"], failure.result["reply"]
    found = _ids_of(request.get("capsule") or request.get("body") or "")
    if found is None or failure.result["outcome"] == "error":
        return None
    returned = parse_loosely(utf8(reply.get("capsule") or "")) or {}
    # To accept a Capsule is to say that it hashes to the id that it carries.
    vouched_for = found.capsule.get("capsule_id") if reply.get("ok") else None
    computed = reply.get("capsule_id") or returned.get("capsule_id") or vouched_for
    return found._replace(computed=computed if isinstance(computed, str) else None)


def _ids_of(text: str) -> Ids | None:
    try:
        sent = parse(utf8(text))
        return Ids(sent, bulk_canonical_bytes(covered(sent)), None)
    except Refused:
        return None


def _first_difference(canonical: bytes, hashed: bytes) -> str:
    offset = next(index for index, (ours, theirs) in enumerate(zip_longest(canonical, hashed)) if ours != theirs)
    window = slice(max(0, offset - _CONTEXT_BYTES), offset + _CONTEXT_BYTES)
    ours, theirs = (text[window].decode(errors="ignore") for text in (canonical, hashed))
    return f"The bytes first differ at offset {offset}: the canonical form has …{ours}… and the hashed text …{theirs}…"
