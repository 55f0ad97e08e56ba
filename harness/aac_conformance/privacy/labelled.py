"""Personal values in running text, known by the words before them, as in "my member number is 5520981"."""

import re

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.privacy.words import Rarity, is_a_surname, rarity_of, words_of

_LABEL_AT_END = re.compile(r"""\b((?:[A-Za-z]+[ _-]){0,2}[A-Za-z]+)[ .:=#'"\\*]{1,6}$""")
_LINKING_WORDS = re.compile(r" (?:is|ending(?: in| with)?)(?= )")
_LABEL_LENGTH = 40


def is_a_persons_number(code: str, text: str) -> bool:
    """Whether `text` gives the code as the number of an account, a licence or the like."""
    return shapes.is_a_record_number(code) and names.names_a_persons_number(_label_of(code, text))


def people_in(text: str) -> Values:
    """The names, ids and numbers of people, in text that a program wrote."""
    numbers = [code for code in sorted(shapes.codes_in(text)) if _identifies_a_person(code, text)]
    named = [run for run in shapes.capitalised_runs_in(text) if _names_a_person(run, text)]
    return tuple(Value(Kind.IDENTITY, value) for value in (*numbers, *named))


def _identifies_a_person(code: str, text: str) -> bool:
    is_a_record_number = shapes.is_a_record_number(code)
    if code.isdecimal() and not is_a_record_number:
        return False
    label = _label_of(code, text)
    return names.names_a_person(label) or (is_a_record_number and names.names_a_persons_number(label))


def _names_a_person(run: str, text: str) -> bool:
    """Products have given names too, as "Aurora Serverless" has, so it takes a surname or a label."""
    last = words_of(run)[-1]
    if shapes.is_name(run) and is_a_surname(last):
        return True
    if not run.istitle() or rarity_of(last) is not Rarity.UNUSUAL:
        return False
    label = _label_of(run, text)
    return names.names_a_person(label) and not names.holds_an_id(label)


def _label_of(value: str, text: str) -> str:
    """The few words before the value's first mention, or nothing."""
    start = text.find(value)
    label = _LABEL_AT_END.search(_LINKING_WORDS.sub("", text[max(start - _LABEL_LENGTH, 0) : start]))
    return label[1] if label else ""
