"""Removes secrets from what a subject said and from the command that started it.

A variable's name does not show whether it holds a secret, so every value of the subject's environment that is long
enough counts as one, unless the suite itself contains that text.
"""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TypeVar, cast
from urllib.parse import quote, urlsplit

from aac_conformance.certify.adapters.builtin import BUILT_IN
from aac_conformance.privacy.credentials import credentials_in_context
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.names import never_enters
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.bundled import SCHEMAS, VECTORS

WITHHELD = "[withheld]"
SHORTEST_SECRET = 6

Json = TypeVar("Json")

# Letters and digits mixed, or letters whose case changes at random: no ordinary word is written so.
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:(?=[A-Za-z]{0,64}\d)(?=\d*[A-Za-z])[A-Za-z0-9]{8,}"
    r"|(?=(?:[A-Za-z]{0,64}?[a-z][A-Z]{2}){2})[A-Za-z]{12,})"
)
_LABEL = re.compile(r"""(?<![\w.-])([\w.-]+)["']? ?[=:] ?(?:(?:Bearer|Basic) )?""")
_VALUE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|[^\s,;&]+""")
# Everything before the @, since a token may take the place of the user name, with no password.
_LOGIN_IN_URL = re.compile(r"(?<=://)[^\s/@]+(?=@)")
# The value in `key=value`, `user:value@host`, `Header: value` and `Bearer value`.
_INNER_VALUE = re.compile(r"(?:[=:] ?|(?i:bearer|basic) )(?=([^\s=:@&/,;]+))")
# What support.text.shorten leaves where it cut a text, perhaps in the middle of a secret.
_CUT = re.compile(r"(?=\.\.\. \([\d,]+ characters\))")
_SHORT_HEX = re.compile(r"[0-9a-f]{1,11}")

_HARMLESS_WORDS = frozenset((".", "--", "run", "serve", "verify", "{capsule}", WITHHELD, *BUILT_IN, *REVISIONS))
_OPTION_NAME = re.compile(r"-[A-Za-z]|--[a-z][a-z-]*")
_SOURCE_FILE = re.compile(r"[\w./\\ -]+\.(?:py|[cm]?[jt]s|go|rs|rb|sh|jar|dll|exe|toml|php|pl)(?::\w+)?")


class Scrubber:
    def __init__(self, secrets: Iterable[str] = (), public: Iterable[object] = ()) -> None:
        """`secrets` add to the values of our environment, which the subject inherits. `public` values are spared."""
        inherited = set(os.environ.values()).difference(public)
        values = {part for value in (*secrets, *inherited) for part in _parts_of(value)}
        self._secrets = list({spelling for value in values for spelling in _spellings_of(value)})

    def free_text(self, text: str, request: str = "") -> str:
        """Text such as stderr, without known secrets and what looks like one. Ids quoted from `request` stay."""
        found = [
            *_LOGIN_IN_URL.finditer(text),
            *(token for token in _TOKEN.finditer(text) if token[0] not in request),
            *(_VALUE.search(text, one.end()) for one in _LABEL.finditer(text) if never_enters(one[1]) is Kind.SECRET),
        ]
        secrets = [*self._secrets, *credentials_in_context(text)]
        return _without(secrets, text, [match.span() for match in found if match])

    def data(self, value: Json, keep: Iterable[str] = ()) -> Json:
        """JSON data without known secrets. Members named in `keep` are left alone, except inside a reply.

        A value such as MODE=verify is spared, because replacing the suite's own words would corrupt a report.
        """
        kept = frozenset(keep)
        texts = set(_texts_in(value, kept))
        everything = "\0".join(texts)
        cut_ends = [before[-200:] for text in texts if "... (" in text for before in _CUT.split(text)[:-1]]
        found = [
            secret
            for secret in self._secrets
            if secret in everything or any(secret[:SHORTEST_SECRET] in end for end in cut_ends)
            if not _is_in_the_suite(secret)
        ]
        return cast(Json, _rewritten(value, found, kept)) if found else value


def public_command(command: str) -> tuple[str, list[str]]:
    """Returns the command with all but its plainly harmless words withheld, and the withheld words.

    It works from an allowlist, since a credential can look like anything.
    """
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    shown = [_public_word(word, before) for word, before in zip(words, [None, *words], strict=False)]
    hidden = [word for word, public in zip(words, shown, strict=True) if word != public]
    parts = [part for word in hidden for part in (word, *word.split(), *_TOKEN.findall(word))]
    return shlex.join(shown) if hidden else command, parts


def public_url(url: str) -> tuple[str, list[str]]:
    """The URL without its login, query and any unusual path; and what was taken out."""
    parts = urlsplit(url)
    path = parts.path if parts.path in ("", "/", "/v1/traces") else f"/{WITHHELD}"
    login, _, host = parts.netloc.rpartition("@")
    shown = f"{parts.scheme}://{host}{path}"
    return shown, [] if shown == url else [url, login, parts.query, *_TOKEN.findall(parts.path)]


def _public_word(word: str, before: str | None) -> str:
    name, equals, _ = word.partition("=")
    if word in _HARMLESS_WORDS or _OPTION_NAME.fullmatch(word):
        return word
    if equals:
        return f"{name}={WITHHELD}" if re.fullmatch(r"-*[A-Za-z_.-]+", name) and word[-1] != "=" else WITHHELD
    if before is None or before in ("-m", "serve"):
        return word
    is_source = (
        _SOURCE_FILE.fullmatch(word.replace(WITHHELD, ""))
        and not _TOKEN.search(word)
        and not never_enters(before.lstrip("-"))
    )
    return word if is_source else WITHHELD


def _parts_of(value: str) -> Iterator[str]:
    """A subject may print a value whole, one line of it, or the password inside it."""
    parts = (value, *map(str.strip, value.splitlines()), *_INNER_VALUE.findall(value), *credentials_in_context(value))
    return (part for part in parts if len(part) >= SHORTEST_SECRET)


def _spellings_of(value: str) -> set[str]:
    """As it is, and as JSON, Python's repr and URLs escape it."""
    in_json = json.dumps(value)[1:-1]
    escaped = (in_json, json.dumps(in_json)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1])
    return {value, *escaped, quote(value, safe="", errors="replace")}


