"""Where RFC 8785 parts from what JSON libraries do by default."""

import json
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds
from authoring.kit.blocks import IDS, PATHS
from authoring.kit.capsules import PLAIN, Sealed, changed, sealed, text_of
from authoring.kit.verify import Passing

AT = "/com.example.data"
Rewrite = Callable[[str], str]


def member_order() -> Iterator[Vector]:
    """Members sort by UTF-16 code units, and arrays keep their order.

    Each case lists its keys in the right order, then gives the order that the mistake puts them in. Likely bug: the
    language's own sort is used, which goes by code point, by locale, or integer keys first.
    """
    for name, shows, right, wrong in (
        ("utf-16", "U+1F600 sorts before U+FF20, unlike in Python, Go and Rust", ["😀", "\uff20"], [1, 0]),
        ("utf-16-after-prefix", "UTF-16 order holds beyond the first character", ["a\U00010000", "a\ue000"], [1, 0]),
        ("utf-16-last-plane", "A key in the last plane also sorts before U+FF20", ["\U0010fffd", "\uff20"], [1, 0]),
        ("digits", "Keys of digits sort as strings, unlike in a JavaScript object", ["10", "9", "a"], [1, 0, 2]),
        ("digits-after-symbol", "JavaScript lists integer keys first", ["!", "1"], [1, 0]),
        ("letter-case", "Upper case sorts before lower, unlike with localeCompare", ["B", "Z", "a"], [2, 0, 1]),
        ("accents", "Accented letters sort after z, whatever the locale", ["z", "é"], [1, 0]),
        ("length", "Shorter keys do not come first, as they do in CBOR and jsonb", ["aa", "b"], [1, 0]),
        (
            "prefix",
            "A key sorts before its extensions, which sorting quoted keys gets wrong",
            ["a", "a b", "a!"],
            [1, 2, 0],
        ),
        ("escapes", "Keys sort by their characters, not by their escapes", ["\n", '"', "A"], [2, 1, 0]),
        ("punctuation", "Dots, digits and underscores sort by code", ["a.b", "a0b", "a_b"], [2, 0, 1]),
        ("empty-key", "The empty key is a key, and sorts first", ["", "a"], [1, 0]),
        ("normal-forms", "Two spellings of é are two keys", ["e\u0301", "\u00e9"], [1, 0]),
    ):
        members = {key: index for index, key in enumerate(right)}
        mistaken = text_of({right[index]: index for index in wrong})
        value = dict(reversed(members.items()))
        yield from _case(f"order/{name}", "BASE-JCS-ORDER", shows, value, _swap(text_of(members), mistaken))
    nested = [{"b": [{"d": 1, "c": 2}], "a": 3}]
    shows = "Objects inside arrays are sorted too"
    yield from _case("order/inside-arrays", "BASE-JCS-ORDER", shows, nested, _swap('"c":2,"d":1', '"d":1,"c":2'))
    shows = "Arrays keep their order and their repeats"
    yield from _case("order/arrays-kept", "BASE-JCS-ORDER", shows, ["b", "a", "b"], _swap('"b","a","b"', '"a","b","b"'))
    for suffix, root in PATHS.items():
        body = changed(PLAIN, root, IDS | {"com.example.data": {"\uff20": 1, "😀": 0}})
        shows = "The block is canonicalised like any other member."
        yield from binds(Passing(f"binding/order/in-block{suffix}", "OTEL-BOUND", shows, body, otel="accepted"))


def strings() -> Iterator[Vector]:
    """A string escapes only controls, quotes and backslashes, and is never normalised.

    Likely bug: the JSON library's default escaping is used for the canonical form.
    """
    for name, shows, value, mistake in (
        (
            "non-ascii",
            "Letters beyond ASCII are not escaped, though Python escapes them by default",
            "é日",
            _swap("é日", "\\u00e9\\u65e5"),
        ),
        ("beyond-bmp", "An emoji is four bytes of UTF-8, not two escapes", "😀", _swap("😀", "\\ud83d\\ude00")),
        (
            "html",
            "<, > and & are not escaped, though Go escapes such by default",
            "<&>",
            _swap("<&>", "\\u003c\\u0026\\u003e"),
        ),
        ("gson", "= and ' are not escaped, though Gson escapes such by default", "a='b", _swap("='", "\\u003d\\u0027")),
        (
            "line-separators",
            "U+2028 and U+2029 are not escaped, though Go escapes such by default",
            "\u2028\u2029",
            _swap("\u2028\u2029", "\\u2028\\u2029"),
        ),
        ("solidus", "A slash is not escaped, though org.json escapes such by default", "</a>", _swap("</", "<\\/")),
        (
            "short-escapes",
            "Backspace and form feed have short escapes, unlike in older Go",
            "\b\f",
            _swap("\\b\\f", "\\u0008\\u000c"),
        ),
        (
            "white-space",
            "Tab, newline and return have short escapes",
            "\t\r\n",
            _swap("\\t\\r\\n", "\\u0009\\u000d\\u000a"),
        ),
        (
            "lower-case-escapes",
            "Escapes use lower-case hex, unlike in Jackson",
            "\x0b\x1f",
            _swap("\\u000b\\u001f", "\\u000B\\u001F"),
        ),
        ("nul", "A NUL is escaped and does not end the string", "a\0b", _swap("a\\u0000b", "a")),
        ("delete", "DEL and the C1 controls are not escaped", "\x7f\x85", _swap("\x7f\x85", "\\u007f\\u0085")),
        ("quotes", "Quotes and backslashes have short escapes", '"\\', _swap('"\\"\\\\"', '"\\u0022\\u005c"')),
        (
            "literal-escape",
            "A backslash before u003c is text, which undoing Go's escapes breaks",
            "\\u003c",
            _swap("\\\\u003c", "\\<"),
        ),
        ("decomposed", "A decomposed é is not composed", "e\u0301", _normal("NFC")),
        ("composed", "A composed é is not decomposed", "\u00e9", _normal("NFD")),
        ("compatibility", "A ligature is not folded", "\ufb01", _normal("NFKC")),
        ("padding", "White space in a string is kept", " a , b ", _swap('" a , b "', '"a,b"')),
        ("invisible", "A zero-width no-break space in a string is kept", "\ufeffa", _swap("\ufeff", "")),
        ("replacement-character", "U+FFFD is a character like any other", "\ufffd", _swap("\ufffd", "\\ufffd")),
        (
            "date",
            "A date is text, which Json.NET would rewrite",
            "2026-01-02T03:04:05.000+00:00",
            _swap(".000+00:00", "Z"),
        ),
        ("decimal", "A decimal string is no float", "1.50", _swap('"1.50"', "1.5")),
        ("json-inside", "JSON inside a string is text, repeated keys and all", '{"a":1.0,"a":1e3}', None),
        ("escaped-surrogate-text", "A backslash before ud800 is no surrogate", "\\ud800", None),
        ("escaped-keys", "Keys are escaped as strings are", {'"é\n<': 1}, _swap("é", "\\u00e9")),
        ("long", "A long string is hashed whole", "0123456789" * 700, _swap("0123456789" * 700, "0123456789" * 400)),
    ):
        yield from _case(f"strings/{name}", "BASE-JCS-VALUES", shows, value, mistake)


