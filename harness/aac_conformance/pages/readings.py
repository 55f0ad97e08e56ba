"""The suite's readings of the drafts, as a page explains them."""

from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from aac_conformance.profile.readings import readings
from aac_conformance.profile.requirements import REQUIREMENTS


class ShownReading(NamedTuple):
    id: str
    question: Markup
    answer: Markup
    reason: Markup
    example: Markup


@cache
def shown_readings() -> dict[str, ShownReading]:
    markdown = MarkdownIt("js-default")
    return {
        name: ShownReading(
            id=name,
            question=Markup(markdown.renderInline(reading.question)),
            answer=Markup(markdown.render(reading.answer)),
            reason=Markup(markdown.render(reading.reason)),
            example=Markup(markdown.render(reading.example)),
        )
        for name, reading in readings().items()
    }


def reading_of(requirement: str) -> str:
    """The id of the reading that a requirement rests on.

    Empty if there is none, or if this release does not know the requirement.
    """
    known = REQUIREMENTS.get(requirement)
    return known.reading if known and known.reading in readings() else ""
