"""What a file in a ledger folder is. No name and no opening can keep a file that holds a Capsule from being read."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import BUFFER_BYTES, Damaged, open_input

FileKind = Literal["ledger", "traces", "report", "key", "store", "other"]

# As in ledger.jsonl, ledger.jsonl.2.gz and ledger.jsonl-20260301.
JSON_LINES_NAME = re.compile(r"(?P<live>.*\.(jsonl|ndjson))([.-](?P<rotation>[\d_-]+))?(\.(gz|zst|bz2|xz))?", re.I)

# A member that only Capsules have, also where its quotes are escaped or doubled, or a chunk ends before its colon.
_CAPSULE_MEMBER = re.compile(rb'"(?:capsule_id|spec_version|canonicalization_id)[\\"]+\s*(?::|\Z)')
_ESCAPED_LETTER = re.compile(rb"\\u00([5-7][0-9a-fA-F])")
_OVERLAP_BYTES = 256  # More than such a member's name takes with every letter escaped.

_REPORT = re.compile(
    rb'\{\s*"format":\s*\d+,\s*"(verdict|generator)":|<!doctype html>.*Made by aac-conformance', re.DOTALL
)
_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]*(KEY|CERTIFICATE)")
_JSON_TRACES = re.compile(rb'"(resource_?(spans|logs)|span_?id)"', re.IGNORECASE)
_PROTOBUF_TRACES = re.compile(rb"(.{4})?\n.{0,4096}(service\.name|telemetry\.sdk)", re.DOTALL)
_BINARY_OR_ENCRYPTED = re.compile(rb"[\x00-\x06\x0e-\x1a]|\A-----BEGIN ")
_PACKED_OTHERWISE = re.compile(rb"BZh|\xfd7zXZ")
_STORE_FILE = re.compile(r"(.*\.)?manifest\.json|index\.sqlite3?(-wal|-shm|-journal)?|capsule-emit-store\.json")
_DESKTOP_FILES = (".DS_Store", "Thumbs.db")
_SMALLER_THAN_A_CAPSULE = 128  # Bytes, even packed. A raw or DER key is smaller.
_HEAD_BYTES = 2**16


def kind_of(path: Path) -> FileKind:
    """Raises CannotRun for a file that may hold Capsules which cannot be read."""
    if not path.is_file():
        raise _refusal(path, "is a broken link, a pipe or a device")
    try:
        head, has_capsules = _head(path), _mentions_a_capsule(path)
    except Damaged:
        return "ledger"  # Reading it reports the damage in its place.
    is_json = head.startswith((b"{", b"["))
    is_named_as_a_ledger = bool(JSON_LINES_NAME.fullmatch(path.name))
    if is_named_as_a_ledger and not is_json and not _PACKED_OTHERWISE.match(head):
        return "ledger"  # An empty or a damaged one.
    if not has_capsules:
        return _kind_without_capsules(path, head)
    if not is_json:
        raise _refusal(path, "seems to hold Capsules, but is not JSON")
    return "ledger"


def is_report(path: Path) -> bool:
    """Whether `audit` or `gate` wrote this file, and no Capsule was added to it since."""
    try:
        return path.is_file() and bool(_REPORT.match(_head(path))) and not _mentions_a_capsule(path)
    except CannotRun:
        return False


def holds_records(path: Path) -> bool:
    """Whether a file holds Capsules or spans, which nobody means to replace with a report."""
    with suppress(CannotRun):
        return path.is_file() and not is_report(path) and kind_of(path) in ("ledger", "traces") and bool(_head(path))
    return False


def _kind_without_capsules(path: Path, head: bytes) -> FileKind:
    if _REPORT.match(head):
        return "report"
    if _KEY.match(head):
        return "key"
    if _STORE_FILE.fullmatch(path.name):
        return "store"
    if not _BINARY_OR_ENCRYPTED.search(head):
        return "traces" if _JSON_TRACES.search(head) else "other"
    if path.stat().st_size < _SMALLER_THAN_A_CAPSULE or path.name in _DESKTOP_FILES or ".git" in path.parts:
        return "other"
    with open_input(path) as stream:
        if _PROTOBUF_TRACES.match(stream.peek()):
            return "traces"
    raise _refusal(path, "is an archive, or is encrypted or binary, and may hold Capsules")


def _head(path: Path) -> bytes:
    with open_input(path) as stream:
        return stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()[:_HEAD_BYTES]


def _mentions_a_capsule(path: Path) -> bool:
    with open_input(path) as stream:
        overlap = b""
        while chunk := stream.read1(BUFFER_BYTES):
            text = overlap + chunk
            if _CAPSULE_MEMBER.search(_ESCAPED_LETTER.sub(lambda escape: bytes([int(escape[1], 16)]), text)):
                return True
            overlap = text[-_OVERLAP_BYTES:]
    return False


def _refusal(path: Path, cause: str) -> CannotRun:
    return CannotRun(f"{path} {cause}; unpack it, move it out of the ledger folder, or name the ledger's files instead")
