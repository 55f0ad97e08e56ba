"""The edges of the block: each character and position of a hex field, and each form and position of a name."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.pointer import child
from authoring.kit.attributes import CLEAR_SAFE, CONDITIONAL, RESOURCE_LISTED
from authoring.kit.blocks import ATTRIBUTES, EVERY_HEX_FIELD, HEX_FIELDS, IDS, MINIMAL, PATHS, WITH_ATTRIBUTES, Accepted
from authoring.kit.capsules import BLOCK, PLAIN, SOURCE, Body, changed, renamed, sealed
from authoring.kit.combinations import every_pair
from authoring.kit.values import redrawable, slug
from authoring.kit.verify import Passing, described, verify_vector

# The neighbours of the hex digits in ASCII, and what folding or Unicode classes would take for one.
NOT_HEX = {
    "slash": "/",
    "colon": ":",
    "backtick": "`",
    "z": "z",
    "minus": "-",
    "full-width": "\uff41",
    "accent": "\u00e9",
}
NAMESPACES = (
    *("de.example.queue", "uk.co.example.queue", "ai.example.queue", "technology.example.queue", "com.3example.queue"),
    *("com.Example.retryCount", "xn--p1ai.example.queue", f"{BLOCK}.extra", "com.example." + "long." * 60 + "name"),
    *(
        "http://example.com:8080/a~b?c=d",
        "did:web:example.com",
        "tag:example.com,2026:queue",
        "git+ssh://example.com/q",
    ),
    # They hold a forbidden name's letters, but not the name.
    *(
        "com.example.users.count",
        "com.example.baggage_policy",
        "com.example.session_timeout",
        "com.example.prompt_cache",
    ),
)
_SUFFIXES = {
    "capitals": "ID",
    "digits": "0",
    "deep": "a.b.c.d.e",
    "odd": "x-y/z \u00e9",
    "newline": "a\nb",
    "long": "x" * 300,
}
_PREFIXES = {"user.": "OTEL-NO-IDENTITY", "enduser.": "OTEL-NO-IDENTITY", "gen_ai.prompt.variable.": "OTEL-NO-CONTENT"}


def _at_one_path(both: Iterator[Vector], number: int) -> Vector:
    """At the top for an even number and nested for an odd one. The vectors of otel/ show that the two are alike."""
    return list(both)[number % 2]


def hex_characters() -> Iterator[Vector]:
    """Each character is one of sixteen. The likely bug is a range that is off by one, or a loop that is."""
    characters = NOT_HEX | {f"capital-{letter}": letter.upper() for letter in "abcdef"}
    features = {
        "character": list(characters),
        "field": list(HEX_FIELDS),
        "position": ["first", "middle", "last"],
        "place": ["top", "nested"],
    }
    for choice in every_pair(features):
        field, character = choice["field"], characters[choice["character"]]
        good = HEX_FIELDS[field]
        index = {"first": 0, "middle": len(good) // 2, "last": len(good) - 1}[choice["position"]]
        if choice["position"] == "last" and character == good[-1].upper():
            continue  # otel/hex has this one.
        requirement = "OTEL-HEX-CASE" if character in "ABCDEF" else "OTEL-HEX-DIGITS"
        name = f"edges/hex/{slug(field)}-{choice['character']}-{choice['position']}"
        shows = f"Character {index + 1} of {field} is {described(character)}."
        top, nested = EVERY_HEX_FIELD.breaks(
            name, requirement, shows, f"/{field}", good[:index] + character + good[index + 1 :]
        )
        yield top if choice["place"] == "top" else nested


def hex_types() -> Iterator[Vector]:
    """A hex field that is there is a string. The likely bug is `if value:`, or a length taken of anything."""
    for field, good in HEX_FIELDS.items():
        values: dict[str, Any] = {"zero": 0, "false": False, "empty-array": [], "object": {}, "characters": list(good)}
        for number, (name, value) in enumerate(values.items()):
            shows = f"{field} is no string ({name})."
            yield _at_one_path(
                EVERY_HEX_FIELD.breaks(f"edges/hex/{slug(field)}-{name}", "OTEL-HEX-DIGITS", shows, f"/{field}", value),
                number,
            )
    for field in IDS:
        shows = f"{field} is missing, and {field.upper()} is another member."
        yield from MINIMAL.breaks(
            f"edges/hex/{slug(field)}-recased", "OTEL-SHAPE", shows, "", renamed(IDS, f"/{field}", field.upper())
        )
    for name, value in {
        "true": True,
        "zero": 0,
        "empty-text": "",
        "empty-array": [],
        "list-of-names": list(IDS),
    }.items():
        yield from MINIMAL.breaks(
            f"edges/hex/block-{name}", "OTEL-SHAPE", f"The block is no object ({name}).", "", value
        )


def hex_values() -> Iterator[Vector]:
    """Any digits will do. The likely bugs are a signed integer, half an id, and a list of the flags in use."""
    for name, trace_id, span_id in (
        ("upper-half-zero", "0" * 16 + IDS["span_id"], "0" * 8 + "a1b2c3d4"),
        ("lower-half-zero", IDS["span_id"] + "0" * 16, "a1b2c3d4" + "0" * 8),
        ("sign-bit", "8" + "0" * 31, "8" + "0" * 15),
        ("like-a-float", "0e" + "1" * 30, "1e" + "0" * 13 + "9"),
        ("like-binary", "0b" + "01" * 15, "0b" + "01" * 7),
        ("every-digit", "0123456789abcdef" * 2, "fedcba9876543210"),
    ):
        block = {"trace_id": trace_id, "span_id": span_id, "parent_span_id": span_id[::-1]}
        yield from Accepted(
            f"edges/hex/ids-{name}", "OTEL-ACCEPT", f"The ids are well formed ({name}).", block
        ).vectors()
    for high in range(16):
        flags = f"{high:x}{(7 * high + 4) % 16:x}"
        vectors = MINIMAL.allows(
            f"edges/hex/flags-{flags}", "OTEL-FLAGS", f"trace_flags {flags} is valid.", "/trace_flags", flags
        )
        yield _at_one_path(vectors, high)


def namespaces() -> Iterator[Vector]:
    """Any URI or reversed domain is a namespace. The likely bug is a list of known ones, or a substring test."""
    for number, name in enumerate(NAMESPACES):
        shows = f"{name[:60]} is namespaced, so a verifier must ignore it."
        vectors = MINIMAL.allows(f"edges/names/{slug(name[:40])}", "OTEL-NAMESPACED", shows, child("", name), "ignored")
        yield _at_one_path(vectors, number)
    values = [True, 0, -1, "", [], {}, [[{"resource": {"a": 1}, "semconv": [], "span_id": 7}]]]
    block = IDS | {f"com.example.m{number}": value for number, value in enumerate(values)}
    yield from Accepted(
        "edges/names/any-value", "OTEL-NAMESPACED", "A namespaced member may hold any value.", block
    ).vectors()


def attribute_values() -> Iterator[Vector]:
    """A listed attribute is admitted by its name. The likely bug is a guess about its value."""
    attributes: Any
    for name, attributes in {
        "empty-lists": {"gen_ai.request.stop_sequences": [], "gen_ai.response.finish_reasons": []},
        "long-list": {"gen_ai.request.stop_sequences": [f"stop-{number}" for number in range(300)]},
        "forbidden-names": {"gen_ai.request.stop_sequences": ["user.id", "baggage", "tracestate", "\n\nuser:"]},
        "negative-seed": {"gen_ai.request.seed": -(2**53) + 1},
        "whole-temperature": {"gen_ai.request.temperature": 0, "gen_ai.request.top_p": 1},
        "other-operation": {
            "gen_ai.operation.name": "rerank",
            "gen_ai.provider.name": "example.ai",
            "gen_ai.tool.type": "mcp",
        },
        "like-identifiers": {
            "gen_ai.agent.id": "0f8fad5b-d9cb-469f-a165-70867728950e",
            "gen_ai.request.model": "model@2026-07-18",
        },
    }.items():
        shows, value = f"Listed attributes are admitted with these values ({name}).", {"source": SOURCE, **attributes}
        yield from MINIMAL.allows(f"edges/names/{name}", "OTEL-SEMCONV-LISTED", shows, "/semconv", value)


def forbidden_prefixes() -> Iterator[Vector]:
    """A never-enters prefix alone refuses the block. The likely bug is a narrow pattern, or a test of the value."""
    values: dict[str, Any] = {"false": False, "true": True, "object": {}, "long": "x" * 2000, "redacted": "[REDACTED]"}
    features = {
        "suffix": list(_SUFFIXES),
        "value": list(values),
        "prefix": list(_PREFIXES),
        "container": ["/semconv", "/resource"],
    }
    for number, choice in enumerate(every_pair(features)):
        prefix, path = choice["prefix"], child(choice["container"], choice["prefix"] + _SUFFIXES[choice["suffix"]])
        name = f"edges/names/{slug(prefix)}-{choice['suffix']}-{choice['value']}-{number + 1}"
        shows = f"A name that starts with {prefix} refuses the block, whatever follows and whatever it holds."
        yield _at_one_path(
            WITH_ATTRIBUTES.breaks(name, _PREFIXES[prefix], shows, path, values[choice["value"]]), number
        )


def forbidden_anywhere_in_a_crowd() -> Iterator[Vector]:
    """Every name is looked at. The likely bug is a limit on their number, or a loop that keeps only its last answer."""
    crowds: dict[str, tuple[str, Body]] = {
        "": ("session_id", IDS | {f"{side}.example.m{n}": n for side in ("com", "uk") for n in range(150)}),
        "/resource": ("session.id", RESOURCE_LISTED),
        "/semconv": ("gen_ai.system_instructions", {"source": SOURCE, **CLEAR_SAFE, **CONDITIONAL}),
    }
    for container, (name, members) in crowds.items():
        stem = f"edges/names/crowded-{container[1:] or 'block'}"
        twin = Accepted(stem, "OTEL-ACCEPT", f"{len(members)} members are all sound.", changed(IDS, container, members))
        yield from twin.vectors()
        requirement = "OTEL-NO-CONTENT" if container == "/semconv" else "OTEL-NO-IDENTITY"
        for position, index in {"first": 0, "middle": len(members) // 2, "last": len(members)}.items():
            items = list(members.items())
            items.insert(index, (name, redrawable("s1042k77")))
            shows = f"{name} is member {index + 1} of {len(items)}."
            yield from twin.breaks(f"{stem}-{position}", requirement, shows, container, dict(items))


def spelled_with_escapes() -> Iterator[Vector]:
    """Names are compared after their escapes are read. The likely bug is a search of the text."""
    for suffix, root in PATHS.items():
        capsule = sealed(changed(PLAIN, root, changed(ATTRIBUTES, "/semconv/user.id", "u-1042")))
        yield verify_vector(
            f"edges/names/escaped-dot{suffix}",
            "OTEL-NO-IDENTITY",
            "user.id is written with an escape for its dot.",
            capsule.respelled("user.id", "user\\u002eid"),
            {"ok": True, "otel": "refused"},
            twin=WITH_ATTRIBUTES.name + suffix,
            path=f"{root}/semconv/user.id",
        )


def forbidden_names_outside() -> Iterator[Vector]:
    """The extension judges its block alone. The likely bug is a search of the whole Capsule."""
    outside = {"com.example.schema": {"names": ["user.id", "baggage", "tracestate"], "trace_id": "NOT-HEX"}}
    shows = "Words that would refuse the block stand outside it."
    yield from Accepted("edges/names/outside", "OTEL-ACCEPT", shows, ATTRIBUTES, PLAIN | outside).vectors()
    for name, value in {
        "no-compute-attestation": {"model_id": "model-small"},
        "empty": {"compute_attestation": {}},
    }.items():
        shows, body = (
            f"The block at the top is found beside a model_attestation ({name}).",
            PLAIN | {"model_attestation": value, BLOCK: IDS},
        )
        yield Passing(f"edges/names/beside-{name}", "OTEL-PLACEMENT", shows, body, otel="accepted").vector()
