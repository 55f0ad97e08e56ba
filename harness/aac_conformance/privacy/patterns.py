"""The patterns of Capsules: the runs of words and the ids that their strings hold, once any encoding is undone.

A Capsule leaks a value if one of its patterns matches the value, a part of it, a respelling or a digest. A ledger has
far less distinct text than an export, so it is the ledger that is indexed. Only a fingerprint of each pattern is kept.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from xxhash import xxh3_64_digest

from aac_conformance.privacy import forms
from aac_conformance.privacy.digests import ALGORITHMS, SHA_256
from aac_conformance.privacy.forms import View
from aac_conformance.privacy.members import Member, Role, is_defined, is_fixed_form
from aac_conformance.privacy.runs import DIGEST_DIGITS, INSIDE, WHOLE, runs_in
from aac_conformance.privacy.words import defined_names, is_in_no_dictionary, words_of
from aac_conformance.support.pointer import Steps
from aac_conformance.support.text import UUID_PATTERN

MIN_PART = 8  # No shorter stretch of an id, a key or a digest counts as a part of it.

_PREFIX_LENGTH = 4  # Patterns are indexed by this many first letters, so a shorter pattern matches only a whole value.
_LONG_HEX = 40  # Hex of this length or more is indexed by its first digits only, as a digest is.
_MAX_RESPELT = 200
_MAX_HEX_OFFSETS = 1024
_PLAIN_ENVELOPE_DIGITS = 362  # A signature envelope of this size holds only the required fields, so it is not searched.

_ID = re.compile(
    rf"(?<![A-Za-z0-9])([0-9a-f]{{64}}|{UUID_PATTERN}|[0-9a-f]{{16}}(?:[0-9a-f]{{16}}|[0-9a-f]{{24}})?)(?![A-Za-z0-9])"
)
_FINGERPRINT = re.compile(rb".{8}", re.DOTALL)
_HEX_RUN = re.compile(r"[0-9a-f]{8,}")
_GROUPED_HEX = re.compile(r"(?<![0-9a-z])[0-9a-f]{2,8}(?:[-: ][0-9a-f]{2,12}){2,}")
_HEX_BYTES = re.compile(r"(?:[0-9a-fA-F]{2})+")


class Cell(NamedTuple):
    """Patterns that some Capsules have at one member. A row is a Capsule's place in the list."""

    steps: Steps
    is_key: bool
    encoding: str
    extent: int
    rows: list[int]
    fingerprints: bytes


@dataclass
class Outline:
    """A summary of the ledger's patterns, so that the search can skip work that could not give a match."""

    lengths: dict[str, set[int]] = field(default_factory=dict)  # Of the patterns that start with these letters.
    cut_digests: set[int] = field(default_factory=set)  # The lengths of hex that could be a digest cut short.
    block_algorithms: tuple[str, ...] = ()  # Those that could have made the digests in blocks, other than their ids.
    has_digests: bool = False
    has_free_member: bool = False
    has_structure_as_text: bool = False
    parties: Counter[str] = field(default_factory=Counter)  # How many Capsules name each.

    def update(self, other: "Outline") -> None:
        for start, lengths in other.lengths.items():
            self.lengths.setdefault(start, set()).update(lengths)
        self.cut_digests |= other.cut_digests
        self.block_algorithms = max(self.block_algorithms, other.block_algorithms)
        self.has_digests |= other.has_digests
        self.has_free_member |= other.has_free_member
        self.has_structure_as_text |= other.has_structure_as_text
        if other.parties:
            self.parties.update(other.parties)


