"""Sensitive values, known by their look whatever their attribute is called. Each search takes linear time."""

import re

PERSONAL, SECRET, CONTENT, URL = "personal data", "a secret", "raw content", "a URL with a query string"

_REDACTED = re.compile(
    r"[\W_]*(?:(?:redacted|masked|removed|omitted|filtered|scrubbed|hidden|none|null)[\W_]*)?", re.IGNORECASE
)
# A version after the sign, as in prompt@v2.beta, is no domain; nor is git@host an address.
_EMAIL = re.compile(
    r"(?:@(?<=[\w+-]@)(?<!\bgit@)|%40(?<=\w%40))(?!v\d+\.|\d+\.\d)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}\b"
)
_KEY_PREFIX = re.compile(
    r"sk[-_]|rk_|A[KS]IA|gh[pousr]_|github_pat_|glpat-|xox|AIza|hf_|eyJ|PRIVATE KEY|[Bb]earer |Basic "
)
_KEY = re.compile(
    r"(?<![\w-])(?:sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{16}|[sr]k_(?:live|test)_\w{10}|A[KS]IA[0-9A-Z]{16}|gh[pousr]_\w{20}"
    r"|github_pat_\w{20}|glpat-[\w-]{16}|xox[abeprs]-[\w-]{10}|AIza[\w-]{30}|hf_[A-Za-z0-9]{30}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.|[Bb]earer (?=[\w.~+/-]{0,60}[\d._A-Z])[\w.~+/-]{12}|Basic [A-Za-z0-9+/]{10,200}=)"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY"
)
_ASSIGNED_SECRET = re.compile(
    r"(?:password|passwd|secret|api[_-]?key|access[_-]token)(?:=|\": ?\")(?![\W_]*redacted)[\w+/!#$%-]{4}",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:(?!REDACTED@|\*+@)[^\s/@]{1,200}@")
_URL_USER = re.compile(r"://[^\s/@]{0,300}@")
_DIGIT_GROUPS = re.compile(r"\d\d\d[ .)-]|\+\d")
_PHONE_OR_SSN = re.compile(
    r"(?<![\w.+-])(?:\+[1-9](?:[ ().-]{0,2}\d){9,14}|\(\d{3}\) ?\d{3}[ -]\d{4}|\d{3}-\d{2}-\d{4})(?![\w-])"
)
_CARD = re.compile(r"(?<![\w.-])(?:4\d{3}|5[1-5]\d\d|3[47]\d\d|6011)(?:[ -]?\d){11,12}(?![\w-])")


def is_redacted(value: str) -> bool:
    return len(value) < 40 and _REDACTED.fullmatch(value) is not None


def look_of(value: str) -> str:
    """What sensitive thing `value` holds, or ""."""
    if _KEY_PREFIX.search(value) and _KEY.search(value):
        return SECRET
    # A bare run of letters and digits is a hash or an id, even when it passes for a card number.
    if value.isalnum():
        return ""
    if "@" in value and _URL_PASSWORD.search(value):
        return SECRET
    if "?" in value and any(_has_query(token) for token in value.split()):
        return URL
    if ("@" in value or "%40" in value) and _EMAIL.search(_URL_USER.sub("://", value)):
        return PERSONAL
    if ("=" in value or '":' in value) and _ASSIGNED_SECRET.search(value):
        return SECRET
    if _DIGIT_GROUPS.search(value) and _PHONE_OR_SSN.search(value):
        return PERSONAL
    if (" " in value or len(value) == 19) and any(_passes_luhn(found[0]) for found in _CARD.finditer(value)):
        return PERSONAL
    return ""


def holds_values(query: str) -> bool:
    return not all(is_redacted(pair.rpartition("=")[2]) for pair in query.split("&"))


def _has_query(token: str) -> bool:
    address, _, query = token.partition("?")
    return ("://" in address or ("/" in address and "=" in query)) and holds_values(query)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit not in " -"]
    return (sum(digits[::2]) + sum(sum(divmod(digit * 2, 10)) for digit in digits[1::2])) % 10 == 0
