"""Reading a stored report, which is never shown as sound unless it is."""

from pathlib import Path

from aac_conformance.report.consistency import contradictions
from aac_conformance.report.records import Report
from aac_conformance.report.signing import unwrap
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes, read_json
from aac_conformance.support.schemas import checked


def read_report(path: Path) -> Report:
    """A JSON report, or the one inside a signed report whose signature holds under the key that it names."""
    report = parse_report(path, unwrap(path, read_bytes(path)))
    if contradiction := next(contradictions(report), None):
        raise CannotRun(f"{path} is damaged: {contradiction}")
    return report


def parse_report(path: Path, content: bytes) -> Report:
    report: Report = checked(read_json(path, content), "report", path, "a conformance report", bulky=True)
    return report
