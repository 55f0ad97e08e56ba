"""Experiments on producers. The suite's judges check the Capsules that come back for the changed spans."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import sha256
from itertools import groupby, islice
from typing import Any, cast

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Op, Span
from aac_conformance.certify.report.causes.groups import failures_in
from aac_conformance.certify.report.verdict import is_leak
from aac_conformance.certify.run.experiments.questions import Answer, Condition, Question, Tree
from aac_conformance.certify.run.experiments.shrinking import MANY, at, fewest, rewritten
from aac_conformance.certify.suite.examine import Examiner
from aac_conformance.certify.suite.producers.scenario import OPERATION, TOOL_NAME, Scenario
from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.support.pointer import Steps
from aac_conformance.support.schemas import violation
from aac_conformance.support.text import shorten

_BAREST: Span = {
    "name": "execute_tool issue_refund",
    "trace_id": "4bf92f3577b34da6a3ce929d0e0e4736",
    "span_id": "53995c3f42cd8ad8",
    "trace_flags": "01",
    "start_time": "2026-03-04T10:20:30.120Z",
    "end_time": "2026-03-04T10:20:30.450Z",
    "attributes": {OPERATION: "execute_tool", TOOL_NAME: "issue_refund"},
    "resource": {"service.name": "billing"},
}
_PLAIN_SETTINGS = {"policy": "assessed", "operator": "example-operator", "developer": "example-agent"}
_FREE_TEXT = ("attributes", "resource", "baggage", "name", "message", "operator", "developer")
_OWNERS = {"attributes": "the attribute ", "resource": "the resource attribute "}
_CHOICES: dict[Steps, list[Any]] = {("status", "code"): ["OK", "ERROR"], ("kind",): ["INTERNAL", "CLIENT"]}
_SPAN = 4  # The steps to a span are batches, its batch, spans, and its index.
_SALTED = slice(6, 12)


class SpanQuestion(Question):
    """Its tree is a request for `export`. A producer that speaks `produce` gets the spans one by one."""

    _is_salted = True

    def ask_as_it_was(self) -> Answer | None:
        vector = self._bare_vector.copy()
        if is_leak(self.failure.problem["requirement"], self.failure.result):
            vector["canaries"] = self.vector.get("canaries", [])
        return self._judged(vector)

    def simplified(self) -> tuple[Tree, list[Condition]]:
        tree = self.tree
        if not self.is_wrong(tree):
            # The failure may need these very ids.
            self._is_salted = False
            self._answers.clear()
            if not self.is_wrong(tree):
                return None, []
        places = [(number, span) for number, batch in enumerate(tree["batches"]) for span in batch["spans"]]

        def only(kept: list[tuple[int, Span]]) -> Tree:
            batches = groupby(kept, lambda place: place[0])
            return {**tree, "batches": [tree["batches"][n] | {"spans": [s for _, s in its]} for n, its in batches]}

        kept = fewest(places, lambda kept: bool(kept) and self.is_wrong(only(kept)))
        if len(kept) == 1:
            return only(kept), []
        fewer, tree = only(kept[:-1] if len(kept) > MANY else kept[1:]), only(kept)
        words, contrast = f"it gets {len(kept):,} spans", "it gets one span fewer"
        if len(kept) <= MANY and len(distinct := _distinct_spans(tree)) < len(kept):
            words = "it gets the same span twice" if len(kept) == 2 else f"{words}, one of them a repeat"
            # A repeat has to change together with its original.
            plain = _with_spans(tree, lambda span: _numbered_copy(_BAREST, distinct.index(span)))
            tree = plain if self.is_wrong(plain) else tree
        if self.failure.op == "export":
            if self.is_right(apart := _regrouped(tree, size=1)):
                words += " in one batch" if len(tree["batches"]) == 1 else ", not each in a batch of its own"
                if len(kept) <= MANY:
                    fewer, contrast = apart, "each is in a batch of its own"
            elif self.is_right(together := _regrouped(tree, size=len(kept))):
                words, fewer, contrast = f"{words} in separate batches", together, "they are in one batch"
            elif self.is_wrong(together):
                tree = together
        return tree, [Condition(words, fewer, contrast=contrast, topics=("several spans",))]

    def plain_trees(self, tree: Tree) -> Iterator[Tree]:
        if sum(len(batch["spans"]) for batch in tree["batches"]) > MANY:
            return
        passed = (vector["input"]["span"] for vector in self.passed if vector["id"].startswith("producer/plain/tool-"))
        distinct = _distinct_spans(tree)
        for plain in (_BAREST, *islice(passed, 1)):
            batches = [
                [_numbered_copy(plain, distinct.index(span)) for span in batch["spans"]] for batch in tree["batches"]
            ]
            yield {**_PLAIN_SETTINGS, "batches": [{"spans": spans} for spans in batches]}

    def name_of(self, steps: Steps, tree: Tree) -> str:
        if len(steps) <= _SPAN:
            name = "/".join(step for step in steps if isinstance(step, str) and step != "batches")
            return f"`{name}` of batch {int(steps[1]) + 1}" if steps[2:] and tree["batches"][1:] else f"`{name}`"
        names = [step for step in steps[_SPAN:] if isinstance(step, str)]
        owner = _OWNERS.get(names[0], "") if names[1:] else ""
        name = f"{owner}`{shorten('/'.join(names[1:] if owner else names), 80)}`"
        spans = [(n, index) for n, batch in enumerate(tree["batches"]) for index in range(len(batch["spans"]))]
        whose = f" of span {spans.index((cast(int, steps[1]), cast(int, steps[3]))) + 1}" if spans[1:] else ""
        return f"{'an item of ' * isinstance(steps[-1], int)}{name}{whose}"

    def other_values(self, steps: Steps) -> list[Any]:
        return _CHOICES.get(steps[_SPAN:], [])

    def same_member(self, steps: Steps, tree: Tree) -> list[Steps]:
        places = [
            ("batches", number, "spans", index, *steps[_SPAN:])
            for number, batch in enumerate(tree["batches"])
            for index in range(len(batch["spans"]))
        ]
        is_in_a_span = steps[2:3] == ("spans",) and len(steps) > _SPAN
        return [place for place in places if is_in_a_span and at(tree, place) == at(tree, steps)]

    def takes_any_text(self, steps: Steps) -> bool:
        return steps[-1] in _FREE_TEXT or any(step in _FREE_TEXT for step in steps[:-1])

    @cached_property
    def _bare_vector(self) -> Vector:
        """The vector without its canaries, which are not needed since the judges have already traced the leaks."""
        # Through `export`, earlier spans with the same settings are part of the same request.
        is_one_request = self.failure.op == "export" and Scenario.of(self.vector).prelude is None
        dropped = ("fresh", "canaries", "twin", *(() if is_one_request else ("before",)))
        bare = {name: value for name, value in self.vector.items() if name not in dropped}
        return cast(Vector, {**bare, "via": [cast(Op, self.failure.op)]})

    def _tree(self) -> Tree:
        return Scenario.of(self._bare_vector).request

    def _ask(self, tree: Tree) -> Answer | None:
        if not _is_well_formed(tree):
            return None
        vector = self._bare_vector.copy()
        for name in ("grow", "before", "path", "source"):
            vector.pop(name, None)  # type: ignore[misc]
        vector["op"], vector["expect"] = "export", {"sealed": self.vector["expect"].get("sealed", False)}
        vector["input"] = _salted(tree, f"{self.vector['id']} {len(self._answers)}") if self._is_salted else tree
        return self._judged(vector)

    def _judged(self, vector: Vector) -> Answer | None:
        dialogue = Examiner(self.subject.implementation, seed=0).examine(vector)
        exchanges: list[Exchange] = []
        try:
            requests = next(dialogue)
            while True:
                exchanges += [self.subject.ask(request) for request in requests]
                requests = dialogue.send(exchanges[-len(requests) :])
        except StopIteration as ended:
            result = ended.value
        shown = failures_in([result])
        if alike := [failure for failure in shown if failure.effect.kind == self.failure.effect.kind]:
            same = [failure for failure in alike if failure.effect.pattern == self.failure.effect.pattern]
            return Answer(False, Exchange(result["request"], result["reply"]), [*same, *shown]) if same else None
        # Writing no Capsule at all does not count as a right answer.
        has_written = any(exchange.reply.get("capsule") or exchange.reply.get("capsules") for exchange in exchanges)
        return Answer(True, exchanges[-1], shown) if has_written and result["outcome"] != "error" else None


def _distinct_spans(tree: Tree) -> list[Span]:
    spans = [span for batch in tree["batches"] for span in batch["spans"]]
    return [span for index, span in enumerate(spans) if span not in spans[:index]]


def _with_spans(tree: Tree, change: Callable[[Span], Span]) -> Tree:
    return {**tree, "batches": [batch | {"spans": list(map(change, batch["spans"]))} for batch in tree["batches"]]}


def _regrouped(tree: Tree, size: int) -> Tree:
    """Batches of at most this size. Live spans and backfilled ones stay apart."""
    batches = []
    for _, run in groupby(tree["batches"], lambda batch: batch.get("backfill")):
        alike = list(run)
        spans = [span for batch in alike for span in batch["spans"]]
        batches += [alike[0] | {"spans": spans[start : start + size]} for start in range(0, len(spans), size)]
    return {**tree, "batches": batches}


def _numbered_copy(span: Span, number: int) -> Span:
    """A later copy of the span, whose ids and name are unique to `number`. Number 0 is the span itself."""
    if not number:
        return span
    other: Any = span.copy()
    for name in other.keys() & ID_FIELDS:
        other[name] = "3a" + sha256(f"{name} {number}".encode()).hexdigest()[: len(other[name]) - 2]
    for name in ("start_time", "end_time"):
        other[name] = (datetime.fromisoformat(other[name][:19]) + timedelta(minutes=number)).isoformat() + "Z"
    tool = f"send_notice_{number}"
    attributes = {**span["attributes"], TOOL_NAME: tool}
    attributes.pop("gen_ai.tool.call.id", None)
    return cast(Span, other | {"name": f"execute_tool {tool}", "attributes": attributes})


def _salted(tree: Tree, salt: str) -> Tree:
    """Changes the middle digits of each id, since a producer may drop spans that it has seen before."""
    noise = sha256(salt.encode()).digest()

    def shifted(digit: str, by: int) -> str:
        alphabet = next((alphabet for alphabet in ("123456789", "abcdef") if digit in alphabet), digit)
        return alphabet[(alphabet.index(digit) + by) % len(alphabet)]

    def change(name: str | int, value: Any) -> Any:
        if name not in ID_FIELDS or not isinstance(value, str):
            return value
        return value[: _SALTED.start] + "".join(map(shifted, value[_SALTED], noise)) + value[_SALTED.stop :]

    return rewritten(tree, change)


def _is_well_formed(tree: Tree) -> bool:
    return not violation({"id": 1, "op": "export", **tree}, "protocol", "export_request")
