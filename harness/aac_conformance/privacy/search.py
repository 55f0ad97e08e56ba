"""Searches an export's values for a ledger's patterns. What a match amounts to is decided in `verdicts`."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from aac_conformance.privacy import forms, shapes
from aac_conformance.privacy.classifier import Attribute, Classifier, Place
from aac_conformance.privacy.digests import (
    ALGORITHMS,
    SHA_256,
    USUAL_ALGORITHMS,
    digests_of,
    name_based_uuids,
    preimages,
)
from aac_conformance.privacy.forms import DIGESTED, IN_CLEAR, IN_PART
from aac_conformance.privacy.kinds import CONTENT_KINDS, Kind, Value
from aac_conformance.privacy.names import NAMED_SETTINGS
from aac_conformance.privacy.patterns import DIGEST_DIGITS, MIN_PART, PatternSet, as_pattern, fingerprint, ids_in
from aac_conformance.privacy.personal import is_card_number, is_public_address
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.safe_names import private_spellings, safe_name
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.privacy.words import words_of
from aac_conformance.profile.canonical import utf8

_MIN_RESPELT = 6
_MAX_ID_LENGTH = 256  # The parts of a longer value are looked for at its start alone.
_YEARS_OF_A_BIRTH_DATE = 5  # A date that is older than this is taken to be about a person.
_NUMBER_IN_A_CODE = re.compile(r"[A-Za-z]+[_-]?(\d{4,})")
_AFTER_BIRTH = re.compile(r"(?:born|birth|\bdob\b)(.{0,30})", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n|: ")
_BEFORE_A_SETTING = re.compile(r"\b(?:policy|rule|region|zone|tier|plan|queue)(?: is|:)? ['\"]?([\w.-]*\w)", re.I)


class Piece(Enum):
    """What the matched text is to the value."""

    ID = auto()  # An identity, a secret or another id, or the part of it that tells it from others.
    PREFIX = auto()  # A part that ids of one kind may share.
    NAME = auto()  # Capitalised words.
    NAME_WORD = auto()
    CODE = auto()  # An order number or the like, in content.
    BIRTH_DATE = auto()
    WORDS = auto()
    PREVIEW = auto()  # Words, the last of them cut short; or the start of a structure.
    WHOLE_TEXT = auto()  # Beyond doubt, as is the digest of a message.
    SETTING = auto()


class Match(NamedTuple):
    kind: Kind
    piece: Piece
    form: str
    words: tuple[str, ...]  # Those that matched, or that were digested. They are never to be shown.
    is_cut_short: bool = False  # A digest of so few digits that it could match by chance.
    source: str = ""  # An attribute's name, safe to show, or a part such as "status message".


@dataclass
class Searched:
    """How much there was to look for: the spans and log records, and how many of them held each kind of value."""

    records: int = 0
    with_content: int = 0
    with_identity: int = 0
    with_secrets: int = 0

    def add(self, other: "Searched") -> None:
        self.records += other.records
        self.with_content += other.with_content
        self.with_identity += other.with_identity
        self.with_secrets += other.with_secrets


@dataclass
class Matches:
    """Of one part of an export. Patterns are given by fingerprint, and traces by number."""

    traces_of: dict[tuple[bytes, Match], set[int]] = field(default_factory=dict)
    admitted: bytes = b""  # The patterns that the export also gives as something that a Capsule may carry.
    own_words: set[str] = field(default_factory=set)  # The deployment's: those of its tools, models and settings.
    trace_count: int = 0
    traces_with_identity: list[int] = field(default_factory=list)
    searched: Searched = field(default_factory=Searched)


Found = Iterator[tuple[str, Match]]  # Each pattern, with how it matched.


@dataclass
class ExportSearch:
    """It may be sent to a worker process."""

    patterns: PatternSet
    team: TeamNames = NO_TEAM_NAMES
    kinds: frozenset[Kind] = frozenset(Kind)  # Of the values to search.

    def search(self, records: Iterable[tuple[int, Iterable[str], Iterable[Place]]]) -> Matches:
        """Each record is a number that stands for its trace, its own trace and span ids, and its places."""
        held: list[list[Attribute]] = []
        by_trace: defaultdict[int, set[Attribute]] = defaultdict(set)
        own_ids: set[str] = set()
        for trace, ids, places in records:
            held.append(self._classifier.classify(places))
            by_trace[trace].update(held[-1])
            own_ids.update(ids)
        holders: defaultdict[Value, list[Attribute]] = defaultdict(list)
        for attribute in dict.fromkeys(chain.from_iterable(held)):
            for value in attribute.values:
                holders[value].append(attribute)
        # Some SDKs use the trace's id as the session's.
        for value in [value for value in holders if value.kind is Kind.IDENTITY]:
            if value.text.replace("-", "") in own_ids:
                holders[Value(Kind.ADMITTED, value.text)] += holders.pop(value)
        # The address of a client on the internet is a user's, where that of a host is the deployment's.
        for value in [value for value in holders if value.kind is Kind.MACHINE and is_public_address(value.text)]:
            if any("client" in attribute.name for attribute in holders[value]):
                holders[Value(Kind.IDENTITY, value.text)] += holders.pop(value)
        matches = self._matches(holders, by_trace, own_ids)
        content, identity, secrets = (
            {attribute for value, attributes in holders.items() if value.kind is kind for attribute in attributes}
            for kind in (Kind.CONTENT, Kind.IDENTITY, Kind.SECRET)
        )
        counts = [len(held) - sum(map(some.isdisjoint, held)) for some in (content, identity, secrets)]
        matches.searched, matches.trace_count = Searched(len(held), *counts), len(by_trace)
        matches.traces_with_identity = [trace for trace, some in by_trace.items() if not identity.isdisjoint(some)]
        return matches

    def _matches(
        self, holders: dict[Value, list[Attribute]], by_trace: dict[int, set[Attribute]], own_ids: set[str]
    ) -> Matches:
        matches, admitted, search = Matches(), [], _ValueSearch(self.patterns)
        found: list[tuple[Value, str, Match]] = []
        for value in holders:
            if value.kind is Kind.ADMITTED or value.kind is Kind.RESPONSE_ID:
                admitted += search.admitted_by(value)
            if value.kind is Kind.ADMITTED or (value.is_fixed and value.kind is not Kind.ERROR_TEXT):
                matches.own_words.update(filter(str.isalpha, words_of(value.text)))
            found += [(value, pattern, match) for pattern, match in search.matches_of(value) if pattern not in own_ids]
        matches.admitted = b"".join(map(fingerprint, admitted))
        if found:
            private = private_spellings(holders)
            traces_of = defaultdict(list)
            matched = {attribute for value, _, _ in found for attribute in holders[value]}
            for trace, attributes in by_trace.items():
                for attribute in attributes & matched:
                    traces_of[attribute].append(trace)
            source_of = lru_cache(None)(lambda name, part: safe_name(name, private) or part.replace("body", "log body"))
            for value, pattern, match in found:
                first = holders[value][0]
                key = (fingerprint(pattern), match._replace(source=source_of(first.name, first.part)))
                matches.traces_of.setdefault(key, set()).update(*[traces_of[one] for one in holders[value]])
        return matches

    @cached_property
    def _classifier(self) -> Classifier:
        outline = self.patterns.outline
        with_structures = outline.has_structure_as_text or outline.block_algorithms
        return _shared_classifier(self.team, self.kinds if with_structures else self.kinds - {Kind.STRUCTURE})


_shared_classifier = lru_cache(maxsize=4)(Classifier)


class _ValueSearch:
    def __init__(self, patterns: PatternSet) -> None:
        self._patterns, self._outline = patterns, patterns.outline
        self._of_piece = lru_cache(None)(lambda *piece: list(self._search_piece(*piece)))  # Messages repeat them.

    def admitted_by(self, value: Value) -> list[str]:
        digested = self._patterns.among_digests(digests_of([utf8(value.text)], SHA_256))
        if value.kind is not Kind.ADMITTED:
            return digested
        words = words_of(value.text)
        letters = "".join(words)
        parts = [letters[start:end] for start, end in self._patterns.within(letters, range(len(letters)))]
        return digested + parts + self._patterns.matching(map(as_pattern, {letters, *words, *ids_in(value.text)}))

    def matches_of(self, value: Value) -> Found:
        kind, text = value.kind, shapes.without_blobs(value.text)
        if kind is Kind.UNLISTED:
            if self._outline.has_free_member and not shapes.is_reference(text):
                yield from self._whole(words_of(text), kind, Piece.SETTING if value.is_fixed else Piece.ID)
        elif kind in CONTENT_KINDS:
            if self._outline.block_algorithms:
                yield from self._digests_of_content(value)
            if kind is not Kind.STRUCTURE:
                yield from self._of_content(forms.unescaped(text) if "\\" in text else text, value)
            elif self._outline.has_structure_as_text:
                yield from self._of_structure(text)
        elif kind is not Kind.ADMITTED:
            yield from self._of_id(text, kind)

    def _whole(self, words: list[str], kind: Kind, piece: Piece, form: str = IN_CLEAR) -> Found:
        for pattern in self._patterns.matching([as_pattern("".join(words))]):
            yield pattern, Match(kind, piece, form, tuple(words))

    def _digested(self, digests: Collection[str], match: Match) -> Found:
        for pattern in self._patterns.among_digests(digests):
            yield pattern, match._replace(is_cut_short=len(pattern) < DIGEST_DIGITS)

    def _of_id(self, text: str, kind: Kind) -> Found:
        """An identity, a secret, or another value that no Capsule may carry."""
        words = words_of(text)
        letters, piece = "".join(words), Piece.WHOLE_TEXT if "@" in text[1:] and kind is Kind.IDENTITY else Piece.ID
        if self._outline.has_digests and RULES[kind].digest_inside:
            yield from self._digested(_digests_of_id(text, words), Match(kind, piece, DIGESTED, tuple(words)))
        yield from self._of_token(text, words, kind, piece)
        if kind is not Kind.IDENTITY:
            return
        if (letters.isdecimal() and len(words) > 1 and len(letters) > MIN_PART) or is_card_number(letters):
            yield from self._whole([letters[-4:]], kind, Piece.CODE, "by its last four digits")
        if len(letters) > 20 and forms.is_hex(letters):
            return
        for written_date, day in shapes.dates_in(text):
            if text.startswith(written_date):
                yield from self._of_piece(f"{day}", kind, Piece.BIRTH_DATE)
        # A mailbox, a user name or a person's name may be given in part, and so may the number in u-104211.
        in_mailbox = words_of(text.partition("@")[0])
        if len(in_mailbox) < len(words):
            yield from self._whole(in_mailbox, kind, Piece.NAME if len(in_mailbox) > 1 else Piece.NAME_WORD, IN_PART)
        if 1 < len(in_mailbox) <= 4:
            yield from self._whole(in_mailbox[::-1], kind, Piece.NAME, "reordered")
            for word in in_mailbox:
                yield from self._whole([word], kind, Piece.NAME_WORD if word.isalpha() else Piece.CODE, IN_PART)

    def _of_token(self, text: str, words: list[str], kind: Kind, piece: Piece, form: str = IN_CLEAR) -> Found:
        """It may be held whole, respelt or in part."""
        letters = "".join(words)
        yield from self._whole(words, kind, piece, form)
        if len(letters) < _MIN_RESPELT:
            return
        respellings = forms.respellings(letters)
        for respelt in self._patterns.matching(respellings):
            yield respelt, Match(kind, piece, respellings[respelt], tuple(words))
        halves = (letters[:16], letters[-16:]) if len(letters) == 32 else ()
        for digits in self._patterns.matching(map(as_pattern, {*ids_in(text), *halves} - {letters})):
            yield digits, Match(kind, Piece.ID if piece is not Piece.CODE else piece, IN_PART, (digits,))
        letters = "".join(words_of(text.partition("@")[0]))[:_MAX_ID_LENGTH]
        for start, end in self._patterns.within(letters, range(len(letters) - MIN_PART + 1)):
            part, (cut, is_aligned) = letters[start:end], _words_between(words, _bounds(words), start, end)
            if MIN_PART <= len(part) < len("".join(words)) and not (is_aligned and part.isalpha()):
                # Ids of one kind differ at their ends, or within a word that is random.
                is_telling = end == len(letters) or (len(cut) == 1 and is_aligned and not part.isdecimal())
                its_piece = (Piece.CODE if piece is Piece.CODE else Piece.ID) if is_telling else Piece.PREFIX
                yield part, Match(kind, its_piece, IN_PART, cut)

    def _of_content(self, text: str, value: Value) -> Found:
        kind, words = value.kind, words_of(text)
        if (value.is_fixed and kind is not Kind.DEFINITION) or shapes.is_slug(text):
            yield from self._whole(words, kind, Piece.SETTING)
            return
        letters = "".join(words)
        if len(words) <= 3 and not shapes.has_serial(text):
            yield from self._whole(words, kind, Piece.WORDS)
        bounds = _bounds(words)
        for start, end in self._patterns.within(letters, bounds):
            cut, is_aligned = _words_between(words, bounds, start, end)
            form = IN_CLEAR if end - start == len(letters) else IN_PART
            yield letters[start:end], Match(kind, Piece.WORDS if is_aligned else Piece.PREVIEW, form, cut)
        if kind is not Kind.DEFINITION:
            for piece_text, piece in _pieces_of(text):
                yield from self._of_piece(piece_text, kind, piece)

    def _search_piece(self, text: str, kind: Kind, piece: Piece) -> Found:
        words = words_of(text)
        if piece is Piece.CODE:
            yield from self._of_token(text, words, kind, piece, IN_PART)
        else:
            yield from self._whole(words, kind, piece, IN_PART)
        if piece is Piece.NAME:
            yield from self._whole(words[::-1], kind, piece, "reordered")
        if piece is Piece.BIRTH_DATE and len(words) == 3 and len(words[0]) == 4:
            year, month, day = words
            for year in (year, year[2:]):  # noqa: B020
                for in_order in ([day, month, year], [month, day, year], [year, month, day]):
                    yield from self._whole(in_order, kind, piece, "in another format")
        # A digest of a message is lawful outside the block, but one of a name or a code alone can be guessed.
        if self._outline.has_digests and piece is not Piece.SETTING and len(text) > 3:
            if piece is Piece.NAME:
                digests = _digests_of_id(text, words)
            else:
                digests = digests_of(map(utf8, {text, text.lower(), f'"{text}"'}), USUAL_ALGORITHMS)
            yield from self._digested(digests, Match(Kind.IDENTITY, piece, DIGESTED, tuple(words)))

    def _of_structure(self, text: str) -> Found:
        """Its pieces are searched on their own, but they may all be too short to count."""
        letters = "".join(words_of(text[:_MAX_ID_LENGTH]))
        for _, end in self._patterns.within(letters, [0]):
            form = IN_CLEAR if end == len(letters) else IN_PART
            yield letters[:end], Match(Kind.STRUCTURE, Piece.PREVIEW, form, (letters[:end],))

    def _digests_of_content(self, value: Value) -> Found:
        text = value.text
        if value.kind is Kind.STRUCTURE:
            written = [utf8(text), shapes.as_json(text), shapes.as_json(shapes.parsed_or_text(text), "sorted")]
        else:
            pieces = {*text.splitlines(), *_SENTENCE_BREAK.split(text), *shapes.codes_in(text)} - {text}
            written = preimages(text) if len(text) >= MIN_PART and not shapes.is_slug(text) else []
            written += [utf8(piece.strip()) for piece in pieces if len(piece) >= MIN_PART]
        match = Match(value.kind, Piece.WHOLE_TEXT, DIGESTED, ())
        return self._digested(digests_of(written, self._outline.block_algorithms), match)


def _digests_of_id(text: str, words: list[str]) -> list[str]:
    """Of the value as it is by any algorithm, and by the usual ones as it may have been tidied first."""
    letters, (as_it_is, *written) = "".join(words), preimages(text)
    tidied = {letters, text.upper(), text.title(), " ".join(words), "_".join(words)} if " " in text else set()
    if letters.isdecimal() and len(letters) > MIN_PART:
        tidied |= {letters, f"+{letters}", f"+1{letters}"}
    return [
        *digests_of([as_it_is], ALGORITHMS),
        *digests_of([*written, *map(utf8, tidied - {text})], USUAL_ALGORITHMS),
        *digests_of([as_it_is + b"\n"], SHA_256),
        *name_based_uuids(text),
    ]


def _bounds(words: list[str]) -> list[int]:
    """Where each starts in their letters, and where the last ends."""
    return list(accumulate(map(len, words), initial=0))


def _words_between(words: list[str], bounds: list[int], start: int, end: int) -> tuple[tuple[str, ...], bool]:
    """That stretch of the words' letters, still as words; and whether it starts and ends where words do."""
    first, last = bisect_left(bounds, start + 1) - 1, bisect_left(bounds, end)
    cut = words[first:last]
    cut[-1] = cut[-1][: end - bounds[last - 1]]
    cut[0] = cut[0][start - bounds[first] :]
    return tuple(cut), bounds[first] == start and bounds[last] == end


