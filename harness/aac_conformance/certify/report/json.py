import re

from aac_conformance.certify.report.records import Report
from aac_conformance.support.ascii_json import ascii_json

_ESCAPES = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")


def render(report: Report) -> str:
    """One line for each item of a list, which suits grep and diff, and is far quicker than indenting it all."""
    members = [ascii_json(name) + b":" + _member(value) for name, value in report.items()]
    return (b"{\n" + b",\n".join(members) + b"\n}\n").decode()


def _member(value: object) -> bytes:
    if isinstance(value, list):
        return b"[\n" + b",\n".join(map(_dumped, value)) + b"\n]"
    return _dumped(value)


def _dumped(value: object) -> bytes:
    """Some spans hold a lone surrogate, which strict parsers refuse. A report spells its escape out as text."""
    text = ascii_json(value)
    return _ESCAPES.sub(lambda found: b"\\" * bool(found[1]) + found[0], text) if b"\\ud" in text else text
