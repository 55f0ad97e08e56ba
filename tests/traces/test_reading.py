"""Arguments to files, files to chunks, and records to the places that hold their values."""

import gzip
import io
import json
import os
from pathlib import Path

import pytest

from aac_conformance.support import json_cursor, workers
from aac_conformance.support.errors import CannotRun
from aac_conformance.traces import (
    Event,
    Link,
    LogRecord,
    Scope,
    Span,
    chunks,
    export_files,
    map_chunks,
    places_in,
    reading,
)
from tests.traces.exports import json_lines, length_prefixed, outline, read, request, span, write

REQUESTS = [json.dumps(request(span(number))) for number in range(1, 41)]


def test_folders_and_globs_give_every_file_once(tmp_path):
    (tmp_path / "old").mkdir()
    files = [write(tmp_path, "", name) for name in (".hidden", "a[1].json", "b.json.1", "old/C.JSON")]
    assert export_files([tmp_path]) == files
    assert export_files([tmp_path / "**" / "C.*", tmp_path, files[1]]) == [files[3], *files[:3]]
    assert export_files([Path("-"), files[1]]) == [Path("-"), files[1]]


def test_an_argument_that_names_no_file_is_refused(tmp_path):
    with pytest.raises(CannotRun, match="no file matches"):
        export_files([tmp_path / "*.json"])
    with pytest.raises(CannotRun, match="holds no files"):
        export_files([tmp_path])


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and named pipes")
def test_a_folder_with_a_loop_ends_and_one_with_a_pipe_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    file = write(tmp_path, "")
    assert export_files([tmp_path]) == [file]
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(CannotRun, match="pipe is not a regular file"):
        export_files([tmp_path])


def outline_and_process(records):
    return outline(records), os.getpid()


SPLITTABLE = {
    "on disk": b"\xef\xbb\xbf" + json_lines(*REQUESTS).encode(),
    "gzip": gzip.compress(json_lines(*REQUESTS).encode()),
    "Collector": length_prefixed(map(str.encode, REQUESTS)),
}


@pytest.mark.parametrize("form", SPLITTABLE)
def test_workers_read_chunks_in_order_with_their_line_numbers(tmp_path, monkeypatch, form):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(reading, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(workers, "_MAX_BYTES_WITHOUT_WORKERS", 0)
    with workers.Workers(2) as pool:
        outlines, processes = zip(
            *map_chunks(outline_and_process, [write(tmp_path, SPLITTABLE[form])], pool), strict=True
        )
    assert [found for chunk in outlines for found in chunk] == [(number, number) for number in range(1, 41)]
    assert len(outlines) > 5
    assert os.getpid() not in processes


def test_lines_stay_right_after_a_line_too_long_for_a_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_LINE_BYTES", 1000)
    export = json_lines(REQUESTS[0], "", request(span(2, name="x" * 2000)), REQUESTS[2])
    assert outline(read(tmp_path, export)) == [(1, 1), (2, 3), (3, 4)]


def test_a_file_that_is_rotated_under_a_worker_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 100)
    chunk = next(chunks.pieces_of(write(tmp_path, json_lines(*REQUESTS[:2]))))
    write(tmp_path, json_lines(*REQUESTS[2:]))
    with pytest.raises(CannotRun, match="was rewritten while it was being read"):
        chunk.records()


def test_the_walk_reaches_every_value():
    scope = Scope("scope name", "scope version", {"a": "scope"})
    events, links = [Event("event name", 0, {"a": "event"})], [Link("", "", {"a": "link"}, "tracestate")]
    own = ({"a": "attributes"}, {"a": "resource"})
    one = Span("", "", "", "span name", 0, 0, *own, events, "ok", "status message", "tracestate", links=links)
    log = LogRecord("", "", 0, "event name", "body", *own, scope, "severity")
    places = places_in(one) + places_in(log)
    assert all(list(values.values()) == [part] for part, values, _ in places)
    assert (len(places_in(one)), len(places_in(log))) == (9, 8)


@pytest.mark.parametrize("window", range(1, 24))
def test_the_cursor_reads_alike_wherever_its_window_ends(monkeypatch, window):
    monkeypatch.setattr(json_cursor, "_WINDOW", window)
    values = [12345.5e10, "a long string, with \U0001f600 in it", {"a": [True, None, float("-inf")]}, 123456789, False]
    text = io.StringIO("[" + ",\n ".join(map(json.dumps, values)) + "]")
    cursor = json_cursor.JsonCursor(text.read, "file", 1000)
    found = [(cursor.line, cursor.column, cursor.value(), cursor.last_text) for _ in cursor.items()]
    assert found == [(line, 2, value, json.dumps(value)) for line, value in enumerate(values, 1)]
