"""Everything that is generated, as text by path."""

import json
import pkgutil
from importlib import import_module
from pathlib import Path

from aac_conformance import __version__
from aac_conformance.certify.report import releases
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import by_group, digest_of_files, vector_file
from aac_conformance.profile import tiers
from aac_conformance.profile.readings import readings
from aac_conformance.profile.requirements import REQUIREMENTS
from authoring import cases
from authoring.core import core_of
from authoring.coverage import coverage_page
from authoring.disputed import with_successors
from authoring.released import with_since

ROOT = Path(__file__).parent.parent
_MARKER = "<!-- `python -m authoring` writes the rest of this page from harness/aac_conformance/profile/readings. -->"
_HEADINGS = {"V": "Readings for verifiers", "P": "Readings for producers"}


def all_vectors() -> list[Vector]:
    """What the public functions of the modules in `cases` yield."""
    modules = [import_module(f"{cases.__name__}.{found.name}") for found in pkgutil.iter_modules(cases.__path__)]
    vectors = [
        vector
        for module in modules
        for name, function in vars(module).items()
        if getattr(function, "__module__", None) == module.__name__ and name.islower() and not name.startswith("_")
        for vector in function()
    ]
    # Capsules that differ only in the id they carry are one body to a sealer.
    first_with_body = {vector["input"]["body"]: vector for vector in reversed(vectors) if vector["op"] == "seal"}
    distinct = [v for v in vectors if v["op"] != "seal" or first_with_body[v["input"]["body"]] is v]
    return with_since(with_successors(distinct))


def _vector_files(vectors: list[Vector]) -> dict[str, str]:
    """They name the last release that changed them, so that a release which does not keeps the suite's digest."""

    def naming(version: str) -> dict[str, str]:
        return {f"{group}.json": vector_file(members, version) for group, members in by_group(vectors).items()}

    newest = releases.released()[-1]
    files = naming(newest["version"])
    is_unchanged = digest_of_files({name: text.encode() for name, text in files.items()}) == newest["digest"]
    return files if is_unchanged else naming(__version__)


def generated_files() -> dict[Path, str]:
    vectors = all_vectors()
    catalogue = [
        {**requirement._asdict(), "level": requirement.level, "draft": requirement.draft}
        for requirement in REQUIREMENTS.values()
    ]
    tables = {"never_enters": tiers.NEVER_ENTERS, "resource": tiers.RESOURCE, "semconv": tiers.SEMCONV}
    manual = ROOT / "CONFORMANCE.md"
    return {
        **{ROOT / "vectors" / name: text for name, text in _vector_files(vectors).items()},
        ROOT / "vectors" / "requirements.json": json.dumps(catalogue, indent=1) + "\n",
        ROOT / "vectors" / "tiers.json": json.dumps(tables, indent=1) + "\n",
        ROOT / "vectors" / "core.json": json.dumps(core_of(vectors), indent=0) + "\n",
        manual: _with_readings(manual.read_text("utf-8")),
        ROOT / "docs" / "coverage.md": coverage_page(vectors),
    }


def _with_readings(manual: str) -> str:
    lines = [manual.partition(_MARKER)[0] + _MARKER]
    for letter, heading in _HEADINGS.items():
        lines.append(f"## {heading}")
        for reading in readings().values():
            if reading.id.startswith(letter):
                lines += [f"### {reading.id}", f"**{reading.question}** {reading.answer}", f"*Why:* {reading.reason}"]
                if reading.example:
                    lines.append(f"*Example:* {reading.example}")
    return "\n\n".join(lines) + "\n"
