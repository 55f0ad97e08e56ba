"""Names, orders and numbers to which some common JSON or JCS library gives a meaning of its own."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds, has_no_id
from authoring.kit.capsules import DATA, PLAIN, changed, sealed, tampered, text_of
from authoring.kit.values import slug
from authoring.kit.verify import Passing

_OBJECT_METHODS = ("hasOwnProperty", "isPrototypeOf", "toString", "valueOf", "toLocaleString", "__defineGetter__")
_ANY_TYPE: tuple[Any, ...] = ("kept", {}, [], None, True, {"b": 3})
# Who is misled, and by what. Each object is out of order, so that handing it to another serialiser shows.
SPECIAL_NAMES: dict[str, tuple[str, Any]] = {
    "to-json": ("npm's canonicalisers", [{"toJSON": value, "b": 1, "a": 2} for value in _ANY_TYPE]),
    "proto": ("a JavaScript object", [{"__proto__": value, "b": 1, "a": 2} for value in _ANY_TYPE]),
    "constructor": ("json-bigint and secure-json-parse", {"constructor": {"prototype": {}, "name": "Array"}, "a": 2}),
    "object-methods": ("code that calls an object's own methods", dict.fromkeys(_OBJECT_METHODS, 1)),
    "array-like": ("lodash", [{"length": 2, "1": "b", "0": "a"}, {"length": 0, "a": 1}, {"1": "b", "0": "a"}]),
    "buffer": ("Node's revivers", {"type": "Buffer", "data": [1, 2]}),
    "big-numbers": (
        "lossless-json, bignumber.js and JSON.rawJSON",
        [{"value": "1", "isLosslessNumber": True}, {"s": 1, "e": 0, "c": [1], "_isBigNumber": True}, {"rawJSON": "1"}],
    ),
    "serde-number": ("serde_json with arbitrary_precision", {"$serde_json::private::Number": "1"}),
    "serde-raw-value": ("serde_json with raw_value", {"$serde_json::private::RawValue": "[1]"}),
    "dotnet-references": (".NET's serialisers", [{"$id": "1", "$values": [1]}, {"$ref": "1"}, {"$ref": "$"}]),
    "type-hints": (
        "Json.NET, Jackson, fastjson and jsonpickle",
        [
            {hint: "com.example.Note", "a": 1}
            for hint in ("$type", "__type", "@type", "@class", "py/object", "__class__")
        ],
    ),
    "extended-json": ("BSON's JSON", [{"$numberLong": "1"}, {"$date": "2019-03-04T05:06:07Z"}, {"$undefined": True}]),
    "dotted": ("code that flattens paths", {"a.b": 1, "a": {"b": 2}, "a/b": 3, "a[0]": 4, "a~1b": 5}),
    "hidden": (
        "code that skips private members",
        dict.fromkeys(("_note", "__note", "$note", "@note", "#", "//", "-"), 1),
    ),
    "dict-methods": ("Python's attribute dictionaries", dict.fromkeys(("keys", "items", "get", "self", "__dict__"), 1)),
}
# Keys that some comparison takes for equal, or puts in another order.
KEY_SETS: dict[str, tuple[str, list[str]]] = {
    "little-endian": ("by the bytes of little-endian UTF-16", ["\u00ff", "\u0100", "\u01fe", "\u0201"]),
    "signed-units": ("by signed 16-bit units", ["a", "\u7fff", "\u8000", "\ud7ff", "\U00010000", "\ue000"]),
    "surrogate-pairs": ("by the first unit of a pair", ["\U0001f600b", "\U0001f601a", "\U0001f9e0", "\ufb33"]),
    "many": ("by code point in a large object", ["\uff20", *map(str, range(130)), "\U0001f600"]),
    "natural": ("with their digits as numbers", ["a2", "a10", "a02", "-1", "-10", "1", "01", "1.0", "4294967295"]),
    "nul": ("up to a NUL", ["a", "a\0", "a\0a", "a\0b", "\0"]),
    "case": ("without regard to case", ["id", "Id", "ID", "_", "\u0131d", "k", "\u212a", "ss", "\u00df"]),
    "white-space": ("after trimming", ["a", " a", "a ", "a\n", "\u00a0a", " "]),
    "compatible": ("after NFKC", ["fi", "\ufb01", "A", "\uff21", "\u00c5", "\u212b"]),
    "equal-hashes": ("by Java's hash code", ["AaAa", "AaBB", "BBAa", "BBBB"]),
    "literals": ("as the values that they spell", ["true", "True", "null", "None", "undefined", "NaN", "1", "0"]),
    "long": ("by a prefix", [f"{'k' * length}{last}" for length in (8, 16, 64, 300) for last in "ba"]),
    "with-their-values": ("together with their colons", ["a", "a-", "a.b", "a0", "a:", "a;", "a#"]),
}
# As written, and as a lax implementation would hash it.
FLOATS = {
    "negative": ("-1.5", "-1.5"),
    "zero": ("0.0", "0"),
    "zero-as-written": ("0.0", "0.0"),
    "zero-exponent": ("0e0", "0"),
    "plus-exponent": ("1e+2", "100"),
    "minus-exponent": ("10e-1", "1"),
    "exponent-as-written": ("1e2", "1e2"),
    "capital-exponent-as-written": ("1E2", "1E2"),
    "trailing-zeros": ("1.00", "1"),
    "small": ("1e-7", "1e-7"),
    "underflow": ("1e-400", "0"),
    "beyond-a-double": ("1.00000000000000000001", "1"),
    "largest-whole": ("9007199254740991.0", "9007199254740991"),
    "cut-to-an-integer": ("2.5", "2"),
    "turned-into-text": ("2.5", '"2.5"'),
}
UNSAFE_INTEGERS = {
    **{
        name: (str(integer), str(integer))
        for name, integer in {
            "sixteen-nines": 10**16 - 1,
            "seventeen-digits": 10**16,
            "largest-signed": 2**63 - 1,
            "smallest-signed": -(2**63),
            "beyond-signed": 2**63,
            "largest-unsigned": 2**64 - 1,
            "beyond-128-bits": -(2**130),
        }.items()
    },
    "wrapped": (str(2**64 + 1), "1"),
    "saturated": (str(2**64), str(2**63 - 1)),
    "as-an-exponent": (str(10**21), "1e+21"),
    "turned-into-text": (str(2**53 + 1), f'"{2**53 + 1}"'),
    "beyond-a-double": ("9" * 400, "null"),
    "beyond-python": ("9" * 5000, "9" * 5000),
}


def special_names() -> Iterator[Vector]:
    """Every member counts, whatever its name. The likely bug is a library that reads the name as an instruction."""
    for name, (who, value) in SPECIAL_NAMES.items():
        shows = f"These names mean something to {who}, and nothing here."
        yield from binds(
            Passing(f"binding/libraries/{name}", "BASE-ID-SCOPE", shows, changed(PLAIN, DATA, value)), path=DATA
        )
    for name, members in (
        ("to-json", {"toJSON": "kept"}),
        ("object-methods", dict.fromkeys(("constructor", "length", *_OBJECT_METHODS), "kept")),
        (
            "carriers",
            dict.fromkeys(("envelope", "envelopes", "receipt", "proof", "kid", "id", "_meta", "$schema"), "kept"),
        ),
        (
            "like-the-id",
            dict.fromkeys(("Signature", "keyId", "key_ids", "capsule", "capsule_id_v2", "x.signature"), "kept"),
        ),
        (
            "unsorted",
            dict.fromkeys(("com.example.\uff20", "com.example.\U0001f600", "com.example.B", "9", "10", ""), 1),
        ),
    ):
        shows = f"The id covers the top-level {', '.join(map(ascii, members))}."
        yield from binds(Passing(f"binding/libraries/top-level-{name}", "BASE-ID-SCOPE", shows, PLAIN | members))


def key_orders() -> Iterator[Vector]:
    """Keys are compared as UTF-16 code units. The likely bug is the language's or the library's own comparison."""
    for name, (how, keys) in KEY_SETS.items():
        value = [{key: place for place, key in enumerate(order)} for order in (keys, keys[::-1])]
        shows = f"Keys are not compared {how}."
        twin = Passing(f"binding/libraries/keys-{name}", "BASE-JCS-ORDER", shows, changed(PLAIN, DATA, value))
        yield from binds(twin, path=DATA)


def shapes() -> Iterator[Vector]:
    """Arrays and empty values are kept as they are. The likely bug is to tidy them, or to take a repeat for a cycle."""
    integers = [
        sign * (base**power + step)
        for base, top in ((2, 53), (10, 16))
        for power in range(top)
        for step in (-1, 0, 1)
        for sign in (1, -1)
    ]
    for name, what, value in (
        ("empty-items", "Null and empty items", [None, [], {}, "", [None], [[]], [{}], 0, False, None]),
        ("repeats", "Equal values side by side", [{"a": [1]}, {"a": [1]}, [1, True, "1"], [0, False, "0"], {}, {}]),
        ("unsorted-items", "Items out of order", [[3, 1, 2], [{"id": "b"}, {"id": "a"}], [["b", 1], ["a", 2]]]),
        (
            "same-key-nested",
            "One key at several depths",
            {"a": {"a": {"a": 1}, "b": 2}, "b": [{"a": 1}, {"a": 1}, "a", "a"]},
        ),
        ("integer-edges", "The integers around each power of 2 and of 10", integers),
    ):
        twin = Passing(f"binding/libraries/{name}", "BASE-JCS-VALUES", f"{what} are kept.", changed(PLAIN, DATA, value))
        yield from binds(twin, path=DATA)


def escapes() -> Iterator[Vector]:
    """The id depends on the value alone. The likely bug is to copy a string's text, or to decode an escape wrongly."""
    text = "".join(map(chr, range(0x80))) + "\u00e9\u2028\ud7ff\ue000\U00010000\U0010fffd"
    units = text.encode("utf-16-be").hex()
    body = changed(PLAIN, DATA, {text: text})
    plain = sealed(body)
    written = text_of(text)
    for name, digits in (("lower", units), ("upper", units.upper())):
        escaped = "".join(f"\\u{digits[start : start + 4]}" for start in range(0, len(digits), 4))
        shows = f"Every character of a key and a value is an escape in {name} case."
        twin = Passing(f"binding/libraries/escapes-in-{name}-case", "BASE-JCS-SPELLING", shows, body)
        yield from binds(twin, plain._replace(text=plain.text.replace(written, f'"{escaped}"')), path=DATA)
    twin = Passing(
        "binding/libraries/escaped-declarations", "BASE-JCS-SPELLING", "An escape may spell a declaration.", PLAIN
    )
    yield from binds(twin, twin.sealed.respelled('"4"', '"\\u0034"').respelled('"jcs"', '"j\\u0063s"'))


