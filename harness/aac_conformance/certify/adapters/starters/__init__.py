"""Starter adapters for `init`."""

from pathlib import Path
from typing import NamedTuple


class Starter(NamedTuple):
    files: list[str]  # The one to fill in comes first.
    options: list[str]  # How `run` starts it.

    def contents(self) -> dict[str, bytes]:
        return {file: (Path(__file__).parent / file).read_bytes() for file in self.files}


# With an empty build cache, a compiler can take longer than hello may by default.
_TIME_TO_BUILD = ["--timeout", "60"]

STARTERS = {
    "python": Starter(["adapter.py"], ["--import", "adapter:Adapter"]),
    "node": Starter(["adapter.mjs"], ["--cmd", "node adapter.mjs"]),
    "go": Starter(["adapter.go"], ["--cmd", "go run adapter.go", *_TIME_TO_BUILD]),
    "rust": Starter(
        ["aac-adapter/src/main.rs", "aac-adapter/src/json.rs", "aac-adapter/Cargo.toml"],
        ["--cmd", "cargo run --quiet --manifest-path aac-adapter/Cargo.toml", *_TIME_TO_BUILD],
    ),
}
