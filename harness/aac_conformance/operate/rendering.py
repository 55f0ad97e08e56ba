"""Findings as `audit` and `gate` show them. This writes them for a terminal, and templates/findings.html for a page."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from types import MappingProxyType
from typing import NamedTuple

from aac_conformance.operate.findings import Finding, Group, Outcome, Place
from aac_conformance.support.text import plural

ENTRIES_SHOWN, ATTRIBUTES_SHOWN, LINES_SHOWN, DETAILED_PLACES_SHOWN = 40, 20, 5, 2

_WIDTH = 110
_SHORT = 50
_MARGIN = " " * 6
_INDEX = re.compile(r"(?<=\.)\d+(?=\.|$)")

Advice = Mapping[str, str]  # A label, such as "To fix it", and its text. Backticks set off code.


class Entry(NamedTuple):
    """One item in a list of findings."""

    outcome: Outcome
    checks: Sequence[str]
    message: str
    times: int
    places: Sequence[Place]
    attributes: Sequence[str] = ()
    advice: Advice = MappingProxyType({})
    waiver: str = ""


def merged_entries(groups: Iterable[Group], advice_for: Callable[[Finding], Advice]) -> list[Entry]:
    """One entry for each message, whatever its attributes and checks. Waived ones come last."""
    alike: defaultdict[tuple[str, str, str], list[Group]] = defaultdict(list)
    for group in sorted(groups, key=lambda group: bool(group.finding.waiver)):
        alike[group.finding.level, group.finding.message, group.finding.waiver].append(group)
    return [_merged(same, advice_for(same[0].finding)) for same in alike.values()]


def _merged(groups: list[Group], advice: Advice) -> Entry:
    first = groups[0].finding
    attributes = [_INDEX.sub("*", group.finding.attribute) for group in groups if group.finding.attribute]
    return Entry(
        outcome=first.outcome,
        checks=list(dict.fromkeys(group.finding.check for group in groups)),
        message=first.message,
        times=sum(group.count for group in groups if group.finding.check == first.check),
        places=groups[0].places,
        attributes=list(dict.fromkeys(attributes)),
        advice=advice,
        waiver=first.waiver,
    )


def entry_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """For a terminal, once `support.text.as_text` has made them safe. No long piece of advice is printed twice."""
    advised: dict[tuple[str, str], str] = {}  # The heading under which each piece was printed.
    for (outcome, checks), alike in groupby(entries[:ENTRIES_SHOWN], lambda entry: (entry.outcome, entry.checks)):
        heading = ", ".join(checks)
        yield f"{outcome.upper().replace('-', ' ')}  {heading}"
        for entry in alike:
            yield from _lines_of(entry)
            for label, text in entry.advice.items():
                if (label, text) not in advised:
                    advised[label, text] = heading
                    yield from wrapped(f"{label}: {text}", _MARGIN)
                elif advised[label, text] != heading:
                    yield f"{_MARGIN}{label}: " + (text if len(text) <= _SHORT else f"As for {advised[label, text]}.")
        yield ""
    if len(entries) > ENTRIES_SHOWN:
        yield f"... and {len(entries) - ENTRIES_SHOWN:,} more; --json or --html shows them."
        yield ""


def _lines_of(entry: Entry) -> Iterator[str]:
    yield f"  {entry.message}" + (f" ({entry.times:,} times)" if entry.times > 1 else "")
    if entry.attributes:
        names = list(entry.attributes[:ATTRIBUTES_SHOWN])
        if left_out := len(entry.attributes) - len(names):
            names.append(f"and {plural(left_out, 'other')}")
        yield from wrapped(", ".join(names), _MARGIN)
    if has_details(entry.places):
        yield from (_MARGIN + whereabouts(place) for place in entry.places[:DETAILED_PLACES_SHOWN])
    elif entry.places:
        yield _MARGIN + line_numbers(entry, LINES_SHOWN)
    if entry.waiver:
        yield from wrapped(f"Waived: {entry.waiver}", _MARGIN)


def has_details(places: Sequence[Place]) -> bool:
    """Whether each place needs a line of its own. If not, their line numbers are listed together."""
    return any(place.span_id or place.task_id or place.right_id or not place.line for place in places)


def whereabouts(place: Place) -> str:
    details = {"span": place.span_id, "task": place.task_id, "right id": place.right_id}
    file = f"{place.file}:{place.line}" if place.line else place.file
    return ", ".join([file, *(f"{name} {value}" for name, value in details.items() if value)])


def line_numbers(entry: Entry, limit: int) -> str:
    """As in "ledger.jsonl:3, 18, 20 and 207 more"."""
    places = entry.places[:limit]
    listed = "; ".join(
        f"{file}:{', '.join(dict.fromkeys(str(place.line) for place in alike))}"
        for file, alike in groupby(places, key=lambda place: place.file)
    )
    return listed + (f" and {entry.times - len(places):,} more" if entry.times > len(places) else "")


def wrapped(text: str, margin: str = "") -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False, break_long_words=False
    )
