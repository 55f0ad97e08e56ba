"""Finds and describes a trigger: the smallest difference between a passing input and a failing one."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from aac_conformance.certify.report.causes.groups import listed, split_by
from aac_conformance.certify.report.records import Trial
from aac_conformance.certify.run.experiments.questions import Answer, Condition, Cure, Question, Tree
from aac_conformance.certify.run.experiments.shrinking import (
    ABSENT,
    MANY,
    at,
    differences,
    fewest,
    is_same,
    put,
    rewritten,
    threshold,
    toward,
)
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.support.pointer import Steps, pointer
from aac_conformance.support.text import plural, quote, shorten

_HEX_DIGITS = "0123456789abcdef"
_HEX = re.compile("[0-9a-f]{2,}")
_PLAIN_HEX = "5c3f42cd8ad8" * 11
_PLAIN_TEXT = re.compile(r"[\w ./:@-]*", re.ASCII)
_FLAGS = ("00", "01", "02", "03", "ff")
_LONGEST_VALUE = 48
_MOST_DIFFERENCES = 20
_MOST_CONDITIONS = 4
# Steps that only lead to a span or a Capsule, and so tell no trigger from another.
_FRAMING = ("batches", "spans", "attributes", "capsule", "body", "value", BLOCK_NAME)


class Trigger(NamedTuple):
    question: Question
    conditions: list[Condition]  # Empty if even the plainest input is answered wrongly.
    wrong: Answer
    right: Answer | None
    tree: Tree  # The input that is answered wrongly.
    is_plain: bool = False  # It shrank all the way to the plainest input.

    @property
    def words(self) -> str:
        clauses = [condition.words for condition in self.conditions]
        if clauses[:1] == ["it gets 2 spans"] and any(clause.startswith("two spans") for clause in clauses):
            del clauses[0]
        return listed(clauses)

    @property
    def topics(self) -> set[str]:
        return {topic for condition in self.conditions for topic in condition.topics}

    @property
    def observation(self) -> str:
        last = self.conditions[-1]
        contrast = f"when {last.contrast}" if last.contrast else "without that"
        if self.right is None:
            return f"It answers wrongly when {self.words}."
        return f"It answers wrongly when {self.words}, and rightly {contrast}."

    @property
    def trials(self) -> list[Trial]:
        steps = self.conditions[-1].steps if self.conditions else ()
        marked = (self.wrong.shown[0] if self.wrong.shown else self.question.failure).problem.copy()
        if self.question.failure.is_produced:
            marked["source"] = pointer(steps) or marked["source"]
        elif steps:
            marked["path"] = pointer(steps[1:])
        trials = self.wrong.as_trials("The plainest request that it gets wrong", marked)
        if trials and self.right:
            trials += self.right.as_trials("The same with one change", marked)
        return trials


def isolate(question: Question) -> Trigger | None:
    if question.tree is None:
        return None
    tree, conditions = question.simplified()
    if tree is None:
        wrong = question.ask_as_it_was() if conditions else None
        return wrong and Trigger(question, conditions, wrong, question.ask(question.tree), None)
    plains = list(question.plain_trees(tree))
    is_settled = any(condition.is_enough for condition in conditions)
    found: list[Condition] = []
    is_plain = False
    if plains and not is_settled:
        # Shrink towards a plain input that does not fail itself; otherwise no difference would seem to matter.
        plain = next((plain for plain in plains if not question.is_wrong(plain)), plains[0])
        for _ in range(2):  # Some members can go only after others have.
            tree = toward(tree, plain, question.is_wrong)
        tree, found = _conditions(question, tree, plain)
        conditions = [_reapplied_to(tree, condition) for condition in conditions]
        is_plain = tree == plain and not conditions
    conditions = [*conditions, *found]
    wrong = question.ask(tree)
    right = question.ask(conditions[-1].cured) if conditions else None
    return wrong and Trigger(question, conditions, wrong, right if right and right.is_right else None, tree, is_plain)


def _reapplied_to(tree: Tree, condition: Condition) -> Condition:
    return condition._replace(cured=condition.cure(tree)) if condition.cure else condition


def _conditions(question: Question, tree: Tree, plain: Tree) -> tuple[Tree, list[Condition]]:
    """A condition for each remaining difference that the failure needs, and the tree with those values shrunk."""
    places = list(islice(differences(tree, plain), _MOST_DIFFERENCES))
    shared = list(_shared_values(question, tree, plain, places))
    conditions = [_joined(shared)] if shared else []
    for steps in places:
        if not any(is_same(at(tree, steps), at(tree, condition.steps)) for condition in shared):
            tree, condition = _Difference(question, tree, plain, steps).described()
            if condition and condition.words not in (other.words for other in conditions):
                conditions.append(condition)
    if not conditions and places and question.is_right(plain):
        # These depend on each other, so that none can be changed alone.
        words = listed((f"{question.name_of(steps, tree)} is {_shown(at(tree, steps))}" for steps in places), 3)
        topics = tuple(topic for steps in places for topic in topics_of(steps))
        conditions = [Condition(words, plain, contrast="these are as in a plainer input", topics=topics)]
    conditions = [one for one in conditions if not any(_is_inside(other.steps, one.steps) for other in conditions)]
    # Where a value matters, it says more than that a member is there.
    conditions.sort(key=lambda condition: not condition.words.endswith(" is there"))
    return tree, conditions[-_MOST_CONDITIONS:]


def _joined(shared: list[Condition]) -> Condition:
    topics = tuple(topic for condition in shared for topic in condition.topics)
    return shared[0]._replace(words=listed(condition.words for condition in shared), topics=topics)


def _is_inside(steps: Steps, outer: Steps) -> bool:
    return len(steps) > len(outer) > 0 and steps[: len(outer)] == outer


def _shared_values(question: Question, tree: Tree, plain: Tree, places: list[Steps]) -> Iterator[Condition]:
    """Where two places hold one value, it may be only their being equal that matters."""
    texts = [steps for steps in places if isinstance(at(tree, steps), str)]
    # Include equal values in other spans, even where those do not differ from the plain input.
    texts = list(dict.fromkeys([*(twin for steps in texts for twin in question.same_member(steps, tree)), *texts]))
    for value, (first, *others) in split_by(texts, lambda steps: str(at(tree, steps))).items():
        if not others:
            continue
        another = _PLAIN_HEX[: len(value)] if _HEX.fullmatch(value) else at(plain, others[0])
        another = "x" if another is ABSENT else another
        cured, both = put(tree, others[0], another), put(tree, first, another)
        for steps in others:
            both = put(both, steps, another)
        if question.is_right(cured) and question.is_wrong(both):
            one, other = question.name_of(first, tree), question.name_of(others[0], tree)
            name = one.partition(" of span ")[0]
            words = (
                f"two spans have the same {name}" if other.startswith(f"{name} of span ") else f"{other} equals {one}"
            )
            words = words.replace("the same the ", "the same ")
            yield Condition(words, cured, contrast="they differ", topics=topics_of(first), steps=others[0])


class _Difference:
    """One place at which an input that is answered wrongly differs from a plain one."""

    def __init__(self, question: Question, tree: Tree, plain: Tree, steps: Steps) -> None:
        self.question, self.tree, self.plain, self.steps = question, tree, plain, steps
        self.value = at(tree, steps)

    def described(self) -> tuple[Tree, Condition | None]:
        good = next((value for value in self._other_values() if self.question.is_right(self._with(value))), ABSENT)
        if good is ABSENT:
            return self.tree, self._odd_name() or self._presence()
        name = self.question.name_of(self.steps, self.tree)
        value, said, good, is_alike = self._narrowed(good)
        last, kind = self.steps[-1], _kind_of(value)

        def change(member: str | int, found: Any) -> Any:
            if member == last and is_alike(found):
                return good
            return "x" if kind and _kind_of(found) == kind else found

        cure: Cure = (
            (lambda tree: put(tree, self.steps, good) if isinstance(at(tree, self.steps[:-1]), dict) else tree)
            if value is ABSENT
            else (lambda tree: rewritten(tree, change))
        )
        # The same limit, or the same refusal of made-up values, in two places is likely one piece of code.
        topics = (*topics_of(self.steps), kind, said.rpartition(" or ")[2], "integer" if type(value) is int else "")
        contrast = f"{name} is {_shown(good)}"
        return self._with(value), Condition(f"{name} {said}", self._with(good), cure, contrast, topics, self.steps)

    def _with(self, value: Any) -> Tree:
        return put(self.tree, self.steps, value)

    def _is_wrong_with(self, value: Any) -> bool:
        return self.question.is_wrong(self._with(value))

    def _other_values(self) -> Iterator[Any]:
        value = self.value
        others = [at(self.plain, self.steps), *self.question.other_values(self.steps)]
        if isinstance(value, str) and _HEX.fullmatch(value):
            others.insert(0, _PLAIN_HEX[: len(value)] if len(value) > 2 else "01")
        if type(value) in (int, float):
            others.append(1 if type(value) is int else 0.5)
        if self.question.takes_any_text(self.steps):
            others.append("x")
        if isinstance(value, (dict, list)) and len(value) > MANY:
            others.insert(0, value[:-1] if isinstance(value, list) else dict(list(value.items())[:-1]))
        others.sort(key=lambda other: type(other) is not type(value))
        return (other for other in others if other is not ABSENT and not is_same(other, value))

    def _odd_name(self) -> Condition | None:
        odd = [
            character for step in self.steps if isinstance(step, str) for character in step if not character.isascii()
        ]
        if not odd or not self.question.is_right(cured := _with_ascii_names(self.tree)):
            return None

        def is_wrong_with(character: str) -> bool:
            return self.question.is_wrong(_renamed(self.tree, lambda name: name.replace(odd[0], character)))

        words = f"a member's name holds {_character(odd[0], is_wrong_with)}"
        return Condition(words, cured, _with_ascii_names, "the names are ASCII", ("odd text",), self.steps)

    def _presence(self) -> Condition | None:
        """For when no other value fixes the answer: tries removing the member, then each member that contains it."""
        for length in range(len(self.steps), 0, -1):
            steps = self.steps[:length]
            if at(self.plain, steps) is not ABSENT:
                return None
            if self.question.is_right(cured := put(self.tree, steps, ABSENT)):
                name, value = self.question.name_of(steps, self.tree), at(self.tree, steps)
                # A value that has a fixed form, or that no other can replace, may still be the trigger.
                is_any = steps == self.steps and any(map(self._is_wrong_with, self._other_values()))
                is_any |= steps[-1] == "backfill"
                words = f"{name} is there" if is_any else f"{name} is {_shown(value)}"
                last = steps[-1]
                if isinstance(last, int) and isinstance(value, dict) and len(at(self.tree, steps[:-1])) > 1:
                    items = self.question.name_of(steps[:-1], self.tree)
                    words = f"another item comes {'first' if last == 0 else 'later'} in {items}"

                def cure(tree: Tree, last: str | int = last) -> Tree:
                    return rewritten(tree, lambda member, found: ABSENT if member == last else found)

                topics = (*topics_of(steps), "presence")
                return Condition(words, cured, cure if isinstance(last, str) else None, "", topics, steps)
        return None

    def _narrowed(self, good: Any) -> tuple[Any, str, Any, Callable[[Any], bool]]:
        """The plainest wrong value, words for it, the nearest right one, and a test for values that may be like it."""
        value = self.value
        if type(value) is int and type(good) is int:
            edge = threshold(good, value, self._is_wrong_with)
            beside = edge - 1 if edge > good else edge + 1
            if self.question.is_right(self._with(beside)):
                return edge, f"is as {'large' if edge > good else 'low'} as {edge}", beside, lambda _: True
        elif isinstance(value, str) and isinstance(good, str):
            if len(value) == len(good) > 2 and _HEX.fullmatch(value) and _HEX.fullmatch(good):
                return *self._narrowed_hex(good), lambda found: isinstance(found, str) and len(found) == len(value)
            if self.steps[-1] == "trace_flags":
                wrong = [quote(flags) for flags in sorted({value, *_FLAGS}) if self._is_wrong_with(flags)]
                return value, f"is {listed(wrong, joined_by='or')}", good, lambda _: True
            if value and self.question.takes_any_text(self.steps):
                return *self._narrowed_text(good), lambda _: True
        kind = {float: "a float, such as ", bool: "a boolean, such as "}.get(type(value), "")
        is_any = kind and self._is_wrong_with(0.25 if type(value) is float else not value)
        return value, f"is {kind if is_any else ''}{_shown(value)}", good, lambda _: True

    def _narrowed_hex(self, good: str) -> tuple[str, str, str]:
        def mixed(positions: list[int], base: str = good) -> str:
            return "".join(self.value[index] if index in positions else digit for index, digit in enumerate(base))

        if self.value.isdigit() and all(self._is_wrong_with((digits * 32)[: len(good)]) for digits in ("12", "739")):
            return self.value, "has only decimal digits", good
        kept = fewest(range(len(good)), lambda positions: self._is_wrong_with(mixed(positions)))
        value = mixed(kept)
        # Unless the same digits also make other ids fail, the match was a coincidence: report the whole id.
        others = (_PLAIN_HEX[start : start + len(good)] for start in (1, 2))
        if not all(self._is_wrong_with(mixed(kept, other)) for other in others):
            return self.value, f"is {_shown(self.value)}", good
        if len(kept) == 1:
            [index] = kept
            wrong = [d for d in _HEX_DIGITS if self._is_wrong_with(value[:index] + d + value[index + 1 :])]
            where = {0: "starts with", len(good) - 1: "ends with"}.get(index, f"has, as digit {index + 1},")
            return value, f"{where} {listed(wrong, joined_by='or')}", good
        if kept == list(range(len(kept))) and len(kept) < len(good):
            return value, f'starts with "{value[: len(kept)]}"', good
        return self.value, f"is {_shown(self.value)}", good

    def _narrowed_text(self, good: str) -> tuple[str, str, str]:
        value = "".join(fewest(self.value, lambda kept: bool(kept) and self._is_wrong_with("".join(kept))))
        if len(value) > MANY and self._is_wrong_with("x" * len(value)) and not self._is_wrong_with("x"):
            length = threshold(1, len(value), lambda length: self._is_wrong_with("x" * length))
            if self.question.is_right(self._with(shorter := "x" * (length - 1))):
                return "x" * length, f"is {length:,} characters long", shorter
        if len(value) == 1 and not (value.isascii() and value.isalnum()) and not self._is_wrong_with("x"):
            places = {"holds": f"x{value}x", "starts with": f"{value}x", "ends with": f"x{value}", "is": value}
            where = next(words for words, text in places.items() if self._is_wrong_with(text))
            return value, f"{where} {_character(value, self._is_wrong_with)}", good
        if self._is_wrong_with("x"):
            return self.value, f'is {_shown(self.value)} or "x"', good
        value = self.value if _PLAIN_TEXT.fullmatch(self.value) and len(self.value) <= _LONGEST_VALUE else value
        return value, f"is {_shown(value)}", good


def _renamed(tree: Tree, rename: Callable[[str], str]) -> Tree:
    def change(_: object, value: Any) -> Any:
        return {rename(name): member for name, member in value.items()} if isinstance(value, dict) else value

    return rewritten(tree, change)


def _with_ascii_names(tree: Tree) -> Tree:
    return _renamed(tree, lambda name: "".join(one if one.isascii() else f"u{ord(one):x}" for one in name))


def _character(character: str, is_wrong: Callable[[str], bool]) -> str:
    named = f"{quote(character)} (U+{ord(character):04X})"
    if not character.isascii() and all(map(is_wrong, "é中😀")):
        return f"a non-ASCII character, such as {named}"
    if character.isspace() and all(map(is_wrong, " \t\n")):
        return f"white space, such as {named}"
    if ord(character) > 0xFFFF and all(map(is_wrong, "😀𝄞")):
        return f"a character beyond U+FFFF, such as {named}"
    return f"the character {named}"


def _kind_of(value: Any) -> str:
    """An unusual kind of value, which may be a trigger wherever it stands."""
    if isinstance(value, str):
        return "empty" if not value else "" if value.isascii() and value.isprintable() else "odd text"
    if isinstance(value, (dict, list)):
        return "" if value else "empty"
    if type(value) is int:
        return "large or negative" if not 0 <= value < 2**31 else ""
    return "" if value is ABSENT else type(value).__name__


def topics_of(steps: Steps) -> tuple[str, ...]:
    names = [step for step in steps if isinstance(step, str) and step not in _FRAMING]
    # Ids, times and digests are each handled by one piece of code.
    return (*names[:1], *(re.split("[_.]", name)[-1] for name in names[-1:]))


def _shown(value: Any) -> str:
    if value is ABSENT:
        return "absent"
    if isinstance(value, (dict, list)) and len(value) > MANY:
        return (
            f"an array of {plural(len(value), 'item')}"
            if isinstance(value, list)
            else f"an object of {len(value):,} members"
        )
    if isinstance(value, str) and len(value) > 2 * _LONGEST_VALUE:
        return f"{len(value):,} characters long"
    return shorten(quote(value), 2 * _LONGEST_VALUE)
