"""Keys and tokens, known by their issuers' formats or by what is written around them."""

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
_MORE_FORMATS = re.compile(
    r"sk-[\w-]{16}|[sr]k_(?:live|test)_\w{10}|github_pat_\w{20}|AIza[\w-]{30}|ya29\.[\w-]{20}|whsec_\w{20}"
    r"|(?:hf|gsk|r8|npm)_[A-Za-z0-9]{30}|(?:xai|pplx)-[A-Za-z0-9]{30}"
)
# Every format of the library has a long run with a capital in it, but for Slack's.
KEY_HINT = rf"{_MORE_FORMATS.pattern}|[A-Z][\w+/-]{{11}}|[\w+/-]{{11}}[A-Z][\w+/-]{{4}}|xox[a-z]-"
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
_LOOKS_RANDOM = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|xox|A[KS]IA|_[A-Za-z]{20}")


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
    return _LOOKS_RANDOM.search(token) is not None and any(pattern.match(token) for pattern in _library_formats())


@cache
def _library_formats() -> list[re.Pattern[str]]:
    """Loading them takes 0.2 s, so it waits for the first token that could be a key."""
    detectors = [
        getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in _DETECTORS.items()
    ]
    return [pattern for detector in detectors for pattern in detector.denylist]
