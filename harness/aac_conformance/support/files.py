"""Reading users' small files, and writing results atomically."""

import json
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import jiter

from aac_conformance.support.errors import CannotRun

MAX_FILE_BYTES = 64 * 2**20


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise CannotRun(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if len(content) > MAX_FILE_BYTES:
        raise CannotRun(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return content


def read_text(path: Path, content: bytes | None = None) -> str:
    """Pass `content` if the file's bytes have already been read."""
    try:
        return (read_bytes(path) if content is None else content).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CannotRun(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from error


def read_json(path: Path, content: bytes | None = None) -> Any:
    try:
        return jiter.from_json(read_text(path, content).encode(), allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise CannotRun(f"{path} is damaged or is not JSON: {error}") from error


def read_toml(path: Path) -> dict[str, Any]:
    import tomli  # For start-up time: most runs read no TOML.

    try:
        # TOML has dates and JSON Schema has not; as text, a schema can say what is wrong with one.
        document: dict[str, Any] = json.loads(json.dumps(tomli.loads(read_text(path)), default=str))
        return document
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"{path} is not valid TOML: {error}") from error


def check_writable(path: Path) -> None:
    """Fail now, before any work is done, if `write_atomically` could not write here."""
    if path.is_dir():
        raise CannotRun(f"cannot write {path}: it is a folder")
    if path == Path("-"):
        raise CannotRun("an output needs a file's name, not -")
    if in_the_way := next((parent for parent in path.parents if parent.is_file()), None):
        raise CannotRun(f"cannot write {path}: {in_the_way} is not a folder")
    if not is_stream(path):
        _write_temporary(path, b"").unlink()


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Raises CannotRun if an output cannot be written, or is the same file as another output or an input."""
    read = {_identity(path) for path in inputs}
    written: set[object] = set()
    for path in outputs:
        check_writable(path)
        identity = _identity(path)
        if (identity in read and path.is_file()) or (identity in read | written and not is_stream(path)):
            raise CannotRun(f"cannot write {path}: another argument names the same file")
        written.add(identity)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replaces a file whole, keeping its permissions. A stream, such as /dev/stdout, is appended to."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if stream := _standard_stream(path):
            stream.flush()
            stream.buffer.write(data)
            stream.flush()
        elif is_stream(path):
            with path.open("ab") as file:
                file.write(data)
        else:
            _write_temporary(path, data).replace(path.resolve())
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error


def _identity(path: Path) -> object:
    """The same for every name of one file: through links, and in another letter case where the system allows that."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino


def _standard_stream(path: Path) -> TextIO | None:
    """Our stdout or stderr if `path` is that, even when the shell has sent it to a file."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())):
                return stream
    return None


def is_stream(path: Path) -> bool:
    is_descriptor = path.absolute().parent.resolve() == Path("/dev/fd").resolve()
    return path.exists() and (not path.is_file() or is_descriptor or _standard_stream(path) is not None)


def _write_temporary(path: Path, data: bytes) -> Path:
    draft = path.resolve().with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        # A private file's replacement is created with the same mode, so that others can never open it.
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o666
        file = open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
        try:
            with file:
                file.write(data)
            if path.exists():
                draft.chmod(mode)
        except BaseException:
            draft.unlink()
            raise
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error
    return draft
