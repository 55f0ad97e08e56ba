"""A real framework's export, grown to any size with new ids and values.

python -m benchmarks.grown_export SAMPLE TARGET SPANS
"""

import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import IO

import orjson

SAMPLE = Path(__file__).parents[2] / "shared/samples/agents/pydantic-ai-content.otlp.jsonl"
SPANS_A_LINE = 512  # The SDK's default batch.

# What differs from one run of the sample's agent to the next. Tool definitions and instructions do not.
_VARYING = re.compile(
    r"(?P<id>(?<![0-9a-f])(?:[0-9a-f]{32}|[0-9a-f]{16})(?![0-9a-f]))"
    r"|(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r'|(?P<time>(?<=UnixNano":")\d+)'
    r"|(?P<number>(?<=ORD-)\d+|(?<=\bu-)\d+)"
    r"|(?P<mailbox>\w+\.test(?=@))"
)
_NANOSECONDS_A_COPY = 10**10


def write_grown_export(sample: Path, target: Path, spans: int, spans_a_line: int = SPANS_A_LINE) -> None:
    """OTLP JSON Lines with exactly `spans` spans. The same arguments always give the same file."""
    [batch] = json.loads(sample.read_bytes())["resourceSpans"]
    [scope] = batch["scopeSpans"]
    stream = islice(grown_spans(sample), spans)
    with target.open("wb") as file:
        while line := list(islice(stream, spans_a_line)):
            request = {"resourceSpans": [batch | {"scopeSpans": [scope | {"spans": line}]}]}
            file.write(orjson.dumps(request, option=orjson.OPT_APPEND_NEWLINE))


@contextmanager
def piped_export(spans: int) -> Iterator[IO[bytes] | None]:
    """The grown sample on a pipe, since a million spans would take 4.5 GB of disk."""
    argv = [sys.executable, __file__, str(SAMPLE), "/dev/stdout", str(spans)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as writer:
        yield writer.stdout


def grown_spans(sample: Path) -> Iterator[orjson.Fragment]:
    """The sample's spans as OTLP JSON, again and again without end. Each copy keeps the shape of its traces."""
    spans = json.loads(sample.read_bytes())["resourceSpans"][0]["scopeSpans"][0]["spans"]
    text = b"\n".join(map(orjson.dumps, spans)).decode()
    matches = list(_VARYING.finditer(text))
    varying = {match[0]: match.lastgroup for match in matches}
    starts = [0, *(match.end() for match in matches)]
    pieces = [(text[start : match.start()], match[0]) for start, match in zip(starts, matches, strict=False)]
    for copy in count():
        new = {old: new_value(kind, old, copy) for old, kind in varying.items()}
        lines = "".join([fixed + new[old] for fixed, old in pieces]) + text[starts[-1] :]
        yield from map(orjson.Fragment, lines.split("\n"))


def new_value(kind: str | None, old: str, copy: int) -> str:
    if kind == "time":
        return str(int(old) + copy * _NANOSECONDS_A_COPY)
    if kind in ("number", "mailbox"):
        return f"{old}{copy}"
    digits = hashlib.sha256(f"{copy} {old}".encode()).hexdigest()
    if kind == "uuid":
        return "-".join([digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:32]])
    return digits[: len(old)]


if __name__ == "__main__":
    write_grown_export(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
