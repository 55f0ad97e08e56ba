"""The suite asks only for verdicts. `audit` and the library also promise the right reason, in the right place."""

from decimal import Decimal

import pytest

from aac_conformance.api import verify
from aac_conformance.certify.suite.oracle import verify_vector
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.profile.assurance import standing_of_claims
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.pointer import is_within, resolve
from authoring.coverage import side_of
from tests.running import bundled

# Requirements that vectors tell apart, and that a verifier can only see as another.
SEEN_AS = {
    **dict.fromkeys(
        ("BASE-ID-SCOPE", "BASE-JCS-ORDER", "BASE-JCS-VALUES", "BASE-JCS-SPELLING", "OTEL-BOUND"), ("BASE-ID",)
    ),
    "BASE-CHAIN-PARENT-INTACT": ("BASE-CHAIN-PARENT",),
    "OTEL-NO-DISGUISE": ("OTEL-SEMCONV-UNLISTED", "OTEL-BARE-MEMBER"),
    "OTEL-FLAGS": ("OTEL-HEX-DIGITS",),
    "BASE-DEFERRAL-PARENT": ("BASE-CHAIN-PARENT",),
    "BASE-SELECTIVE-DISCLOSURE": ("BASE-REQUIRED",),
    "OTEL-STRAY-NAME": ("OTEL-NO-IDENTITY", "OTEL-NO-CONTENT", "OTEL-NO-BAGGAGE", "OTEL-NO-TRACESTATE"),
    "BASE-JSON": ("BASE-JSON", "BASE-REQUIRED", "BASE-DEPTH"),
    "BASE-MEMBER-FORM": (
        *("BASE-MEMBER-FORM", "BASE-BLOCK-SHAPE", "BASE-DISPOSITION"),
        *("BASE-REFERENCE", "BASE-RETENTION", "BASE-PROVENANCE-MODE"),
    ),
    "BASE-ID": ("BASE-ID", "BASE-DEPTH"),
}
under_each_base = pytest.mark.parametrize("base", REVISIONS)


def verify_vectors(base, side):
    return [vector for vector in for_base(bundled(), base) if vector["op"] == "verify" and side_of(vector) == side]


def findings_of(vector, base="05"):
    result = verify(vector["input"]["capsule"], vector["input"].get("store"), base=base)
    return result, producer_findings(result) + result.unregistered


@under_each_base
def test_each_refusal_is_for_the_vectors_own_requirement_at_its_own_path(base):
    for vector in verify_vectors(base, "refuse"):
        result, findings = findings_of(vector, base)
        # Where the proof is disputed, `also` holds the requirement that the vector was written for.
        tested = vector["also"] if vector["requirement"] == "BASE-PROOF-INDEX" else [vector["requirement"]]
        wanted = [seen for name in tested for seen in SEEN_AS.get(name, (name,))]
        paths = [finding.path for finding in findings if finding.requirement in wanted]
        assert paths, (vector["id"], findings)
        if vector["expect"]["ok"] and "refused_paths" in vector["expect"]:
            assert any(is_within(path, vector["path"]) for path in paths), vector["id"]
            assert any(is_within(path, *vector["expect"]["refused_paths"]) for path in result.refused_paths), vector[
                "id"
            ]
        elif vector["requirement"] in ("BASE-NO-FLOATS", "BASE-SAFE-INTEGERS"):
            # A number too large for the parser leaves no Capsule to point into.
            assert not result.capsule or all(
                type(resolve(result.capsule, p)) in (int, float, Decimal) for p in paths
            ), vector["id"]


@under_each_base
def test_a_sound_capsule_has_every_derived_value_and_no_finding_against_its_requirement(base):
    for vector in verify_vectors(base, "accept"):
        result, _ = findings_of(vector, base)
        derived = result.derived | standing_of_claims(result.capsule)
        assert derived.items() >= vector["expect"].get("derived", {}).items(), vector["id"]
        if not REQUIREMENTS[vector["requirement"]].tolerated:
            assert vector["requirement"] not in {finding.requirement for finding in result.findings}, vector["id"]


@under_each_base
def test_the_oracle_never_forbids_an_answer_that_a_vector_allows(base):
    too_strict = []
    for vector in (vector for vector in for_base(bundled(), base) if vector["op"] == "verify"):
        drawn = verify_vector(vector["id"], vector["input"]["capsule"], vector["input"].get("store"), base)
        for member, answer in vector.get("tolerate", {}).items():
            if member in drawn["expect"] and drawn.get("tolerate", {}).get(member) != answer:
                too_strict.append(vector["id"])
    assert too_strict == []


@pytest.mark.parametrize(
    ("name", "reported"),
    [
        ("class1/disposition/dishonest-policy", ["BASE-HONEST-HUMAN"]),
        ("class1/store/second-supersedes", ["BASE-SUPERSEDES"]),
        ("class1/assurance/anchored", ["BASE-ANCHORED"]),
        ("class1/assurance/chained-without-chain", ["BASE-OVERCLAIM"]),
        ("class1/cross-party/receipt-claims-full-bilateral", ["BASE-OVERCLAIM"]),
        ("class1/registries/decision-unregistered", ["BASE-UNREGISTERED"]),
        ("class1/registries/citation-purpose-unregistered", ["BASE-UNREGISTERED"]),
        ("class1/spec-version/04", ["BASE-SPEC-VERSION"]),
        ("otel/repeated/gen-ai-provider-name", ["OTEL-NO-REPEAT"]),
        ("otel/resource/host-name-digested", ["OTEL-MACHINE-DIGEST"]),
    ],
)
def test_what_is_tolerated_is_still_reported(name, reported):
    [vector] = load_vectors([name])
    assert [finding.requirement for finding in findings_of(vector)[1]] == reported


def test_a_text_with_no_id_still_has_its_block_checked():
    [vector] = load_vectors(["otel/identity/user-id-clear-in-semconv"])
    result = verify(vector["input"]["capsule"].replace("{", '{"a":1,"a":1,', 1))
    assert (result.ok, result.refused_paths) == (False, ["/semconv/user.id"])
