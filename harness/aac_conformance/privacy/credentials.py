"""Keys and passwords in free text, known by their issuers' formats or by what is written before them."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from aac_conformance.privacy import shapes
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.names import personal_kind_of

# The detect-secrets detectors that recognise a key by its format, each with a regex for how its keys start. Loading the
# library takes 0.2 s, so it is loaded only when a token starts in one of these ways.
_DETECTORS = {
    "artifactory.ArtifactoryDetector": r"AKC\w{60}",
    "aws.AWSKeyDetector": "A[A-Z0-9]{19}",
    "discord.DiscordBotTokenDetector": r"[MNO][\w-]{23,25}\.",
    "github_token.GitHubTokenDetector": "gh[a-z]_",
    "gitlab_token.GitLabTokenDetector": r"gl[a-z]{2,5}-[\w-]{20}|GR\d{7}",
    "jwt.JwtTokenDetector": "eyJ",
    "mailchimp.MailchimpDetector": r"[0-9a-f]{32}-us\d",
    "pypi_token.PypiTokenDetector": "pypi-A",
    "sendgrid.SendGridDetector": r"SG\.",
    "slack.SlackDetector": "xox[a-z]-",
    "square_oauth.SquareOAuthDetector": "sq0",
    "stripe.StripeDetector": "[rs]k_live_",
    "telegram_token.TelegramBotTokenDetector": r"\d{8,10}:[\w-]{35}",
    "twilio.TwilioKeyDetector": "SK[0-9a-f]{32}",
}
# Formats that detect-secrets lacks: the keys of model providers, and a few newer ones.
_MORE_KEYS = re.compile(
    r"sk-[\w-]{16}|[sr]k_(?:live|test)_\w{10}|github_pat_\w{20}|AIza[\w-]{30}|ya29\.[\w-]{20}|whsec_\w{20}"
    r"|(?:hf|gsk|r8|npm)_[A-Za-z0-9]{30}|(?:xai|pplx|tvly)-[A-Za-z0-9]{30}"
)
_KEY_START = re.compile("|".join(_DETECTORS.values()))

_SECRET_WORD = r"(?i:pass(?:word|wd|phrase|code)?|pwd|secret|token|key|auth|credentials?)"
_PASSWORD = r"""[^\s,;&'"\\]{1,200}"""
_OPTIONS = r'(?:[^\n"]{0,300} )?'
# Each has one group, which is the credential.
_CONTEXTS = (
    r"[Bb]earer ([\w.~+/-]{12,}=*)",
    r"(?i:authorization: ?\w+ )([\w.~+/-]{12,}=*)",
    r"Basic ([A-Za-z0-9+/]{10,}=+)",
    r"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[^-]*(?:-----[^-]*)?)",
    r"(?i:pass(?:word|code|phrase) is )([A-Za-z!#$%&*_-]{0,40}\d[\w!#$%&*-]{2,60})",
    r"://[^\s/:@]{0,100}:([^\s/@]{1,200})@",
    r"://((?=[A-Za-z_-]*\d)[\w-]{20,200})@",  # A token in place of a user's name.
    r"[?&](?i:(?:[\w-]{1,20}-)?sig(?:nature)?|key)=((?=[A-Za-z]*\d)[\w%+/-]{12,})",
    r"\w:([^\s/:@]{1,200})@(?:tcp|unix)\(",  # Go's connection strings.
    r"jdbc:oracle:\w+:\w+/([^\s@]{1,200})@",
    rf"\bcurl\b[^\n\"]{{0,300}} (?:-u|--user)[ =]'?[^\s:]{{1,100}}:({_PASSWORD})",
    rf"\b(?:mysql\w* {_OPTIONS}-p|sshpass -p ?|login {_OPTIONS}-p |redis-cli {_OPTIONS}-a )({_PASSWORD})",
    # A URL's path, in which the part before names the secret.
    r"(?i:hooks?\.[\w.]+/[\w/]{1,60}|/(?:(?:web)?hooks?|[\w-]{0,20}(?:token|secret|password|reset|invite|api-?key)s?)"
    r"(?:/\d+)?)/([\w.~-]{12,})",
)
# An option, a setting or a header. Its name is judged by `names`; these words only find the candidates quickly.
_NAMED = (
    rf"((?:--?[\w-]{{0,40}}|\w{{1,40}}_){_SECRET_WORD}) +\\?['\"]?({_PASSWORD})",
    rf"([\w.-]{{0,40}}{_SECRET_WORD})(?: ?= ?|: +)\\?['\"]?({_PASSWORD})",
)
# A quick pre-filter: every match of the regexes above holds one of these, once it is in lower case.
_PREFILTER = re.compile(
    r"pass|pwd|secret|token|key|auth|credential|bearer|basic|sig(?:nature)?=|curl|mysql|redis-cli|login|hook|/reset"
    r"|/invite|@(?:tcp|unix)|://[^ @]{0,400}@|jdbc:"
)

_IN_CONTEXT = re.compile("|".join(_CONTEXTS))
_AFTER_A_NAME = re.compile(rf"(?<![\w.-])(?:{'|'.join(_NAMED)})")
_MIN_KEY_LENGTH = 18
_LONG_RUN = re.compile(r"[\w.:-]{18,}", re.ASCII)
_TOKEN = re.compile(r"\d{8,10}:[\w-]{35,}|(?<![\w-])(?!bot\d)[\w-][\w.-]{17,4096}")
_AFTER_AMPERSAND = re.compile(r"""&[^\s,;='"\\]{0,200}(?![^\s,;'"\\])""")
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z_-]+\.?")


