"""The anchors of many Capsules at once. Each is kept with its member and its rows."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aac_conformance.privacy.search.anchors import Anchors
from aac_conformance.privacy.search.members import Member, Role
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.walk import cells_of, grouped
from aac_conformance.privacy.search.words import split_at_ids
from aac_conformance.privacy.views import View, views_of, views_of_array, views_of_bytes
from aac_conformance.profile.canonical import JsonObject

_PLAIN_ENVELOPE_DIGITS = 362  # An envelope of this size has room for nothing but what the base puts there.
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)")
# A member in one of these forms has no room for anything private.
_FIXED_FORMS: dict[str | int, re.Pattern[str]] = {
    **dict.fromkeys(("timestamp", "source_asserted_at", "imported_at"), _TIME),
    "spec_version": re.compile(r"draft-mih-scitt-agent-action-capsule-\d\d"),
    "source": re.compile(r"open-telemetry/semantic-conventions(?:-genai)?@(?:[0-9a-f]{7}|v?\d\.\d\d?\.\d)"),
}
_CAPSULE_IDS = (("capsule_id",), ("chain", "parent_capsule_id"))  # A Capsule fails if these hold anything else.
_HEX_BYTES = re.compile(r"(?:[0-9a-fA-F]{2})+")
_DIGEST_OF_ANOTHER_LENGTH = re.compile(r"(?:\w+:)?(?![0-9a-f]{64}$)[0-9a-f]{12,}")  # Than that of SHA-256.
_MAX_PARTY_WORDS = 4


class Column(NamedTuple):
    """What one member holds in some Capsules. Each distinct text in it is an entry, numbered from `first_entry`."""

    member: Member
    first_entry: int
    rows: "array[int]"
    entries: Sequence[int]  # For each row, less `first_entry`. Empty if all rows hold the first.


@dataclass
class Columns:
    """A row is a Capsule's place in the list that these were made from."""

    columns: list[Column] = field(default_factory=list)
    anchors: "array[int]" = field(default_factory=lambda: array("Q"))
    anchor_entries: "array[int]" = field(default_factory=lambda: array("I"))
    entry_count: int = 0
    party_anchors: set[int] = field(default_factory=set)
    outline: Outline = field(default_factory=Outline)


def columns_of(capsules: Sequence[JsonObject]) -> Columns:
    reader = _ColumnReader()
    for member, rows, values in cells_of(capsules):
        if type(values[0]) is list:
            reader.read_arrays(member, rows, values)
        elif member.steps == ("signature",):
            reader.read_envelopes(member, rows, values)
        elif member.steps not in _CAPSULE_IDS:
            reader.read_strings(member, rows, values)
    return reader.result


