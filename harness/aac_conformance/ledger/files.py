"""Finds the files of a ledger that is a folder, and puts them in the order in which they were written.

A file's content, not its name, decides whether it holds Capsules. A store of checkpointed-local-log is also checked
against its manifests.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from io import BufferedReader
from pathlib import Path
from typing import Literal, NamedTuple

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_json
from aac_conformance.support.inputs import BUFFER_BYTES, Damaged, files_under, is_folder, open_input

FileKind = Literal["ledger", "traces", "report", "key", "store", "other"]

_DIGITS = re.compile(r"\d+")
_LONGEST_COUNTER = 4  # Digits. A longer number after a rotated file's name is a date.

# As in ledger.jsonl, ledger.jsonl.2.gz and ledger.jsonl-20260301.
JSON_LINES_NAME = re.compile(r"(?P<live>.*\.(jsonl|ndjson))([.-](?P<rotation>[\d_-]+))?(\.(gz|zst|bz2|xz))?", re.I)

# The name of a member that only Capsules have. It also matches if its quotes are escaped or doubled (as in a log line
# or CSV), or if the chunk ends before the colon.
_CAPSULE_MEMBER = re.compile(rb'"(?:capsule_id|spec_version|canonicalization_id)[\\"]+\s*(?::|\Z)')
_ESCAPED_LETTER = re.compile(rb"\\u00([5-7][0-9a-fA-F])")
_OVERLAP_BYTES = 256  # Longer than any of those names, even with every letter written as a \u escape.

_REPORT = re.compile(
    rb'\{\s*"format":\s*\d+,\s*"(verdict|generator)":|<!doctype html>.*Made by aac-conformance', re.DOTALL
)
_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]*(KEY|CERTIFICATE)")
_JSON_TRACES = re.compile(rb'"(resource_?(spans|logs)|span_?id)"', re.IGNORECASE)
_PROTOBUF_TRACES = re.compile(rb"(.{4})?\n.{0,4096}(service\.name|telemetry\.sdk)", re.DOTALL)
_BINARY_OR_ENCRYPTED = re.compile(rb"[\x00-\x06\x0e-\x1a]|\A-----BEGIN ")
_BZIP2_OR_XZ = re.compile(rb"BZh|\xfd7zXZ")
_STORE_FILE = re.compile(r"(.*\.)?manifest\.json|index\.sqlite3?(-wal|-shm|-journal)?|capsule-emit-store\.json")
_DESKTOP_FILES = (".DS_Store", "Thumbs.db")
_SMALLER_THAN_A_CAPSULE = 128  # Bytes, even compressed. A raw or DER key file is smaller than this.
_HEAD_BYTES = 2**16

_ARCHIVE = ".archived"


class LedgerFiles(NamedTuple):
    ledgers: list[Path]
    others: dict[Path, FileKind]  # None of them holds a Capsule.


def ledger_files(ledger: Path, traces: Iterable[Path] = ()) -> LedgerFiles:
    """`traces` are the files that the command reads as exports, which may lie in the same folder."""
    if not is_folder(ledger):
        return LedgerFiles([ledger], {})
    exports = {path.resolve() for path in traces}
    files = LedgerFiles([], {})
    for path in in_ledger_order(files_under(ledger)):
        kind = "traces" if exports and path.is_file() and path.resolve() in exports else kind_of(path)
        if kind == "ledger":
            files.ledgers.append(path)
        else:
            files.others[path] = kind
    return files


def in_ledger_order(paths: Iterable[Path]) -> list[Path]:
    """ledger.jsonl.2 comes before ledger.jsonl.1, dated files come by date, and ledger.jsonl comes last."""
    return sorted(paths, key=_ledger_order_key)


def _ledger_order_key(path: Path) -> tuple[list[str], str, tuple[int, int, str]]:
    folders = [_with_padded_numbers(name) for name in path.parts[:-1] if name != _ARCHIVE]
    name = JSON_LINES_NAME.fullmatch(path.name)
    live, rotation = (name["live"], name["rotation"]) if name else (path.name, None)
    if not rotation:
        age = (2, 0, "")
    elif rotation.isdecimal() and len(rotation) <= _LONGEST_COUNTER:
        age = (1, -int(rotation), "")
    else:
        age = (0, 0, rotation)
    return folders, _with_padded_numbers(live), age


@lru_cache(maxsize=256)  # Most files share their folders.
def _with_padded_numbers(name: str) -> str:
    """So that part-9 sorts before part-10."""
    return _DIGITS.sub(lambda number: number[0].zfill(20), name)


def kind_of(path: Path) -> FileKind:
    """Raises CannotRun for a file that may hold Capsules which cannot be read."""
    if not path.is_file():
        raise _refusal(path, "is a broken link, a pipe or a device")
    try:
        head, has_capsules = _head_and_has_capsules(path)
    except Damaged:
        return "ledger"  # Reading it reports the damage in its place.
    is_json = head.startswith((b"{", b"["))
    is_named_as_a_ledger = bool(JSON_LINES_NAME.fullmatch(path.name))
    if is_named_as_a_ledger and not is_json and not _BZIP2_OR_XZ.match(head):
        return "ledger"  # An empty or a damaged one.
    if not has_capsules:
        return _kind_without_capsules(path, head)
    if not is_json:
        raise _refusal(path, "seems to hold Capsules, but is not JSON")
    return "ledger"


def is_report(path: Path) -> bool:
    """Whether `audit` or `gate` wrote this file, and no Capsule was added to it since."""
    try:
        return path.is_file() and _starts_as_a_report(path) and not _head_and_has_capsules(path)[1]
    except CannotRun:
        return False


def holds_records(path: Path) -> bool:
    """Whether a file holds Capsules or spans, and so must not be overwritten with a report."""
    with suppress(CannotRun):
        if path.is_file() and not is_report(path) and kind_of(path) in ("ledger", "traces"):
            return bool(_head_and_has_capsules(path)[0])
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


def _starts_as_a_report(path: Path) -> bool:
    with open_input(path) as stream:
        return bool(_REPORT.match(_head(stream)))


def _head_and_has_capsules(path: Path) -> tuple[bytes, bool]:
    """The start of the file, and whether any part of it has a member that only Capsules have."""
    with open_input(path) as stream:
        head, overlap = _head(stream), b""
        while chunk := stream.read1(BUFFER_BYTES):
            text = overlap + chunk
            if _CAPSULE_MEMBER.search(_ESCAPED_LETTER.sub(lambda escape: bytes([int(escape[1], 16)]), text)):
                return head, True
            overlap = text[-_OVERLAP_BYTES:]
    return head, False


def _head(stream: BufferedReader) -> bytes:
    return stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()[:_HEAD_BYTES]


def _refusal(path: Path, cause: str) -> CannotRun:
    return CannotRun(f"{path} {cause}; unpack it, move it out of the ledger folder, or name the ledger's files instead")


def altered_segments(files: Iterable[Path]) -> Iterator[Path]:
    """The closed segments that differ from a manifest among `files`. Raises CannotRun if a segment is missing."""
    for path in files:
        if path.name == "manifest.json" and (path.parent / "segments").is_dir():
            yield from _altered_in(path)


def _altered_in(manifest: Path) -> list[Path]:
    folder = manifest.parent / "segments"
    listed = _listed_digests(manifest)
    files = files_under(folder)
    # seg-000001.jsonl.gz stands for seg-000001.jsonl, unless that is there too.
    present = {path.stem: path for path in files} | {path.name: path for path in files}
    if missing := listed.keys() - present.keys():
        raise CannotRun(
            f"{folder} lacks {len(missing)} of the {len(listed)} segments in the manifest; "
            "restore them, or name that folder to check the rest"
        )
    return [present[name] for name, digest in listed.items() if digest and digest != _digest_of(present[name])]


def _listed_digests(manifest: Path) -> dict[str, str | None]:
    """Each segment's name, with the SHA-256 that it had when it was closed, or None if it was not."""
    digests: dict[str, str | None] = {}
    try:
        for segment in read_json(manifest)["segments"]:
            digests[segment["name"]] = None
            if closing := segment.get("manifest"):
                closed = read_json(manifest.parent / "segments" / Path(closing).name)
                digests[segment["name"]] = closed["sha256_of_segment"]
    except (LookupError, TypeError):
        raise CannotRun(f"{manifest}, or a manifest that it names, does not describe segments") from None
    return digests


def _digest_of(segment: Path) -> str | None:
    digest = sha256()
    try:
        with open_input(segment) as stream:
            while chunk := stream.read1(BUFFER_BYTES):
                digest.update(chunk)
    except Damaged:
        return None
    return digest.hexdigest()
