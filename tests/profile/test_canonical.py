import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from aac_conformance.profile.canonical import MAX_SAFE_INTEGER, bulk_canonical_bytes, canonical_bytes, parse
from aac_conformance.profile.findings import Refused

# The ends of the ranges in which code point order and UTF-16 order differ, and what needs escaping.
texts = st.text() | st.text('a"\\:\x00\x7f\ud7ff\ue000\uffff\U00010000\U0010ffff', max_size=4)
numbers = st.integers(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER) | st.sampled_from([2**53, -(2**53), 2**64, 1.0])
values = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=5),
    max_leaves=8,
)


def answer(canonicalise, value):
    try:
        return canonicalise(value)
    except Refused as refusal:
        return refusal.findings


def nested(levels):
    return {"a": json.loads("[" * (levels - 1) + "]" * (levels - 1))}


@settings(max_examples=200, derandomize=True)
@given(st.dictionaries(texts, values, max_size=6), st.booleans())
@example({'\U00010000"': 1, "\ue000": 2}, False)
@example({"a": [{"\U00010000": 1, "\uffff": 2}]}, True)
@example(nested(128), False)
@example(nested(129), False)
def test_the_bulk_form_gives_the_same_bytes_and_the_same_refusals(value, escaped):
    parsed = parse(json.dumps(value, ensure_ascii=escaped).encode())
    assert answer(bulk_canonical_bytes, parsed) == answer(canonical_bytes, parsed)


@pytest.mark.parametrize("name", ["arrays", "french", "unicode", "weird"])
def test_gives_the_published_canonical_forms(samples, name):
    wrapped = parse(b'{"v":%s}' % (samples / "jcs" / "input" / f"{name}.json").read_bytes())
    assert canonical_bytes(wrapped["v"]) == (samples / "jcs" / "output" / f"{name}.json").read_bytes()


@pytest.mark.parametrize("name", ["values", "structures"])
def test_refuses_the_published_inputs_that_hold_floats(samples, name):
    with pytest.raises(Refused, match="is a float"):
        canonical_bytes(parse((samples / "jcs" / "input" / f"{name}.json").read_bytes()))


@pytest.mark.parametrize("text", ['{"":0,"":0}', '{"key_id":0,"key_id":""}\r\n', '{"signature":{"a":1,"\\u0061":1}}'])
def test_a_repeated_key_is_refused_even_outside_the_id(text):
    with pytest.raises(Refused, match="repeats a key"):
        parse(text.encode())
