"""How names and ids are written."""

import re

UUID_PATTERN = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_SEPARATORS = re.compile(r"[\W_]+")


def squeezed(text: str) -> str:
    """Its letters and digits alone."""
    return _SEPARATORS.sub("", text)
