"""Nothing in the vectors is constant by accident."""

from itertools import combinations

import cbor2
import pytest

from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.support.schemas import schema
from authoring.cases import combined_blocks, combined_checks
from authoring.kit.combinations import every_option, every_pair
from tests.running import bundled
from tests.suite.dimensions import declared_members, in_one_span, requests_of, sound_capsules_of

OPS = sorted({vector["op"] for vector in bundled()})
# Each takes the vectors of the other too.
PRODUCING = ("produce", "export")
SPAN_BESIDE_A_LEDGER = {"/spans/*/trace_id", "/spans/*/span_id", "/spans/*/attributes"}
# The drafts allow a sound Capsule one value of each of these.
FIXED = {"/format_version", "/canonicalization_id", "/assurance/attestation_mode"}
# A sealer must write this revision, and is given no id.
FIXED_FOR_SEALERS = {"/spec_version", "/capsule_id"}


@pytest.mark.parametrize("op", OPS)
def test_every_member_of_a_request_varies(op):
    request = schema("protocol")["$defs"][f"{op}_request"]
    members = set(map(in_one_span, declared_members("protocol", request))) - {"/id", "/op"}
    # Of a span beside a ledger, only the ids and attributes bear on the answer.
    members = {path for path in members if not path.startswith("/spans/*/") or path in SPAN_BESIDE_A_LEDGER}
    values = requests_of(*PRODUCING if op in PRODUCING else [op]).values
    assert sorted(path for path in members if len(values[path]) < 2) == []


@pytest.mark.parametrize("op", ["verify", "seal"])
def test_every_member_of_a_sound_capsule_varies(op):
    members = {*declared_members("capsule", schema("capsule")), *declared_members("block", schema("block"), "/block")}
    members -= FIXED | FIXED_FOR_SEALERS if op == "seal" else FIXED
    assert sorted(path for path in members if len(sound_capsules_of(op).values[path]) < 2) == []


@pytest.mark.parametrize("op", ["verify", "seal"])
def test_sound_capsules_reach_beyond_common_limits(op):
    least = {"members": 10_000, "items": 2**16, "characters": 2**14, "depth": 32, "code point": 0x10FFFD}
    least |= {"integer": 2**53 - 1, "negative integer": 2**53 - 1}
    measures = sound_capsules_of(op)
    assert [name for name, bound in least.items() if measures.extremes[name] < bound] == []
    assert max(measures.sizes["/references"]) > 256
    assert len(measures.values["/timestamp"]) > 16


@pytest.mark.parametrize(
    ("ops", "path", "least"),
    [
        (["verify"], "/store", 2048),
        (["verify_ledger"], "/capsules", 100),
        (["produce"], "/span/attributes", 128),
        (["produce"], "/span/events", 128),
        (["export"], "/batches", 2),
        (["export"], "/batches/*/spans", 128),
    ],
)
def test_a_list_is_short_and_long(ops, path, least):
    sizes = requests_of(*ops).sizes[path]
    assert (len(sizes) >= 3, max(sizes) > least) == (True, True)


@pytest.mark.parametrize(
    ("ops", "least"),
    [
        (["verify"], 2**20),
        (["seal"], 2**18),
        (["produce", "export"], 2**16),
        (["verify_ledger"], 2**14),
        (["digest"], 2**14),
    ],
)
def test_some_request_is_large(ops, least):
    assert requests_of(*ops).extremes["bytes"] > least


def test_spans_start_and_end_at_many_times():
    values = requests_of("produce", "export").values
    for name in ("start_time", "end_time"):
        assert len(values[f"/span/{name}"]) >= 8


def test_sound_envelopes_have_many_keys_and_zeros_at_both_ends_of_each_part():
    sound = [v for v in bundled() if v["op"] == "verify_envelope" and v["expect"]["ok"]]
    parts = [cbor2.loads(bytes.fromhex(vector["input"]["envelope"])).value for vector in sound]
    keys = {cbor2.loads(protected)[4] for protected, *_ in parts}
    for values in (keys, {part[2] for part in parts}, {part[3] for part in parts}):
        assert 0 in {value[0] for value in values} & {value[-1] for value in values}
    assert len(keys) >= 6
    assert len({freshen(vector, 1)["expect"]["public_key"] for vector in sound}) == len(sound)


@pytest.mark.parametrize("features", [combined_checks.FEATURES, combined_blocks.FEATURES])
def test_the_combinations_hold_every_pair_and_every_option(features):
    options = {(name, option) for name in features for option in features[name]}
    wanted = {frozenset(pair) for pair in combinations(options, 2) if pair[0][0] != pair[1][0]}
    assert {frozenset(pair) for choice in every_pair(features) for pair in combinations(choice.items(), 2)} == wanted
    assert {option for choice in every_option(features, "any") for option in choice.items()} == options
