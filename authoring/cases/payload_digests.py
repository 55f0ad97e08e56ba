"""Digests of payloads, such as requests and responses, which a Capsule commits to and does not carry."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import rfc8785

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import text_of
from authoring.kit.values import mark
from authoring.kit.vector import revised_vector

ORDER_ID = f"order-{mark('order')}"
_PLAIN = "digest/whole/plain"


def whole_value() -> Iterator[Vector]:
    """The digest covers every member at every depth, and any JSON value has one.

    Likely bug: the function for Capsule ids is reused, so `signature` is left out; or the top-level keys are passed to
    `JSON.stringify` as a replacer, which drops every nested member that has another name.
    """
    lines = [{"sku": f"sku-{number}", "quantity": number} for number in range(700)]
    cases: tuple[tuple[str, str, Any], ...] = (
        ("plain", "A flat response", {"status": "paid", "order": ORDER_ID}),
        ("nested", "Nested members with names of their own", {"order": {"id": ORDER_ID, "lines": [{"z": 1, "a": 2}]}}),
        (
            "names-outside-an-id",
            "capsule_id, signature and key_id",
            dict.fromkeys(("signature", "key_id", "capsule_id"), ORDER_ID),
        ),
        ("empty-members", "Members that are null or empty", {"id": ORDER_ID, "a": None, "b": [], "c": {}, "d": ""}),
        (
            "private-names",
            "Members that look private or volatile",
            dict.fromkeys(("_meta", "timestamp", "token"), ORDER_ID),
        ),
        (
            "special-names",
            "Members that JavaScript treats apart",
            dict.fromkeys(("toJSON", "__proto__", "b"), ORDER_ID),
        ),
        ("array", "An array, in its order", [ORDER_ID, {"b": 1, "a": None}, "b", "a"]),
        ("string", "A string, with its quotes", f"Refunded {ORDER_ID}"),
        ("json-in-a-string", "A string that holds JSON, as a string", f'{{"b": 1.0, "a": "{ORDER_ID}"}}'),
        ("integer", "An integer", -(2**53 - 1)),
        ("null", "null", None),
        ("false", "false", False),
        ("empty-object", "An empty object", {}),
        ("empty-string", "An empty string", ""),
        ("large", "All of 700 lines", {"order": ORDER_ID, "lines": lines}),
    )
    for name, what, value in cases:
        yield _digested(f"whole/{name}", "BASE-PAYLOAD-DIGEST", f"{what}: the digest is over the whole value.", value)


def canonical_form() -> Iterator[Vector]:
    """A payload is hashed in its RFC 8785 form, as a Capsule is.

    Likely bug: payloads take another path than Capsules, through the language's own serialiser or as received.
    """
    cases: tuple[tuple[str, str, str, Any], ...] = (
        ("utf-16-order", "BASE-JCS-ORDER", "Keys sort by UTF-16 code units.", {"\uff20": ORDER_ID, "😀": 1}),
        (
            "digit-keys",
            "BASE-JCS-ORDER",
            "Keys of digits sort as strings.",
            [[{"9": ORDER_ID, "10": 1, "a": 2, "B": 3}]],
        ),
        (
            "characters",
            "BASE-JCS-VALUES",
            "Only controls, quotes and backslashes are escaped.",
            [ORDER_ID, 'é😀<&/\u2028\x7f\x1f\b"'],
        ),
        ("decomposed", "BASE-JCS-VALUES", "Text is not normalised.", [ORDER_ID, "e\u0301\ufb01"]),
    )
    for name, requirement, shows, value in cases:
        yield _digested(f"canonical/{name}", requirement, shows, value)
    value = {"note": "é", "id": ORDER_ID}
    shows = "White space and needless escapes do not count."
    yield _digested("canonical/spelling", "BASE-JCS-SPELLING", shows, value, json.dumps(value, indent=2) + "\n")


def no_digest() -> Iterator[Vector]:
    """What would leave a Capsule without an id leaves a payload without a digest.

    Likely bug: the value goes straight to an RFC 8785 library, which takes floats and rounds large integers.
    """
    for name, requirement, fault, written in (
        ("float", "BASE-NO-FLOATS", "a float", "12.5"),
        ("whole-float", "BASE-NO-FLOATS", "a float with no fraction", "[12.0]"),
        ("unsafe-integer", "BASE-SAFE-INTEGERS", "an integer beyond 2^53-1", "9007199254740992"),
        ("repeated-key", "BASE-I-JSON", "a repeated key", '{"a":1,"a":2}'),
        ("lone-surrogate", "BASE-I-JSON", "a lone surrogate", '"\\ud800"'),
        ("not-json", "BASE-JSON", "a word that is not JSON", "paid"),
    ):
        text = f'{{"status":{written},"order":"{ORDER_ID}"}}'
        yield _vector(
            f"refused/{name}", requirement, f"The value holds {fault}, so it has no digest.", text, twin=_PLAIN
        )


def depth() -> Iterator[Vector]:
    """Under -06 a payload may nest 128 levels, and no deeper.

    Likely bug: the limit is enforced only on Capsules.
    """
    deepest = "[" * 128 + f'"{ORDER_ID}"' + "]" * 128
    shows = "128 levels are within the limit of -06."
    yield _digested("depth/128", "BASE-DEPTH", shows, json.loads(deepest), tolerate={"digest": None})
    shows = "129 levels are beyond the limit of -06."
    too_deep = f"[{deepest}]"
    tolerate = {"digest": sha256(too_deep.encode()).hexdigest()}
    yield _vector("depth/129", "BASE-DEPTH", shows, too_deep, twin="digest/depth/128", tolerate=tolerate)


def _digested(name: str, requirement: str, shows: str, value: Any, text: str = "", **members: Any) -> Vector:
    canonical = rfc8785.dumps(value)
    digest, fresh = sha256(canonical).hexdigest(), {"preimages": [canonical.decode()]}
    return _vector(name, requirement, shows, text or text_of(value), digest, fresh=fresh, **members)


def _vector(name: str, requirement: str, shows: str, text: str, digest: str | None = None, **members: Any) -> Vector:
    return revised_vector(
        "producer",
        id=f"digest/{name}",
        requirement=requirement,
        shows=shows,
        op="digest",
        input={"value": text},
        expect={"digest": digest},
        **members,
    )
