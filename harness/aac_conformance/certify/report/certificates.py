"""`report sign` and `report verify`."""

from collections.abc import Iterable
from pathlib import Path

from aac_conformance.certify.report import formatting, json, signing, terminal
from aac_conformance.certify.report.consistency import objections
from aac_conformance.certify.report.publishing import for_publication
from aac_conformance.certify.report.reading import parse_report, read_payload
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.releases import describe_bundled_suite, release_of, released, vectors_of
from aac_conformance.certify.report.verdict import base_of
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_outputs, read_bytes, write_atomically
from aac_conformance.support.keys import read_private_key, read_public_key
from aac_conformance.support.text import as_text, plural


def sign_report(path: Path, key_path: Path, out: Path) -> str:
    check_outputs([out], [path, key_path])
    report = for_publication(parse_report(path, read_payload(path)), with_stderr=False)
    write_atomically(out, signing.sign(json.render(report).encode(), read_private_key(key_path)))
    caveats = [f"`report verify` will refuse it: {objection}." for objection in objections(report)]
    return as_text([f"Signed {formatting.name_of(report['implementation'])}: {report['verdict']}, as {out}.", *caveats])


def verify_report(path: Path, key_path: Path, required: Iterable[str]) -> tuple[str, bool]:
    """Returns the message for the user, and whether the report is sound. An honest report of failures is sound."""
    key = read_public_key(key_path)
    signed = read_bytes(path)
    if signed.startswith(b"{"):
        raise CannotRun(f"{path} is JSON, not a signed report; `report sign` makes one of it")
    try:
        report = parse_report(path, signing.authenticated_payload(signed, key))
    except signing.NotAuthentic as error:
        return as_text([f"Refused: {error}."]), False
    refusals = list(objections(report))
    refusals += [f"it does not earn {claim}" for claim in required if report["claims"].get(claim) != "pass"]
    if refusals:
        return as_text(f"Refused: the signature holds, but {refusal}." for refusal in refusals), False
    return as_text(
        [
            *terminal.claims(report),
            f"Signed by {key.public_bytes_raw().hex()}. The report is whole, and its results give this verdict.",
            *formatting.closing_lines(report),
            age_of_suite(report),
        ]
    ), True


def age_of_suite(report: Report) -> str:
    release, current = release_of(report["suite"]), describe_bundled_suite()
    if release is None:
        return "Its suite is no release that this one knows."
    if release["digest"] == current["digest"]:
        return "Its suite is the current one."
    newer = {later["digest"] for later in (*released()[released().index(release) + 1 :], current)}
    base = base_of(report["implementation"])
    now = vectors_of(current, base)
    untested = len(now.keys() - vectors_of(release, base).keys())
    return (
        f"Its suite, released on {release['date']}, is {plural(len(newer), 'release')} older than this one "
        f"({current['version']}), and lacks {untested:,} of today's {len(now):,} vectors."
    )
