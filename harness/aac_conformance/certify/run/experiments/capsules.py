"""Experiments on verifiers and sealers. The reference checks each answer, and a changed Capsule gets a new id."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, cast

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.report.causes.groups import ACCEPTS, NO_ANSWER
from aac_conformance.certify.run.experiments.breaches import breaches_in
from aac_conformance.certify.run.experiments.questions import Answer, Condition, Question, Tree
from aac_conformance.certify.run.experiments.shrinking import ABSENT, at, fewest, put, rewritten, threshold
from aac_conformance.certify.suite.oracle import verify_vector
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import bundled_vectors, for_base
from aac_conformance.profile.block import BLOCK_NAME, NESTED_PATH
from aac_conformance.profile.canonical import derive_id, parse_loosely, utf8
from aac_conformance.profile.findings import Refused
from aac_conformance.support.pointer import Steps, steps_of
from aac_conformance.support.text import plural, quote, shorten

_TEXT_OF_OP = {"verify": "capsule", "verify_block": "capsule", "seal": "body", "digest": "value"}
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[ \t\r\n]+|[^" \t\r\n{}\[\],:]+|.', re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4}){1,2}|\\/")
_SHALLOW = 8
_LONG = 2000
_PIECE = 1000
_PLAIN_TREES = 4
_NESTED = tuple(steps_of(NESTED_PATH))


class CapsuleQuestion(Question):
    """A failing request to a verifier or sealer. Envelopes and ledgers can be re-sent, but not varied."""

    def ask_as_it_was(self) -> Answer | None:
        request = self.failure.result["request"]
        # A report keeps only the op of a very long request.
        return self._ask_with(request, is_changed=False) if request.keys() - {"id", "op"} else None

    def simplified(self) -> tuple[Tree, list[Condition]]:
        tree = self.tree
        if self.is_right(tree):
            as_it_was = self.ask_as_it_was()
            return None, self._spelling() if as_it_was and not as_it_was.is_right else []
        if not self.is_wrong(tree):
            return None, []
        if too_long := self._too_long():
            return too_long
        conditions: list[Condition] = []
        # Remove `signature` and `key_id` first: the signature would not hold once the Capsule is changed.
        tree = self._try(tree, conditions, "it has a `signature`", self._unsigned)
        if conditions:
            return tree, [conditions[-1]._replace(is_enough=True)]
        tree = self._try(tree, conditions, "its block is under `compute_attestation`", self._with_block_on_top)
        tree = self._with_least_store(tree, conditions)
        if self.failure.member == "ok" and self.is_wrong(self._with_plain_fault(tree)):
            tree = self._try(tree, conditions, "its block is faulty", self._without_block)
            if conditions:
                return tree, [conditions[-1]._replace(is_enough=True)]
        tree = self._try(tree, conditions, "its members are not in sorted order", _sorted)
        if self.is_right(shallow := _cut(tree, _SHALLOW)):
            depth = threshold(_SHALLOW, len(str(tree)), lambda depth: self.is_wrong(_cut(tree, depth)))
            words, contrast = f"it nests {depth - 1} levels deep", f"it nests {depth - 2} levels deep"
            cure = partial(_cut, levels=depth - 1)
            return _cut(tree, depth), [Condition(words, cure(tree), cure, contrast, ("depth",), is_enough=True)]
        return (shallow if self.is_wrong(shallow) else tree), conditions

    def plain_trees(self, tree: Tree) -> Iterator[Tree]:
        """The shortest valid inputs that passed, and then those that are most like this one."""
        plain = self._plain_values[:1]
        here = at(tree, (self._text,))
        if isinstance(here, dict):
            objects = [value for value in self._plain_values if isinstance(value, dict)]
            plain += sorted(objects, key=lambda value: len(value.keys() ^ here.keys()))[:_PLAIN_TREES]
        for value in plain:
            if isinstance(here, dict) and isinstance(value, dict):
                value = put(value, ("capsule_id",), at(here, ("capsule_id",)))
            yield {**tree, self._text: value}

    def other_values(self, steps: Steps) -> list[Any]:
        found = (at(value, steps[1:]) for value in self._plain_values)
        return list(dict.fromkeys(value for value in found if isinstance(value, (str, int))))[:_PLAIN_TREES]

    def name_of(self, steps: Steps, tree: Tree) -> str:
        names = [step for step in steps[1:] if isinstance(step, str)]
        if not names:
            return "the value" if len(steps) == 1 else "an item"
        owner = "an item of " if isinstance(steps[-1], int) else ""
        if BLOCK_NAME in names[:-1]:
            owner, names = f"{owner}the block's ", names[names.index(BLOCK_NAME) + 1 :]
        return f"{owner}`{shorten('/'.join(names), 80)}`"

    @property
    def _text(self) -> str:
        return _TEXT_OF_OP.get(self.failure.op, "")

    @cached_property
    def _plain_values(self) -> list[Any]:
        """The valid inputs of this op that passed, shortest first. If none did, those of the whole suite."""
        return self._valid_values(self.passed) or self._valid_values(for_base(bundled_vectors(), self.subject.base))

    def _valid_values(self, vectors: Sequence[Vector]) -> list[Any]:
        texts = [
            text
            for vector in vectors
            if vector["level"] == "must" and _is_valid(vector["expect"], needs_block=self.failure.member == "otel")
            if vector["op"] == self.failure.result["op"] and (text := at(vector["input"], (self._text,))) is not ABSENT
        ]
        return [json.loads(text) for text in sorted(texts, key=len) if len(text) < 2**12]

    def _tree(self) -> Tree:
        request: Any = self.failure.result["request"]
        if self._text not in request or not self._can_be_checked:
            return None
        tree = {**request, self._text: json.loads(request[self._text])}
        # Too deep a tree raises here, and not in the middle of an experiment.
        return rewritten(rewritten(tree, lambda _, value: value), lambda _, value: value)

    @property
    def _can_be_checked(self) -> bool:
        return bool(self.failure.member) or self.failure.effect.kind == NO_ANSWER

    @cached_property
    def _has_its_id(self) -> bool:
        return self._text == "capsule" and sealed(self.tree["capsule"]) == self.tree["capsule"]

    def _request(self, tree: Tree) -> Request:
        value = sealed(tree[self._text]) if self._has_its_id else tree[self._text]
        return cast(Request, {**tree, self._text: json.dumps(value, ensure_ascii=False, separators=(",", ":"))})

    def _ask(self, tree: Tree) -> Answer | None:
        if self._text not in tree:
            return None
        request = self._request(tree)
        # JSON's escapes are the only way to send a lone surrogate.
        text = cast(dict[str, str], request)[self._text].encode(errors="backslashreplace").decode()
        return self._ask_with(cast(Request, {**request, self._text: text}))

    def _ask_with(self, request: Request, *, is_changed: bool = True) -> Answer | None:
        if self.failure.effect.kind == NO_ANSWER:
            exchange = self.subject.ask(request)
            return Answer(not exchange.fault, exchange)
        member = self.failure.member
        right = _answer_in(self._reference(request), member)
        if not self._can_be_checked or (is_changed and not self._asks_the_same(request, right)):
            return None
        exchange = self.subject.ask(request)
        # A verifier's other answers mean nothing once it has failed the Capsule.
        if exchange.fault or (member not in ("ok", "verdicts") and exchange.reply.get("ok") is False):
            return None
        if _answer_in(exchange.reply, member) == right:
            return Answer(True, exchange)
        return (
            Answer(False, exchange)
            if not is_changed or self._tolerance(request) in ("", self._original_tolerance)
            else None
        )

    def _asks_the_same(self, request: Request, right: object) -> bool:
        """Whether the changed request is still valid, or still breaks the same rules, as the original did."""
        original = self.failure.result["request"]
        if self.failure.effect.kind == ACCEPTS:
            of_block = self.failure.member == "otel"
            was, now = (breaches_in(one, self.subject.base, of_block=of_block) for one in (original, request))
            # If no id can be derived, we cannot reseal it, and any change would add a wrong id as a second fault.
            has_id = self.failure.op == "verify_block" or bool(self._reference(request).get("capsule_id"))
            return was == now and has_id
        reply = self._reference(request)
        is_valid = reply.get("ok", True) and "refused" not in reply
        return is_valid and (self.failure.member != "otel" or right == self._original_reference_reply["otel"])

    def _tolerance(self, request: Request) -> str:
        """The requirement, if any, by which a verifier may lawfully answer otherwise than the reference."""
        if self._text != "capsule":
            return ""
        vector = verify_vector("", request["capsule"], request.get("store"), self.subject.base)
        return vector["requirement"] if {"ok", self.failure.member} & vector.get("tolerate", {}).keys() else ""

    @cached_property
    def _original_tolerance(self) -> str:
        return self._tolerance(self.failure.result["request"])

    @cached_property
    def _original_reference_reply(self) -> Reply:
        return self._reference(self.failure.result["request"])

    def _reference(self, request: Request) -> Reply:
        reference = Reference()
        reference.base = self.subject.base
        return cast(Reply, getattr(reference, self.failure.op)(request))

    def _spelling(self) -> list[Condition]:
        """Finds the token whose spelling causes the failure, when the plainly spelled text is answered rightly."""
        request: Any = self.failure.result["request"]
        tokens = _TOKEN.findall(request[self._text])
        plain = [json.dumps(json.loads(t), ensure_ascii=False) if t[0] in '"-0123456789' else t.strip() for t in tokens]

        def is_wrong(kept: list[int], spelt: str = "") -> bool:
            as_it_was = {index: spelt or tokens[index] for index in kept}
            text = "".join(as_it_was.get(index, token) for index, token in enumerate(plain))
            answer = self._ask_with(cast(Request, {**request, self._text: text}))
            return answer is not None and not answer.is_right

        kept = fewest([index for index, token in enumerate(tokens) if token != plain[index]], is_wrong)
        if len(kept) != 1:
            words = "its text is not in the plainest spelling"
        elif (token := tokens[kept[0]]).isspace():
            place = {0: "before the value", len(tokens) - 1: "after the value"}.get(kept[0], "between two tokens")
            space = next((space for space in dict.fromkeys(token) if is_wrong(kept, space)), token)
            words = f"its text has the white space {shorten(quote(space), 24)} {place}"
        elif escape := _ESCAPE.search(token):
            words = f"its text has the escape `{escape[0]}`"
        else:
            words = f"its text has `{shorten(token, 40)}`"
        contrast = "the same value is written with no needless escape or white space"
        return [Condition(words, self.tree, contrast=contrast, topics=("spelling",))]

    def _with_least_store(self, tree: Tree, conditions: list[Condition]) -> Tree:
        if "store" not in tree:
            return tree
        store = fewest(tree["store"], lambda kept: self.is_wrong({**tree, "store": kept}))
        words = f"the store holds {plural(len(store), 'Capsule')}" if store else "the store is empty"
        parent = at(tree, ("capsule", "chain", "parent_capsule_id"))
        ids = [(parse_loosely(utf8(text)) or {}).get("capsule_id") for text in store]
        if parent in ids:
            words += f", of which its parent is number {ids.index(parent) + 1}" if store[1:] else ", its parent"
        tree = {**tree, "store": store}
        if store[1:] and parent in ids and self.is_right(alone := {**tree, "store": [store[ids.index(parent)]]}):
            conditions.append(Condition(words, alone, contrast="it holds the parent alone", topics=("store",)))
            return tree
        return self._try(tree, conditions, words, lambda tree: put(tree, ("store",), ABSENT), "there is no store")

    def _too_long(self) -> tuple[Tree, list[Condition]] | None:
        """If a plain input padded to the same length also fails, finds the length at which failures start."""
        length = len(str(at(self._request(self.tree), (self._text,))))
        plain = next(self.plain_trees(self.tree), None)
        if length < _LONG or plain is None or not isinstance(plain[self._text], dict) or not self.is_right(plain):
            return None

        def padded(size: int) -> Tree:
            pieces = ["x" * _PIECE] * (size // _PIECE) + ["x" * (size % _PIECE)]
            return put(plain, (self._text, "com.example.padding"), pieces)

        if not self.is_wrong(padded(length)) or not self.is_right(padded(0)):
            return None
        size = threshold(0, length, lambda size: self.is_wrong(padded(size)))
        wrong, right = (len(str(at(self._request(padded(n)), (self._text,)))) for n in (size, size - 1))
        words, contrast = f"its text is as long as {wrong:,} characters", f"it has {right:,}"
        cure = partial(rewritten, change=lambda _, value: value[:64] if isinstance(value, str) else value)
        return padded(size), [Condition(words, padded(size - 1), cure, contrast, ("length",), is_enough=True)]

    def _with_plain_fault(self, tree: Tree) -> Tree:
        """Swaps in another faulty block, to learn whether any faulty block causes the failure or only this one."""
        faulty = {"trace_id": "not-an-id", "span_id": "not-an-id"}
        return rewritten(tree, lambda name, value: faulty if name == BLOCK_NAME else value)

    def _unsigned(self, tree: Tree) -> Tree:
        for name in ("signature", "key_id") if at(tree, (self._text, "signature")) is not ABSENT else ():
            tree = put(tree, (self._text, name), ABSENT)
        return tree

    def _with_block_on_top(self, tree: Tree) -> Tree:
        nested, top = (self._text, *_NESTED), (self._text, BLOCK_NAME)
        if at(tree, nested) is ABSENT or at(tree, top) is not ABSENT:
            return tree
        return put(put(tree, nested, ABSENT), top, at(tree, nested))

    def _without_block(self, tree: Tree) -> Tree:
        if "capsule" not in tree or Reference().verify_block(self._request(tree))["otel"] != "refused":
            return tree
        return rewritten(tree, lambda name, value: ABSENT if name == BLOCK_NAME else value)


def _is_valid(expect: Any, *, needs_block: bool) -> bool:
    is_accepted = bool(expect.get("ok") or expect.get("sealed") or expect.get("digest"))
    return is_accepted and (expect.get("otel") == "accepted" if needs_block else expect.get("otel") != "refused")


def sealed(capsule: Any) -> Any:
    with suppress(Refused, ValueError):
        return {**capsule, "capsule_id": derive_id(capsule)} if isinstance(capsule, dict) else capsule
    return capsule


def _answer_in(reply: Any, member: str) -> object:
    if member == "ok" and "ok" not in reply:
        return reply.get("capsule") is not None or reply.get("digest") is not None
    if member == "capsule_id" and reply.get("capsule"):
        return (parse_loosely(utf8(reply["capsule"])) or {}).get(member)
    if member == "recomputed id":
        return sealed(parse_loosely(utf8(reply.get("capsule") or "")) or {}).get("capsule_id")
    return reply.get(member, (reply.get("derived") or {}).get(member))


def _sorted(tree: Tree) -> Tree:
    return json.loads(json.dumps(tree, sort_keys=True))


def _cut(tree: Tree, levels: int) -> Tree:
    """The tree with every object or array deeper than `levels` replaced by "x"."""
    if not isinstance(tree, (dict, list)):
        return tree
    if not levels:
        return "x"
    if isinstance(tree, list):
        return [_cut(item, levels - 1) for item in tree]
    return {name: _cut(value, levels - 1) for name, value in tree.items()}
