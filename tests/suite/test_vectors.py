import fnmatch
import json
import re
from functools import cache
from hashlib import sha256

import jsonschema
import pytest
import rfc8785

from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.vectors import bundled_files, for_base, requirements_of
from aac_conformance.profile import tiers
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.bundled import SCHEMAS, VECTORS
from aac_conformance.support.pointer import is_within, leaves
from aac_conformance.support.schemas import schema, violation
from authoring import disputed
from authoring.build import generated_files
from authoring.coverage import side_of, sides
from authoring.released import RELEASED, fingerprint
from tests.conftest import ROOT
from tests.running import bundled

OPS_WITH_TWO_ANSWERS = ("verify", "verify_block", "verify_envelope", "seal")


def as_respelled(path):
    """A member that was given a look-alike name is one change, at one place."""
    return path.replace("/__proto__/", "/").replace("_", "").lower()


def capsule_of(vector):
    return json.loads(vector["input"].get("capsule", vector["input"].get("body")))


def test_the_generated_files_are_what_the_source_builds():
    files = {path.relative_to(ROOT): text for path, text in generated_files().items()}
    stale = [str(path) for path, text in files.items() if (ROOT / path).read_bytes() != text.encode()]
    assert stale == [], "run `python -m authoring`"
    assert {path.relative_to(VECTORS.parent) for path in bundled_files().values()} <= files.keys()


def test_a_released_vector_keeps_its_id_and_its_pinned_values():
    assert set(RELEASED.read_text().splitlines()) - set(map(fingerprint, bundled())) == set()


@pytest.mark.parametrize("path", sorted(SCHEMAS.glob("*.schema.json")), ids=lambda path: path.name)
def test_a_schema_is_valid(path):
    assert jsonschema.Draft202012Validator.check_schema(json.loads(path.read_bytes())) is None


def test_every_file_and_request_fits_its_schema():
    assert [violation(json.loads(path.read_bytes()), "vector") for path in bundled_files().values()] == [None] * len(
        bundled_files()
    )
    faults = {
        v["id"]: violation({"id": 1, "op": v["op"], **v["input"]}, "protocol", f"{v['op']}_request") for v in bundled()
    }
    assert {name: fault for name, fault in faults.items() if fault} == {}


def test_the_published_schemas_give_the_same_answers_in_another_validator():
    block_schema = jsonschema.Draft202012Validator(schema("block"))
    for vector in bundled():
        if vector["id"].startswith("otel/hex/") and not vector["id"].endswith("-nested"):
            block = capsule_of(vector)["org.agentactioncapsule.otel"]
            assert block_schema.is_valid(block) == (vector["expect"]["otel"] == "accepted"), vector["id"]


def test_ids_are_unique_and_no_two_vectors_ask_the_same_thing():
    assert len({vector["id"] for vector in bundled()}) == len(bundled()) > 500
    seen = {}
    for vector in bundled():
        question = json.dumps([vector["requirement"], vector["input"], vector.get("before")], sort_keys=True)
        assert seen.setdefault(question, vector["id"]) == vector["id"]


@pytest.mark.parametrize("base", REVISIONS)
def test_every_vector_has_a_requirement_and_its_level(base):
    for vector in for_base(bundled(), base):
        assert not any(REQUIREMENTS[name].untestable for name in requirements_of(vector)), vector["id"]
        requirement = requirements_for(base)[vector["requirement"]]
        level = requirement.verifier if vector["op"].startswith("verify") else requirement.producer
        assert vector["level"] == level, vector["id"]
        if vector["op"] in (*OPS_WITH_TWO_ANSWERS, "digest"):
            assert ("tolerate" in vector) == (level != "must"), vector["id"]


@cache
def covered(base):
    return sides(for_base(bundled(), base))


@pytest.mark.parametrize("requirement", [r for r in REQUIREMENTS.values() if not r.untestable], ids=lambda r: r.id)
def test_every_requirement_has_vectors_on_both_sides_or_a_reason(requirement):
    found = covered(requirement.bases[0])[requirement.id]
    if requirement.needs:
        # It is about what a reply says, whatever the verdict.
        assert any(found.values())
    elif requirement.verifier:
        assert found["accept"]
        # Where a breach is only reported, there is no line to stand on the far side of.
        assert found["refuse"] or requirement.tolerated
    else:
        # Each is two-sided by itself: a Capsule must come back, and something must not be in it.
        assert found["produce"] or (found["accept"] and requirement.level == "open")


