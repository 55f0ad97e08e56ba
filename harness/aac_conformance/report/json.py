import json

from aac_conformance.report.records import Report


def render(report: Report) -> str:
    """One line for each item of a list, which suits grep and diff, and is far quicker than indenting it all."""
    encode = json.JSONEncoder(separators=(",", ":")).encode
    members = [
        f"{encode(name)}:"
        + ("[\n" + ",\n".join(map(encode, value)) + "\n]" if isinstance(value, list) else encode(value))
        for name, value in report.items()
    ]
    return "{\n" + ",\n".join(members) + "\n}\n"
