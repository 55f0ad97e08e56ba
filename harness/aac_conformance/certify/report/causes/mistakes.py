"""Known mistakes in computing an id, each as the text that it would hash."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import rfc8785

from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, JsonObject
from aac_conformance.support.schemas import schema

Mistake = Callable[[JsonObject], str]  # From a Capsule to the text that is hashed.


def covered(capsule: JsonObject, leaving_out: tuple[str, ...] = OUTSIDE_THE_ID) -> JsonObject:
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

    return lambda capsule: _compact(_rebuilt(covered(capsule), in_order, within_arrays=within_arrays))


def _dropping(is_dropped: Callable[[str, Any], bool]) -> Mistake:
    def rest(members: JsonObject) -> JsonObject:
        return {name: value for name, value in members.items() if not is_dropped(name, value)}

    return lambda capsule: _canonical(_rebuilt(covered(capsule), rest))


def _leaving_out(*names: str) -> Mistake:
    return lambda capsule: _canonical(covered(capsule, names))


def _escaping(characters: str) -> Mistake:
    pattern = f"[{characters}]"
    return lambda capsule: re.sub(pattern, lambda found: f"\\u{ord(found[0]):04x}", _canonical(covered(capsule)))


def _editing(change: Callable[[str], str]) -> Mistake:
    return lambda capsule: change(_canonical(covered(capsule)))


def _utf16(name: str) -> bytes:
    return name.encode("utf-16-be")


def _as_javascript_lists_them(name: str) -> tuple[bool, int, bytes]:
    is_index = re.fullmatch("0|[1-9][0-9]{0,8}", name) is not None
    return not is_index, int(name) if is_index else 0, _utf16(name)


def _known_members_only(capsule: JsonObject) -> str:
    return _canonical(
        {name: value for name, value in covered(capsule).items() if name in schema("capsule")["properties"]}
    )


_OF_SCOPE: dict[str, Mistake] = {
    "`signature` and `key_id` were hashed": _leaving_out("capsule_id"),
    "`signature` was hashed": _leaving_out("capsule_id", "key_id"),
    "`key_id` was hashed": _leaving_out("capsule_id", "signature"),
    "`capsule_id` itself was hashed": _leaving_out("signature", "key_id"),
    "`capsule_id` was hashed as an empty string": lambda capsule: _canonical({**covered(capsule), "capsule_id": ""}),
    "`capsule_id` was hashed as null": lambda capsule: _canonical({**covered(capsule), "capsule_id": None}),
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
}
_OF_ORDER: dict[str, Mistake] = {
    "keys were sorted by code point, not by UTF-16 code unit": _sorting(str),
    "keys that are integers were sorted first, as JavaScript's objects list them": _sorting(_as_javascript_lists_them),
    "keys were sorted without regard to letter case": _sorting(str.casefold),
    "keys were sorted by length first": _sorting(lambda name: (len(name), name)),
    "objects inside arrays were not sorted": _sorting(_utf16, within_arrays=False),
    "only the top-level keys were sorted": lambda capsule: _compact(dict(sorted(covered(capsule).items()))),
    "keys were not sorted": lambda capsule: _compact(covered(capsule)),
}
_OF_SPELLING: dict[str, Mistake] = {
    "non-ASCII characters were escaped": lambda capsule: _compact(covered(capsule), sort_keys=True, ensure_ascii=True),
    "spaces followed commas and colons": lambda capsule: _compact(covered(capsule), sort_keys=True, separators=None),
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
MISTAKES = _OF_SCOPE | _OF_ORDER | _OF_SPELLING
RULE_BROKEN_BY = {
    **dict.fromkeys(_OF_SCOPE, "BASE-ID-SCOPE"),
    **dict.fromkeys(_OF_ORDER, "BASE-JCS-ORDER"),
    **dict.fromkeys(_OF_SPELLING, "BASE-JCS-VALUES"),
}
