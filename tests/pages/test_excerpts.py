import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aac_conformance.certify.report.excerpts import Place, excerpt_of
from aac_conformance.certify.report.html import evidence_of
from aac_conformance.certify.report.json_layout import laid_out
from tests.proof.variants import Variant, producer
from tests.running import bundled, results_of

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=10,
)


def marks(panes):
    return [(part.text.strip(), part.note) for pane in panes for part in pane.stretches if part.kind == "marked"]


def marks_in(text, path=""):
    return marks(excerpt_of({"capsule": text}, {}, [Place(path)]).sent)


@given(VALUES, st.sampled_from([None, 0, 4, "\t"]))
def test_any_spelling_of_a_value_is_laid_out_alike(value, indent):
    lines = laid_out(json.dumps(value, indent=indent))
    assert "\n".join(line.text for line in lines) == json.dumps(value, indent=2)


@given(st.text('{}[]",:\\ a1'))
def test_laying_out_loses_nothing_but_white_space(text):
    assert "".join(line.text for line in laid_out(text, ["/a/0"])).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ('{"a":{"b":1,"c":2}}', "/a/c", [('"c": 2', "")]),
        ('{\n  "a/b": [\n    1e0,\n    2\n  ]\n}', "/a~1b/0", [("1e0,", "")]),
        ('{"a":{"b":1}}', "/a/c", [('"a": {', 'has no "c"')]),
        ('{"a":{}}', "/a/c", [('"a": {}', 'has no "c"')]),
        ('{"Operator":"x"}', "/operator", [('"Operator": "x"', 'not spelled "operator"')]),
        ('{"a":1,"\\u0061":2}', "", [('"a": 1,', "this key comes again"), ('"\\u0061": 2', "the same key again")]),
        ('{"a":"x\u200b"}', "/a", [('"a": "x⟨U+200B⟩"', "")]),
        ('{"a":1,"b":"\\ud800"}', "", [('"b": "\\ud800"', "half of a surrogate pair")]),
        ('{"a":9007199254740991,"b":9007199254740992}', "", [('"b": 9007199254740992', "beyond 2^53-1")]),
        ('{"a":1,"b":01,"c":2}', "", [('"b": 01,', "not JSON here")]),
        ('{"a":1,"b":2', "", [('"b": 2', "the JSON breaks off here")]),
        ("", "", [("", "an empty text")]),
    ],
)
def test_the_part_at_fault_is_marked_as_it_was_spelled(text, path, expected):
    assert marks_in(text, path) == expected


def test_long_input_is_folded_around_the_mark():
    text = json.dumps({"before": list(range(5000)), "here": {"at": "x" * 100_000}, "after": list(range(40))})
    [pane] = excerpt_of({"capsule": text}, {}, [Place("/here/at")]).sent
    in_the_open = "\n".join(part.text for part in pane.stretches if part.kind in ("plain", "marked"))
    assert ('"here": {' in in_the_open, len(in_the_open) < 500) == (True, True)
    assert [part.kind for part in pane.stretches if part.lines > 1] == ["folded", "left out", "folded", "folded"]


def test_of_many_spans_and_capsules_those_at_fault_are_shown():
    spans = [{"attributes": {"user.id": f"user {number}"}} for number in range(300)]
    capsules = [json.dumps({"note": f"user {number}"}, indent=1) for number in range(300)]
    place = Place("/capsules/200/note", "/batches/1/spans/200/attributes/user.id")
    sent, returned = excerpt_of({"batches": [{"spans": []}, {"spans": spans}]}, {"capsules": capsules}, [place])
    assert [pane.caption for pane in (*sent, *returned)] == [
        "Span 201 of 300 in batch 2 of 2",
        "Capsule 201 of 300 returned",
    ]
    assert marks([*sent, *returned]) == [('"user.id": "user 200"', ""), ('"note": "user 200"', "")]


def test_a_leak_is_marked_where_it_came_from_and_where_it_went():
    def leak(capsule, block, request):
        capsule["com.example.user"] = request["span"]["attributes"].get("user.id")

    vectors = [vector for vector in bundled() if vector["id"].startswith("producer/identity/user-id-cautious")]
    [result] = results_of(producer(leak), vectors)
    sent, returned = evidence_of(result)
    user = json.dumps(result["request"]["span"]["attributes"]["user.id"])
    assert [text.rstrip(",") for text, _ in marks([*sent, *returned])] == [
        f'"user.id": {user}',
        f'"com.example.user": {user}',
    ]


@pytest.mark.parametrize(
    ("op", "wrong"),
    [
        ("verify", lambda reply: {"ok": not reply["ok"]}),
        ("verify_block", lambda reply: {"otel": "absent"}),
        ("verify_envelope", lambda reply: {"ok": not reply["ok"]}),
        ("verify_ledger", lambda reply: {"verdicts": [not verdict for verdict in reply["verdicts"]]}),
        ("digest", lambda reply: {"digest": "0" * 64}),
        ("seal", lambda reply: {"refused": "no"} if "capsule" in reply else {"capsule": "{}"}),
        ("produce", lambda reply: {"refused": "no"}),
        ("export", lambda reply: {"capsules": [text.replace("{", '{"note":1,', 1) for text in reply["capsules"]]}),
    ],
)
def test_every_failure_of_every_op_has_a_mark(op, wrong):
    results = results_of(Variant(op, lambda request, reply: wrong(reply)), bundled()[::7])
    failed = [result for result in results if result["outcome"] == "fail"]
    assert failed
    assert [result["vector"] for result in failed if not evidence_of(result).first_mark] == []
