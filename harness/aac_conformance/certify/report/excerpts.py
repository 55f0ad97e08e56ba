"""Splits a request and its reply into panes for display: one for each embedded JSON text, and one for the rest."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeGuard

from aac_conformance.certify.adapters.protocol import Batch, Reply, Request
from aac_conformance.certify.report.json_layout import Line, Stretch, folded, laid_out, mark_oddities, readable
from aac_conformance.support.pointer import is_within, resolve

# The members that hold JSON as text, or a list of such texts, and what each is called.
_SENT = {"capsule": "Capsule sent", "body": "Body sent", "value": "Value sent"}
_SENT_LISTS = {"store": "Capsule {} of {} in the store", "capsules": "Capsule {} of {} sent"}
_RETURNED = {"capsule": "Capsule returned"}
_RETURNED_LISTS = {"capsules": "Capsule {} of {} returned"}

_FRAMING = ("id", "op", "detail")
_SHOWN_OF_A_LIST = 3
_WHOLE = "as a whole"
_SPAN_OF_A_BATCH = re.compile(r"/batches/\d+/spans/\d+")
_MEMBER_EXPECTED = re.compile(r"(\w+)(?:\.(\w+)|\[(\d+)\])?: ")
_UNUSUAL_SPACE = re.compile(r"[\t\r\n]|^ | $")


class Place(NamedTuple):
    """The fields of a problem that say where it lies in the request and the reply."""

    path: str
    source: str = ""
    expected: str = ""


class Pane(NamedTuple):
    caption: str
    stretches: list[Stretch]


class Excerpt(NamedTuple):
    sent: list[Pane]
    returned: list[Pane]

    @property
    def first_mark(self) -> Stretch | None:
        marks = (part for pane in (*self.sent, *self.returned) for part in pane.stretches if part.kind == "marked")
        return next(marks, None)


def excerpt_of(request: Request, reply: Reply, places: Sequence[Place]) -> Excerpt:
    in_request = [path for place in places for path in _paths_in_request(request, place)]
    in_reply = [path for place in places for path in _paths_in_reply(reply, place)]
    too_long = [Pane("Request", [Stretch("marked", "", note="too long for a report; the command below prints it")])]
    return Excerpt(
        sent=too_long if request.keys() == {"id", "op"} else _panes(request, "Request", in_request, _SENT, _SENT_LISTS),
        returned=_panes(reply, "Reply", in_reply, _RETURNED, _RETURNED_LISTS),
    )


def _paths_in_request(request: Request, place: Place) -> list[str]:
    """Pointers into the request, as if each JSON text in it were a value."""
    if "envelope" in request:
        return ["/envelope"]
    if text_member := next((name for name in _SENT if name in request), None):
        return [f"/{text_member}{place.path}"]
    source = place.source
    if not source:
        return []
    # A vector of batches may have been sent span by span, and a vector of one span as a batch.
    if "span" in request:
        return ["/span" + _SPAN_OF_A_BATCH.sub("", source, count=1)]
    if "batches" in request and not is_within(source, "/batches"):
        return [f"/batches/0/spans/0{source}"]
    return [source]


def _paths_in_reply(reply: Reply, place: Place) -> list[str]:
    if isinstance(reply.get("capsules"), list):
        if is_within(place.path, "/capsules"):
            return [place.path]
        return [f"/capsules/0{place.path}"] if place.path and len(reply["capsules"]) == 1 else ["/capsules"]
    # The judges word a wrong answer as "member: value".
    expected = _MEMBER_EXPECTED.match(place.expected)
    member = "/" + "/".join(filter(None, expected.groups())) if expected else ""
    if reply.get("capsule") is not None:
        return ["/capsule" + (member if member == "/capsule_id" else place.path)]
    if member:
        return [f"/derived{member}" if resolve(reply, f"/derived{member}") else member]
    answers = ("refused", "error", "digest", "findings", "verdicts", "ok")
    return [f"/{name}" for name in answers if name in reply][:1]


def _panes(
    message: Mapping[str, object], caption: str, paths: list[str], texts: dict[str, str], lists: dict[str, str]
) -> list[Pane]:
    panes, rest = [], {}
    for name, value in message.items():
        if name in texts and isinstance(value, str):
            panes += _text_panes(texts[name], value, _inside(f"/{name}", paths))
        elif name in lists and isinstance(value, list) and value:
            panes += _list_panes(lists[name], value, _inside(f"/{name}", paths))
        elif name == "batches" and _are_batches(value):
            panes += _span_panes(value, paths)
        elif name not in _FRAMING:
            rest[name] = value
    if rest:
        elsewhere = [f"/{name}" for name in message if name not in rest]
        own = [path for path in paths if not any(is_within(path, member) for member in elsewhere)]
        panes.append(_value_pane(caption, rest, own))
    return panes


def _value_pane(caption: str, value: object, paths: list[str]) -> Pane:
    lines = laid_out(json.dumps(value, ensure_ascii=False), paths)
    if "" in paths and not any(line.is_marked for line in lines):
        lines[0].mark(_WHOLE)
    return Pane(caption, folded(lines))


def _are_batches(value: object) -> TypeGuard[list[Batch]]:
    """A stored report may hold anything as a request."""
    return isinstance(value, list) and all(isinstance(resolve(batch, "/spans"), list) for batch in value)


def _span_panes(batches: list[Batch], paths: list[str]) -> list[Pane]:
    spans = {}
    for number, batch in enumerate(batches):
        replayed = ", which is a backfill" if "backfill" in batch else ""
        for index, span in enumerate(batch["spans"]):
            caption = f"Span {index + 1} of {len(batch['spans'])} in batch {number + 1} of {len(batches)}{replayed}"
            spans[f"/batches/{number}/spans/{index}"] = caption, span
    return [_value_pane(*spans[member], inside) for member, inside in _chosen(list(spans), paths)]


def _chosen(members: list[str], paths: list[str]) -> list[tuple[str, list[str]]]:
    """The first few members that are at fault, or the first few if none is, each with the faulty paths inside it."""
    at_fault = [(member, inside) for member in members if (inside := _inside(member, paths))]
    return (at_fault or [(member, []) for member in members])[:_SHOWN_OF_A_LIST]


def _inside(member: str, paths: list[str]) -> list[str]:
    return [path.removeprefix(member) for path in paths if is_within(path, member)]


def _list_panes(caption: str, texts: list[str], paths: list[str]) -> list[Pane]:
    listed = {f"/{index}": (caption.format(index + 1, len(texts)), str(text)) for index, text in enumerate(texts)}
    return [pane for member, inside in _chosen(list(listed), paths) for pane in _text_panes(*listed[member], inside)]


def _text_panes(caption: str, text: str, paths: list[str]) -> list[Pane]:
    """An empty path says that the text is at fault, but not where."""
    lines = laid_out(text, paths)
    if not lines:
        return [Pane(caption, [Stretch("marked", "", note="nothing but white space" if text else "an empty text")])]
    is_unplaced = bool(paths) and not any(line.is_marked for line in lines)
    if is_unplaced:
        _mark_without_a_path(text, lines)
    panes = [Pane(caption, folded(lines))]
    if is_unplaced and _UNUSUAL_SPACE.search(text):
        panes.append(Pane("With its own white space", [Stretch("plain", readable(text))]))
    return panes


def _mark_without_a_path(text: str, lines: list[Line]) -> None:
    mark_oddities(text, lines)
    if not any(line.is_marked for line in lines):
        lines[0].mark(_WHOLE)
