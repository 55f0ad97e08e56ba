"""What is in an exception's text or a span's status message."""

import re
from collections.abc import Collection
from functools import cache, cached_property, lru_cache

from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.privacy.looks import looks_in, pairs_in, personal_values_in, query_values_in
from aac_conformance.privacy.names import names_a_component, suggests_content
from aac_conformance.privacy.shapes import is_label, is_placeholder

_MIN_REPEATED_LENGTH = 8
# The frames of Python, with their lines of source, and of JavaScript, Java and .NET.
_FRAMES = re.compile(
    r'((?:\n{1,3}[ |]*File ".*(?:\n[ |]{4}.*)*|\n[ \t]+at .*|\nTraceback \(most recent call last\):)+)'
)
_MEMBER = re.compile(r"""[{,]\s*\\?['"]([\w .-]{1,64})\\?['"]\s*:\s*\\?['"\d]""")
# The members of an API's own error body, which is about the failure and not the request.
_ABOUT_THE_ERROR = re.compile(
    r"errors?|\w*(?:message|code|type|status)|msg|details?|param|reason|title|(?:request_?)?id|retry\w*", re.IGNORECASE
)


def values_of_error(text: str) -> Values:
    """Error text is content when it holds a payload."""
    frames, message = _split_at_frames(text)
    values = [*personal_values_in(message), *(Value(Kind.QUERY, value) for value in query_values_in(message))]
    if frames:
        values += _values_of_frames(frames)
    if _holds_payload(message):
        values.append(Value(Kind.CONTENT, message))
    elif not is_placeholder(message):
        values.append(Value(Kind.UNLISTED if is_label(message) else Kind.ERROR_TEXT, message))
    return tuple(values)


class Quotable:
    """The content, identity and secrets that error text may repeat."""

    def __init__(self, values: Collection[Value]) -> None:
        self._values = values
        self.kinds_in = cache(self._kinds_in)

    def _kinds_in(self, error_text: str) -> set[Kind]:
        return {value.kind for value in self._distinctive if value.text in error_text}

    @cached_property
    def _distinctive(self) -> list[Value]:
        private = [value for value in self._values if value.kind is not Kind.ERROR_TEXT]
        return [value for value in private if len(value.text) >= _MIN_REPEATED_LENGTH and not value.text.isalpha()]


def _split_at_frames(text: str) -> tuple[str, str]:
    if "\n" not in text:
        return "", text.strip()
    pieces = _FRAMES.split(f"\n{text}")
    return "".join(pieces[1::2]), "".join(pieces[::2]).strip()


@lru_cache(maxsize=64)
def _values_of_frames(frames: str) -> list[Value]:
    """Frames are source code, in which user_id=user_id gives nobody away."""
    return [*(Value(look.kind, found) for look, found in looks_in(frames)), Value(Kind.UNLISTED, frames)]


def _holds_payload(message: str) -> bool:
    if not all(_ABOUT_THE_ERROR.fullmatch(key) or names_a_component(key) for key in _MEMBER.findall(message)):
        return True
    return any(suggests_content(key) and " " in value for key, value in pairs_in(message))
