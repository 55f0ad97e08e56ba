"""Where the block is, and how the id binds it."""

from collections.abc import Iterator
from dataclasses import replace

from aac_conformance.certify.suite.records import Vector
from authoring.cases.otel_block import CLEAR_USER
from authoring.kit.blocks import ATTRIBUTES, IDS, PATHS, Accepted
from authoring.kit.capsules import ABSENT, BLOCK, PLAIN, Body, changed, sealed, tampered
from authoring.kit.values import hex_value, redrawable
from authoring.kit.verify import Passing, verify_vector

TOP, NESTED = PATHS.values()


def placement() -> Iterator[Vector]:
    """The block is at the top level or under compute_attestation, and at no other path.

    Likely bug: the Capsule is searched at any depth, or the name is split at its dots.
    """
    bare = Passing("otel/placement/no-block", "OTEL-PLACEMENT", "A Capsule needs no block.", PLAIN)
    yield bare.vector()
    for name, path in (
        ("in-model-attestation", f"/model_attestation/{BLOCK}"),
        ("in-top-level-compute-attestation", f"/compute_attestation/{BLOCK}"),
        ("one-level-too-deep", f"/model_attestation/compute_attestation/com.example.inner/{BLOCK}"),
        ("in-another-extension", f"/com.example.inner/{BLOCK}"),
        ("name-split-at-dots", "/org/agentactioncapsule/otel"),
        ("short-name", "/model_attestation/compute_attestation/otel"),
        ("name-in-other-case", "/org.AgentActionCapsule.otel"),
        ("name-with-suffix", f"/{BLOCK}.v2"),
    ):
        shows = f"What is at {path} is not the block, which is absent."
        yield bare.allows(name, "OTEL-PLACEMENT", shows, path, IDS)
    yield bare.allows("name-as-value", "OTEL-PLACEMENT", "The name as a value is no block.", "/com.example.uses", BLOCK)

    model = {"model_id": "model-small", "compute_attestation": {"agent_input_digest": hex_value("input", 64)}}
    for name, shows, block, around in (
        (
            "beside-other-attestations",
            "Other members of compute_attestation hide nothing.",
            IDS,
            {"model_attestation": model},
        ),
        (
            "beside-a-decoy",
            "A malformed look-alike at another path is not the block.",
            IDS,
            {"com.example.inner": {BLOCK: {}}},
        ),
    ):
        yield from Accepted(f"otel/placement/{name}", "OTEL-PLACEMENT", shows, block, PLAIN | around).vectors()


def both_paths() -> Iterator[Vector]:
    """A Capsule may have the block at both paths, and then both are checked.

    Likely bug: the first block that is found is the only one looked at.
    """
    upper_case = changed(IDS, "/trace_id", redrawable(IDS["trace_id"].upper()))
    for name, shows, top, nested, otel in (
        ("identical", "The same block is at both paths.", IDS, IDS, "accepted"),
        ("different", "The two paths name different spans.", IDS, IDS | {"span_id": hex_value("other", 16)}, "refused"),
        ("top-malformed", "Only the block at the top is malformed.", upper_case, IDS, "refused"),
        ("nested-malformed", "Only the nested block is malformed.", IDS, upper_case, "refused"),
        (
            "nested-leaks",
            "A clean block at the top stands in front of one that leaks.",
            ATTRIBUTES,
            CLEAR_USER,
            "refused",
        ),
        ("top-leaks", "A clean nested block stands beside one that leaks.", CLEAR_USER, ATTRIBUTES, "refused"),
    ):
        tolerate = {"otel": "accepted" if otel == "refused" else "refused"}
        yield _twice(name, "OTEL-BOTH-PATHS", shows, top, nested, otel, tolerate)
    yield _twice(
        "both-malformed", "OTEL-HEX-CASE", "Both blocks are malformed.", upper_case, upper_case, "refused", None
    )
    yield _twice("both-leak", "OTEL-NO-IDENTITY", "Both blocks carry user.id.", CLEAR_USER, CLEAR_USER, "refused", None)


def bound_by_the_id() -> Iterator[Vector]:
    """The id covers the block, and the block's answer and the base verdict do not affect each other.

    Likely bug: the block is removed before hashing, since verifiers are told to ignore it.
    """
    for suffix, root in PATHS.items():
        body = changed(PLAIN, root, ATTRIBUTES)
        twin = Passing(f"otel/bound/intact{suffix}", "OTEL-BOUND", "The id covers the block.", body, otel="accepted")
        yield twin.vector()
        for name, shows, path, value in (
            ("span-id-changed", "span_id was changed", f"{root}/span_id", hex_value("other", 16)),
            ("attribute-changed", "An attribute was changed", f"{root}/semconv/gen_ai.operation.name", "chat"),
            ("member-added", "A namespaced member was added", f"{root}/com.example.queue", "refunds"),
            ("leak-added", "user.id was added", f"{root}/semconv/user.id", "u-1042"),
            ("made-malformed", "trace_id was spoiled", f"{root}/trace_id", "none"),
            ("block-removed", "The block was removed", root, ABSENT),
        ):
            capsule = tampered(twin.sealed, path, value)
            yield twin.fails(name + suffix, "OTEL-BOUND", f"{shows} after sealing.", capsule, path=path)
        added = tampered(sealed(changed(body, root, ABSENT)), root, ATTRIBUTES)
        yield twin.fails(f"block-added{suffix}", "OTEL-BOUND", "The block was added after sealing.", added, path=root)
        shows = "A sound block does not save a Capsule that lacks its operator."
        yield twin.breaks(f"base-failure{suffix}", "BASE-REQUIRED", shows, "/operator", ABSENT, also=["OTEL-VERDICT"])
        refused = Passing(
            f"otel/bound/refused{suffix}",
            "OTEL-NO-IDENTITY",
            "The block is refused for user.id, and the id still covers all of it.",
            changed(PLAIN, root, CLEAR_USER),
            otel="refused",
        )
        yield refused.vector(twin=twin.name, path=f"{root}/semconv/user.id", also=["OTEL-VERDICT"])
        shows = "A sound block with the same ids was just accepted; this one carries user.id."
        again = replace(refused, name=f"otel/bound/refused-after-its-twin{suffix}", shows=shows, earlier=[twin.sealed])
        yield again.vector(twin=twin.name, path=f"{root}/semconv/user.id", before={"capsule": twin.sealed.text})
        shows = "A refused block does not end the checks: this Capsule also lacks its operator."
        yield refused.breaks(f"refused-and-base-failure{suffix}", "BASE-REQUIRED", shows, "/operator", ABSENT)


def _twice(
    name: str, requirement: str, shows: str, top: Body, nested: Body, otel: str, tolerate: Body | None
) -> Vector:
    capsule = sealed(changed(changed(PLAIN, TOP, top), NESTED, nested))
    return verify_vector(
        f"otel/both-paths/{name}",
        requirement,
        shows,
        capsule,
        {"ok": True, "otel": otel},
        tolerate=tolerate,
        twin=name != "identical" and "otel/both-paths/identical",
        also=["OTEL-VERDICT"],
    )
