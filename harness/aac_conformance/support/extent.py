"""A stretch of a file on disk, for a worker to read itself, which costs far less than being sent it."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from aac_conformance.support.errors import CannotRun

HEAD_BYTES = 4096


@dataclass(frozen=True)
class Extent:
    path: Path
    start: int
    size: int
    head: bytes  # Up to HEAD_BYTES from its start, by which to notice that the file was rotated.

    def lines(self) -> list[bytes]:
        try:
            with self.path.open("rb") as file:
                file.seek(self.start)
                content = file.read(self.size)
        except OSError as error:
            raise CannotRun(f"cannot read {self.path}: {error.strerror}") from error
        if len(content) != self.size or not content.startswith(self.head):
            raise CannotRun(f"{self.path} was rewritten while it was being read")
        return list(BytesIO(content))  # Unlike `readlines`, this does not copy a lone line.
