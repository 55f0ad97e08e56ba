import json
from datetime import datetime

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.suite.fresh import drawn, freshen
from tests.running import bundled


def capsule(name, seed):
    [vector] = [vector for vector in bundled() if vector["id"] == name]
    return json.loads(freshen(vector, seed)["input"]["capsule"])


def test_times_move_together_and_into_the_past():
    pinned = ["2026-10-01T08:00:00", "2026-11-05T09:30:00"]
    for seed in range(200):
        first, second = (
            datetime.fromisoformat(new) for _, new in drawn([{"kind": "time", "values": pinned}], str(seed))
        )
        assert second - first == datetime.fromisoformat(pinned[1]) - datetime.fromisoformat(pinned[0])
        assert 2006 <= second.year < 2026


def test_different_names_stay_different():
    for seed in range(200):
        assert len({new for _, new in drawn([{"kind": "name", "values": list("abcdefgh")}], str(seed))}) == 8


def test_the_seed_and_the_vector_both_change_what_is_drawn():
    capsules = [capsule(name, seed) for name in ("class1/required/fyi", "class1/required/decide") for seed in range(5)]
    assert len({capsule["timestamp"] for capsule in capsules}) == 10
    assert len({capsule["operator"] for capsule in capsules}) > 5


def test_drawn_texts_and_integers_reach_every_size():
    data = capsule("binding/texts/drawn", 1)["com.example.data"]
    assert {len(character.encode()) for text in data["texts"] for character in text} == {1, 2, 3, 4}
    assert 0 < min(data["integers"]) < 2**16 < 2**40 < max(data["integers"]) < 2**53


def test_a_recipe_of_the_first_release_still_works():
    vector = {"id": "a/b", "input": {"capsule": "xghjk1"}, "expect": {"ok": False}, "fresh": {"values": ["ghjk1"]}}
    text = freshen(vector, 1)["input"]["capsule"]
    assert (text[0], len(text), text == "xghjk1") == ("x", 6, False)


def test_no_seed_mends_a_spoiled_envelope():
    """Only here is a wrong byte put beside redrawn ones, with which it could agree by chance."""
    spoiled = [v for v in bundled() if v["op"] == "verify_envelope" and v["id"].split("/")[1].startswith("sign")]
    for vector in (freshen(vector, seed) for vector in spoiled for seed in range(64)):
        assert Reference().verify_envelope(vector["input"])["ok"] == vector["expect"]["ok"], vector["id"]
