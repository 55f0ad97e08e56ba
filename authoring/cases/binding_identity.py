"""What the id covers, and the texts that have none."""

from collections.abc import Iterator
from typing import Any

import rfc8785

from aac_conformance.suite.records import Vector
from authoring.kit.binding import binds, has_no_id, may_be_sealed
from authoring.kit.blocks import ATTRIBUTES, PATHS
from authoring.kit.capsules import (
    ABSENT,
    BACKFILL,
    BLOCK,
    PLAIN,
    Body,
    Sealed,
    acting,
    canonical,
    chained,
    changed,
    reference,
    sealed,
    tampered,
    text_of,
)
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Passing, described

AT = "/com.example.data"
RICH: Body = chained(hex_value("parent capsule", 64), body=acting("confirmed", "executed")) | {
    "epoch_id": "epoch-3",
    "references": [reference("cited", citation_purpose="acted_on")],
    "model_attestation": {"model_id": "model-small", "compute_attestation": {"com.example.runtime": "r-1"}},
    "provenance_mode": BACKFILL["provenance_mode"],
    "com.example.data": {"note": "kept"},
}


def carried_id() -> Iterator[Vector]:
    twin = Passing("binding/id/plain", "BASE-ID", "The smallest Capsule, with its id.", PLAIN)
    yield from binds(twin)
    right = twin.sealed.capsule_id
    for name, fault, carried in (
        ("other", "is that of another Capsule", hex_value("other capsule", 64)),
        ("uppercase", "is right but for its case", right.upper()),
        ("cut-short", "is the first half of the right one", right[:32]),
        ("second-half-wrong", "is right in its first half only", right[:32] + "0" * 32),
        ("too-long", "has a digit after the right one", right + "0"),
        ("prefixed", "starts with sha256:", f"sha256:{right}"),
        ("trailing-newline", "ends with a newline", right + "\n"),
        ("empty", "is empty", ""),
        ("missing", "is missing", ABSENT),
        ("null", "is null", None),
    ):
        capsule = tampered(twin.sealed, "/capsule_id", carried)
        yield twin.fails(name, "BASE-ID", f"capsule_id {fault}.", capsule, checks=[1], path="/capsule_id")
    shows = "The same id was just verified on an intact Capsule; this one was changed."
    capsule = tampered(twin.sealed, "/operator", "other-org")
    yield twin.fails(
        "after-its-twin", "BASE-ID", shows, capsule, before={"capsule": twin.sealed.text}, path="/operator"
    )


def scope() -> Iterator[Vector]:
    twin = Passing("binding/scope/rich", "BASE-ID-SCOPE", "The id covers every optional block.", RICH)
    yield from binds(twin)
    for path, value in (
        ("/spec_version", "draft-mih-scitt-agent-action-capsule-04"),
        ("/action_id", "act-other"),
        ("/developer", "other-agent@1"),
        ("/timestamp", "2026-11-05T09:30:01Z"),
        ("/epoch_id", "epoch-4"),
        ("/effect/type", "write_order"),
        ("/disposition/decision", "deferred"),
        ("/chain/relation", "confirms"),
        ("/references/0/citation_purpose", "responds_to"),
        ("/model_attestation/compute_attestation/com.example.runtime", "r-2"),
        ("/provenance_mode/import_batch", "onboarding-8"),
        (f"{AT}/note", "changed"),
    ):
        capsule, shows = tampered(twin.sealed, path, value), f"{path} was changed after sealing."
        yield twin.fails(f"{slug(path)}-changed", "BASE-ID-SCOPE", shows, capsule, path=path)
    for member in ("chain", "references", "canonicalization_id"):
        capsule = twin.sealed.hashed_from(canonical(changed(RICH, f"/{member}", ABSENT)))
        shows = f"The id leaves {member} out, as earlier formats did."
        yield twin.fails(f"{slug(member)}-left-out", "BASE-ID-SCOPE", shows, capsule, path=f"/{member}")

    kept: tuple[tuple[str, str, Any], ...] = (
        ("null", AT, None),
        ("empty-array", AT, []),
        ("empty-object", AT, {}),
        ("empty-string", AT, ""),
        ("false", AT, False),
        ("zero", AT, 0),
        ("nested-null", f"{AT}/inner", None),
        ("empty-references", "/references", []),
        ("nested-capsule-id", f"{AT}/capsule_id", "kept"),
        ("nested-signature", f"{AT}/signature", "kept"),
        ("nested-key-id", f"{AT}/key_id", "kept"),
        ("nested-proto", f"{AT}/__proto__", {"polluted": True}),
        ("nested-to-json", f"{AT}/toJSON", "kept"),
        ("nested-constructor", f"{AT}/constructor", "kept"),
        ("top-level-proto", "/__proto__", {"polluted": True}),
        ("like-signature", "/signatures", "kept"),
        ("unknown-in-assurance", "/assurance/com.example.note", "kept"),
    )
    for name, path, value in kept:
        body = changed(PLAIN, path, value)
        shows = f"{path} is {described(value)}, and the id covers it"
        twin = Passing(f"binding/scope/{name}", "BASE-ID-SCOPE", f"{shows}.", body)
        yield from binds(twin, path=path)
        dropped = twin.sealed.hashed_from(canonical(changed(body, path, ABSENT)))
        yield twin.fails(f"{name}-dropped", "BASE-ID-SCOPE", f"{shows}; this id does not.", dropped, path=path)


