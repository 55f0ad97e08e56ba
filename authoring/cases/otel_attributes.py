"""The attributes that the tables admit, at their tiers, and those that they do not list."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit import attributes
from authoring.kit.blocks import ATTRIBUTES, MINIMAL, WITH_ATTRIBUTES, Accepted
from authoring.kit.capsules import ABSENT, PLAIN
from authoring.kit.values import digest, mark, slug
from authoring.kit.verify import described


def resource() -> Iterator[Vector]:
    """Six resource attributes are admitted in clear, and machine identifiers at most as digests.

    Likely bug: everything that starts with `service.` is admitted.
    """
    for name, value in attributes.RESOURCE_LISTED.items():
        shows, vector_id = f"{name} is a listed resource attribute.", f"otel/resource/{slug(name)}"
        yield from MINIMAL.allows(vector_id, "OTEL-RESOURCE-LISTED", shows, f"/resource/{name}", value)
    twin = Accepted(
        "otel/resource/all-listed",
        "OTEL-RESOURCE-LISTED",
        "All six listed resource attributes are there.",
        MINIMAL.block | {"resource": attributes.RESOURCE_LISTED},
    )
    yield from twin.vectors()
    for name, value in attributes.RESOURCE_UNLISTED.items():
        shows = f"{name} is not a listed resource attribute; refusing the block is preferred to ignoring it."
        yield from twin.breaks(
            f"otel/resource/{slug(name)}", "OTEL-RESOURCE-UNLISTED", shows, f"/resource/{name}", value
        )
    for name in (*attributes.MACHINES, *attributes.OTHER_MACHINES[:2]):
        vector_id, path, clear = f"otel/resource/{slug(name)}", f"/resource/{name}", f"node-{mark('machine')}"
        yield from twin.breaks(
            f"{vector_id}-clear", "OTEL-MACHINE-CLEAR", f"{name} names a machine in clear.", path, clear
        )
        shows = f"{name} is digested, which the draft allows at most; accepting it is preferred."
        yield from twin.allows(f"{vector_id}-digested", "OTEL-MACHINE-DIGEST", shows, path, digest(clear))


def semconv() -> Iterator[Vector]:
    """The listed GenAI attributes are admitted at their tiers, and others are best refused.

    Likely bug: a row of the table is missing, or `cache_*` is read as a literal name.
    """
    twin = Accepted(
        "otel/semconv/plain",
        "OTEL-SEMCONV-LISTED",
        "semconv has its source and a provider.",
        MINIMAL.block | {"semconv": {"source": ATTRIBUTES["semconv"]["source"], "gen_ai.provider.name": "other"}},
    )
    yield from twin.vectors()
    admitted = {
        **{slug(name): (name, value, "clear-safe") for name, value in attributes.CLEAR_SAFE.items()},
        **{slug(name): (name, value, "conditional, and in clear") for name, value in attributes.CONDITIONAL.items()},
        **{slug(name): (name, digest(name), "digest-only, and digested") for name in attributes.DIGEST_ONLY},
        "prompt-name-digested": ("gen_ai.prompt.name", digest("salted"), "digested, as the draft suggests"),
        "zero-tokens": ("gen_ai.usage.output_tokens", 0, "zero"),
        "seed-as-string": ("gen_ai.request.seed", "9007199254740993", "a large integer, as a string"),
        "forbidden-name-as-value": ("gen_ai.tool.name", "user.lookup", "a tool whose name starts like a forbidden one"),
    }
    for vector_id, (name, value, state) in admitted.items():
        shows = f"{name} is {state}."
        yield from twin.allows(f"otel/semconv/{vector_id}", "OTEL-SEMCONV-LISTED", shows, f"/semconv/{name}", value)
    for requirement, reason, table in (
        ("OTEL-DIGEST-ONLY", "is digest-only, and in clear", dict.fromkeys(attributes.DIGEST_ONLY, "chatcmpl-7Qx1042")),
        ("OTEL-OUT-OF-SCOPE", "is out of scope; refusing the block is preferred", attributes.OUT_OF_SCOPE),
        ("OTEL-SEMCONV-UNLISTED", "is not listed; refusing the block is preferred", attributes.SEMCONV_UNLISTED),
    ):
        for name, value in table.items():
            vector_id = f"otel/semconv/{slug(name)}{'-clear' if name in attributes.DIGEST_ONLY else ''}"
            yield from twin.breaks(vector_id, requirement, f"{name} {reason}.", f"/semconv/{name}", value)


def semconv_source() -> Iterator[Vector]:
    """semconv.source names a repository, and a commit or a release.

    Likely bug: one fixed string is demanded, or any string is accepted.
    """
    repository = "open-telemetry/semantic-conventions-genai"
    for name, source in (
        ("release", f"{repository}@v1.44.0"),
        ("full-commit", f"{repository}@8c1b98a{'5d' * 16}0"),
    ):
        shows = f"The source may name a {name.replace('-', ' ')}."
        yield from WITH_ATTRIBUTES.allows(f"otel/source/{name}", "OTEL-ACCEPT", shows, "/semconv/source", source)
    shows = "The draft gives the source no syntax, so a URL that names a commit will do."
    url = f"https://github.com/{repository}/tree/8c1b98a"
    yield from WITH_ATTRIBUTES.allows("otel/source/url", "OTEL-SEMCONV-SOURCE", shows, "/semconv/source", url)
    for name, value in (
        ("missing", ABSENT),
        ("empty", ""),
        ("no-revision", repository),
        ("branch", f"{repository}@main"),
        ("no-repository", "8c1b98a"),
        ("number", 144),
    ):
        shows = f"semconv.source is {described(value)}, and should name a repository and a commit or release."
        yield from WITH_ATTRIBUTES.breaks(f"otel/source/{name}", "OTEL-SEMCONV-SOURCE", shows, "/semconv/source", value)


def repeated_facts() -> Iterator[Vector]:
    """The provider and the model belong in semconv or in model_attestation, and not in both.

    Likely bug: a producer's lapse is made a reason to refuse the block.
    """
    around = PLAIN | {"model_attestation": {"provider": "openai", "model_id": "model-small"}}
    shows = "The provider and the model are in model_attestation alone."
    twin = Accepted("otel/repeated/not", "OTEL-ACCEPT", shows, ATTRIBUTES, around)
    yield from twin.vectors()
    for name in ("gen_ai.provider.name", "gen_ai.request.model"):
        shows = f"{name} repeats model_attestation, which is the producer's lapse; accepting it is preferred."
        value = attributes.CLEAR_SAFE[name]
        yield from twin.allows(f"otel/repeated/{slug(name)}", "OTEL-NO-REPEAT", shows, f"/semconv/{name}", value)
