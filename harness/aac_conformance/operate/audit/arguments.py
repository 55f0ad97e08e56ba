"""Tells ledgers from exports where the command line does not: after `--traces`, a shell's glob gives many names."""

from collections.abc import Sequence
from pathlib import Path

from aac_conformance.ledger.file_kinds import kind_of
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.folders import files_under


def ledgers_and_exports(
    ledgers: Sequence[Path], after_traces: Sequence[Sequence[Path]]
) -> tuple[list[Path], list[Path]]:
    """The first name after each `--traces` is an export. Any further one is an export unless it holds Capsules."""
    all_ledgers, exports = list(ledgers), []
    for first, *further in after_traces:
        exports.append(first)
        for path in further:
            (all_ledgers if _is_ledger(path) else exports).append(path)
    if not all_ledgers:
        raise CannotRun("name a ledger to audit")
    return all_ledgers, exports


def _is_ledger(path: Path) -> bool:
    if path.is_dir():
        return any(_is_ledger(file) for file in files_under(path))
    if not path.is_file():
        # Stdin and pipes can be read only once. A name that matches nothing may be a glob in quotes.
        return not any(sign in str(path) for sign in "*?[")
    try:
        return kind_of(path) == "ledger"
    except CannotRun:
        return False  # Reading it as an export says what is wrong with it.
