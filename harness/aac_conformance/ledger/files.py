"""From a ledger, which is a file or a folder, to its files in the order in which they were written."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from aac_conformance.ledger.file_kinds import JSON_LINES_NAME, FileKind, kind_of
from aac_conformance.ledger.segments import ARCHIVE
from aac_conformance.support.folders import files_under, is_folder

_DIGITS = re.compile(r"\d+")
_LONGEST_COUNTER = 4  # Digits. A longer number after a rotated file's name is a date.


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
        kind = "traces" if path.is_file() and path.resolve() in exports else kind_of(path)
        if kind == "ledger":
            files.ledgers.append(path)
        else:
            files.others[path] = kind
    return files


def in_ledger_order(paths: Iterable[Path]) -> list[Path]:
    """ledger.jsonl.2 comes before ledger.jsonl.1, dated files come by date, and ledger.jsonl comes last."""
    return sorted(paths, key=_place)


def _place(path: Path) -> tuple[list[str], str, tuple[int, int, str]]:
    folders = [_by_number(name) for name in path.parent.parts if name != ARCHIVE]
    name = JSON_LINES_NAME.fullmatch(path.name)
    live, rotation = (name["live"], name["rotation"]) if name else (path.name, None)
    if not rotation:
        age = (2, 0, "")
    elif rotation.isdecimal() and len(rotation) <= _LONGEST_COUNTER:
        age = (1, -int(rotation), "")
    else:
        age = (0, 0, rotation)
    return folders, _by_number(live), age


def _by_number(name: str) -> str:
    """So that part-9 sorts before part-10."""
    return _DIGITS.sub(lambda number: number[0].zfill(20), name)
