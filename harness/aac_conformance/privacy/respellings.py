"""Ways to write a value that hide it from a plain search, though they encode nothing."""

import codecs
import re

_HEX = re.compile(r"[0-9a-f]{8,128}")
_WORD_DIGITS = 16  # An id is often held as one or two 64-bit numbers.


def is_hex(text: str) -> bool:
    return _HEX.fullmatch(text) is not None


def respellings(text: str) -> dict[str, str]:
    """The name of each way, by what it makes of `text`, which is in lower case."""
    if not is_hex(text):
        return {text[::-1]: "reversed", codecs.encode(text, "rot13"): "in ROT13"}
    numbers = {str(int(digits, 16)): "as a number" for digits in (text, text[-_WORD_DIGITS:], text[:_WORD_DIGITS])}
    return numbers | {
        text[::-1]: "reversed",
        bytes.fromhex(text[len(text) % 2 :])[::-1].hex(): "with its bytes reversed",
    }
