"""Files as earlier releases wrote and read them. They are never regenerated: every later release has to open them."""

import gzip
import json
import lzma
import re
from pathlib import Path

import pytest

from aac_conformance.certify.matrix.lineup import read_lineup
from aac_conformance.certify.report import signing
from aac_conformance.certify.report.certificates import verify_report
from aac_conformance.certify.report.formats import FORMATS, write_report
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.report.releases import is_recorded
from aac_conformance.certify.run.known_failures import read_known_failures
from aac_conformance.support.keys import read_public_key
from tests.running import read

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("name", ["report-1.json", "report-1.cose"])
def test_a_report_of_format_1_opens_whole(cli, tmp_path, name):
    assert cli("report", "render", STORED / name, "--json", "r.json", "--html", "r.html").returncode == 0
    assert (tmp_path / "r.json").read_bytes() == (STORED / "report-1.json").read_bytes()
    assert "Case is not checked yet." in (tmp_path / "r.html").read_text("utf-8")


def test_its_signature_still_holds():
    payload = signing.authenticated_payload(
        (STORED / "report-1.cose").read_bytes(), read_public_key(STORED / "report-1.pub")
    )
    assert payload == (STORED / "report-1.json").read_bytes()


def test_configuration_of_format_1_opens_whole():
    [entry] = read_known_failures(STORED / "known-1.toml", {"otel/hex/span-id-uppercase"})
    by_file, live = read_lineup([STORED / "matrix-1.toml"]).participants
    assert (entry.reason, entry.vectors) == ("Case is not checked yet.", ["otel/hex/span-id-uppercase"])
    assert (by_file.name, by_file.report["seed"]) == ("by file", 1)
    assert (live.target.options(), live.timeout) == (["--import", "adapter:Adapter", "--python", "python3"], 20)


def test_a_report_signed_by_release_1_0_1_still_verifies_and_says_its_age(cli, tmp_path):
    (tmp_path / "r.cose").write_bytes(gzip.decompress((STORED / "whole-1.0.1.cose.gz").read_bytes()))
    done = cli("report", "verify", "r.cose", "--key", STORED / "whole-1.0.1.pub", "--require", "envelope-verifier")
    assert done.returncode == 0, done.stdout
    assert re.search(r"older than this one \(.*\), and lacks [1-9][\d,]* of today's", done.stdout)


@pytest.mark.parametrize(
    ("name", "claim", "qualification"),
    [("check", "base-verifier", "rests on exit codes alone"), ("exporter", "otel-producer", "this driver cannot send")],
)
def test_a_report_signed_by_release_2_0_0_verifies_with_its_qualifications(tmp_path, name, claim, qualification):
    (tmp_path / "r.cose").write_bytes(lzma.decompress((STORED / f"{name}-2.0.0.cose.xz").read_bytes()))
    text, stands = verify_report(tmp_path / "r.cose", STORED / "2.0.0.pub", [claim])
    assert (stands, qualification in text) == (True, True), text


@pytest.mark.parametrize("name", ["check", "exporter"])
def test_a_report_of_release_2_0_0_opens_whole(tmp_path, name):
    signed = lzma.decompress((STORED / f"{name}-2.0.0.cose.xz").read_bytes())
    (tmp_path / "r.cose").write_bytes(signed)
    report = read_report(tmp_path / "r.cose")
    write_report(report, {kind: tmp_path / kind for kind in FORMATS})
    assert read(tmp_path / "json") == json.loads(signing.authenticated_payload(signed))
    assert all(report["suite"]["digest"][:12] in (tmp_path / kind).read_text("utf-8") for kind in FORMATS)


def test_the_bundled_suite_is_recorded_for_later_releases():
    """`python -m authoring --release` records it."""
    assert is_recorded()
