"""What a string says once its encodings are undone."""

import base64
import binascii
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from aac_conformance.support.spelling import squeezed

View = tuple[str, str]  # How it was encoded ("" for not at all), and the text in lower case.

_MAX_LAYERS = 3
_MAX_INFLATED_BYTES = 2**20
_HEX_RUN = re.compile(r"[0-9a-fA-F]{16,}")
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]{8,}")
_BASE32_RUN = re.compile(r"[A-Za-z2-7]{13,}")
_READABLE = re.compile(rb"[ -~\n]{8,}")
_ESCAPE = re.compile(
    r"\\u([0-9a-cA-CeEfF][0-9a-fA-F]{3}|[dD][0-7][0-9a-fA-F]{2})|\\x([0-9a-fA-F]{2})|&#x([0-9a-fA-F]{2});|&#(\d{2,3});"
)
_TO_STANDARD_BASE64 = str.maketrans("-_", "+/")


@lru_cache(maxsize=4096)
def views_of(text: str) -> tuple[View, ...]:
    found = dict.fromkeys(decodings(text))
    bare = squeezed(text)
    return (*found, ("with separators", bare.lower())) if len(text) > len(bare) > 7 else tuple(found)


def decodings(text: str) -> Iterator[View]:
    """The text itself comes first."""
    return _views(text, "", _MAX_LAYERS)


def views_of_bytes(data: bytes, encoding: str) -> tuple[View, ...]:
    return ((encoding, data.hex()), *_decoded(data, encoding, _MAX_LAYERS))


def _views(text: str, encoding: str, layers: int) -> Iterator[View]:
    yield encoding, text.lower()
    if not layers:
        return
    if "%" in text:
        yield from _views(unquote(text), _layered(encoding, "percent-encoded"), layers - 1)
    if ("\\" in text or "&#" in text) and _ESCAPE.search(text):
        yield from _views(_ESCAPE.sub(_unescaped, text), _layered(encoding, "escaped"), layers - 1)
    for run in _HEX_RUN.findall(text):
        for digits in (run, run[1:]):
            yield from _decoded(bytes.fromhex(digits[: len(digits) // 2 * 2]), _layered(encoding, "in hex"), layers)
    for name, data in _unpacked(text.replace("\n", "")):
        yield _layered(encoding, name), data.hex()
        yield from _decoded(data, _layered(encoding, name), layers)


def _unpacked(text: str) -> Iterator[tuple[str, bytes]]:
    """A run may start in the middle of a group, so each alignment is tried."""
    for run in _BASE64_RUN.findall(text):
        # Ordinary names and hex are in the base64 alphabet too, but real base64 mixes the cases.
        for start in range(4) if run.lower() != run != run.upper() else ():
            digits = run[start:].translate(_TO_STANDARD_BASE64)
            yield "in base64", binascii.a2b_base64(digits + "A" * (-len(digits) % 4))
    for run in _BASE32_RUN.findall(text):
        if not _HEX_RUN.search(run) and run[1:].strip("abcdefABCDEF234567"):
            yield "in base32", base64.b32decode(run + "A" * (-len(run) % 8), casefold=True)


def _decoded(data: bytes, encoding: str, layers: int) -> Iterator[View]:
    if data[:1] in (b"\x1f", b"\x78"):
        with suppress(zlib.error):
            data = zlib.decompressobj(wbits=47).decompress(data, _MAX_INFLATED_BYTES) or data
    # Without its zero bytes, UTF-16 reads as ASCII.
    for readable in _READABLE.findall(data.replace(b"\0", b"")):
        yield from _views(readable.decode(), encoding, layers - 1)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[4]) if escape[4] else int(escape[1] or escape[2] or escape[3], 16))


def _layered(outer: str, inner: str) -> str:
    return f"{inner}, {outer}" if outer else inner
