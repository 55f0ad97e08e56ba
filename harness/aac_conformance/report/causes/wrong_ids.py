"""Which known mistake gives exactly the wrong id that an implementation computed."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import zip_longest
from typing import Any, NamedTuple

import rfc8785

from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, JsonObject, canonical_bytes, parse_loosely, utf8
from aac_conformance.profile.findings import Refused
from aac_conformance.suite.records import Result
from aac_conformance.support.schemas import schema

Mistake = Callable[[JsonObject], str]  # From a Capsule to the text that is hashed.

# A wrong id that no mistake gives costs a try of them all, and by this many the news is the same.
_MOST_FAILED_SEARCHES = 40
_CONTEXT_BYTES = 24


class Diagnosis(NamedTuple):
    mistake: str  # Empty if it is no known one.
    evidence: str


def _covered(capsule: JsonObject, leaving_out: tuple[str, ...] = OUTSIDE_THE_ID) -> JsonObject:
    return {name: value for name, value in capsule.items() if name not in leaving_out}


def _canonical(value: Any) -> str:
    return rfc8785.dumps(value).decode()


def _compact(value: Any, **options: Any) -> str:
    return json.dumps(value, **{"separators": (",", ":"), "ensure_ascii": False, **options})


def _rebuilt(value: Any, of_object: Callable[[JsonObject], JsonObject], *, within_arrays: bool = True) -> Any:
    if isinstance(value, dict):
        return of_object({key: _rebuilt(item, of_object, within_arrays=within_arrays) for key, item in value.items()})
    return [_rebuilt(item, of_object) for item in value] if isinstance(value, list) and within_arrays else value


def _sorting(key: Callable[[str], Any], *, within_arrays: bool = True) -> Mistake:
    def in_order(members: JsonObject) -> JsonObject:
        return {name: members[name] for name in sorted(members, key=key)}

    return lambda capsule: _compact(_rebuilt(_covered(capsule), in_order, within_arrays=within_arrays))


def _dropping(is_dropped: Callable[[str, Any], bool]) -> Mistake:
    def rest(members: JsonObject) -> JsonObject:
        return {name: value for name, value in members.items() if not is_dropped(name, value)}

    return lambda capsule: _canonical(_rebuilt(_covered(capsule), rest))


def _leaving_out(*names: str) -> Mistake:
    return lambda capsule: _canonical(_covered(capsule, names))


def _escaping(characters: str) -> Mistake:
    pattern = f"[{characters}]"
    return lambda capsule: re.sub(pattern, lambda found: f"\\u{ord(found[0]):04x}", _canonical(_covered(capsule)))


def _editing(change: Callable[[str], str]) -> Mistake:
    return lambda capsule: change(_canonical(_covered(capsule)))


def _utf16(name: str) -> bytes:
    return name.encode("utf-16-be")


def _as_javascript_lists_them(name: str) -> tuple[bool, int, bytes]:
    is_index = re.fullmatch("0|[1-9][0-9]{0,8}", name) is not None
    return not is_index, int(name) if is_index else 0, _utf16(name)


def _known_members_only(capsule: JsonObject) -> str:
    return _canonical(
        {name: value for name, value in _covered(capsule).items() if name in schema("capsule")["properties"]}
    )


MISTAKES: dict[str, Mistake] = {
    "`signature` and `key_id` were hashed": _leaving_out("capsule_id"),
    "`signature` was hashed": _leaving_out("capsule_id", "key_id"),
    "`key_id` was hashed": _leaving_out("capsule_id", "signature"),
    "`capsule_id` itself was hashed": _leaving_out("signature", "key_id"),
    "`capsule_id` was hashed as an empty string": lambda capsule: _canonical({**_covered(capsule), "capsule_id": ""}),
    "`capsule_id` was hashed as null": lambda capsule: _canonical({**_covered(capsule), "capsule_id": None}),
    "the block was left out of the hash": _dropping(lambda name, _: name == BLOCK_NAME),
    **{
        f"`{name}` was left out of the hash": _leaving_out(*OUTSIDE_THE_ID, name)
        for name in ("chain", "references", "canonicalization_id", "provenance_mode", "model_attestation", "timestamp")
    },
    "nested members named `capsule_id`, `signature` or `key_id` were left out": _dropping(
        lambda name, _: name in OUTSIDE_THE_ID
    ),
    "members named `__proto__` were lost": _dropping(lambda name, _: name == "__proto__"),
    "null members were left out": _dropping(lambda _, value: value is None),
    "null and empty members were left out": _dropping(lambda _, value: value in (None, [], {})),
    "empty arrays and objects were left out": _dropping(lambda _, value: value in ([], {})),
    "members that are null, empty, false or zero were left out": _dropping(lambda _, value: not value),
    "unknown members were left out of the hash": _known_members_only,
    "keys were sorted by code point, not by UTF-16 code unit": _sorting(str),
    "keys that are integers were sorted first, as JavaScript's objects list them": _sorting(_as_javascript_lists_them),
    "keys were sorted without regard to letter case": _sorting(str.casefold),
    "keys were sorted by length first": _sorting(lambda name: (len(name), name)),
    "objects inside arrays were not sorted": _sorting(_utf16, within_arrays=False),
    "only the top-level keys were sorted": lambda capsule: _compact(dict(sorted(_covered(capsule).items()))),
    "keys were not sorted": lambda capsule: _compact(_covered(capsule)),
    "non-ASCII characters were escaped": lambda capsule: _compact(_covered(capsule), sort_keys=True, ensure_ascii=True),
    "spaces followed commas and colons": lambda capsule: _compact(_covered(capsule), sort_keys=True, separators=None),
    "U+2028 and U+2029 were escaped": _escaping("\u2028\u2029"),
    "`<`, `>` and `&` were escaped, as for HTML": _escaping("<>&\u2028\u2029"),
    "U+007F was escaped": _escaping("\x7f"),
    "`/` was escaped": _editing(lambda text: text.replace("/", "\\/")),
    "escapes had upper-case digits": _editing(
        lambda text: re.sub(r"(?<=\\u00)[01][a-f]", lambda digits: digits[0].upper(), text)
    ),
    "a line break was hashed after the text": _editing(lambda text: text + "\n"),
    "strings were normalised to NFC": _editing(lambda text: unicodedata.normalize("NFC", text)),
    "strings were normalised to NFD": _editing(lambda text: unicodedata.normalize("NFD", text)),
    "strings were normalised to NFKC": _editing(lambda text: unicodedata.normalize("NFKC", text)),
}


class WrongIds:
    """For the results of one run, in which one mistake usually explains many."""

    def __init__(self) -> None:
        self._seen: dict[str, Mistake] = {}
        self._failed_searches = 0

    def diagnose(self, result: Result) -> Diagnosis | None:
        """None unless the result shows a wrong id for an input that has a right one."""
        request, reply = result["request"], result["reply"]
        returned = parse_loosely(utf8(reply.get("capsule") or "")) or {}
        computed = reply.get("capsule_id") or returned.get("capsule_id")
        sent = parse_loosely(utf8(request.get("capsule") or request.get("body") or ""))
        if not sent or not isinstance(computed, str):
            return None
        try:
            right = canonical_bytes(_covered(sent))
        except Refused:
            return None
        right_id = sha256(right).hexdigest()
        if computed == right_id:
            return None
        if right_id in computed.lower():
            return Diagnosis("the id is not written as 64 lower-case hex digits alone", "")
        for name, hashed in self._candidates(sent, reply.get("detail")):
            if sha256(hashed).hexdigest() == computed:
                if name:
                    self._seen[name] = MISTAKES[name]
                return Diagnosis(name, _first_difference(right, hashed))
        self._failed_searches += 1
        if computed == sent.get("capsule_id"):
            return None
        return Diagnosis(
            "", "No known mistake gives this id. Reply with the hashed text as `detail` to see where it differs."
        )

    def _candidates(self, capsule: JsonObject, detail: str | None) -> Iterator[tuple[str, bytes]]:
        mistakes = self._seen | MISTAKES if self._failed_searches < _MOST_FAILED_SEARCHES else self._seen
        for name, mistake in mistakes.items():
            with suppress(ValueError, RecursionError):
                yield name, utf8(mistake(capsule))
        if detail:
            yield "", utf8(detail)


def _first_difference(right: bytes, hashed: bytes) -> str:
    offset = next(index for index, pair in enumerate(zip_longest(right, hashed)) if pair[0] != pair[1])
    window = slice(max(0, offset - _CONTEXT_BYTES), offset + _CONTEXT_BYTES)
    ours, theirs = (text[window].decode(errors="ignore") for text in (right, hashed))
    return f"The bytes first differ at offset {offset}: the canonical form has …{ours}… and the hashed text …{theirs}…"
