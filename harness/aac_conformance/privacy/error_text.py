"""What is in an exception's text, a span's status message or a log line."""

import re
from functools import lru_cache

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.free_text import formats_in, pairs_in, personal_values_in, query_values_in
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.privacy.labelled import people_in

# The frames of Python, with their lines of source, and of JavaScript, Java and .NET.
_FRAMES = re.compile(
    r'((?:\n{1,3}[ |]*File ".*(?:\n[ |]{4}.*)*|\n[ \t]+at .*|\nTraceback \(most recent call last\):)+)'
)
_MEMBER = re.compile(r"""[{,]\s*\\?['"]([\w .-]{1,64})\\?['"]\s*:\s*\\?['"\d]""")
# The members of an API's own error body, which is about the failure and not the request.
_ABOUT_THE_ERROR = re.compile(
    r"errors?|\w*(?:message|code|type|status)|msg|details?|param|reason|title|(?:request_?)?id|retry\w*", re.IGNORECASE
)
_FAILURE = re.compile(
    r"error|exception|\b(?:fail(?:ed|ure)|timed out|timeout|unavailable|refused|exceeded|cannot|could not)\b", re.I
)
_STARTS_AS_AN_ERROR = re.compile(r"[\w.]*(?:Error|Exception)\b|Tool (?:\w+ ){1,2}(?:failed|error)")
_QUOTATION = re.compile(r"""(?<!\w)['"“](?![a-z_.]+['"”])\w""")  # Quoted text, unless it is an identifier.
# Quotes that are syntax and quote nobody: around an error body's members, or in a repr such as RuntimeError('disk
# full').
_OWN_QUOTES = re.compile(rf"""{_MEMBER.pattern}|(?<!Key)(?:Error|Exception)\(['"]""")
_MEASURE = re.compile(r"\b(?:[1-5]\d\d|\d+(?:\.\d+)? ?(?:ms|s|seconds|bytes|tokens))\b")  # Or an HTTP status.
_MAX_FIXED_LENGTH = 300
_MAX_SUCCESS_LENGTH = 40


def values_of_error(text: str) -> Values:
    frames, message = _split_at_frames(text)
    values = list(dict.fromkeys((*personal_values_in(message), *query_values_in(message), *people_in(message))))
    if _holds_payload(message):
        values.append(Value(Kind.CONTENT, message))
    elif shapes.is_label(message):
        values += [] if shapes.is_placeholder(message) else [Value(Kind.UNLISTED, message)]
    elif not shapes.is_placeholder(message):
        values.append(Value(Kind.ERROR_TEXT, message, is_fixed=not values and _is_fixed(message)))
    return (*values, *_values_of_frames(frames))


def reports_a_failure(text: str) -> bool:
    return _FAILURE.search(text) is not None


def is_fixed_error(text: str, *, among_content: bool) -> bool:
    """Whether the text is a stock error message, the same for every user.

    Users write about failures too, so inside content it must also start as a program's error does.
    """
    reads_as_one = _STARTS_AS_AN_ERROR.match(text) if among_content else _FAILURE.search(text, 0, _MAX_FIXED_LENGTH)
    return reads_as_one is not None and _is_fixed(text) and not _holds_payload(text)


def is_fixed_success(text: str) -> bool:
    return len(text) <= _MAX_SUCCESS_LENGTH and "uccess" in text and _is_fixed(text)


def _is_fixed(message: str) -> bool:
    """Whether it has nothing that a request could have put there: no quotation, id, date or name."""
    if len(message) > _MAX_FIXED_LENGTH or not message.isascii() or _QUOTATION.search(_OWN_QUOTES.sub("", message)):
        return False
    if shapes.has_serial(_MEASURE.sub("", message)) or shapes.is_spoken(message):
        return False
    return not any(map(shapes.is_name, shapes.capitalised_runs_in(message)))


def _split_at_frames(text: str) -> tuple[str, str]:
    if "\n" not in text:
        return "", text.strip()
    pieces = _FRAMES.split(f"\n{text}".replace(")Traceback (", ")\nTraceback ("))
    return "".join(pieces[1::2]), "".join(pieces[::2]).strip()


@lru_cache(maxsize=64)
def _values_of_frames(frames: str) -> Values:
    """Stack frames are source code, so only values with a private format count: user_id=user_id is not an id."""
    in_formats = [Value(its_format.kind, value) for its_format, value in formats_in(frames)]
    literals = [value for value in in_formats if not value.text.replace(".", "").replace("_", "").isalpha()]
    return (*literals, Value(Kind.UNLISTED, frames)) if frames else ()


def _holds_payload(message: str) -> bool:
    if not all(_ABOUT_THE_ERROR.fullmatch(key) or names.names_a_component(key) for key in _MEMBER.findall(message)):
        return True
    return any(names.suggests_content(key) and " " in value for key, value in pairs_in(message))
