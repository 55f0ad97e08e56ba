"""A folder of results, written so that only files which we wrote earlier are replaced."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_writable, read_text, write_atomically

# What we wrote there, in the form that sha256sum prints.
MANIFEST = ".aac-conformance.sha256"


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Fail now, before any work is done, if one of these files is there and is not as we left it."""
    check_writable(folder / MANIFEST)
    _refuse_to_replace(folder, [name for name in names if (folder / name).exists()], _written_earlier(folder))


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write them all, or none if one is in the way. What we wrote earlier and do not write now is removed."""
    contents = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    now = {(sha256(data).hexdigest(), name) for name, data in contents.items()}
    earlier = _written_earlier(folder)
    _refuse_to_replace(folder, [name for name in contents if (folder / name).exists()], earlier | now)
    # Both versions are listed while the files change, so that an interrupted write can be repeated.
    _write_manifest(folder, earlier | now)
    for name, data in contents.items():
        write_atomically(folder / name, data)
    for digest, name in earlier:
        path = folder / name
        if name not in contents and path.resolve().is_relative_to(folder.resolve()) and _digest(path) == digest:
            path.unlink()
    _write_manifest(folder, now)


def _refuse_to_replace(folder: Path, present: list[str], ours: set[tuple[str, str]]) -> None:
    for name in present:
        if (_digest(folder / name), name) not in ours:
            raise CannotRun(
                f"cannot write {folder / name}: a file is there that aac-conformance did not write, or that was "
                "changed since; move it away, or choose an empty folder"
            )


def _written_earlier(folder: Path) -> set[tuple[str, str]]:
    manifest = folder / MANIFEST
    lines = read_text(manifest).splitlines() if manifest.is_file() else []
    return {(digest, name) for digest, _, name in (line.partition("  ") for line in lines)}


def _write_manifest(folder: Path, files: set[tuple[str, str]]) -> None:
    lines = sorted(files, key=lambda file: file[1])
    write_atomically(folder / MANIFEST, "".join(f"{digest}  {name}\n" for digest, name in lines))


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
