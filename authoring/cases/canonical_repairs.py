"""Texts that are not I-JSON, each with the id that a lenient parser's repair would give it."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds, has_no_id
from authoring.kit.capsules import DATA, PLAIN, changed, raw
from authoring.kit.verify import Passing

SOUND = Passing(
    "binding/repairs/sound",
    "BASE-JSON",
    "The text needs no repair.",
    changed(PLAIN, DATA, {"list": [16, None, True], "text": "A'\n\0\x1f", "word": "plain"}),
)
# A part of the sound text, and what Gson, org.json, Json.NET, JSON5 or a hand-written parser would read as that.
REPAIRS: dict[str, tuple[str, str]] = {
    "single-quoted-value": ('"plain"', "'plain'"),
    "single-quoted-key": ('"word"', "'word'"),
    "unquoted-value": ('"plain"', "plain"),
    "unquoted-key": ('"word"', "word"),
    "equals-sign": ('"word":', '"word"='),
    "no-colon": ('"word":', '"word" '),
    "semicolon": (',"word"', ';"word"'),
    "no-comma": (',"word"', ' "word"'),
    "no-comma-in-array": ("16,null", "16 null"),
    "two-commas": (',"word"', ',,"word"'),
    "comma-before-brace": ('"plain"}', '"plain",}'),
    "hole-in-array": (",null,", ",,"),
    "wrong-bracket": ("true]", "true}"),
    "line-comment": (',"word"', ',// note\n"word"'),
    "hash-comment": (',"word"', ',# note\n"word"'),
    "plus-sign": ("[16", "[+16"),
    "hexadecimal": ("[16", "[0x10"),
    "hexadecimal-float": ("[16", "[0x1p4"),
    "trailing-point": ("[16", "[16."),
    "empty-exponent": ("[16", "[16e"),
    "underscore": ("[16", "[1_6"),
    "unicode-digit": ("[16", "[1\u0666"),
    "big-integer-suffix": ("[16", "[16n"),
    "undefined": (",null,", ",undefined,"),
    "nan-as-null": (",null,", ",NaN,"),
    "minus-infinity-as-null": (",null,", ",-Infinity,"),
    "upper-case-null": (",null,", ",NULL,"),
    "misspelt-null": (",null,", ",nuLL,"),
    "capital-true": ("true]", "True]"),
    "hex-escape": ("A'", "\\x41'"),
    "braced-escape": ("A'", "\\u{41}'"),
    "signed-escape": ("A'", "\\u+041'"),
    "spaced-escape": ("A'", "\\u 041'"),
    "prefixed-escape": ("A'", "\\u0x41'"),
    "short-escape": ("A'", "\\u41'"),
    "capital-escape": ("A'", "\\U0041'"),
    "unknown-escape": ("A'", "\\A'"),
    "escaped-apostrophe": ("A'", "A\\'"),
    "raw-newline": ("\\n", "\n"),
    "raw-nul": ("\\u0000", "\0"),
    "raw-unit-separator": ("\\u001f", "\x1f"),
    **{
        f"{name}-between-members": (',"word"', f',{space}"word"')
        for name, space in {"form-feed": "\f", "vertical-tab": "\v", "no-break-space": "\xa0", "nul": "\0"}.items()
    },
}
# Before and after the sound text.
SURROUNDINGS: dict[str, tuple[str, str]] = {
    "closing-brace": ("", "}"),
    "closing-bracket": ("", "]"),
    "comma-after": ("", ","),
    "nul-after": ("", "\0"),
    "second-line": ("", "\nnull"),
    "comment-after": ("", "// note"),
    "form-feed-after": ("", "\f"),
    "line-separator-after": ("", "\u2028"),
    "byte-order-mark-after": ("", "\ufeff"),
    "no-break-space-before": ("\xa0", ""),
    "record-separator-before": ("\x1e", "\n"),
    "script-guard-before": (")]}'\n", ""),
}
# As written, and as a lax implementation would hash it.
SURROGATES: dict[str, tuple[str, str]] = {
    "last-high": ("\\udbff", "\\udbff"),
    "last-low": ("\\udfff", "\\udfff"),
    "upper-case": ("\\uDEAD", "\\udead"),
    "low-replaced": ("\\udc00", "\ufffd"),
    "high-before-text": ("\\ud83dabcdef", "\\ud83dabcdef"),
    "high-before-an-escape": ("\\ud83d\\u0041", "\\ud83dA"),
    "high-before-an-escape-replaced": ("\\ud83d\\u0041", "\ufffd"),
    "high-before-an-escape-combined": ("\\ud83d\\u0041", "\U0001f441"),
    "two-highs": ("\\ud83d\\ud83d", "\\ud83d\\ud83d"),
    "reversed-as-one-replacement": ("\\udc00\\ud800", "\ufffd"),
    "low-after-a-pair": ("\\ud83d\\ude00\\ude00", "\U0001f600\\ude00"),
    "after-a-backslash": ("\\\\\\ud800", "\\\\\\ud800"),
    "escaped-again": ("\\ud800", "\\\\ud800"),
}


def not_json() -> Iterator[Vector]:
    """Only RFC 8259's grammar has a canonical form. The likely bug is a parser left in its lenient default."""
    yield from binds(SOUND)
    text = SOUND.sealed.text
    texts = {name: SOUND.sealed.respelled(old, new).text for name, (old, new) in REPAIRS.items()}
    texts |= {name: before + text + after for name, (before, after) in SURROUNDINGS.items()}
    # Jackson, and Python's json when it is given bytes, guess the encoding from where the NULs are.
    texts["utf-16"] = text.encode("utf-16-le").decode()
    for name, broken in texts.items():
        yield from has_no_id(SOUND, name, "BASE-JSON", f"The text is not JSON ({name}).", raw(broken, SOUND.sealed))
    for name, written, hashed_as in (("negative-leading-zero", "-016", "-16"), ("leading-point", ".0", "0")):
        capsule = SOUND.sealed.respelled("[16", f"[{written}", f"[{hashed_as}")
        yield from has_no_id(SOUND, name, "BASE-JSON", f"The text is not JSON ({name}).", capsule)