def may_hold_a_key(text: str) -> bool:
    return len(text) >= _MIN_KEY_LENGTH and max(map(len, text.split(" "))) >= _MIN_KEY_LENGTH


def may_hold_a_credential(text: str) -> bool:
    return _PREFILTER.search(text.lower()) is not None


def keys_in(text: str) -> Iterator[str]:
    runs = _LONG_RUN.findall(text)
    tokens = [token for run in runs for token in (_TOKEN.findall(run) if "." in run or ":" in run else [run])]
    return (token.rstrip(".") for token in tokens if is_key(token))


def credentials_in_context(text: str) -> Iterator[str]:
    for found in _IN_CONTEXT.finditer(text):
        credential = found[found.lastindex or 0]
        # Skip plain words after "Bearer " or in a path, as in "Bearer authentication" and /tokens/refresh-all. In the
        # other contexts a plain word may well be the password.
        if not (found[0][: -len(credential)].endswith(("earer ", "/")) and _PLAIN_WORDS.fullmatch(credential)):
            yield credential
    for found in _AFTER_A_NAME.finditer(text):
        name, value = found[1] or found[3], found[2] or found[4]
        # Outside a URL's query, & may be a part of the password.
        if not text.endswith(("?", "&"), 0, found.start()) and (rest := _AFTER_AMPERSAND.match(text, found.end())):
            value += rest[0]
        # After a colon and a space comes the rest of a sentence, as in "Invalid API key: please check it".
        is_a_word = not (name.startswith("-") or "=" in found[0]) and (
            value.rstrip(".").isalpha() or shapes.is_slug(value)
        )
        is_code = value.startswith(("-", "$", "self.", "os.")) or value.rstrip(")") == name or "(" in value
        if not (is_a_word or is_code) and personal_kind_of(name, value) is Kind.SECRET and len(value) > 3:
            yield value


def load_libraries() -> None:
    _detector_regexes()


def is_key(token: str) -> bool:
    if len(token) < _MIN_KEY_LENGTH:
        return False
    if _MORE_KEYS.match(token):
        return not _PLAIN_WORDS.fullmatch(token)
    return _KEY_START.match(token) is not None and any(key.match(token) for key in _detector_regexes())


@cache
def _detector_regexes() -> list[re.Pattern[str]]:
    places = [detector.split(".") for detector in _DETECTORS]
    detectors = [getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in places]
    return [key for detector in detectors for key in detector.denylist]
