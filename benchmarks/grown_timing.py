"""How `audit --traces` and `gate` are timed on the grown export, in each form that it may be saved in."""

import gzip
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.grown_export import SAMPLE, write_grown_export
from benchmarks.measure import show, timed

SPANS_TIMED, MILLION = 50_000, 1_000_000

# The yardstick: each line of some files through orjson, and nothing else.
_BARE_PARSE = """
import sys, orjson
for path in sys.argv[1:]:
    for line in open(path, "rb", buffering=2**22):
        orjson.loads(line)
"""


def against_a_bare_parse(
    command: str, seconds_for: Callable[[Path, int], float], scratch: Path, ledgers: Sequence[Path] = ()
) -> bool:
    """`seconds_for` takes an export, and how many runs to take the best of."""

    def bare_seconds(export: Path) -> float:
        return timed([sys.executable, "-c", _BARE_PARSE, *ledgers, export]).seconds

    def figure(seconds: float, bare: float) -> str:
        return f"{seconds:.1f} s, {seconds / bare:.1f}x a bare parse"

    plain, packed = scratch / "grown-spans.jsonl", scratch / "grown-spans.jsonl.gz"
    write_grown_export(SAMPLE, plain, SPANS_TIMED)
    bare, seconds = bare_seconds(plain), seconds_for(plain, 3)
    name = f"{command}, {SPANS_TIMED:,} spans of pydantic-ai"
    met = show(name, figure(seconds, bare), target="5x", met=seconds <= 5 * bare)
    with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=6) as target:
        shutil.copyfileobj(source, target)
    show("  as gzip, against the plain file's parse", figure(seconds_for(packed, 1), bare))
    write_grown_export(SAMPLE, plain, SPANS_TIMED, spans_a_line=1)
    show("  with one span a line", figure(seconds_for(plain, 1), bare_seconds(plain)))
    plain.unlink()
    packed.unlink()
    return met
