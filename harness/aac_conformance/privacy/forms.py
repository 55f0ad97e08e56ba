"""The forms in which a Capsule may hold a value: encodings, which are undone, and respellings, which are tried.

The digests of a value are in `digests`.
"""

import base64
import binascii
import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

IN_CLEAR, IN_PART, DIGESTED = "in clear", "in part", "digested"

_MAX_LAYERS = 3
_MAX_GROWTH = 32  # Compressed text could unpack a thousandfold at each layer.
_MAX_INFLATED_BYTES = 2**20
_MAX_FRAGMENT_LENGTH = 11
_MAX_WORD_LENGTH = 24
_WORD_DIGITS = 16  # An id is often held as one or two 64-bit numbers.
_HEX = re.compile(r"[0-9a-f]{8,128}")
_HEX_RUN = re.compile(r"[0-9a-fA-F]{10,}")
_LONG_HEX_RUN = re.compile(r"[0-9a-fA-F]{16}")
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]{7,}|^[A-Za-z0-9+/]{3,6}(?===?$)")
_CAMEL_CASE = re.compile(r"(?:(?:[A-Z]|^|[_/-])[a-z]{3,}(?![a-z]))+")
_BASE32_RUN = re.compile(r"[A-Za-z2-7]{10,}")
_READABLE_RUN = re.compile(r"[^\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd]{8,}")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x([0-9a-fA-F]{2})|&#x([0-9a-fA-F]{2,4});|&#(\d{2,4});|\\([nrt])")
_TO_STANDARD_BASE64 = str.maketrans("-_", "+/")


class View(NamedTuple):
    """What a string or an array says once some encodings are undone."""

    encoding: str  # Such as "in base64", or "" for the text as it is written.
    text: str
    is_binary: bool = False  # Then `text` is the decoded bytes in hex, where a digest or an id may be.


def is_hex(text: str) -> bool:
    return _HEX.fullmatch(text) is not None


def respellings(text: str) -> dict[str, str]:
    """Maps each respelling of `text` (reversed, ROT13, hex as a number) to its description. `text` is in lower case."""
    if not is_hex(text):
        return {text[::-1]: "reversed", codecs.encode(text, "rot13"): "in ROT13"}
    numbers = {str(int(digits, 16)): "as a number" for digits in (text, text[-_WORD_DIGITS:], text[:_WORD_DIGITS])}
    return numbers | {
        text[::-1]: "reversed",
        bytes.fromhex(text[len(text) % 2 :])[::-1].hex(): "with its bytes reversed",
    }


def views_of(text: str) -> list[View]:
    """The text itself, followed by each decoding of it."""
    return _limited(_views(text, "", _MAX_LAYERS), len(text))


def views_of_bytes(data: bytes, encoding: str) -> list[View]:
    return [View(encoding, data.hex(), True), *_limited(_decoded(data, encoding, _MAX_LAYERS), len(data))]


def views_of_array(items: list[Any]) -> list[View]:
    """Reads an array as one value: small integers as bytes, or short strings as fragments of a text."""
    if items and all(type(item) is int and -128 <= item < 256 for item in items):
        return views_of_bytes(bytes(item % 256 for item in items), "as an array of bytes")
    if len(items) > 1 and all(type(item) is str and len(item) <= _MAX_FRAGMENT_LENGTH for item in items):
        return [View("split over an array", separator.join(items)) for separator in ("", " ")]
    return []


def unescaped(text: str) -> str:
    """Without the escapes of JSON, Python and HTML."""
    return _ESCAPE.sub(_escaped_text, text)


def _limited(views: Iterator[View], written_length: int) -> list[View]:
    kept: dict[str, View] = {}
    room = _MAX_GROWTH * max(written_length, 1)
    for view in views:
        if view.text not in kept:
            kept[view.text] = view._replace(text=view.text[:room]) if len(view.text) > room else view
            room -= len(view.text)
            if room <= 0:
                break
    return list(kept.values())


def _views(text: str, encoding: str, layers: int) -> Iterator[View]:
    yield View(encoding, text)
    if not layers:
        return
    if "%" in text and (decoded := unquote(text)) != text:
        yield from _views(decoded, _layered(encoding, "percent-encoded"), layers - 1)
    if ("\\" in text or "&#" in text) and (decoded := unescaped(text)) != text:
        yield from _views(decoded, _layered(encoding, "escaped"), layers - 1)
    for run in _HEX_RUN.findall(text):
        for digits in (run, run[1:]):
            yield from _decoded(bytes.fromhex(digits[: len(digits) // 2 * 2]), _layered(encoding, "in hex"), layers)
    for name, data in _unpacked(text.replace("\r", "").replace("\n", "")):
        yield from _decoded(data, _layered(encoding, name), layers)
        yield View(_layered(encoding, name), data.hex(), True)


def _unpacked(text: str) -> Iterator[tuple[str, bytes]]:
    for run in _BASE64_RUN.findall(text):
        # Ordinary names and hex are in the base64 alphabet too, but real base64 mixes the cases.
        if run.lower() != run != run.upper() and not _CAMEL_CASE.fullmatch(run):
            # A run may start in the middle of a group, so each alignment is tried.
            for start in range(4):
                digits = run[start:].translate(_TO_STANDARD_BASE64)
                yield "in base64", binascii.a2b_base64(digits + "A" * (-len(digits) % 4))[: len(digits) * 6 // 8]
        elif len(run) % 4 != 1 and not _HEX_RUN.fullmatch(run) and not run.islower():
            # A card number or a code can come out all in capitals.
            data = binascii.a2b_base64(run.translate(_TO_STANDARD_BASE64) + "==")
            if data.translate(None, b" -").isalnum():
                yield "in base64", data
    for run in _BASE32_RUN.findall(text):
        is_a_word = run.isalpha() and not run.isupper() and len(run) <= _MAX_WORD_LENGTH
        if not is_a_word and not _LONG_HEX_RUN.search(run) and run[1:].strip("abcdefABCDEF234567"):
            yield "in base32", base64.b32decode(run + "A" * (-len(run) % 8), casefold=True)[: len(run) * 5 // 8]


def _decoded(data: bytes, encoding: str, layers: int) -> Iterator[View]:
    if data[:1] in (b"\x1f", b"\x78"):
        with suppress(zlib.error):
            data = zlib.decompressobj(wbits=47).decompress(data, _MAX_INFLATED_BYTES) or data
    # Without its zero bytes, UTF-16 reads as ASCII.
    text = data.replace(b"\0", b"").decode(errors="replace")
    is_all_text = "\ufffd" not in text and text.isprintable()
    for readable in [text] if is_all_text else _READABLE_RUN.findall(text):
        yield from _views(readable, encoding, layers - 1)


def _escaped_text(escape: re.Match[str]) -> str:
    byte, hex_number, decimal_number, white_space = escape.groups()
    if white_space:
        return " "
    if byte or hex_number or decimal_number:
        return chr(int(decimal_number) if decimal_number else int(byte or hex_number, 16))
    return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", errors="replace")


def _layered(outer: str, inner: str) -> str:
    return f"{inner}, {outer}" if outer else inner
