"""A block's independent features in pairs, and each reason to refuse it beside each of them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aac_conformance.certify.suite.records import Vector
from authoring.kit.attributes import CLEAR_SAFE, CONDITIONAL, RESOURCE_LISTED
from authoring.kit.blocks import ATTRIBUTES, HEX_FIELDS, IDS, PATHS, WITH_ATTRIBUTES
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, SOURCE, Body, acting, changed, sealed, with_changes
from authoring.kit.combinations import SPELLINGS, Choice, described_choice, every_option, every_pair, spelled
from authoring.kit.members import HOLDERS
from authoring.kit.values import digest, hex_value, redrawable
from authoring.kit.verify import verify_vector

_AROUND: dict[str, Body] = {
    "plain": PLAIN | {"epoch_id": "epoch-9"},
    "blocked": acting(None, "blocked"),
    "backfilled": BACKFILL,
    "chained": HOLDERS["chain"],
    "bilateral": HOLDERS["cross_party"],
    "signed": acting("confirmed") | {"signature": hex_value("no envelope", 128), "key_id": hex_value("no key", 64)},
    "revision-04": PLAIN | {"spec_version": "draft-mih-scitt-agent-action-capsule-04"},
}
# By member of the block, its value for each option but "none".
_MEMBERS: dict[str, Body] = {
    "com.example.first": {"text": "refunds", "object": {"trace_id": "NOT-HEX"}, "null": None},
    "parent_span_id": {"given": HEX_FIELDS["parent_span_id"]},
    "trace_flags": {"00": "00", "01": "01", "03": "03"},
    "tracestate_digest": {"given": HEX_FIELDS["tracestate_digest"]},
    "span_name": {"given": "execute_tool issue_refund"},
    "resource": {"empty": {}, "one": {"service.version": "7"}, "all": RESOURCE_LISTED},
    "semconv": {
        "source": {"source": SOURCE},
        "tool": {"source": SOURCE, "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "issue_refund"},
        "all": {"source": SOURCE, **CLEAR_SAFE, **CONDITIONAL},
    },
}
FEATURES: dict[str, Sequence[str]] = {
    "capsule": tuple(_AROUND),
    "spelling": tuple(SPELLINGS),
    **{name: ("none", *options) for name, options in _MEMBERS.items()},
    "place": ("top", "nested"),
}


class Fault(NamedTuple):
    name: str
    requirement: str
    path: str
    value: Any


FAULTS = (
    Fault("no-trace-id", "OTEL-SHAPE", "/trace_id", ABSENT),
    Fault("no-span-id", "OTEL-SHAPE", "/span_id", ABSENT),
    Fault("trace-id", "OTEL-HEX-CASE", "/trace_id", redrawable(IDS["trace_id"].upper())),
    Fault("span-id", "OTEL-HEX-LENGTH", "/span_id", redrawable(IDS["span_id"][:14])),
    Fault("parent", "OTEL-HEX-DIGITS", "/parent_span_id", "unknown-parent-1"),
    Fault("flags", "OTEL-HEX-LENGTH", "/trace_flags", "1"),
    Fault("tracestate-digest", "OTEL-HEX-DIGITS", "/tracestate_digest", "vendor=a1"),
    Fault("tracestate", "OTEL-NO-TRACESTATE", "/tracestate", "vendor=a1"),
    Fault("baggage", "OTEL-NO-BAGGAGE", "/baggage", {"tenant": "t-7"}),
    Fault("user", "OTEL-NO-IDENTITY", "/resource/user.email", "a@example.com"),
    Fault("conversation", "OTEL-NO-IDENTITY", "/semconv/gen_ai.conversation.id", digest("conversation")),
    Fault("arguments", "OTEL-NO-CONTENT", "/semconv/gen_ai.tool.call.arguments", '{"order":7}'),
)
# A verifier may accept or refuse a block for each of these, but never overlook a grave fault because of it.
_LESSER: dict[str, tuple[str, str, Body]] = {
    "digested-ids": ("OTEL-DIGESTED-IDS", "accepted", {f"/{name}": digest(value) for name, value in IDS.items()}),
    "zero-parent": ("OTEL-ZERO-ID", "refused", {"/parent_span_id": "0" * 16}),
    "bare-member": ("OTEL-BARE-MEMBER", "refused", {"/attempt": 2}),
    "unlisted-resource": ("OTEL-RESOURCE-UNLISTED", "refused", {"/resource/cloud.region": "eu-west-1"}),
    "digested-machine": ("OTEL-MACHINE-DIGEST", "accepted", {"/resource/host.id": digest("host")}),
    "unlisted-attribute": ("OTEL-SEMCONV-UNLISTED", "refused", {"/semconv/gen_ai.agent.colour": "blue"}),
    "no-source": ("OTEL-SEMCONV-SOURCE", "refused", {"/semconv/source": ABSENT}),
}


def sound_pairs() -> Iterator[Vector]:
    """No optional member needs another. The likely bug is a rule that the draft does not have."""
    for number, choice in enumerate(every_pair(FEATURES), 1):
        yield _sound(f"combined/block-pairs/{number}", choice)


def faults_in_any_company() -> Iterator[Vector]:
    """One fault refuses the block. The likely bug is an early return, or a later check that overwrites the answer."""
    for fault in FAULTS:
        container = fault.path.split("/")[1]
        # The fault needs its container, and semconv its source.
        needs = {container: FEATURES[container][1:]} if container in ("resource", "semconv") else {}
        for number, choice in enumerate(every_option(FEATURES | needs, fault.name), 1):
            twin = _sound(f"combined/blocks/{fault.name}-{number}-sound", choice)
            yield twin
            yield _refused(f"combined/blocks/{fault.name}-{number}", fault, _block(choice), choice, twin["id"])


def faults_beside_lesser_ones() -> Iterator[Vector]:
    """The likely bug is a loop that stops at the first name that it ignores, or a mode that switches checks off."""
    for name, (requirement, otel, changes) in _LESSER.items():
        block = with_changes(ATTRIBUTES | {"trace_flags": "01"}, changes)
        choice = {"capsule": "plain", "spelling": "compact", "place": "top"}
        shows = f"The block has a lesser fault ({name}); {otel} is preferred."
        tolerate = {"otel": "accepted" if otel == "refused" else "refused"}
        stem, sound = f"combined/lesser/{name}", WITH_ATTRIBUTES.name
        yield _vector(stem, requirement, shows, block, choice, {"otel": otel}, tolerate=tolerate, twin=sound)
        for fault in FAULTS:
            yield _refused(f"{stem}-and-{fault.name}", fault, block, choice, stem)


def _block(choice: Choice) -> Body:
    optional = {name: options[choice[name]] for name, options in _MEMBERS.items() if choice[name] != "none"}
    return optional | IDS


def _sound(name: str, choice: Choice) -> Vector:
    shows = f"These go together: {described_choice(choice)}."
    return _vector(name, "OTEL-ACCEPT", shows, _block(choice), choice, {"otel": "accepted"})


def _refused(name: str, fault: Fault, block: Body, choice: Choice, twin: str) -> Vector:
    shows = f"{fault.path} refuses the block whatever else it holds, and the Capsule stays ok."
    spoiled, path = changed(block, fault.path, fault.value), _root(choice) + fault.path
    return _vector(name, fault.requirement, shows, spoiled, choice, {"otel": "refused"}, twin=twin, path=path)


def _vector(
    name: str, requirement: str, shows: str, block: Body, choice: Choice, expect: Body, **members: Any
) -> Vector:
    capsule = spelled(sealed(changed(_AROUND[choice["capsule"]], _root(choice), block)), choice["spelling"])
    return verify_vector(name, requirement, shows, capsule, {"ok": True, **expect}, also=["OTEL-VERDICT"], **members)


def _root(choice: Choice) -> str:
    return PATHS["-nested" if choice["place"] == "nested" else ""]
