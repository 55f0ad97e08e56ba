"""Which known mistake gives exactly the wrong id that an implementation computed."""

from hashlib import sha256
from itertools import zip_longest
from typing import NamedTuple

from aac_conformance.certify.report.causes.groups import Failure, Group, cover
from aac_conformance.certify.report.causes.mistakes import MISTAKES, covered
from aac_conformance.profile.canonical import JsonObject, canonical_bytes, parse, parse_loosely, utf8
from aac_conformance.profile.findings import Refused

# A wrong id that no mistake gives costs a try of them all, and after this many the news is the same.
_MOST_FAILED_SEARCHES = 30
_CONTEXT_BYTES = 24
_MISSPELT = "it is not written as 64 lower-case hex digits alone"


class WrongId(NamedTuple):
    capsule: JsonObject
    canonical: bytes
    computed: str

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
        return sha256(self.canonical).hexdigest() in self.computed.lower()


def by_mistake(failures: list[Failure]) -> list[Group]:
    """A small input can fit several mistakes, so the ones that explain the most are chosen."""
    wrong_ids = {failure.vector: wrong for failure in failures if (wrong := _wrong_id(failure))}
    explained = {_MISSPELT: {name for name, wrong in wrong_ids.items() if wrong.is_only_misspelt}}
    failed_searches = 0
    for name, wrong in wrong_ids.items():
        if failed_searches < _MOST_FAILED_SEARCHES and not any(name in names for names in explained.values()):
            fitting = [mistake for mistake in MISTAKES if wrong.hashed_by(mistake)]
            failed_searches += not fitting
            for mistake in fitting:
                explained[mistake] = {other for other, its_id in wrong_ids.items() if its_id.hashed_by(mistake)}
    chosen = dict(cover(failures, explained))
    # An input that two of these mistakes bear on has an id that neither gives alone.
    matched = {failure.vector for taken in chosen.values() for failure in taken}
    for failure in failures:
        if failure.vector in wrong_ids and failure.vector not in matched:
            wrong = wrong_ids[failure.vector]
            bearing = [name for name in chosen if name in MISTAKES and wrong.text_under(name) != wrong.canonical]
            if bearing:
                chosen[bearing[0]].append(failure)
    return [Group(f"The id is wrong: {mistake}", taken, is_explained=True) for mistake, taken in chosen.items()]


def diagnosis_of(failure: Failure) -> str:
    """Where the bytes that were hashed first differ from the canonical ones, if the failure is a wrong id."""
    wrong = _wrong_id(failure)
    if wrong is None or wrong.is_only_misspelt:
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
        return "The reply gives the id that the Capsule carries, which is not the id that it hashes to."
    return "No known mistake gives this id. Reply with the text that you hashed as `detail`, to see where it differs."


def _wrong_id(failure: Failure) -> WrongId | None:
    request, reply = failure.result["request"], failure.result["reply"]
    returned = parse_loosely(utf8(reply.get("capsule") or "")) or {}
    computed = reply.get("capsule_id") or returned.get("capsule_id")
    if not isinstance(computed, str):
        return None
    try:
        sent = parse(utf8(request.get("capsule") or request.get("body") or ""))
        canonical = canonical_bytes(covered(sent))
    except Refused:
        return None
    return None if computed == sha256(canonical).hexdigest() else WrongId(sent, canonical, computed)


def _first_difference(canonical: bytes, hashed: bytes) -> str:
    offset = next(index for index, (ours, theirs) in enumerate(zip_longest(canonical, hashed)) if ours != theirs)
    window = slice(max(0, offset - _CONTEXT_BYTES), offset + _CONTEXT_BYTES)
    ours, theirs = (text[window].decode(errors="ignore") for text in (canonical, hashed))
    return f"The bytes first differ at offset {offset}: the canonical form has …{ours}… and the hashed text …{theirs}…"
