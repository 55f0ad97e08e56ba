"""Which of a ledger's patterns one value matches: whole, in part, respelt or digested."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from datetime import date
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from aac_conformance.privacy import forms, shapes
from aac_conformance.privacy.digests import (
    SHA_256,
    USUAL_ALGORITHMS,
    digests_of,
    digests_of_an_id,
    preimages,
)
from aac_conformance.privacy.forms import DIGESTED, IN_CLEAR, IN_PART
from aac_conformance.privacy.kinds import CONTENT_KINDS, Kind, Value
from aac_conformance.privacy.labelled import is_a_persons_number
from aac_conformance.privacy.names import NAMED_SETTINGS
from aac_conformance.privacy.patterns import MIN_PART, PatternSet, as_pattern, ids_in
from aac_conformance.privacy.personal import is_card_number
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.runs import DIGEST_DIGITS
from aac_conformance.privacy.words import are_stock, is_a_given_name, is_in_no_dictionary, words_of
from aac_conformance.profile.canonical import utf8

_MIN_RESPELT = 6
_IBAN_DIGITS = 10
_MAX_ID_LENGTH = 256  # The parts of a longer value are looked for at its start alone.
_YEARS_OF_A_BIRTH_DATE = 5  # A date that is older than this is taken to be about a person.
_NUMBER_IN_A_CODE = re.compile(r"[A-Za-z]+[_-]?(\d{4,})|\d{4,8}(\d{4})")  # Or the end of an account's number.
_AFTER_BIRTH = re.compile(r"(?:born|birth|\bdob\b)(.{0,30})", re.IGNORECASE)
_NATIONAL_PHONE = re.compile(r"(?<![\w.-])0[1-9](?:[ .-]?\d){7,10}(?![\w:-])")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n|: ")
_BEFORE_A_SETTING = re.compile(r"\b(?:policy|rule|region|zone|tier|plan|queue)(?: is|:)? ['\"]?([\w.-]*\w)", re.I)


class Piece(Enum):
    """Which part of the export's value was matched."""

    ID = auto()  # An identity, a secret or another id, or the part of it that tells it from others.
    PREFIX = auto()  # A part that ids of one kind may share.
    NAME = auto()  # Capitalised words.
    NAME_WORD = auto()
    CODE = auto()  # An order number or the like, in content.
    BIRTH_DATE = auto()
    WORDS = auto()
    PREVIEW = auto()  # Words, the last of them cut short; or the start of a structure.
    INSTRUCTION = auto()  # Words of a system prompt or of a tool's description.
    WHOLE_TEXT = auto()  # A match that cannot be chance, such as a whole e-mail address or the digest of a message.
    SETTING = auto()


class Match(NamedTuple):
    kind: Kind
    piece: Piece
    form: str
    words: tuple[str, ...]  # Those that matched, or that were digested. They are never to be shown.
    is_cut_short: bool = False  # A digest of so few digits that it could match by chance.
    source: str = ""  # An attribute's name, safe to show, or a part such as "status message".
    names_a_person: bool = False  # The words are part of what is known to be a person's name or mailbox.


Found = Iterator[tuple[str, Match]]


