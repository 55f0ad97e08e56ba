"""Diagnoses a wrong id by recomputing it under each known canonicalisation mistake until the hashes match."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import rfc8785

from aac_conformance.certify.report.causes.groups import ACCEPTS, REFUSES, Failure, Group, typical, vectors_of, without
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.canonical import (
    OUTSIDE_THE_ID,
    JsonObject,
    bulk_canonical_bytes,
    parse,
    parse_loosely,
    utf8,
)
from aac_conformance.profile.findings import Refused
from aac_conformance.support.pointer import resolve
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


# Give up after this many wrong ids that no mistake gives, since each costs a try of them all.
_MOST_FAILED_SEARCHES = 30
_CONTEXT_BYTES = 24
_WITHOUT_AN_ID = (REFUSES, "digest")
_MISSPELT = "it is not written as 64 lower-case hex digits alone"


class Ids(NamedTuple):
    capsule: JsonObject
    canonical: bytes
    computed: str | None  # By the subject.
    is_own: bool = False  # The computed id is the subject's own work, not an echo of the request's.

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
    failures = [failure for failure in failures if not failure.is_produced or failure.place == ["capsule_id"]]
    ids = {failure.vector: found for failure in failures if (found := _ids_in(failure))}
    wrong_ids = {name: found for name, found in ids.items() if found.computed not in (None, found.right)}
    explained = {_MISSPELT: {name for name, found in wrong_ids.items() if found.is_only_misspelt}}
    # Some vectors carry the id that a mistake gives, so a subject that merely echoes that id proves nothing.
    own = {name: found for name, found in wrong_ids.items() if found.is_own}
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
    # Also blame a chosen mistake for failures that no hash ties to it, if it changes their canonical bytes: an id
    # spoilt by two mistakes at once, a refusal that gives no id, and a wrong digest.
    for failure in without(failures, chain(*chosen.values())):
        found = ids.get(failure.vector)
        if found and (
            failure.vector in wrong_ids or (found.computed is None and failure.effect.kind in _WITHOUT_AN_ID)
        ):
            bearing = [name for name in chosen if name in MISTAKES and _changes_bytes(name, found)]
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
    """Diagnoses a subject that returns no ids, from its verdicts alone.

    A mistake fits if it gives an id that was wrongly accepted, changes the bytes of a valid Capsule that was refused,
    and changes those of no valid Capsule that was accepted.
    """
    refused = [ids[f.vector] for f in failures if f.vector in ids and f.effect.kind == REFUSES]
    trusted = {name: found for name, found in ids.items() if found.computed not in (None, found.right)}
    explained: dict[str, set[str]] = {}
    for found in list(trusted.values())[:_MOST_FAILED_SEARCHES] if refused else ():
        for mistake in [mistake for mistake in MISTAKES if mistake not in explained and found.hashed_by(mistake)]:
            changes_bytes = partial(_changes_bytes, mistake)
            holds = any(map(changes_bytes, refused)) and not any(map(changes_bytes, map(_ids_of, accepted)))
            explained[mistake] = {name for name, its in trusted.items() if holds and its.hashed_by(mistake)}
    return explained


def _changes_bytes(mistake: str, found: Ids | None) -> bool:
    return found is not None and found.text_under(mistake) != found.canonical


def _cover(failures: list[Failure], candidates: dict[str, set[str]]) -> Iterator[tuple[str, list[Failure]]]:
    """Assigns failures to mistakes greedily, most explained first, since a small input can fit several mistakes."""
    left = vectors_of(failures)
    while True:
        best = max(candidates, key=lambda key: len(candidates[key] & left))
        if not (taken := candidates[best] & left):
            return
        yield best, [failure for failure in failures if failure.vector in taken]
        left -= taken


def diagnosis_of(failure: Failure) -> str:
    """Where the bytes that were hashed first differ from the canonical ones, if the failure is a wrong id."""
    wrong = _ids_in(failure) if not failure.is_produced or failure.place == ["capsule_id"] else None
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
    if not wrong.is_own:
        return ""
    return "No known mistake gives this id. Reply with the text that you hashed as `detail`, to see where it differs."


def _ids_in(failure: Failure) -> Ids | None:
    request, reply = failure.result["request"], failure.result["reply"]
    if failure.result["outcome"] == "error":
        return None
    if failure.is_produced:
        number = re.match(r"/capsules/\d+", failure.problem["path"])
        made = _ids_of(reply.get("capsule") or resolve(reply, number[0] if number else "/capsules/0") or "")
        return made and made._replace(computed=str(made.capsule.get("capsule_id")), is_own=True)
    if "value" in request:
        return _ids_of(f'{{"value":{request["value"]}}}')
    in_ledger = resolve(request, failure.problem["source"]) if "capsules" in request else None
    found = _ids_of(request.get("capsule") or request.get("body") or (in_ledger if isinstance(in_ledger, str) else ""))
    if found is None:
        return None
    carried = found.capsule.get("capsule_id")
    returned = parse_loosely(utf8(reply.get("capsule") or "")) or {}
    # To accept a Capsule is to say that it hashes to the id that it carries.
    is_accepted = reply.get("ok") or (in_ledger and failure.effect.kind == ACCEPTS)
    computed = reply.get("capsule_id") or returned.get("capsule_id") or (carried if is_accepted else None)
    return found._replace(computed=computed, is_own=computed != carried) if isinstance(computed, str) else found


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