def test_each_refusal_differs_from_a_passing_twin_in_one_way():
    by_id = {vector["id"]: vector for vector in bundled()}
    for vector in (
        vector for vector in bundled() if vector["op"] in OPS_WITH_TWO_ANSWERS and side_of(vector) == "refuse"
    ):
        twin = by_id[vector["twin"]]
        assert twin["expect"].get("ok", twin["expect"].get("sealed")), vector["id"]
        if "canonical" in vector and "path" in vector and "format-2-as-it-was" not in vector["id"]:
            ours, theirs = ({(path, repr(value)) for path, value in leaves(capsule_of(v))} for v in (vector, twin))
            changed = {as_respelled(path) for path, _ in ours ^ theirs if path != "/capsule_id"}
            place = as_respelled(vector["path"])
            assert all(is_within(path, place) or is_within(place, path) for path in changed), vector["id"]


@pytest.mark.parametrize("seed", [None, 1])
def test_each_pinned_id_is_what_rfc8785_gives(seed):
    pinned = [vector for vector in bundled() if "canonical" in vector]
    assert {vector["id"] for vector in pinned} >= {v["id"] for v in bundled() if "capsule_id" in v["expect"]}
    for vector in (vector if seed is None else freshen(vector, seed) or vector for vector in pinned):
        capsule, capsule_id = capsule_of(vector), sha256(vector["canonical"].encode()).hexdigest()
        body = {name: value for name, value in capsule.items() if name not in ("capsule_id", "signature", "key_id")}
        assert rfc8785.dumps(body).decode() == vector["canonical"], vector["id"]
        assert vector["expect"].get("capsule_id", capsule_id) == capsule.get("capsule_id", capsule_id) == capsule_id


def test_a_fresh_form_follows_its_seed_and_shares_no_canary_with_the_pinned_one():
    for vector in (vector for vector in bundled() if "canaries" in vector and "fresh" in vector):
        fresh = freshen(vector, 1)
        assert fresh == freshen(vector, 1) != freshen(vector, 2)
        sent = json.dumps([fresh.get("before"), fresh["input"]]).lower()
        assert all(canary["mark"] in sent for canary in fresh["canaries"]), vector["id"]
        assert not any(canary["mark"] in sent for canary in vector["canaries"]), vector["id"]


def test_only_the_tiniest_and_the_largest_requests_have_no_fresh_form():
    fixed = [vector for vector in bundled() if (freshen(vector, 1) or vector)["input"] == vector["input"]]
    # In UTF-16 no value stands as text that could be replaced.
    ordinary = [vector for vector in fixed if not re.search("/sizes/|/repairs/utf-16", vector["id"])]
    assert [vector["id"] for vector in ordinary if 30 < len(json.dumps(vector["input"])) < 50_000] == []


def test_a_verifier_and_a_sealer_get_the_same_canonical_forms():
    sealed = {vector["canonical"] for vector in bundled() if vector["op"] == "seal" and "canonical" in vector}
    accepted = [v for v in bundled() if v["id"].startswith("binding/") and v["expect"]["ok"] and v["level"] == "must"]
    # A successor's original is still put to sealers, which must give it the right id if they seal it.
    assert [v["id"] for v in accepted if v["canonical"] not in sealed and not v["id"].endswith(disputed.SUFFIX)] == []


def test_no_request_reveals_its_vector():
    assert [v["id"] for v in bundled() if v["id"] in str(v["input"]) or v["requirement"] in str(v["input"])] == []


def test_every_row_of_the_tables_has_a_vector_at_both_paths():
    tested = {vector["path"] for vector in bundled() if vector["id"].startswith("otel/") and "path" in vector}
    rows = [
        *(
            f"{container}/{name}"
            for names in tiers.NEVER_ENTERS.values()
            for name in names
            for container in ("", "/resource", "/semconv")
        ),
        *(f"/resource/{name}" for name in (*tiers.RESOURCE[tiers.Tier.CLEAR], *tiers.RESOURCE[tiers.Tier.MACHINE][:4])),
        *(f"/semconv/{name}" for names in tiers.SEMCONV.values() for name in names),
    ]
    for root in ("", "/model_attestation/compute_attestation"):
        assert [row for row in rows if not fnmatch.filter(tested, f"{root}/org.agentactioncapsule.otel{row}")] == []
