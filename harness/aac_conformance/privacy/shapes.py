"""The shape of a value: a placeholder, a label, prose, or a structure written as text."""

import ast
import re
import warnings
from typing import Any

import orjson

MIN_PROSE_WORDS = 4
UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese.

_MAX_LABEL_LENGTH = 128
_MAX_REPR_LENGTH = 2**20
_WITHHELD = r"(?:redacted|masked|removed|omitted|filtered|scrubbed|hidden|suppressed|elided|withheld|truncated)"
_NOT_KEPT = r"not[ _](?:recorded|captured|logged|shown|available|included|serializable)|disabled"
_PLACEHOLDER = re.compile(
    # As in "[Scrubbed due to 'auth']", "<content not recorded>" and "[REDACTED_EMAIL]".
    rf"(?:[\[<(]|__|\*\*)(?:[a-z]+[ _]){{0,3}}(?:{_WITHHELD}|{_NOT_KEPT})[\w '\":.,-]{{0,60}}(?:[\]>)]|__|\*\*)"
    r"|<[\w.]+ object at 0x[0-9a-f]+>"
    rf"|(?!.*[0-9@])(?:[\W_]*(?:(?:{_WITHHELD}|none|null|undefined|not[ _]?given|n/a|x{{3,}})[\W_]*)?"
    rf"|{_WITHHELD}[ _-]by[ _-][\w-]+|(?:content|message|value|text|data|input|output|prompt)[ _]{_WITHHELD})",
    re.IGNORECASE,
)
_DIGEST = re.compile(r"(?:sha\d+[:-])?[0-9a-f]{32,128}")
_NATURAL_WORD = re.compile(r"[(\"'“‘¿¡*]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"'”’.,;:!?*]*")  # noqa: RUF001
_UNSPACED_RUN = re.compile(f"[{UNSPACED_SCRIPTS}]{{8}}")
_SPEAKER = re.compile(r"\b(?:I(?![/.])|[Mm]y|me)\b|\w\?(?:\s|$)|^Please (?!use|set|see|install|upgrade)")
_MIN_BLOB_LENGTH = 8192
_BLOB = re.compile(rf"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{{256}})[A-Za-z0-9+/]{{{_MIN_BLOB_LENGTH},}}")
_REPR_START = re.compile(r"[\[({]+\s*['\"]")
_TYPE_NAME = re.compile(r"str(?:ing)?|number|int(?:eger)?|float|bool(?:ean)?|object|dict|array|null|any")
_SCHEMA_KEYWORDS = frozenset(("description", "title", "items", "enum", "default", "format", "nullable", "required"))
_ROLES = ("user", "assistant", "system", "tool", "model", "developer", "function", "human", "ai")
_TOOL_INPUTS = re.compile(r"param|schema|^inputs$", re.IGNORECASE)
_MESSAGE_TYPE = re.compile(
    r"tool|function|message|text|reasoning|thinking|chat|^(?:human|ai|system|constructor)$", re.IGNORECASE
)


def is_placeholder(text: str) -> bool:
    """Empty, or what a framework writes in place of a value that it withheld."""
    return len(text) < 100 and _PLACEHOLDER.fullmatch(text) is not None


def is_digest(text: str) -> bool:
    return len(text) >= 32 and _DIGEST.fullmatch(text) is not None


def is_label(text: str) -> bool:
    """One short token, such as a name from code, a version or an id."""
    return len(text) <= _MAX_LABEL_LENGTH and " " not in text and text.isascii() and not text.startswith(("{", "["))


def is_prose(text: str) -> bool:
    """Whether it reads as something that a person or a model said, as opposed to a title or a line of settings."""
    if not text.isascii() and _UNSPACED_RUN.search(text):
        return True
    tokens = text.split(maxsplit=200)[:200]
    if len(tokens) < 2:
        return False
    words = [token for token in tokens if _NATURAL_WORD.fullmatch(token)]
    if text.endswith(("?", "!", ".")) and not text.endswith("...") and len(words) == len(tokens):
        return True
    is_title = len(tokens) < 2 * MIN_PROSE_WORDS and all(word.istitle() for word in words)
    return len(words) >= MIN_PROSE_WORDS and 3 * len(words) >= len(tokens) and not is_title


def is_spoken(text: str) -> bool:
    """Whether it is prose in which someone speaks or asks, which a program's own log lines are not."""
    return _SPEAKER.search(text) is not None and is_prose(text)


def is_long_prose(text: str) -> bool:
    """Longer, and with less code in it, than a program's own log lines usually are."""
    tokens = text.split(maxsplit=200)[:200]
    words = sum(_NATURAL_WORD.fullmatch(token) is not None for token in tokens)
    return (words >= 2 * MIN_PROSE_WORDS and 4 * words >= 3 * len(tokens)) or _UNSPACED_RUN.search(text) is not None


def without_blobs(text: str) -> str:
    """An image or a recording in base64 is cut to its start. There are no words or keys in it to look for."""
    # Every blob covers one of these stretches, and looking at them spares ordinary prose the search.
    step = _MIN_BLOB_LENGTH // 2
    if len(text) > _MIN_BLOB_LENGTH and any(" " not in text[at : at + 100] for at in range(0, len(text) - 100, step)):
        return _BLOB.sub(r"\1", text)
    return text


def parsed(text: str) -> Any:
    """The structure that JSON text or a Python repr stands for. None if it is neither."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        if len(text) > _MAX_REPR_LENGTH or not _REPR_START.match(text):
            return None
    try:
        # Python's warning about a bad escape would quote the text.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def as_json(value: Any, options: int = 0) -> bytes:
    """Empty for what JSON cannot write."""
    try:
        return orjson.dumps(value, option=options)
    except TypeError:
        return b""


def is_definition(holder: dict[Any, Any]) -> bool:
    """A JSON Schema, or a tool's name and description beside one."""
    declared = holder.get("type")
    if type(declared) is str and _TYPE_NAME.fullmatch(declared):
        return "properties" in holder or _SCHEMA_KEYWORDS.issuperset(holder.keys() - {"type"})
    if "description" in holder and "name" in holder:
        return declared == "function" or any(_TOOL_INPUTS.search(str(key)) for key in holder)
    return "$schema" in holder


def has_a_role(holder: dict[Any, Any]) -> bool:
    """That of a speaker in a conversation, and not one such as "manager"."""
    role = holder.get("role")
    return type(role) is str and role.lower() in _ROLES


def is_message(holder: dict[Any, Any]) -> bool:
    """A message or a part of one, such as a tool call, whose `id` and `name` are labels and not data."""
    if has_a_role(holder) or "arguments" in holder or "args" in holder or "function" in holder:
        return True
    declared = holder.get("type")
    return type(declared) is str and _MESSAGE_TYPE.search(declared) is not None
