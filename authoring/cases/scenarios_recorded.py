"""Traces of real frameworks. `authoring/recordings/README.md` says how they were recorded and anonymised."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.files import read_json
from authoring.recordings.anonymise import FILE


def recorded() -> Iterator[Vector]:
    """The raw recordings hold paths and host names, so the vector file is their only copy in the repository."""
    yield from read_json(FILE)["vectors"]