class Matcher:
    """Finds the ledger's patterns that a value of the export matches, each with a `Match` that says how."""

    def __init__(self, patterns: PatternSet) -> None:
        self._patterns, self._outline = patterns, patterns.outline
        self._of_piece = lru_cache(4096)(lambda *piece: list(self._search_piece(*piece)))  # Messages repeat them.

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
            yield from self._digested(digests_of_an_id(text), Match(kind, piece, DIGESTED, tuple(words)))
        yield from self._of_token(text, words, kind, piece)
        if kind is not Kind.IDENTITY:
            return
        if number := _NUMBER_IN_A_CODE.fullmatch(text):
            yield from self._whole([number[1] or number[2]], kind, Piece.CODE, IN_PART)
        is_grouped = len(words) > 1 and len(letters) > MIN_PART and letters[-MIN_PART:].isdecimal()
        if is_grouped or is_card_number(letters) or (text[:2].isupper() and letters[-_IBAN_DIGITS:].isdecimal()):
            yield from self._whole([letters[-4:]], kind, Piece.CODE, "by its last four digits")
        if letters.isdecimal() and len(letters) < 4:  # Too short alone, but not in "user-42".
            for label in ("user", "uid", "userid", "customer"):
                yield from self._whole([label, letters], kind, Piece.CODE, "after a label")
        if len(letters) > 20 and forms.is_hex(letters):
            return
        for written_date, day in shapes.dates_in(text):
            if text.startswith(written_date):
                yield from self._of_piece(f"{day}", kind, Piece.BIRTH_DATE)
        if text.count(" ") > 1 and not (
            letters.isdecimal() or letters.isalpha()
        ):  # A postal address has a street and a postcode in it.
            yield from self._of_content(text, Value(Kind.CONTENT, text))
        for pattern, match in self._parts_of_identity(text, words):
            is_a_person = shapes.is_name(text) or (
                match.piece is Piece.NAME and "@" in text and not are_stock(match.words)
            )
            yield pattern, match._replace(names_a_person=is_a_person)

    def _parts_of_identity(self, text: str, words: list[str]) -> Found:
        """A mailbox, a user name or a person's name may be given in part, and so may the number in u-104211."""
        kind, parts = Kind.IDENTITY, words_of(text.partition("@")[0])
        if len(parts) < len(words):
            yield from self._whole(parts, kind, Piece.NAME if len(parts) > 1 else Piece.NAME_WORD, IN_PART)
        if not 1 < len(parts) <= 4:
            return
        yield from self._whole(parts[::-1], kind, Piece.NAME, "reordered")
        first, last = parts[0], parts[-1]
        if " " in text and (first + last).isalpha():
            for short in ([first, last], [last, first]) if len(parts) > 2 else ():
                yield from self._whole(short, kind, Piece.NAME, IN_PART)
            for login in self._patterns.matching((first[0] + last, last + first[0], first + last[0])):
                if is_in_no_dictionary(login):
                    yield login, Match(kind, Piece.NAME_WORD, "with an initial", (login,))
        # What comes before the number in ACCT-20417, or the random part of auth0|5f7c8ec7c33c6c00, is a label.
        has_a_label = "@" not in text and not first.isdecimal() and not last.isalpha()
        has_a_label &= len(first) <= 4 or (len(first) < MIN_PART and len(last) >= DIGEST_DIGITS)
        for word in parts[1:] if has_a_label else parts:
            yield from self._whole([word], kind, Piece.NAME_WORD if word.isalpha() else Piece.CODE, IN_PART)

    def _of_token(self, text: str, words: list[str], kind: Kind, piece: Piece, form: str = IN_CLEAR) -> Found:
        """The matches of an id or a code, which a Capsule may hold whole, respelt or in part."""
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
                # Ids of one kind often share a prefix. A part identifies one only if it reaches the id's end, or is one
                # whole word that is not just digits.
                is_distinctive = end == len(letters) or (len(cut) == 1 and is_aligned and not part.isdecimal())
                is_distinctive |= _random_length(cut) >= (DIGEST_DIGITS if is_aligned else MIN_PART)
                its_piece = (Piece.CODE if piece is Piece.CODE else Piece.ID) if is_distinctive else Piece.PREFIX
                yield part, Match(kind, its_piece, IN_PART, cut)

    def _of_content(self, text: str, value: Value) -> Found:
        kind, words = value.kind, words_of(text)
        if (value.is_fixed and kind is not Kind.DEFINITION) or (shapes.is_slug(text) and not shapes.is_a_path(text)):
            yield from self._whole(words, kind, Piece.SETTING)
            return
        letters = "".join(words)
        in_words = Piece.INSTRUCTION if value.is_instruction or kind is Kind.DEFINITION else Piece.WORDS
        if len(words) <= 3 and not shapes.has_serial(text):
            yield from self._whole(words, kind, in_words)
        bounds = _bounds(words)
        for start, end in self._patterns.within(letters, bounds):
            cut, is_aligned = _words_between(words, bounds, start, end)
            form = IN_CLEAR if end - start == len(letters) else IN_PART
            yield letters[start:end], Match(kind, in_words if is_aligned else Piece.PREVIEW, form, cut)
        if kind is not Kind.DEFINITION:
            for piece_text, piece in _pieces_of(text, only_people=value.is_instruction):
                yield from self._of_piece(piece_text, kind, piece)

    def _search_piece(self, text: str, kind: Kind, piece: Piece) -> Found:
        words = words_of(text)
        if piece is Piece.ID:
            yield from self._of_id(text, Kind.IDENTITY)
            return
        if piece is Piece.CODE:
            yield from self._of_token(text, words, kind, piece, IN_PART)
        else:
            for pattern, match in self._whole(words, kind, piece, IN_PART):
                yield pattern, match._replace(names_a_person=piece is Piece.NAME and shapes.is_persons_name(text))
        if piece is Piece.NAME:
            yield from self._whole(words[::-1], kind, piece, "reordered")
        written = {text, text.lower(), f'"{text}"'}
        if piece is Piece.BIRTH_DATE and len(words) == 3 and len(words[0]) == 4:
            year, month, day = words
            written |= {f"{day}/{month}/{year}", f"{month}/{day}/{year}", f"{day}.{month}.{year}", year + month + day}
            for digits in (year, year[2:]):
                for in_order in ([day, month, digits], [month, day, digits], [digits, month, day]):
                    yield from self._whole(in_order, kind, piece, "in another format")
        # A digest of a message is lawful outside the block, but one of a name or a code alone can be guessed.
        if self._outline.has_digests and piece is not Piece.SETTING and len(text) > 3:
            if piece is Piece.NAME:
                digests = digests_of_an_id(text)
            else:
                digests = digests_of(map(utf8, written), USUAL_ALGORITHMS)
            yield from self._digested(digests, Match(Kind.IDENTITY, piece, DIGESTED, tuple(words)))

    def _of_structure(self, text: str) -> Found:
        """Matches the start of a JSON text as a whole, since each value in it may be too short to match alone."""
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


