"""The shape of a text: a placeholder, a label, a name, a code, a date, prose, or a structure written as text."""

import ast
import re
import warnings
from contextlib import suppress
from datetime import date
from typing import Any, Literal

import msgspec

from aac_conformance.privacy.words import UNSPACED_SCRIPTS, Rarity, are_stock, is_a_given_name, rarity_of, words_of

_PROSE_WORDS = 4
_MAX_LABEL_LENGTH = 128
_MAX_NAME_WORDS = 4
_MAX_SETTING_LENGTH = 48
_MIN_CODE_LENGTH = 4
_MAX_REPR_LENGTH = 2**20
_MIN_BLOB_LENGTH = 8192

_WITHHELD = r"(?:redacted|masked|removed|omitted|filtered|scrubbed|hidden|suppressed|elided|withheld|truncated)"
_NOT_KEPT = r"not[ _](?:recorded|captured|logged|shown|available|included|serializable|specified)|disabled"
_PLACEHOLDER = re.compile(
    # As in "[Scrubbed due to 'auth']", "<content not recorded>" and "[REDACTED_EMAIL]".
    rf"(?:[\[<(]|__|\*\*)(?:\w+[ _:]+){{0,3}}(?:{_WITHHELD}|{_NOT_KEPT})[\w '\":.,=()-]{{0,80}}(?:[\]>)]|__|\*\*)"
    # What stands for a value in a template, a statement or a repr, and what is left of a masked one.
    r"|<[\w.]+(?: object at 0x[0-9a-f]+)?>|\$\d{1,2}|\$?\{\{? ?\w+ ?\}\}?|%s|[\w-]{0,8}\*{3,}\w{0,4}"
    rf"|(?!.*[0-9@])(?:[\W_]*(?:(?:{_WITHHELD}|none|null|undefined|not[ _]?given|n/a|x{{3,}})[\W_]*)?"
    rf"|{_WITHHELD}[ _-]by[ _-][\w-]+|(?:content|message|value|text|data|input|output|prompt)[ _]{_WITHHELD})",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"(?:s3|gs|gcs|az|abfss?|file|memory|blob)://[^\s?@]+|@@@\w+:\S+@@@|(?:sha\d+[:-])?[0-9a-f]{32,128}"
)
_NATURAL_WORD = re.compile(r"[(\"'“‘¿¡*]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"'”’.,;:!?*]*")  # noqa: RUF001
_UNSPACED_RUN = re.compile(f"[{UNSPACED_SCRIPTS}]{{8}}")
_SPEAKER = re.compile(r"\b(?:I(?![/.])|[Mm]y|me)\b|\w\?(?:\s|$)|^Please (?!use|set|see|install|upgrade|try)")
_BLOB = re.compile(rf"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{{256}})[A-Za-z0-9+/]{{{_MIN_BLOB_LENGTH},}}")
_REPR_START = re.compile(r"[\[({]+\s*['\"]")

_CAPITALISED = r"[A-ZÀ-ÞĀ-ſΑ-ΩЁ-Я](?<!\w.)[^\W\d_]*(?:['’-](?!s\b)[^\W\d_]+)*(?!\w)"  # noqa: RUF001
_CAPITALISED_RUN = re.compile(rf"{_CAPITALISED}(?:(?: (?:van|von|de[nr]?|d[aiou]|dos|al|bin|la))*[ +]{_CAPITALISED})*")
_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\w(?:[\w./-]*\w)?")
_SERIAL = re.compile(r"(?<!\d)(?!20[1-3]\d(?!\d))\d{3,}|\d[A-Za-z]+\d")  # Three digits that are no year, or as in 4P9.
_RECORD_NUMBER = re.compile(r"(?!\d+000$)(?:[\w/-]{5,40}|[A-Z\d][A-Z\d /-]{5,40})")
_YEAR = re.compile(r"(?<!\d)20[1-3]\d(?:-\d\d){0,2}(?!\d)")
_SCRAMBLED_CASE = re.compile(r"[a-z][A-Z]{1,2}[a-z]?[A-Z][a-z]?(?![a-z])|-\w*(?:[a-z\d][A-Z]|[A-Z]{2}[a-z])")
_SLUG = re.compile(r"[a-z\d]+(?:[_./:@-][a-z\d]+)+|[A-Z]+(?:[_.-][A-Z]+)+(?:[_-]V?\d)?|[a-z]+(?:[A-Z][a-z]{2,})+")

_FILE_TYPE = re.compile(r"[_/-]\w+\.(?!com|org|net)[a-z]{3,4}$")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DATE = re.compile(
    r"(?<![\d.])(?:(?P<y>\d{4})[-/.]?(?P<m>\d\d?)[-/.]?(?P<d>\d\d?)(?<=[\d/.-]{8})"
    r"|(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{4}|\d\d)"
    rf"|(?P<day>\d\d?)(?:st|nd|rd|th)?[ .-]*(?:of |de )?(?P<month>{_MONTH})[ .,-]*(?:de )?(?P<year>\d{{4}}|\d\d)"
    rf"|\b(?P<month2>{_MONTH})[ .]+(?P<day2>\d\d?)(?:st|nd|rd|th)?[ ,]+(?P<year2>\d{{4}}))(?!\.?\d)",
    re.IGNORECASE,
)
_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])
_REGION = r"(?i:(?:north|south)?(?:east|west)?(?:ern)?|central|europe|asia|america|pacific|africa|[a-z]{2}|\d\d?)"
_SETTING = re.compile(
    r"20[2-9]\d-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?|(?P<constant>[A-Z]{3,5}(?: [A-Z\d]{1,5})?)"
    r"|\d{1,3}(?:-\d\d?)? (?:business |working )?(?:hours|days|weeks)"
    rf"|(?=.{{6}}){_REGION}(?:[ -]{_REGION}){{0,2}}|(?:Europe|Asia|America|Africa|Australia|Pacific)/\w+"
    r"|(?:[A-Z\d][\w.-]* )*(?P<policy>Polic(?:y|ies)|Rules?|Article|Regulation|Guidelines?|Standard|Tier|Zone)\b"
    r"[\w .()-]*"
)
_MAY_HOLD_A_DATE = re.compile(r"19\d\d|20\d\d|\d(?:[-/.]\w{1,3}[-/.]| ?[JFMASOND][A-Za-z]{2} ?)\d\d")


