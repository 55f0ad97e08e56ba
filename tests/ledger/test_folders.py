import base64
import bz2
import gzip
import json
import lzma
import sys

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from aac_conformance.ledger.files import ledger_files
from aac_conformance.operate.audit.render import as_text
from aac_conformance.operate.audit.run import audit
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import BUFFER_BYTES
from tests.audit.builders import KEY, capsule, found, json_lines, otlp, span
from tests.ledger.builders import ALTERED, put, rotated_store

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")

TAMPERED = json_lines(ALTERED).encode()
PEM = KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
REPORT = b'{"format": 1, "verdict": "pass"}\n'
ESCAPED = TAMPERED.replace(b"_id", rb"\u005fid").replace(b"spec_v", rb"\u0073pec_v")


@pytest.fixture
def folder(tmp_path):
    return put(tmp_path / "led/ledger.jsonl", [capsule()]).parent


@pytest.mark.parametrize(
    "name",
    [
        *("ledger.jsonl.1", "ledger.jsonl.2.gz", "OLD.JSONL", "2025/march/ledger.jsonl", ".hidden", "backup.bak"),
        *("README.md", "key.pem", "audit.json", "manifest.json", "a.manifest.json", "index.sqlite", ".git/x"),
    ],
)
def test_a_tampered_record_is_found_under_any_name(folder, name):
    path = put(folder / name, gzip.compress(TAMPERED) if name.endswith(".gz") else TAMPERED)
    assert found(audit([folder]).as_json(), "file", "requirement") == [(str(path), "BASE-ID")]


@pytest.mark.parametrize(
    "content",
    [
        REPORT + TAMPERED,
        REPORT + ESCAPED,
        json_lines(otlp(span())).encode() + TAMPERED,
        REPORT.ljust(BUFFER_BYTES - 9) + b'\n{"capsule_id": 1}',
    ],
    ids=["report", "escaped names", "traces", "across two buffers"],
)
def test_a_look_alike_hides_no_capsule(folder, content):
    put(folder / "audit.json", content)
    assert audit([folder]).failed == 2


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("ledger.jsonl.signing_key.pem", PEM, "key"),
        ("signing.key", bytes(range(32)), "other"),
        ("README.md", "Each line has a `capsule_id`. Größe".encode("latin-1"), "other"),
        ("ledger.jsonl.lock", b"", "other"),
        ("spans.jsonl", json_lines(otlp(span(0, {"aac.capsule_id": "a" * 64}))), "traces"),
        ("spans.pb", b"\n\x90\x01\n\x1e\n\x1c\n\x0cservice.name" + bytes(200), "traces"),
        (".DS_Store", bytes(500), "other"),
        ("audit.json", REPORT, "report"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_without_capsules_is_named_and_never_quoted(folder, name, content, kind):
    path = put(folder / name, content)
    result = audit([folder])
    assert (result.passed, result.as_json()["other_files"]) == (True, [{"file": str(path), "kind": kind}])
    assert f"{path} ({kind})" in as_text(result)
    assert PEM.split(b"\n")[1].decode() not in as_text(result)


@pytest.mark.parametrize(
    "content",
    [
        bz2.compress(TAMPERED),
        lzma.compress(TAMPERED),
        TAMPERED.decode().encode("utf-16"),
        b"09:00 sealed " + TAMPERED,
        PEM + TAMPERED,
        b"-----BEGIN PGP MESSAGE-----\n" + base64.encodebytes(TAMPERED),
    ],
    ids=["bzip2", "xz", "UTF-16", "log", "after a key", "armoured"],
)
def test_a_file_that_may_hold_unreadable_capsules_is_refused(folder, content):
    put(folder / "old", content)
    with pytest.raises(CannotRun, match=r"old .* Capsules.*; unpack it"):
        audit([folder])


def test_so_is_a_rotated_file_that_is_packed_in_another_way(folder):
    put(folder / "ledger.jsonl.1.xz", lzma.compress(TAMPERED))
    with pytest.raises(CannotRun, match="is an archive"):
        audit([folder])


def test_a_rotated_file_that_is_damaged_fails(folder):
    put(folder / "ledger.jsonl.1", bytes(300))
    put(folder / "old.gz", gzip.compress(TAMPERED)[:20])
    assert audit([folder]).failed == 2


@posix
def test_links_are_followed_once_and_a_broken_one_is_refused(folder, tmp_path):
    (folder / "current").symlink_to("ledger.jsonl")
    (folder / "loop").symlink_to(".")
    (folder / "cold").symlink_to(put(tmp_path / "cold/old", TAMPERED).parent)
    result = audit([folder])
    assert (result.records, result.failed) == (2, 1)
    (folder / "gone").symlink_to("unmounted")
    with pytest.raises(CannotRun, match="gone is a broken link"):
        audit([folder])


@pytest.mark.parametrize(
    "names",
    [
        ["a.jsonl.10.gz", "a.jsonl.2", "a.jsonl.1", "a.jsonl"],
        ["a.jsonl-20260228", "a.jsonl-20260301.gz", "a.jsonl"],
        ["part-9.json", "part-10.json"],
        ["segments/seg-1.jsonl", "segments/.archived/seg-2.jsonl", "segments/seg-3.jsonl"],
    ],
)
def test_files_come_oldest_first(tmp_path, names):
    paths = [put(tmp_path / name, [capsule()]) for name in names]
    assert ledger_files(tmp_path).ledgers == paths


def test_a_sound_rotated_store_passes(tmp_path):
    result = audit([rotated_store(tmp_path)])
    assert (result.groups, result.records, result.bookkeeping) == ([], 3, 1)
    assert list(result.other_files.values()) == ["store"] * 3


def test_a_segment_may_be_packed_after_it_was_closed(tmp_path):
    segment = rotated_store(tmp_path) / "segments/.archived/seg-000001.jsonl"
    put(segment.with_suffix(".jsonl.gz"), gzip.compress(segment.read_bytes()))
    segment.unlink()
    assert audit([tmp_path]).passed


def test_a_record_deleted_from_a_closed_segment_fails(tmp_path):
    segment = rotated_store(tmp_path) / "segments/.archived/seg-000001.jsonl"
    segment.rename(segment.with_suffix(".jsonl.bak"))
    put(segment, [capsule(0)])
    assert found(audit([tmp_path]).as_json(), "file", "level") == [(str(segment), "must")]


def test_a_store_that_lacks_a_segment_is_refused(tmp_path):
    (rotated_store(tmp_path) / "segments/seg-000002.jsonl").unlink()
    with pytest.raises(CannotRun, match="lacks 1 of the 2 segments"):
        audit([tmp_path])
    assert audit([tmp_path / "segments"]).records == 2


@pytest.mark.parametrize("manifest", [[], {"segments": ["a"]}, {"segments": [{"name": "a", "manifest": 1}]}])
def test_a_damaged_manifest_is_refused(tmp_path, manifest):
    put(rotated_store(tmp_path) / "manifest.json", json.dumps(manifest))
    with pytest.raises(CannotRun, match="does not describe segments"):
        audit([tmp_path])


def test_a_capsule_in_the_manifest_does_not_excuse_a_missing_segment(tmp_path):
    put(rotated_store(tmp_path) / "manifest.json", [capsule(5)])
    with pytest.raises(CannotRun, match="does not describe segments"):
        audit([tmp_path])
