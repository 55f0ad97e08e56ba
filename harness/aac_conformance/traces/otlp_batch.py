"""One resource's records, as a reader that steps through a large file meets them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from aac_conformance.traces.members import Source, Unreadable
from aac_conformance.traces.otlp import Encoding, ScopeReader
from aac_conformance.traces.records import Gap, Record

# Members come in any order, so records may have to wait for their resource and scope. Either may also never come.
MAX_WAITING_BYTES = 16 * 2**20


class _Waiting(NamedTuple):
    scope_index: int
    message: Any
    is_span: bool
    line: int


class Batch:
    """The reader gives it each part as it comes, and passes on the records that are then ready.

    `no_resource` and `no_scope` are the encoding's empty messages, which stand in until the real ones come.
    """

    def __init__(self, encoding: Encoding, source: Source, no_resource: Any, no_scope: Any) -> None:
        self._encoding, self._source = encoding, source
        self._resource, self._no_resource, self._no_scope = no_resource, no_resource, no_scope
        self._scopes: list[Any] = []
        self._waiting: list[_Waiting] = []
        self._waiting_bytes = 0
        self._reader: ScopeReader | None = None
        self._released_from = -1  # The index of the last scope that had records passed on.

    def begin_scope(self) -> None:
        self._scopes.append(self._no_scope)

    def set_resource(self, resource: Any, line: int) -> Iterator[Record]:
        if self._released_from >= 0:
            yield self._too_late("resource", line)
        self._resource, self._reader = resource, None

    def set_scope(self, scope: Any, line: int) -> Iterator[Record]:
        if self._released_from == len(self._scopes) - 1:
            yield self._too_late("scope", line)
        self._scopes[-1], self._reader = scope, None

    def add(self, message: Any, line: int, size: int, *, is_span: bool) -> Iterator[Record]:
        self._waiting.append(_Waiting(len(self._scopes) - 1, message, is_span, line))
        self._waiting_bytes += size
        complete = self._resource is not self._no_resource and self._scopes[-1] is not self._no_scope
        if complete or self._waiting_bytes > MAX_WAITING_BYTES or self._released_from == len(self._scopes) - 1:
            yield from self.release()

    def release(self) -> Iterator[Record]:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        for scope, message, is_span, line in waiting:
            if self._reader is None or scope != self._released_from:
                self._reader = ScopeReader(self._encoding, self._source, self._resource, self._scopes[scope])
            self._released_from = scope
            try:
                yield self._reader.span(message, line) if is_span else self._reader.log(message, line)
            except Unreadable as error:
                raise error.on_line(line) from None

    def _too_late(self, part: str, line: int) -> Gap:
        cause = f"a {part} is given twice, or only after more than {MAX_WAITING_BYTES >> 20} MiB of its records"
        return Gap(self._source.file, line, f"{cause}, which were read without it")
