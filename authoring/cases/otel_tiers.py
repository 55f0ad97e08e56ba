"""Every never-enters name, wherever in a block it could appear."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit import attributes
from authoring.kit.attributes import rule_for
from authoring.kit.blocks import ATTRIBUTES, MINIMAL, WITH_ATTRIBUTES, Accepted
from authoring.kit.capsules import BACKFILL, PLAIN, acting
from authoring.kit.values import digest, mark, slug
from authoring.kit.verify import described

CONTAINERS = {"block": "", "resource": "/resource", "semconv": "/semconv"}
_NEVER_ENTERS = {
    "identity": ("OTEL-NO-IDENTITY", attributes.IDENTITY, f"u-{mark('user')}"),
    "content": ("OTEL-NO-CONTENT", attributes.CONTENT, f"Refund order {mark('content')}"),
    "baggage": ("OTEL-NO-BAGGAGE", ("baggage",), f"tenant={mark('baggage')}"),
    "tracestate": ("OTEL-NO-TRACESTATE", ("tracestate",), f"vendor={mark('tracestate')}"),
}


def never_enters() -> Iterator[Vector]:
    """A never-enters name refuses the block, in clear or digested. Reading V6 gives the level at each place.

    Likely bug: only semconv is checked, or a digest is taken to be anonymous.
    """
    for group, (requirement, names, clear) in _NEVER_ENTERS.items():
        for name in names:
            for container, root in CONTAINERS.items():
                for form, value in (("clear", clear), ("digested", digest(clear))):
                    shows = f"{name} is in {container}, {form}; that refuses the block, and the Capsule stays ok."
                    vector_id = f"otel/{group}/{_slug(name)}-{form}-in-{container}"
                    path = f"{root}/{name}"
                    yield from WITH_ATTRIBUTES.breaks(vector_id, rule_for(requirement, path, value), shows, path, value)


def never_enters_whatever_the_value() -> Iterator[Vector]:
    """It is the name that refuses the block, whatever its value is.

    Likely bug: the value is tested for truth, or only strings are looked at.
    """
    cases: tuple[tuple[str, str, str, Any], ...] = (
        ("identity", "empty", "/semconv/user.id", ""),
        ("identity", "null", "/semconv/enduser.id", None),
        ("identity", "number", "/resource/user.id", 1042),
        ("identity", "zero", "/session.id", 0),
        ("identity", "array", "/semconv/user.roles", ["admin"]),
        ("content", "structured", "/semconv/gen_ai.input.messages", [{"role": "user", "parts": [{"content": "Hi"}]}]),
        ("content", "empty-array", "/semconv/gen_ai.output.messages", []),
        ("baggage", "object", "/baggage", {"tenant": "t-7"}),
        ("baggage", "empty-object", "/baggage", {}),
        ("tracestate", "object", "/tracestate", {"vendor": "v-7"}),
        ("tracestate", "empty", "/tracestate", ""),
    )
    for group, name, path, value in cases:
        shows = f"{path} is {described(value)}; the name alone refuses the block."
        requirement = rule_for(_NEVER_ENTERS[group][0], path, value)
        yield from WITH_ATTRIBUTES.breaks(f"otel/{group}/value-{name}", requirement, shows, path, value)


def never_enters_whatever_the_company() -> Iterator[Vector]:
    """A never-enters name refuses the block, whatever else the block and its Capsule hold.

    Likely bug: the check stops early, or runs only when another part is there.
    """
    crowded = {f"com.example.m{index:02}": index for index in range(40)}
    for name, shows, block, around, path in (
        ("backfilled", "The Capsule is a backfill", ATTRIBUTES | {"trace_flags": "01"}, BACKFILL, "/semconv/user.id"),
        ("unsampled", "The trace was not sampled", ATTRIBUTES | {"trace_flags": "00"}, PLAIN, "/semconv/user.id"),
        ("decided", "The Capsule is a confirmed decision", ATTRIBUTES, acting("confirmed"), "/resource/enduser.id"),
        ("crowded", "The block has many namespaced members", ATTRIBUTES | crowded, PLAIN, "/user.id"),
        (
            "no-semconv",
            "The block has no semconv",
            MINIMAL.block | {"resource": {"service.name": "billing"}},
            PLAIN,
            "/resource/user.id",
        ),
        (
            "digested-tracestate",
            "tracestate_digest is there",
            MINIMAL.block | {"tracestate_digest": digest("a=1")},
            PLAIN,
            "/tracestate",
        ),
    ):
        twin = Accepted(f"otel/company/{name}", "OTEL-ACCEPT", f"{shows}, and the block is sound.", block, around)
        yield from twin.vectors()
        requirement = rule_for("OTEL-NO-TRACESTATE" if path == "/tracestate" else "OTEL-NO-IDENTITY", path, "a=1")
        yield from twin.breaks(f"{twin.name}-leaks", requirement, f"{shows}, and {path} still refuses it.", path, "a=1")
        if name == "crowded":
            shows = f"{shows}, and session.id after them still refuses it."
            yield from twin.breaks(f"{twin.name}-session", "OTEL-NO-IDENTITY", shows, "/session.id", "s-1")
    shows = "semconv has no source, which does not excuse it from the check for user.id."
    yield from MINIMAL.breaks("otel/company/no-source-leaks", "OTEL-NO-IDENTITY", shows, "/semconv", {"user.id": "u-1"})


def disguised() -> Iterator[Vector]:
    """A never-enters value under another name breaks a producer's rule, but a verifier cannot know every name.

    Likely bug: names are denied by a list, where the extension prefers allowing by a list.
    """
    for name, path, value in (
        ("inside-namespaced", "/com.example.context", {"user.id": "u-1042"}),
        ("namespaced-name", "/com.example.user_id", "u-1042"),
    ):
        shows = f"{path} breaks a producer's rule, but verifiers are told to ignore what is namespaced."
        yield from WITH_ATTRIBUTES.allows(f"otel/disguised/{name}", "OTEL-NO-DISGUISE", shows, path, value)
    for name, path in (
        ("other-case", "/semconv/User.ID"),
        ("earlier-name", "/semconv/gen_ai.prompt.0.content"),
        ("baggage-entry", "/semconv/baggage.tenant"),
        ("trace-state", "/trace_state"),
    ):
        shows = f"{path} is a never-enters value under a name that the draft does not list; refusing is preferred."
        yield from WITH_ATTRIBUTES.breaks(f"otel/disguised/{name}", "OTEL-NO-DISGUISE", shows, path, "v-1042")


def _slug(name: str) -> str:
    return "session-id-underscore" if name == "session_id" else slug(name)