def _pieces_of(text: str) -> Iterator[tuple[str, Piece]]:
    """What someone might take out of a text: its names, dates and codes."""
    settings, codes = set(_BEFORE_A_SETTING.findall(text)), shapes.codes_in(text)
    prefixes = {code.partition("-")[0] for code in codes}
    for run in shapes.capitalised_runs_in(text):
        words = run.replace("+", " ").split()
        if words[-1].lower() in NAMED_SETTINGS:
            yield run, Piece.SETTING
            continue
        yield from ((word, Piece.NAME_WORD) for word in words if word not in prefixes)
        # The first word may only open a sentence, and the last may be a day or a place.
        for count in range(2, min(len(words), 4) + 1):
            yield from ((" ".join(words[at : at + count]), Piece.NAME) for at in range(len(words) - count + 1))
    dates = shapes.dates_in(text)
    births = {written for after in _AFTER_BIRTH.findall(text) for written, _ in shapes.dates_in(after)} if dates else ()
    for written, day in dates:
        if date.today().year - day.year > _YEARS_OF_A_BIRTH_DATE or written in births:
            yield from ((written, Piece.BIRTH_DATE), (f"{day}", Piece.BIRTH_DATE))
    written_dates = {written for written, _ in dates}
    for code in codes:
        if not shapes.is_reference(code) and written_dates.isdisjoint((code, code[:10])):
            is_setting = code in settings and not shapes.has_long_serial(code)
            yield code, Piece.SETTING if is_setting else Piece.CODE
            if not is_setting and (number := _NUMBER_IN_A_CODE.fullmatch(code)):
                yield number[1], Piece.CODE
