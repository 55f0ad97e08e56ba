"""Keys and tokens, known by their issuers' formats."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

# Of detect-secrets' detectors, those that go by a format and not by a nearby word.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
# What it lacks: the keys of model providers, and a few newer formats.
_MORE_FORMATS = (
    r"sk-[\w-]{16}|[sr]k_(?:live|test)_\w{10}|github_pat_\w{20}|AIza[\w-]{30}|ya29\.[\w-]{20}|whsec_\w{20}"
    r"|(?:hf|gsk|r8|npm)_[A-Za-z0-9]{30}|(?:xai|pplx)-[A-Za-z0-9]{30}"
)
_AFTER_A_SCHEME = r"(?:[Bb]earer ([\w.~+/-]{12,}=*)|Basic ([A-Za-z0-9+/]{10,}=+))"
_SPOKEN = r"(?i:pass(?:word|code|phrase)(?: is|:) )([A-Za-z!#$%&*_-]{0,40}\d[\w!#$%&*-]{2,60})"
_PRIVATE_KEY = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[^-]*(?:-----[^-]*)?"
_URL_PASSWORD = r"://[^\s/:@]{0,100}:([^\s/@]{1,200})@"
# Every format of the library has a long run with a capital in it, but for Slack's.
_LONG_RUN = r"[A-Z][\w+/-]{11}|[\w+/-]{11}[A-Z][\w+/-]{4}|xox[a-z]-"

HINT = "|".join((_MORE_FORMATS, _LONG_RUN, "[Bb]earer |Basic |PRIVATE KEY", _SPOKEN, _URL_PASSWORD))

_TOKEN = re.compile(r"(?:AccountKey=|\d{8,10}:)[\w+/=-]{35,}|(?<![\w-])[\w-][\w.-]{17,4096}")
_IN_CONTEXT = re.compile("|".join((_AFTER_A_SCHEME, f"({_PRIVATE_KEY})", _SPOKEN, _URL_PASSWORD)))
_OWN_FORMATS = re.compile(_MORE_FORMATS)
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z_-]+\.?")
_RANDOM = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|xox|A[KS]IA|_[A-Za-z]{20}")


def credentials_in(text: str) -> Iterator[str]:
    for found in _IN_CONTEXT.finditer(text):
        credential = found[found.lastindex or 0]
        if not (found[1] and _PLAIN_WORDS.fullmatch(credential)):
            yield credential
    for token in _TOKEN.findall(text):
        if _is_key(token):
            yield token.rstrip(".")


def _is_key(token: str) -> bool:
    if _OWN_FORMATS.match(token):
        return not _PLAIN_WORDS.fullmatch(token)
    return _RANDOM.search(token) is not None and any(pattern.match(token) for pattern in _library_formats())


@cache
def _library_formats() -> list[re.Pattern[str]]:
    """Loading them takes 0.2 s, so it waits for the first token that could be a key."""
    detectors = [
        getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in _DETECTORS.items()
    ]
    return [pattern for detector in detectors for pattern in detector.denylist]