def envelope_members() -> Iterator[Vector]:
    junk = {"signature": hex_value("no envelope", 128), "key_id": hex_value("no key", 64)}
    for name, members in (("both", junk), *((slug(key), {key: value}) for key, value in junk.items())):
        shows = f"Top-level {' and '.join(members)}, though no valid envelope, stay out of the id and the verdict."
        twin = Passing(f"binding/local/{name}", "BASE-ID-SCOPE", shows, PLAIN | members)
        yield from binds(twin)
        shows = "A Capsule is ok whatever envelope lies beside it."
        if name == "both":
            beside = Passing(
                "binding/local/unreadable-envelope",
                "BASE-ENVELOPE-INDEPENDENT",
                shows,
                PLAIN | dict.fromkeys(junk, "?"),
            )
            yield beside.vector()
            shows = "An envelope beside a Capsule does not stand in for its id."
            capsule = tampered(beside.sealed, "/operator", "other-org")
            yield beside.fails("changed-beside-envelope", "BASE-ID", shows, capsule, path="/operator")
        covering = twin.sealed.hashed_from(rfc8785.dumps(twin.body).decode())
        yield twin.fails(f"{name}-covered", "BASE-ID-SCOPE", f"This id covers {' and '.join(members)}.", covering)


def declarations() -> Iterator[Vector]:
    twin = Passing(
        "binding/declarations/plain", "BASE-FORMAT", 'The format is "4", canonicalised by "jcs".', acting(None)
    )
    yield from binds(twin)
    shared = {"missing": ABSENT, "null": None, "empty": ""}
    formats = {"2": "2", "3": "3", "5": "5", "number": 4, "decimal": "4.0", "padded": "4 ", "40": "40", "array": ["4"]}
    suites = {"jcs-n": "jcs-n", "uppercase": "JCS", "unknown": "rfc8785", "number": 1, "array": ["jcs"]}
    for member, requirement, wrong in (
        ("format_version", "BASE-FORMAT", shared | formats),
        ("canonicalization_id", "BASE-CANONICALIZATION", shared | suites),
    ):
        for name, value in wrong.items():
            capsule, shows = sealed(changed(twin.body, f"/{member}", value)), f"{member} is {described(value)}."
            yield from has_no_id(twin, f"{slug(member)}-{name}", requirement, shows, capsule, f"/{member}")
    earlier = changed(twin.body | {"format_version": "2"}, "/canonicalization_id", ABSENT)
    shows = "A format-2 Capsule, sealed as that format was, fails closed."
    yield from has_no_id(twin, "format-2-as-it-was", "BASE-FORMAT", shows, sealed(earlier), "/format_version")


def sealing_judges_nothing() -> Iterator[Vector]:
    with_block = changed(PLAIN, f"/{BLOCK}", ATTRIBUTES)
    for name, what, path, value in (
        ("earlier-revision", "is of revision -04", "/spec_version", "draft-mih-scitt-agent-action-capsule-04"),
        ("unknown-revision", "is of an unknown revision", "/spec_version", "rfc99999"),
        ("offset-timestamp", "has a time with an offset", "/timestamp", "2026-11-05T10:30:00+01:00"),
        ("malformed-block", "has an id in upper case", f"/{BLOCK}/span_id", "00F067AA0BA902B7"),
        ("unlisted-attribute", "has an unlisted attribute", f"/{BLOCK}/semconv/server.port", 443),
    ):
        shows = f"The body {what}; a sealer may refuse it, but never mends it."
        yield may_be_sealed(name, shows, changed(with_block, path, value), path)


def numbers() -> Iterator[Vector]:
    """A bad number is sealed once for each way that a lax implementation would write it."""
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
