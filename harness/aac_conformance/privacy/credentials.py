"""Keys and tokens, known by their issuers' formats or by what is written around them."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class _Detector(NamedTuple):
    module: str
    name: str
    start: str  # How its keys start. The library is loaded only for a text that has one of these.


# Of detect-secrets' detectors, those that go by a format and not by a nearby word.
_DETECTORS = (
    _Detector("aws", "AWSKeyDetector", "A[A-Z0-9]{19}"),
    _Detector("azure_storage_key", "AzureStorageKeyDetector", "AccountKey="),
    _Detector("discord", "DiscordBotTokenDetector", r"[MNO][\w-]{23,25}\."),
    _Detector("github_token", "GitHubTokenDetector", "gh[a-z]_"),
    _Detector("gitlab_token", "GitLabTokenDetector", r"gl[a-z]{2,5}-[\w-]{20}|GR\d{7}"),
    _Detector("jwt", "JwtTokenDetector", "eyJ"),
    _Detector("pypi_token", "PypiTokenDetector", "pypi-A"),
    _Detector("sendgrid", "SendGridDetector", r"SG\."),
    _Detector("slack", "SlackDetector", "xox[a-z]-"),
    _Detector("square_oauth", "SquareOAuthDetector", "sq0"),
    _Detector("stripe", "StripeDetector", "[rs]k_live_"),
    _Detector("telegram_token", "TelegramBotTokenDetector", r"\d{8,10}:[\w-]{35}"),
)
# What it lacks: the keys of model providers, and a few newer formats.
_MORE_FORMATS = re.compile(
    r"sk-[\w-]{16}|[sr]k_(?:live|test)_\w{10}|github_pat_\w{20}|AIza[\w-]{30}|ya29\.[\w-]{20}|whsec_\w{20}"
    r"|(?:hf|gsk|r8|npm)_[A-Za-z0-9]{30}|(?:xai|pplx)-[A-Za-z0-9]{30}"
)
_LIBRARY_START = re.compile("|".join(detector.start for detector in _DETECTORS))
KEY_HINT = f"{_MORE_FORMATS.pattern}|{_LIBRARY_START.pattern}"
# Each alternative has one group, which is the credential.
IN_CONTEXT_HINT = "|".join(
    (
        r"[Bb]earer (?P<bearer>[\w.~+/-]{12,}=*)",
        r"Basic ([A-Za-z0-9+/]{10,}=+)",
        r"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[^-]*(?:-----[^-]*)?)",
        r"(?i:pass(?:word|code|phrase)(?: is|:) )([A-Za-z!#$%&*_-]{0,40}\d[\w!#$%&*-]{2,60})",
        r"://[^\s/:@]{0,100}:([^\s/@]{1,200})@",
    )
)

_MIN_KEY_LENGTH = 18
_IN_CONTEXT = re.compile(IN_CONTEXT_HINT)
_TOKEN = re.compile(r"(?:AccountKey=|\d{8,10}:)[\w+/=-]{35,}|(?<![\w-])[\w-][\w.-]{17,4096}")
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z_-]+\.?")


def keys_in(text: str) -> Iterator[str]:
    long_runs = " ".join([run for run in text.split() if len(run) >= _MIN_KEY_LENGTH])
    return (token.rstrip(".") for token in _TOKEN.findall(long_runs) if _is_key(token))


def credentials_in_context(text: str) -> Iterator[str]:
    for found in _IN_CONTEXT.finditer(text):
        if not (found["bearer"] and _PLAIN_WORDS.fullmatch(found["bearer"])):
            yield found[found.lastindex or 0]


def _is_key(token: str) -> bool:
    if _MORE_FORMATS.match(token):
        return not _PLAIN_WORDS.fullmatch(token)
    return _LIBRARY_START.match(token) is not None and any(pattern.match(token) for pattern in _library_formats())


@cache
def _library_formats() -> list[re.Pattern[str]]:
    """Loading them takes 0.2 s, so it waits for the first token that could be a key."""
    detectors = [getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name, _ in _DETECTORS]
    return [pattern for detector in detectors for pattern in detector.denylist]
