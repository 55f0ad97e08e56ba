from aac_conformance.certify.report.records import Report
from aac_conformance.support.ascii_json import ascii_json


def render(report: Report) -> str:
    """One line for each item of a list, which suits grep and diff, and is far quicker than indenting it all."""
    members = [ascii_json(name) + b":" + _member(value) for name, value in report.items()]
    return (b"{\n" + b",\n".join(members) + b"\n}\n").decode()


def _member(value: object) -> bytes:
    if isinstance(value, list):
        return b"[\n" + b",\n".join(map(ascii_json, value)) + b"\n]"
    return ascii_json(value)
