"""How the suite reads the drafts where they leave a question. Each TOML file beside this one is a list of readings."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import tomli


class Reading(NamedTuple):
    """All but the id is Markdown."""

    id: str  # V and a number for verifiers, P and a number for producers.
    question: str
    answer: str
    reason: str
    example: str = ""


@cache
def readings() -> dict[str, Reading]:
    """By id: those for verifiers, then those for producers."""
    files = sorted(Path(__file__).parent.glob("*.toml"), reverse=True)
    rows = [row for file in files for row in tomli.loads(file.read_text("utf-8"))["reading"]]
    return {row["id"]: Reading(**{name: text.strip() for name, text in row.items()}) for row in rows}
