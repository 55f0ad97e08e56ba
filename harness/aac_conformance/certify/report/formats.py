"""The formats that a report can be written in. Each is a module of this package with `render(report)`."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path

from aac_conformance.certify.report.records import Report
from aac_conformance.support.files import write_atomically

FORMATS = {
    "json": "the report as JSON, from which the others can be rendered",
    "html": "a self-contained HTML page",
    "junit": "JUnit XML",
    "markdown": "Markdown for a job summary",
    "badge": "an SVG badge",
}


def write_report(report: Report, paths: Mapping[str, Path], secrets: Iterable[str] = ()) -> None:
    """Writes the report in each format of `paths`, without `secrets` or the values of environment variables."""
    if not paths:
        return
    # Both imports are on demand, for start-up time: most runs write one format or none.
    from aac_conformance.certify.report.publishing import for_publication

    public = for_publication(report, secrets)
    for name, path in paths.items():
        write_atomically(path, import_module(f"{__package__}.{name}").render(public))
