"""A run's options without credentials. One can look like anything, so only words that are plainly harmless stay."""

import re
import shlex
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from aac_conformance.certify.adapters.builtin import BUILT_IN
from aac_conformance.certify.adapters.transports import TRANSPORTS
from aac_conformance.certify.report.scrubbing import TOKEN, WITHHELD
from aac_conformance.privacy.names import never_enters
from aac_conformance.profile.revisions import REVISIONS

_HARMLESS_WORDS = frozenset((".", "--", "run", "serve", "verify", "{capsule}", WITHHELD, *BUILT_IN, *REVISIONS))
_OPTION_NAME = re.compile(r"-[A-Za-z]|--[a-z][a-z-]*")
_SOURCE_FILE = re.compile(r"[\w./\\ -]+\.(?:py|[cm]?[jt]s|go|rs|rb|sh|jar|dll|exe|toml|php|pl)(?::\w+)?")


def public_options(options: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options that can be shown, and what was taken out of them."""
    public, withheld = list(options), []
    for index, option in enumerate(options[:-1]):
        value = options[index + 1]
        transport = TRANSPORTS.get(option.removeprefix("--")) if option.startswith("--") else None
        if transport and transport.value_is == "command":
            words = _words_of(value)
            shown = list(_public_words(words))
            hidden = [word for word, kept in zip(words, shown, strict=True) if word != kept]
            withheld += [part for word in hidden for part in _secret_parts(word)]
            public[index + 1] = shlex.join(shown) if hidden else value
        elif transport and transport.value_is == "url":
            public[index + 1] = _public_url(value)
            if public[index + 1] != value:
                withheld += _secret_parts(value)
    return public, withheld


def _words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def _public_words(words: list[str]) -> Iterator[str]:
    for index, word in enumerate(words):
        name, equals, _ = word.partition("=")
        before = words[index - 1] if index else ""
        if word in _HARMLESS_WORDS or _OPTION_NAME.fullmatch(word):
            yield word
        elif equals:
            yield f"{name}={WITHHELD}" if re.fullmatch(r"-*[A-Za-z_.-]+", name) and word[-1] != "=" else WITHHELD
        elif (
            index == 0
            or before in ("-m", "serve")
            or (_SOURCE_FILE.fullmatch(word) and not TOKEN.search(word) and not never_enters(before.lstrip("-")))
        ):
            yield word
        else:
            yield WITHHELD


def _secret_parts(word: str) -> list[str]:
    """An adapter may print a withheld word whole, or only the value in it."""
    return [word, *re.findall(r"(?<=[=: ])[^\s=:@&/]+", word), *TOKEN.findall(word)]


def _public_url(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path if parts.path in ("", "/", "/v1/traces") else f"/{WITHHELD}"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