class _ColumnReader:
    def __init__(self) -> None:
        self._anchors = Anchors()
        self.result = Columns(outline=self._anchors.outline)

    def read_arrays(self, member: Member, rows: "array[int]", arrays: Sequence[list[Any]]) -> None:
        for alike_rows, alike in grouped(rows, arrays, map(repr, arrays)):
            self._add_views(member, alike_rows, views_of_array(alike[0]))

    def read_envelopes(self, member: Member, rows: "array[int]", texts: Sequence[str]) -> None:
        for row, text in zip(rows, texts, strict=True):
            if not _HEX_BYTES.fullmatch(text):
                self._add_views(member, array("I", [row]), views_of(text))
            elif len(text) != _PLAIN_ENVELOPE_DIGITS:
                self._add_views(member, array("I", [row]), [View("", text), *views_of_bytes(bytes.fromhex(text), "")])

    def read_strings(self, member: Member, rows: "array[int]", texts: Sequence[str]) -> None:
        if texts.count(texts[0]) == len(texts):
            texts = texts[:1]
        distinct = dict.fromkeys(texts)
        fixed_form = _FIXED_FORMS.get(member.steps[-1])
        if fixed_form and member.role is Role.STANDARD and all(map(fixed_form.fullmatch, distinct)):
            return
        digests_before = self._anchors.digests_made
        # Ids differ in every Capsule, but what is around them seldom does. So each gets a column of its own.
        prefix = _prefix_of_ids(distinct)
        if prefix is None:
            self._read_mixed(member, rows, texts, distinct)
        else:
            self._read_ids(member, rows, texts, prefix)
        if member.in_block and not member.is_block_id and self._anchors.digests_made > digests_before:
            if member.role is Role.STANDARD and not any(map(_DIGEST_OF_ANOTHER_LENGTH.fullmatch, distinct)):
                self.result.outline.has_expected_digest_in_block = True
            else:
                self.result.outline.has_other_digest_in_block = True

    def _read_mixed(self, member: Member, rows: "array[int]", texts: Sequence[str], distinct: Iterable[str]) -> None:
        splits = {text: _split(text) for text in distinct}
        pieces_of = {text: pieces for text, (pieces, _) in splits.items()}
        if not any(ids for _, ids in splits.values()):
            self._read_wording(member, rows, texts, pieces_of)
            return
        of_id = self._anchors.of_id
        by_text = {text: [anchor for one in ids for anchor in of_id(one)] for text, (_, ids) in splits.items()}
        self._add_column(member, rows, texts, by_text)
        wordings = [pieces_of[text] for text in texts]
        self._read_wording(member, rows, wordings, {pieces: pieces for pieces in wordings})

    def _read_ids(self, member: Member, rows: "array[int]", texts: Sequence[str], prefix: str) -> None:
        """The usual case, which is worth doing in bulk: each text is the same prefix, and then one id."""
        result = self.result
        entries = range(result.entry_count, result.entry_count + len(texts))
        self._append(Column(member, result.entry_count, rows, range(len(texts))))
        for anchors in self._anchors.of_ids([text[len(prefix) :] for text in texts]):
            result.anchors.extend(anchors)
            result.anchor_entries.extend(entries)
        result.entry_count += len(texts)
        self._read_wording(member, rows, [prefix], {prefix: (prefix, "")})

    def _read_wording(
        self, member: Member, rows: "array[int]", cells: Sequence[Any], pieces_of: dict[Any, tuple[str, ...]]
    ) -> None:
        by_encoding: defaultdict[str, dict[Any, set[int]]] = defaultdict(dict)
        for cell, pieces in pieces_of.items():
            for piece in filter(None, pieces):
                for encoding, anchors in self._by_encoding(views_of(piece), is_whole=len(pieces) == 1):
                    by_encoding[encoding].setdefault(cell, set()).update(anchors)
                if member.role is Role.PARTY and _is_a_plain_name(piece):
                    self.result.party_anchors.update(self._anchors.of_view(View("", piece)))
        for encoding, anchors_of in by_encoding.items():
            self._add_column(member._replace(encoding=encoding), rows, cells, anchors_of)

    def _by_encoding(self, views: list[View], *, is_whole: bool) -> Iterable[tuple[str, set[int]]]:
        for view in views:
            yield view.encoding, self._anchors.of_view(view, is_whole=is_whole)
        if views:
            yield from self._anchors.of_respelt(views[0].text)

    def _add_views(self, member: Member, rows: "array[int]", views: list[View]) -> None:
        for encoding, anchors in self._by_encoding(views, is_whole=True):
            self._add_column(member._replace(encoding=encoding), rows, [encoding], {encoding: anchors})

    def _add_column(self, member: Member, rows: "array[int]", cells: Sequence[Any], anchors_of: dict[Any, Any]) -> None:
        """`cells` is what each row holds, or one cell for all. `anchors_of` has those that have any anchors."""
        if not any(anchors_of.values()):
            return
        result = self.result
        numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        entries = array("I", map(numbers.__getitem__, cells)) if len(numbers) > 1 else array("I")
        self._append(Column(member, result.entry_count, rows, entries))
        for cell, anchors in anchors_of.items():
            result.anchors.extend(anchors)
            result.anchor_entries.extend([result.entry_count + numbers[cell]] * len(anchors))
        result.entry_count += len(numbers)

    def _append(self, column: Column) -> None:
        self.result.columns.append(column)
        self.result.outline.has_free_member |= column.member.role is Role.FREE


def _split(text: str) -> tuple[tuple[str, ...], list[str]]:
    pieces, ids = split_at_ids(text)
    if any(map(_spells_text, ids)):
        return (text,), []
    return tuple(pieces), ids


def _prefix_of_ids(texts: Collection[str]) -> str | None:
    """What comes before the id, if every text is that and then random hex of one length."""
    first = next(iter(texts))
    pieces, ids = _split(first)
    if len(texts) == 1 or len(ids) != 1 or pieces[0] + ids[0] != first:
        return None
    prefix = pieces[0]
    if set(map(len, texts)) != {len(first)} or not all(text.startswith(prefix) for text in texts):
        return None
    digits = [text[len(prefix) :] for text in texts]
    if "".join(digits).encode(errors="replace").translate(None, b"0123456789abcdef") or any(map(_spells_text, digits)):
        return None
    return prefix


def _spells_text(digits: str) -> bool:
    """Such hex is an encoding and no id."""
    text = bytes.fromhex(digits).decode(errors="replace")
    return "\ufffd" not in text and text.replace("\n", "").isprintable()


def _is_a_plain_name(text: str) -> bool:
    return text.count(" ") < _MAX_PARTY_WORDS and not any(map(str.isdecimal, text))
