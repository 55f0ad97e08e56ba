"""Texts that have no id: bad numbers, JSON that is not strict, and nesting that is too deep."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.cases.binding_identity import AT
from authoring.kit.binding import binds, has_no_id
from authoring.kit.blocks import ATTRIBUTES, PATHS
from authoring.kit.capsules import (
    BLOCK,
    PLAIN,
    Body,
    Sealed,
    acting,
    changed,
    sealed,
    text_of,
)
from authoring.kit.verify import Passing


def numbers() -> Iterator[Vector]:
    """A float, or an integer beyond 2^53-1, leaves a Capsule without an id.

    Each bad number is sealed once for each way that a lax implementation would write it. Likely bug: the check runs
    after parsing, when `1.0` has become 1 and a large integer has been rounded.
    """
    floats = (
        ("fraction", "0.7", "0.7"),
        ("point-zero-as-integer", "1.0", "1"),
        ("point-zero-as-written", "1.0", "1.0"),
        ("exponent-as-integer", "1e2", "100"),
        ("exponent-as-python", "1e2", "100.0"),
        ("capital-exponent", "1E2", "100"),
        ("negative-zero-float", "-0.0", "0"),
        ("overflow", "1e400", "null"),
    )
    unsafe = (
        ("two-to-the-53", "9007199254740992", "9007199254740992"),
        ("minus-two-to-the-53", "-9007199254740992", "-9007199254740992"),
        ("unsafe-as-written", "9007199254740993", "9007199254740993"),
        ("unsafe-as-rounded", "9007199254740993", "9007199254740992"),
        ("beyond-64-bits", "100000000000000000000", "100000000000000000000"),
    )
    places: dict[str, tuple[Body, str]] = {
        "": (PLAIN, AT),
        "-in-array": (changed(PLAIN, AT, [{"items": [0]}]), f"{AT}/0/items/0"),
        "-in-effect": (acting("planned"), "/effect/com.example.amount"),
        **{
            f"-in-block{suffix}": (changed(PLAIN, root, ATTRIBUTES), f"{root}/semconv/gen_ai.request.seed")
            for suffix, root in PATHS.items()
        },
    }
    largest = str(2**53 - 1)
    for place, (around, path) in places.items():
        shows = "2^53-1 is the largest integer that a Capsule may hold."
        body = changed(around, path, int(largest))
        otel = "accepted" if BLOCK in path else "absent"
        twin = Passing(f"binding/numbers/largest{place}", "BASE-SAFE-INTEGERS", shows, body, otel=otel)
        yield from binds(twin, path=path)
        for requirement, kind, cases in (
            ("BASE-NO-FLOATS", "a float", floats),
            ("BASE-SAFE-INTEGERS", "beyond 2^53-1", unsafe),
        ):
            for name, written, hashed_as in cases[:3] if place else cases:
                capsule, shows = (
                    twin.sealed.respelled(largest, written, hashed_as),
                    f"{written} is {kind}, so there is no id.",
                )
                yield from has_no_id(twin, name + place, requirement, shows, capsule, path)
    shows = "-(2^53-1) is the smallest integer that a Capsule may hold."
    yield from binds(
        Passing("binding/numbers/smallest", "BASE-SAFE-INTEGERS", shows, changed(PLAIN, AT, -int(largest)))
    )
    zero = Passing(
        "binding/numbers/negative-zero", "BASE-NEGATIVE-ZERO", "-0 is best read as 0.", changed(PLAIN, AT, [0])
    )
    yield from binds(zero, zero.sealed.respelled("[0]", "[-0]"), path=AT)
    shows = "-0 is never written as -0 in the canonical form."
    yield zero.fails(
        "negative-zero-kept", "BASE-JCS-VALUES", shows, zero.sealed.respelled("[0]", "[-0]", "[-0]"), checks=[1]
    )


def i_json() -> Iterator[Vector]:
    """A repeated key or a lone surrogate leaves a Capsule without an id.

    Likely bug: the JSON parser keeps the last value of a key, or replaces the surrogate, without a word.
    """
    body = changed(PLAIN | {"com.example.data": [{"k": "text"}, {"k": "other", "K": 1}]}, f"/{BLOCK}", ATTRIBUTES)
    shows = "One key in two objects, or in two cases, is no duplicate."
    twin = Passing("binding/i-json/plain", "BASE-I-JSON", shows, body, otel="accepted")
    yield from binds(twin)
    operator, inner = '"operator":"example-org"', '"k":"text"'
    leaking = text_of(changed(ATTRIBUTES, "/semconv/user.id", "u-1042"))
    for name, shows, old, new in (
        ("duplicate-last-wins", "operator comes twice, sealed on the last", operator, f'"operator":"other",{operator}'),
        (
            "duplicate-first-wins",
            "operator comes twice, sealed on the first",
            operator,
            f'{operator},"operator":"other"',
        ),
        ("duplicate-identical", "operator comes twice with one value", operator, f"{operator},{operator}"),
        ("duplicate-escaped", "A key comes twice, once with an escape", inner, f'"\\u006b":"text",{inner}'),
        ("duplicate-in-array", "A key comes twice inside an array", inner, f"{inner},{inner}"),
        ("duplicate-after-null", "A key comes twice, first with null", inner, f'"k":null,{inner}'),
        ("duplicate-in-block", "A key comes twice in semconv", '"source":', '"source":"x","source":'),
        (
            "shadowed-block",
            "A first block, hidden by a second, carries user.id",
            f'"{BLOCK}":',
            f'"{BLOCK}":{leaking},"{BLOCK}":',
        ),
    ):
        capsule = twin.sealed.respelled(old, new)._replace(is_canonical=False)
        yield from has_no_id(twin, name, "BASE-I-JSON", f"{shows}.", capsule)
    for name, written, hashed_as in (
        ("lone-high-surrogate", "\\ud800", "\\ud800"),
        ("lone-low-surrogate", "\\udc00", "\\udc00"),
        ("reversed-surrogates", "\\ude00\\ud83d", "\\ude00\\ud83d"),
        ("surrogate-replaced", "\\ud800", "\ufffd"),
        ("surrogate-as-question-mark", "\\ud800", "?"),
        ("surrogate-dropped", "\\ud800", ""),
    ):
        capsule = twin.sealed.respelled('"text"', f'"{written}"', f'"{hashed_as}"')
        yield from has_no_id(
            twin, name, "BASE-I-JSON", f"A string is {written}, which is no Unicode text.", capsule, f"{AT}/0/k"
        )
    for name, hashed_as in (("surrogate-in-key", "\\ud800"), ("surrogate-in-key-replaced", "\ufffd")):
        capsule = twin.sealed.respelled(inner, '"\\ud800":"text"', f'"{hashed_as}":"text"')
        yield from has_no_id(twin, name, "BASE-I-JSON", "A key is a lone surrogate.", capsule, f"{AT}/0")


def not_json() -> Iterator[Vector]:
    """Text that is not exactly one JSON object gets a structured failure.

    Likely bug: the parser is lenient or stops after the first value, or its exception is not caught.
    """
    twin = Passing("binding/json/plain", "BASE-JSON", "The text is one JSON object.", changed(PLAIN, AT, [77, "a\tb"]))
    yield from binds(twin)
    good = twin.sealed

    def whole(text: str) -> Sealed:
        return good._replace(text=text, is_canonical=False)

    for name, fault, capsule in (
        ("empty", "is empty", whole("")),
        ("null", "is null", whole("null")),
        ("array", "is an array that holds a Capsule", whole(f"[{good.text}]")),
        ("string", "is a string that holds a Capsule", whole(text_of(good.text))),
        ("number", "is a number", whole("4")),
        ("torn", "lacks its last brace", whole(good.text[:-1])),
        ("trailing-text", "goes on after the object", whole(good.text + " x")),
        ("two-objects", "is two objects, of which a streaming decoder reads one", whole(good.text + "{}")),
        ("trailing-comma", "has a trailing comma", whole(good.text.replace('b"]', 'b",]'))),
        ("comment", "has a comment", whole(good.text.replace("[77", "[/**/77"))),
        ("leading-zero", "has a number with a leading zero", whole(good.text.replace("[77", "[077"))),
        ("raw-tab", "has a raw tab in a string", whole(good.text.replace("\\t", "\t"))),
        ("nan", "has NaN, which Python reads", good.respelled("[77", "[NaN", "[NaN")),
        ("infinity", "has Infinity, which Python reads", good.respelled("[77", "[Infinity", "[Infinity")),
    ):
        yield from has_no_id(twin, name, "BASE-JSON", f"The text {fault}.", capsule)
    yield twin.fails("empty-object", "BASE-JSON", "The text is an object with no members.", whole("{}"), checks=[2])
    shows = "The text starts with a byte order mark; refusing it is preferred."
    yield twin.fails("byte-order-mark", "BASE-BOM", shows, whole("\ufeff" + good.text), checks=[2])


def depth() -> Iterator[Vector]:
    """Under -06, JSON nests at most 128 levels, the Capsule being the first.

    Likely bug: the count starts at 0 or includes scalars, or the parser's own limit is lower.
    """

    def nested(levels: int, *innermost: int) -> Body:
        value: Any = list(innermost)
        for _ in range(levels - 2):
            value = [value]
        return PLAIN | {"com.example.data": value}

    yield from binds(Passing("binding/depth/32", "BASE-ID-SCOPE", "The id covers what is 32 levels deep.", nested(32)))
    wide = changed(PLAIN, AT, [{"n": [index]} for index in range(150)])
    yield from binds(Passing("binding/depth/wide", "BASE-ID-SCOPE", "Many objects side by side are no depth.", wide))
    twin = Passing("binding/depth/128", "BASE-DEPTH", "128 levels are within the limit of -06.", nested(128))
    yield from binds(twin)
    shows = "129 levels are beyond the limit of -06."
    yield from has_no_id(twin, "129", "BASE-DEPTH", shows, sealed(nested(129)), AT)
    twin = Passing(
        "binding/depth/128-with-a-value", "BASE-DEPTH", "A number at the bottom is no level.", nested(128, 7)
    )
    yield twin.vector()
    yield twin.fails("129-with-a-value", "BASE-DEPTH", shows, sealed(nested(129, 7)), path=AT)

    def in_objects(levels: int) -> Any:
        return {"a": in_objects(levels - 1)} if levels else "[{"

    shows = "128 levels of objects are within the limit of -06, and brackets in a string are no level."
    twin = Passing("binding/depth/128-objects", "BASE-DEPTH", shows, changed(PLAIN, AT, in_objects(127)))
    yield from binds(twin)
    shows = "129 levels of objects are beyond the limit of -06."
    yield from has_no_id(twin, "129-objects", "BASE-DEPTH", shows, sealed(changed(PLAIN, AT, in_objects(128))), AT)
    shows = "The limit of -06 is on the whole text, also on a member that the id does not cover."
    yield twin.breaks("129-outside-the-id", "BASE-DEPTH", shows, "/signature", in_objects(128))
