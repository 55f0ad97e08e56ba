"""`report sign` and `report verify`."""

from collections.abc import Iterable
from pathlib import Path

from aac_conformance.report import formatting, json, signing, terminal
from aac_conformance.report.consistency import objections
from aac_conformance.report.reading import parse_report, read_report
from aac_conformance.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_outputs, read_bytes, write_atomically
from aac_conformance.support.text import as_text


def sign_report(path: Path, key_path: Path, out: Path) -> str:
    check_outputs([out], [path, key_path])
    report = read_report(path)
    write_atomically(out, signing.sign(json.render(report).encode(), signing.read_private_key(key_path)))
    caveats = [f"`report verify` will refuse it: {objection}." for objection in objections(report, load_vectors())]
    return as_text([f"Signed {formatting.name_of(report['implementation'])}: {report['verdict']}, as {out}.", *caveats])


def verify_report(path: Path, key_path: Path, required: Iterable[str]) -> tuple[str, bool]:
    """What to tell the user, and whether the report stands. One that truthfully records failures does."""
    key = signing.read_public_key(key_path)
    signed = read_bytes(path)
    if signed.startswith(b"{"):
        raise CannotRun(f"{path} is JSON, not a signed report; `report sign` makes one of it")
    try:
        report = parse_report(path, signing.authenticated_payload(signed, key))
    except signing.NotAuthentic as error:
        return as_text([f"Refused: {error}."]), False
    refusals = [*objections(report, load_vectors())]
    refusals += [f"it does not earn {claim}" for claim in required if report["claims"][claim] != "pass"]
    if refusals:
        return as_text(f"Refused: the signature holds, but {refusal}." for refusal in refusals), False
    return as_text(
        [
            *terminal.claims(report),
            f"Signed by {key.public_bytes_raw().hex()}. The report is whole, and its results give this verdict.",
            f"{formatting.what_was_tested(report)}.",
            formatting.SELF_CERTIFICATION,
        ]
    ), True