def cut_short() -> Iterator[Vector]:
    """A verifier never throws. The likely bug is a parser that reads past the end, or that recurses without limit."""
    text = SOUND.sealed.text
    texts = {
        f"ends-{name}": text[: text.index(last) + len(last)]
        for name, last in {
            "in-a-key": '"wo',
            "at-a-colon": '"word":',
            "in-an-escape": "\\u00",
            "in-a-literal": ",nu",
        }.items()
    }
    texts |= {
        "only-white-space": " \n",
        "true": "true",
        "empty-array": "[]",
        "never-closed": text[:-1] + ',"a":' + "[" * 20_000,
    }
    for name, broken in texts.items():
        yield from has_no_id(
            SOUND, name, "BASE-JSON", f"The text is no JSON object ({name}).", raw(broken, SOUND.sealed)
        )
    for name, opening, closing in (("arrays", "[", "]"), ("objects", '{"a":', "}")):
        # A parser may reach this depth and a canonicaliser overflow at it.
        for levels in (600, 5000):
            capsule = SOUND.sealed.respelled('"plain"', opening * levels + "0" + closing * levels)
            shows = f"{levels} levels of {name} were put in after sealing, which fails the Capsule and throws nothing."
            yield SOUND.fails(f"{levels}-{name}", "BASE-ID", shows, raw(capsule.text, capsule), checks=[1], path=DATA)


def lone_surrogates() -> Iterator[Vector]:
    """A lone surrogate is not Unicode text. The likely bug is a check for one half, one case or one position."""
    for name, (written, hashed_as) in SURROGATES.items():
        capsule = SOUND.sealed.respelled('"plain"', f'"{written}"', f'"{hashed_as}"')
        shows = f"A string is {written}, which is no Unicode text."
        yield from has_no_id(SOUND, f"surrogate-{name}", "BASE-I-JSON", shows, capsule, f"{DATA}/word")


def duplicate_keys() -> Iterator[Vector]:
    """No key comes twice. The likely bug is a check of neighbours, of raw text, or of values that are true."""
    wide = {f"k{number}": number for number in range(300)}
    members = {"first": 1, "inner": {"first": 2}, "zero": 0, "": "", "__proto__": {}, "\u00e9/\U0001f600": []} | wide
    body = changed(PLAIN | {"signature": "00"}, DATA, members | {"last": 1})
    twin = Passing("binding/repairs/unique-keys", "BASE-I-JSON", "No object has a key twice.", body)
    yield from binds(twin)
    for name, again in {
        "far-apart": '"first":1',
        "late": '"k299":299',
        "of-an-object": '"inner":{"first":2}',
        "of-zero": '"zero":0',
        "empty": '"":""',
        "proto": '"__proto__":{}',
        "spelled-otherwise": '"\\u00E9\\/\\ud83d\\ude00":[]',
        "spaced": '"first" \n: 1',
    }.items():
        capsule = raw(twin.sealed.respelled('"last":1', f'"last":1,{again}').text, twin.sealed)
        yield from has_no_id(twin, f"duplicate-{name}", "BASE-I-JSON", f"A key comes twice ({name}).", capsule, DATA)
    for name, again in {"signature": '"signature":"01"', "format-version": '"format_version":"4"'}.items():
        capsule = raw(twin.sealed.respelled("{", f"{{{again},").text, twin.sealed)
        yield from has_no_id(twin, f"duplicate-{name}", "BASE-I-JSON", f"The top-level {again} is a repeat.", capsule)
    capsule = raw(twin.sealed.respelled("{", '{"capsule_id":"",').text, twin.sealed)
    yield twin.fails(
        "duplicate-capsule-id", "BASE-I-JSON", "capsule_id comes twice, the right one last.", capsule, checks=[2]
    )
