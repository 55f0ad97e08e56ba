"""Self-contained HTML pages. Every page of every command extends templates/page.html."""

from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from urllib.parse import quote as quote_in_url
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup, escape

from aac_conformance import __version__
from aac_conformance.support.text import plural, printable_lines


def render_page(template: str, **context: object) -> str:
    """`template` is a path within the package, such as "certify/report/templates/run.html"."""
    return _environment().get_template(template).render(context)


def address(anchor: str, **filters: object) -> str:
    """A link to an anchor in the page. When it is followed, page.js applies `filters`."""
    return f"#{quote_in_url(anchor, errors='replace')}" + (
        f"?{urlencode(filters, errors='replace')}" if filters else ""
    )


def facets(**values: object) -> str:
    """The filter values under which an item is shown, for its `data-facets`. A list gives several values."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
    return " ".join([f"{name}={value}" for name, each in lists.items() for value in each])


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(plural=plural, number="{:,}".format, with_code=_with_code)
    environment.globals.update(version=__version__, address=address, facets=facets, now=_now)
    return environment


def _now() -> str:
    return f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC"


def _without_controls(value: object) -> object:
    if type(value) is str and not value.replace("\n", "").isprintable():
        return "\n".join(printable_lines(value))
    return value


def _with_code(text: str) -> Markup:
    """Text in which backticks set off code. It may come from anyone's report, so nothing else in it is markup."""
    parts = [escape(_without_controls(part)) for part in text.split("`")]
    if len(parts) % 2 == 0:
        return escape(_without_controls(text))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))