def _random_length(words: tuple[str, ...]) -> int:
    """How many of their characters are random, as those of a label, a date or a counter are not."""
    if forms.is_hex(letters := "".join(words)) and not letters.isdecimal():
        return len(letters)
    long_words = [word for word in words if len(word) >= MIN_PART and not word.isdecimal()]
    return sum(len(word) for word in long_words if not word.isalpha() or is_in_no_dictionary(word))


def _bounds(words: list[str]) -> list[int]:
    """The offset of each word in the joined words, and then their total length."""
    return list(accumulate(map(len, words), initial=0))


def _words_between(words: list[str], bounds: list[int], start: int, end: int) -> tuple[tuple[str, ...], bool]:
    """That stretch of the words' letters, still as words; and whether it starts and ends where words do."""
    first, last = bisect_left(bounds, start + 1) - 1, bisect_left(bounds, end)
    cut = words[first:last]
    cut[-1] = cut[-1][: end - bounds[last - 1]]
    cut[0] = cut[0][start - bounds[first] :]
    return tuple(cut), bounds[first] == start and bounds[last] == end


def _pieces_of(text: str, *, only_people: bool) -> Iterator[tuple[str, Piece]]:
    """The names, dates and codes in a text, which a producer might copy into a Capsule on their own."""
    codes = shapes.codes_in(text)
    settings = set(_BEFORE_A_SETTING.findall(text)) if codes else ()
    prefixes = {code.partition("-")[0] for code in codes}
    for run in shapes.capitalised_runs_in(text):
        words = run.replace("+", " ").split()
        if words[-1].lower() in NAMED_SETTINGS:
            yield run, Piece.SETTING
            continue
        if only_people and (len(words) < 2 or not any(map(is_a_given_name, words_of(run)))):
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
    yield from ((number, Piece.ID) for number in (_NATIONAL_PHONE.findall(text) if codes else ()))
    written_dates = {written for written, _ in dates}
    for code in codes:
        if not shapes.is_reference(code) and written_dates.isdisjoint((code, code[:10])):
            if is_a_persons_number(code, text):
                yield code, Piece.ID
            is_setting = code in settings and not shapes.has_long_serial(code)
            yield code, Piece.SETTING if is_setting else Piece.CODE
            if not is_setting and (number := _NUMBER_IN_A_CODE.fullmatch(code)):
                yield number[1] or number[2], Piece.CODE