def _without(secrets: list[str], text: str, others: Iterable[tuple[int, int]] = ()) -> str:
    """All places are found before any is replaced, so that withholding a label cannot expose its value."""
    pieces, end = [], 0
    for start, stop in sorted([*_places_of(secrets, text), *others]):
        if start >= end:
            pieces += [text[end:start], WITHHELD]
        end = max(end, stop)
    return "".join(pieces) + text[end:]


def _places_of(secrets: list[str], text: str) -> Iterator[tuple[int, int]]:
    cuts = [cut.start() for cut in _CUT.finditer(text)] if "... (" in text else []
    for secret in secrets:
        if secret in text and secret not in WITHHELD:
            # A short number also turns up inside long random ids, by chance.
            pattern = f"(?<![0-9a-f]{{3}}){secret}|{secret}(?![0-9a-f]{{3}})" if _SHORT_HEX.fullmatch(secret) else None
            yield from (match.span() for match in re.finditer(pattern or re.escape(secret), text))
        for cut in cuts:
            start = text.rfind(secret[:SHORTEST_SECRET], 0, cut)
            if start >= 0 and secret.startswith(text[start:cut]):
                yield start, cut


def _texts_in(value: Any, kept: frozenset[str]) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) is str:
            yield item
        elif type(item) is dict:
            pending += item
            pending += [member for name, member in item.items() if name not in kept and name != "reply"]
            if "reply" in item:
                yield from _texts_in(item["reply"], frozenset())
        elif type(item) is list:
            pending += item


def _rewritten(value: Any, secrets: list[str], kept: frozenset[str]) -> Any:
    if type(value) is dict:
        return {
            _without(secrets, name): (
                member if name in kept else _rewritten(member, secrets, frozenset() if name == "reply" else kept)
            )
            for name, member in value.items()
        }
    if type(value) is list:
        return [_rewritten(item, secrets, kept) for item in value]
    return _without(secrets, value) if type(value) is str else value


@cache
def _is_in_the_suite(text: str) -> bool:
    if text in BUILT_IN or any(text in f"{name} {rule.text}" for name, rule in REQUIREMENTS.items()):
        return True
    encoded = text.encode(errors="replace")
    return any(encoded in path.read_bytes() for path in (*SCHEMAS.glob("*.json"), *VECTORS.glob("*/*.json")))
