"""Reads a stored report, and refuses one that is malformed, badly signed or contradicts its own results."""

from pathlib import Path

from aac_conformance.certify.report.consistency import contradictions
from aac_conformance.certify.report.records import Report
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes, read_json
from aac_conformance.support.schemas import checked

_COSE_SIGN1_TAG = b"\xd2"


def read_report(path: Path) -> Report:
    """A JSON report, or the one inside a signed report whose signature holds under the key that it names."""
    report = parse_report(path, read_payload(path))
    if contradiction := next(contradictions(report), None):
        raise CannotRun(f"{path} is damaged: {contradiction}")
    return report


def read_payload(path: Path) -> bytes:
    content = read_bytes(path)
    if not content.startswith(_COSE_SIGN1_TAG):
        return content
    from aac_conformance.certify.report import signing  # For start-up time: most reports are not signed.

    try:
        return signing.authenticated_payload(content)
    except signing.NotAuthentic as error:
        raise CannotRun(f"{path}: {error}") from None


def parse_report(path: Path, content: bytes) -> Report:
    report: Report = checked(read_json(path, content), "report", path, "a conformance report", bulky=True)
    return report
