"""What is in an exception's text or a span's status message."""

import re
from collections.abc import Iterable

from aac_conformance.privacy.kinds import Kind, Value
from aac_conformance.privacy.looks import looks_in, pairs_in, personal_values_in, query_values_in
from aac_conformance.privacy.names import suggests_content
from aac_conformance.privacy.shapes import is_label, is_placeholder

_MIN_REPEATED_LENGTH = 8
# The frames of Python, with their lines of source, and of JavaScript, Java and .NET.
_FRAME = re.compile(r"^([ |]*)File \".*(?:\n\1 .*)*|^[ \t]+at .*|Traceback \(most recent call last\):", re.MULTILINE)
_MEMBER = re.compile(r"""[{,]\s*\\?['"]([\w .-]{1,64})\\?['"]\s*:\s*\\?['"\d]""")
# The members of an API's own error body, which is about the failure and not the request.
_ABOUT_THE_ERROR = re.compile(
    r"errors?|\w*(?:message|code|type|status)|msg|details?|param|reason|title|(?:request_?)?id|retry\w*", re.IGNORECASE
)


def values_of_error(text: str) -> list[Value]:
    """Error text is content when it holds a payload."""
    message = _FRAME.sub("", text).strip()
    values = personal_values_in(message) + [Value(Kind.QUERY, value) for value in query_values_in(message)]
    if message != text.strip():
        # Frames are source code, in which user_id=user_id gives nobody away.
        values += [Value(look.kind, found) for look, found in looks_in(text)]
        values.append(Value(Kind.UNLISTED, text))
    if _holds_payload(message):
        values.append(Value(Kind.CONTENT, message))
    elif not is_placeholder(message):
        values.append(Value(Kind.UNLISTED if is_label(message) else Kind.ERROR_TEXT, message))
    return values


def repeated_kind(error_text: str, values: Iterable[Value]) -> Kind | None:
    """The gravest kind of content, identity or secret among `values` that the error text quotes."""
    kinds = {
        kind for kind, text in values if len(text) >= _MIN_REPEATED_LENGTH and text in error_text and not text.isalpha()
    }
    return next((kind for kind in (Kind.SECRET, Kind.CONTENT, Kind.IDENTITY) if kind in kinds), None)


def _holds_payload(message: str) -> bool:
    if any(not _ABOUT_THE_ERROR.fullmatch(key) for key in _MEMBER.findall(message)):
        return True
    return any(suggests_content(key) and " " in value for key, value in pairs_in(message))