def is_placeholder(text: str) -> bool:
    """Empty, or what a framework writes in place of a value that it withheld."""
    if text[-1:].isdecimal() and text[0].isalnum() and "*" not in text and " " not in text and "by" not in text:
        return False  # As most ids are.
    return len(text) < _MAX_LABEL_LENGTH and _PLACEHOLDER.fullmatch(text) is not None


def is_reference(text: str) -> bool:
    """A digest of content, or the address where it is stored."""
    return _REFERENCE.fullmatch(text) is not None


def is_label(text: str) -> bool:
    """One short token, such as a name from code, a version or an id."""
    return len(text) <= _MAX_LABEL_LENGTH and " " not in text and text.isascii() and not text.startswith(("{", "["))


def is_slug(text: str) -> bool:
    """A name from code, such as eu-west-1 or IN_REVIEW, as opposed to an id."""
    return _SLUG.fullmatch(text) is not None and not has_serial(text)


def is_a_path(text: str) -> bool:
    """Whether it looks like a file's path or name. A user may have chosen that, unlike other slugs."""
    return text.count("/") > 1 or _FILE_TYPE.search(text) is not None


def has_serial(text: str) -> bool:
    """Whether it has a number that could tell one record from another, as a version or a year cannot."""
    return _SERIAL.search(text) is not None


def has_long_serial(text: str) -> bool:
    """Whether it has a serial number and at least four digits, as an insurance number has and RET-030 has not."""
    return has_serial(text) and sum(map(str.isdecimal, text)) > 3 and not dates_in(text)


def is_a_record_number(text: str) -> bool:
    """As an account or a licence has. An amount, a date and a rule such as RET-2026-014 are none."""
    if not _RECORD_NUMBER.fullmatch(text) or not has_serial(text):
        return False
    digits = sum(map(str.isdecimal, _YEAR.sub("", text)))
    return digits > 4 and not any(written == text for written, _ in dates_in(text) if not text.isdecimal())


def is_a_setting(text: str) -> bool:
    """Whether it is, by its own look, a time, a period, a constant such as EMEA, a region or a policy's name."""
    if len(text) > _MAX_SETTING_LENGTH or not (found := _SETTING.fullmatch(text)):
        return False
    if found["constant"]:
        return not is_a_given_name(text.split()[0].lower())
    return not (found["policy"] and has_long_serial(text))


def is_random(text: str) -> bool:
    """Whether it looks random, as a generated key does.

    Hex and UUIDs do not count, since they may be ids or digests.
    """
    return len(text) >= 16 and is_label(text) and has_serial(text) and text.lower() != text != text.upper()


def could_be_a_password(text: str) -> bool:
    is_a_measure = text.replace(".", "").isdecimal() and "." in text
    words = words_of(text)
    is_a_word = len(words) == 1 and text.isalpha() and rarity_of(words[0]) <= Rarity.COMMON
    return len(text) >= 6 and is_label(text) and not (is_a_measure or is_a_word or are_stock(words))