def integers() -> Iterator[Vector]:
    """An integer is written in plain digits, and a boolean is not an integer.

    Likely bug: numbers pass through a double or a 32-bit integer, and are printed from there.
    """
    for name, shows, value, mistake in (
        ("million", "An integer has no exponent, though Go can print one", 21000000, _swap("21000000", "2.1e+07")),
        ("small", "An integer has no .0, unlike a Java double", [0, 7, -7], _swap("[0,7,-7]", "[0.0,7.0,-7.0]")),
        ("beyond-32-bits", "An integer need not fit in 32 bits", [2**31, 2**32 + 1], _swap("4294967297", "1")),
        ("literals", "true and false are not 1 and 0", [True, False, 1, 0], _swap("[true,false,", "[1,0,")),
    ):
        yield from _case(f"integers/{name}", "BASE-JCS-VALUES", shows, value, mistake)


def spelling() -> Iterator[Vector]:
    """The id depends on the JSON value, and not on how the text was written.

    Likely bug: the received text is hashed, or the serialiser adds spaces or a final newline.
    """
    body = changed(PLAIN, AT, {"text": "é/😀A\n", "list": [1, {}]})
    plain = sealed(body)
    capsule = json.loads(plain.text)
    for name, how, text in (
        ("pretty", "indented", json.dumps(capsule, indent=2, ensure_ascii=False)),
        ("crlf-and-tabs", "with tabs and CRLF", json.dumps(capsule, indent="\t").replace("\n", "\r\n")),
        ("padded", "with white space around it", f" \n{plain.text}\n"),
        ("ascii-escapes", "with escapes for all but ASCII", json.dumps(capsule)),
        (
            "needless-escapes",
            "with needless escapes",
            plain.text.replace("é/😀A\\n", "\\u00E9\\/\\uD83D\\uDE00\\u0041\\u000A"),
        ),
        (
            "escaped-member-name",
            "with an escape in a member's name",
            plain.text.replace('"operator"', '"\\u006fperator"'),
        ),
        (
            "reversed",
            "with its members reversed",
            text_of(dict(reversed(body.items())) | {"capsule_id": plain.capsule_id}),
        ),
    ):
        twin = Passing(f"binding/spelling/{name}", "BASE-JCS-SPELLING", f"A Capsule {how} has the same id.", body)
        yield from binds(twin, Sealed(text, plain.preimage))
    twin = Passing("binding/spelling/compact", "BASE-JCS-SPELLING", "A Capsule in compact JSON, unsorted.", body)
    yield from binds(twin)
    for name, how, preimage in (
        ("hashed-as-received", "the text as it came", text_of(body)),
        ("hashed-with-spaces", "sorted JSON with spaces", json.dumps(body, sort_keys=True, ensure_ascii=False)),
        ("hashed-with-newline", "the canonical form and a newline, as Go's encoder writes it", plain.preimage + "\n"),
    ):
        yield twin.fails(
            name, "BASE-JCS-SPELLING", f"The id is the hash of {how}.", plain.hashed_from(preimage), path="/capsule_id"
        )


def _case(name: str, requirement: str, shows: str, value: Any, mistake: Rewrite | None) -> Iterator[Vector]:
    """The right id is accepted and made; the id that the mistake gives is refused."""
    twin = Passing(f"binding/{name}", requirement, f"{shows}.", changed(PLAIN, AT, value))
    yield from binds(twin, path=AT)
    if mistake:
        wrong = mistake(twin.sealed.preimage)
        assert wrong != twin.sealed.preimage, name
        shows = f"{shows}; this id was computed the other way."
        yield twin.fails(f"{twin.name}-mistaken", requirement, shows, twin.sealed.hashed_from(wrong), path=AT)


def _swap(right: str, wrong: str) -> Rewrite:
    return lambda text: text.replace(right, wrong)


def _normal(form: Any) -> Rewrite:
    return lambda text: unicodedata.normalize(form, text)