def spelled_escapes() -> Iterator[Vector]:
    """A backslash and `u2028` are six characters. The likely bug is to mend a library's output by replacing text."""
    endings = ("u2028", "u2029", "u003c", "u003e", "u0026", "u0027", "u003d", "u0008", "u000c", "u001F", "u007f", "/")
    for name, what, texts in (
        ("escapes", "escapes that libraries write and RFC 8785 does not", [f"\\{ending}" for ending in endings]),
        ("surrogates", "lone surrogates and a NUL", ["\\ud800", "\\uDC00x", "\\\\\\ud83d", "\\u0000"]),
        ("before-characters", "a backslash before characters that libraries escape", ["\\\u2028", "\\<", "\\\b"]),
    ):
        body = changed(PLAIN, DATA, {text: text for text in texts})
        shows = f"Keys and values spell out {what}, and are kept as plain text."
        yield from binds(Passing(f"binding/libraries/spelled-{name}", "BASE-JCS-VALUES", shows, body), path=DATA)


def numbers() -> Iterator[Vector]:
    """A number is judged by its spelling. The likely bug is to judge it after a parser has rounded or wrapped it."""
    twin = Passing(
        "binding/libraries/number", "BASE-NO-FLOATS", "An integer has an id.", changed(PLAIN, DATA, [7654321])
    )
    yield from binds(twin, path=DATA)
    for kind, requirement, cases in (
        ("float", "BASE-NO-FLOATS", FLOATS),
        ("unsafe", "BASE-SAFE-INTEGERS", UNSAFE_INTEGERS),
    ):
        for name, (written, hashed_as) in cases.items():
            capsule = twin.sealed.respelled("7654321", written, hashed_as)
            shows = f"The number {written[:30]} leaves the Capsule without an id ({name})."
            yield from has_no_id(twin, f"{kind}-{name}", requirement, shows, capsule, DATA)


def added_after_sealing() -> Iterator[Vector]:
    """Any member added after sealing fails. The likely bug is a fallback to an older format's rule for the id."""
    twin = Passing("binding/libraries/untouched", "BASE-ID-SCOPE", "Nothing was added.", PLAIN | {"epoch_id": "e-1"})
    yield from binds(twin)
    value: Any
    for name, value in (
        ("references", []),
        ("constraints", []),
        ("model_attestation", {}),
        ("provenance", "gate"),
        ("provenance_mode", {"mode": "contemporaneous"}),
        ("com.example.note", None),
        ("note", "added"),
    ):
        capsule = tampered(twin.sealed, f"/{name}", value)
        yield twin.fails(
            f"added-{slug(name)}", "BASE-ID-SCOPE", f"{name} was added after sealing.", capsule, path=f"/{name}"
        )
