"""A store of checkpointed-local-log, held to its manifests: no segment is missing, and no closed one has changed."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_json
from aac_conformance.support.folders import files_under
from aac_conformance.support.inputs import BUFFER_BYTES, Damaged, open_input

ARCHIVE = ".archived"


def altered_segments(files: Iterable[Path]) -> Iterator[Path]:
    """Of every store whose manifest is among `files`. Raises CannotRun if a segment is missing."""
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
                digests[segment["name"]] = read_json(manifest.parent / "segments" / Path(closing).name)[
                    "sha256_of_segment"
                ]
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