class PatternSet:
    """It takes 8 bytes for each pattern, where a Python set would take 100."""

    def __init__(self) -> None:
        self.outline = Outline()
        self._buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)

    def add(self, fingerprints: bytes) -> None:
        buckets = self._buckets
        for one in set(each_fingerprint(fingerprints)):
            if one not in (bucket := buckets[one[:2]]):
                bucket += one

    def has(self, one: bytes) -> bool:
        return one in self._buckets.get(one[:2], b"")

    def matching(self, texts: Iterable[str]) -> list[str]:
        """The texts that are in the set."""
        bucket = self._buckets.get
        return [text for text in texts if (one := xxh3_64_digest(text.encode())) in bucket(one[:2], b"")]

    def within(self, letters: str, starts: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The start and end of each stretch of `letters` that is a pattern."""
        lengths = self.outline.lengths
        for start in [start for start in starts if letters[start : start + _PREFIX_LENGTH] in lengths]:
            for length in lengths[letters[start : start + _PREFIX_LENGTH]]:
                if start + length <= len(letters) and self.has(fingerprint(letters[start : start + length])):
                    yield start, start + length

    def among_digests(self, digests: Collection[str]) -> list[str]:
        """The patterns that are one of these hex digests, whole or cut short."""
        return self.matching(digest_patterns(digests, self.outline.cut_digests))


def fingerprint(pattern: str) -> bytes:
    return xxh3_64_digest(pattern.encode())


def _packed(patterns: Iterable[str]) -> bytes:
    return b"".join(map(xxh3_64_digest, map(str.encode, patterns)))


def each_fingerprint(fingerprints: bytes) -> list[bytes]:
    return _FINGERPRINT.findall(fingerprints)


def digest_patterns(digests: Collection[str], cut_lengths: Iterable[int]) -> dict[str, str]:
    """What a Capsule would have as its pattern if it held one of these hex digests, with that digest."""
    ends = {digest[:DIGEST_DIGITS]: digest for digest in digests}
    for length in cut_lengths:
        ends |= {end: digest for digest in digests for end in (digest[:length], digest[-length:])}
    return ends


def stretches_of(letters: str) -> list[str]:
    """Every substring that is just long enough to identify a random value.

    Hex substrings must be longer, since Capsules are full of hex.
    """
    length = DIGEST_DIGITS if _HEX_RUN.fullmatch(letters) else MIN_PART
    return [letters[start : start + length] for start in range(max(len(letters) - length, 0) + 1)]


def as_pattern(letters: str) -> str:
    """What a Capsule that holds just these letters has as its pattern."""
    return letters[:DIGEST_DIGITS] if len(letters) >= _LONG_HEX and forms.is_hex(letters) else letters


def ids_in(text: str) -> list[str]:
    """Its UUIDs, without their hyphens, and its hex of the lengths that ids and digests have."""
    return [written.replace("-", "") for written in _ID.findall(text)]


class Patterns:
    """The patterns of a list of Capsules.

    `every_stretch` is for finding canaries. A canary is random, so any short substring of it proves a leak, and the
    patterns are then all such substrings instead of runs of words. `hashes` are strings known to be digests, which need
    no decoding.
    """

    def __init__(self, capsules: Sequence[Any], *, every_stretch: bool = False, hashes: Collection[str] = ()) -> None:
        self.cells: list[Cell] = []
        self.outline = Outline()
        self._every_stretch, self._hashes = every_stretch, hashes
        if capsules:
            self._read((), list(range(len(capsules))), list(capsules))

    def fingerprints(self) -> bytes:
        return b"".join([cell.fingerprints for cell in self.cells])

    def add_envelope(self, steps: Steps, rows: list[int], digits: str) -> None:
        if len(digits) != _PLAIN_ENVELOPE_DIGITS:
            views = [View("", digits.lower()), *forms.views_of_bytes(bytes.fromhex(digits), "")]
            self._add(Member(steps), rows, _of_views(views, True, self._every_stretch))

    def _read(self, steps: Steps, rows: list[int], values: list[Any]) -> None:
        """One member of all the Capsules at once, since most members repeat from one Capsule to the next."""
        members: defaultdict[str | int, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
        texts: defaultdict[str, list[int]] = defaultdict(list)
        first = values[0]
        if type(first) is str and values.count(first) == len(values):
            texts[first] = rows
        elif type(first) is dict and all(type(value) is dict and value.keys() == first.keys() for value in values):
            members.update({name: (rows, [value[name] for value in values]) for name in first})
        else:
            for row, value in zip(rows, values, strict=True):
                form = type(value)
                if form is dict or form is list:
                    for step, member in value.items() if form is dict else enumerate(value):
                        members[step][0].append(row)
                        members[step][1].append(member)
                    if form is list and (views := forms.views_of_array(value)):
                        self._add(Member(steps), [row], _of_views(views, True, self._every_stretch))
                elif form is str or (form in (int, float) and not Member(steps).is_a_count(value)):
                    texts[str(value)].append(row)
        if texts:
            self._read_texts(Member(steps), texts)
        for step, (its_rows, held) in members.items():
            if type(step) is str and not (step in defined_names() if self._every_stretch else is_defined(step)):
                self._read_texts(Member((*steps, step), is_key=True), {step: its_rows})
            self._read((*steps, step), its_rows, held)

    def _read_texts(self, member: Member, rows_of: dict[str, list[int]]) -> None:
        if member.steps == ("signature",):
            for text in [text for text in rows_of if _HEX_BYTES.fullmatch(text)]:
                self.add_envelope(member.steps, rows_of.pop(text), text)
        if not self._every_stretch and is_fixed_form(member, rows_of):
            return
        role = member.role
        self.outline.has_free_member |= role is Role.FREE
        if role is Role.PARTY:
            self.outline.parties.update({text: len(rows) for text, rows in rows_of.items()})
        # Ids differ in every Capsule, but the words around them seldom do.
        wordings: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        id_lengths: set[int] = set()
        for text, rows in rows_of.items():
            pieces = _ID.split(text)
            ids = [written.replace("-", "") for written in pieces[1::2]]
            if ids and (text in self._hashes or not any(map(_spells_text, ids))):
                id_lengths.update(map(len, ids))
                self._add_ids(member, rows, ids, every_stretch=self._every_stretch and text not in self._hashes)
                wordings[tuple(pieces[::2])] += rows
            else:
                wordings[text,] += rows
        has_other_hex = False
        for wording, rows in wordings.items():
            for piece in filter(None, wording):
                of_text = _of_text_cached if len(piece) <= _MAX_RESPELT else _of_text
                found = of_text(piece, member.holds_any_text, self._every_stretch)
                self._add(member, rows, found, most=WHOLE if len(wording) == 1 else INSIDE)
                has_other_hex |= found.outline.has_digests
        self.outline.has_digests |= bool(id_lengths)
        if (id_lengths or has_other_hex) and member.in_block and not member.is_block_id:
            is_as_drafted = role is Role.STANDARD and id_lengths == {64} and not has_other_hex
            self.outline.update(Outline(block_algorithms=SHA_256 if is_as_drafted else ALGORITHMS))

    def _add_ids(self, member: Member, rows: list[int], ids: list[str], *, every_stretch: bool) -> None:
        if every_stretch:
            self._add(member, rows, _of_views([View("", digits, is_binary=True) for digits in ids], True, True))
        else:
            fingerprints = _packed([pattern for digits in ids for pattern in _of_id(digits)])
            self.cells.append(Cell(member.steps, member.is_key, "", WHOLE, rows, fingerprints))

    def _add(self, member: Member, rows: list[int], found: "_Found", most: int = WHOLE) -> None:
        if found.groups:
            self.outline.update(found.outline)
        for encoding, extent, fingerprints in found.groups:
            self.cells.append(Cell(member.steps, member.is_key, encoding, min(extent, most), rows, fingerprints))


class _Found(NamedTuple):
    groups: list[tuple[str, int, bytes]]  # An encoding, an extent, and fingerprints.
    outline: Outline


def _of_text(text: str, is_free: bool, every_stretch: bool) -> _Found:
    text = text if text.isascii() else text.encode(errors="replace").decode()
    views = forms.views_of(text)
    # Reverse and ROT13 the Capsule's prose here, which is cheaper than doing so to the export's, since there is far
    # less of it. Single tokens are respelt on the export's side, in `matching`.
    if " " in text and not every_stretch:
        views += [View(form, respelt) for respelt, form in forms.respellings(text[:_MAX_RESPELT].lower()).items()]
    return _of_views(views, is_free, every_stretch)


_of_text_cached = lru_cache(maxsize=2048)(_of_text)


def _of_views(views: list[View], is_free: bool, every_stretch: bool) -> _Found:
    outline = Outline()
    groups: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    for view in views:
        outline.has_structure_as_text |= "{" in view.text or "[" in view.text
        if every_stretch:
            groups[view.encoding, WHOLE].update(_stretches(view, outline))
            continue
        groups[view.encoding, WHOLE].update(_hex_patterns(view, outline))
        for pattern, extent, is_one_word in () if view.is_binary else runs_in(view.text):
            groups[view.encoding, extent].add(pattern)
            # Single words would match all through any prose. They are looked up where a value has a name or a code.
            if len(pattern) >= _PREFIX_LENGTH and (not is_one_word or (is_free and _is_distinctive(pattern, extent))):
                outline.lengths.setdefault(pattern[:_PREFIX_LENGTH], set()).add(len(pattern))
    return _Found([(*how, _packed(patterns)) for how, patterns in groups.items() if patterns], outline)


def _is_distinctive(word: str, extent: int) -> bool:
    return extent == WHOLE or (extent == INSIDE and is_in_no_dictionary(word))


def _of_id(digits: str) -> tuple[str, ...]:
    """The patterns of a hex id: its first digits in case it is a digest and, unless it is long, all of it too."""
    return (digits[:DIGEST_DIGITS],) if len(digits) >= _LONG_HEX else (digits[:DIGEST_DIGITS], digits)


def _hex_patterns(view: View, outline: Outline) -> Iterator[str]:
    """Hex of an unusual length may have a digest anywhere in it."""
    text = view.text.lower()
    if view.is_binary:
        if len(text) >= 2 * MIN_PART:  # A prefix may have been decoded along with a digest.
            outline.has_digests = True
            yield from (*_of_id(text), *_of_id(text[-64:]))
        return
    text = _without_uuid_hyphens(text)
    grouped = ["".join(words_of(groups)) for groups in _GROUPED_HEX.findall(text)]
    for run in _HEX_RUN.findall(text) + [run for run in grouped if len(run) >= MIN_PART and not run.isdecimal()]:
        outline.has_digests = True
        if len(run) <= DIGEST_DIGITS:
            outline.cut_digests.add(len(run))
            outline.lengths.setdefault(run[:_PREFIX_LENGTH], set()).add(len(run))
        yield as_pattern(run)
        offsets = 1 if run.isdecimal() else min(len(run) - DIGEST_DIGITS + 1, _MAX_HEX_OFFSETS)
        for start in range(offsets):
            yield run[start : start + DIGEST_DIGITS]


def _stretches(view: View, outline: Outline) -> list[str]:
    if view.is_binary:
        runs, stretches = {view.text} if len(view.text) >= MIN_PART else set(), []
    else:
        letters = "".join(words_of(view.text))
        runs = {*_HEX_RUN.findall(_without_uuid_hyphens(view.text.lower())), *_HEX_RUN.findall(letters)}
        stretches = [one for one in stretches_of(letters) if not _HEX_RUN.fullmatch(one)] if letters not in runs else []
    outline.cut_digests.update(len(run) for run in runs if len(run) < DIGEST_DIGITS)
    return stretches + [stretch for run in runs for stretch in stretches_of(run)]


def _without_uuid_hyphens(text: str) -> str:
    return re.sub(UUID_PATTERN, lambda uuid: uuid[0].replace("-", ""), text)


def _spells_text(digits: str) -> bool:
    """Whether the hex decodes to printable text, in which case it is encoded text and not an id."""
    text = bytes.fromhex(digits).decode(errors="replace")
    return "\ufffd" not in text and text.replace("\n", "").replace("\0", "").isprintable()