def is_name(text: str) -> bool:
    """A few capitalised words, not all of them everyday ones."""
    if not 1 <= text.count(" ") < _MAX_NAME_WORDS or not _CAPITALISED_RUN.fullmatch(text):
        return False
    return any(rarity_of(word) is Rarity.UNUSUAL for word in words_of(text))


def is_persons_name(text: str) -> bool:
    return is_name(text) and is_a_given_name(words_of(text)[0])


def capitalised_runs_in(text: str) -> list[str]:
    """Each capitalised word, or several in a row."""
    return list(dict.fromkeys(_CAPITALISED_RUN.findall(text)))


def codes_in(text: str) -> set[str]:
    """Order numbers, passwords and other tokens that are no words."""
    unusual = [token for token in set(text.split()) if not (token.isalpha() and (token.islower() or token.istitle()))]
    tokens = [token for token in _TOKEN.findall(" ".join(unusual)) if len(token) >= _MIN_CODE_LENGTH]
    return {token for token in tokens if has_serial(token) or _SCRAMBLED_CASE.search(token)}


def dates_in(text: str) -> list[tuple[str, date]]:
    """Each date as it is written, with every day that it could stand for: 03/04/85 has four."""
    dates = []
    for found in _DATE.finditer(text) if _MAY_HOLD_A_DATE.search(text) else ():
        written = [part for part in found.groups() if part]
        if found["y"]:
            readings = [(written[0], int(written[1]), written[2])]
        elif found["a"]:
            readings = [(written[2], int(written[1]), written[0]), (written[2], int(written[0]), written[1])]
        else:
            month, day = found["month"] or found["month2"], found["day"] or found["day2"]
            readings = [(written[2], _MONTHS.index(month[:3].casefold()) + 1, day)] if month.isascii() else []
        for year, month_number, day in readings:
            for century in ("",) if len(year) == 4 else ("19", "20"):
                with suppress(ValueError):
                    dates.append((found[0], date(int(century + year), month_number, int(day))))
    return [(written, day) for written, day in dates if 1900 <= day.year < 2100]


def is_prose(text: str) -> bool:
    """Whether it reads as something that a person or a model said, as opposed to a title or a line of settings."""
    if not text.isascii() and _UNSPACED_RUN.search(text):
        return True
    tokens, words = _tokens_and_words(text)
    if len(tokens) > 1 and text.endswith(("?", "!", ".")) and not text.endswith("...") and len(words) == len(tokens):
        return True
    is_title = len(tokens) < 2 * _PROSE_WORDS and all(word.istitle() for word in words)
    return len(words) >= _PROSE_WORDS and 3 * len(words) >= len(tokens) and not is_title


def is_spoken(text: str) -> bool:
    """Whether it is prose in which someone speaks or asks, which a program's own messages are not."""
    return _SPEAKER.search(text) is not None and is_prose(text)


def is_long_prose(text: str) -> bool:
    """Longer, and with less code in it, than a program's own log lines usually are."""
    tokens, words = _tokens_and_words(text)
    is_long = len(words) >= 2 * _PROSE_WORDS and 4 * len(words) >= 3 * len(tokens)
    return is_long or _UNSPACED_RUN.search(text) is not None


def without_blobs(text: str) -> str:
    """An image or a recording in base64 is cut to its start. There are no words or keys in it to look for."""
    return _BLOB.sub(r"\1", text) if len(text) > _MIN_BLOB_LENGTH and _has_long_token(text) else text


def parsed(text: str) -> Any:
    """The structure that JSON text or a Python repr stands for. None if it is neither."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        if len(text) > _MAX_REPR_LENGTH or not _REPR_START.match(text):
            return None
    try:
        # Python's warning about a bad escape would quote the text.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def parsed_or_text(text: str) -> Any:
    structure = parsed(text)
    return text if structure is None else structure


def objects_in_array(text: str) -> list[msgspec.Raw]:
    """The items of a JSON array of objects, still as text. Empty for any other text."""
    try:
        return _ITEMS.decode(text) if text.startswith("[{") else []
    except (ValueError, RecursionError):
        return []


def as_json(value: Any, order: Literal["sorted"] | None = None) -> bytes:
    """Empty for what JSON cannot write."""
    try:
        return msgspec.json.encode(value, order=order)
    except (TypeError, ValueError, RecursionError):
        return b""


def _tokens_and_words(text: str) -> tuple[list[str], list[str]]:
    tokens = text.split(maxsplit=200)[:200]
    return tokens, list(filter(_NATURAL_WORD.fullmatch, tokens))


def _has_long_token(text: str) -> bool:
    """A quick test for a blob: looks for 100 characters with no space, at intervals of half a blob's length."""
    return any(" " not in text[at : at + 100] for at in range(0, len(text) - 100, _MIN_BLOB_LENGTH // 2))
