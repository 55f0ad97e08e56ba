import json

import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from aac_conformance.profile.canonical import MAX_SAFE_INTEGER, canonical_bytes, derive_id, parse, parse_with_id
from aac_conformance.profile.findings import Refused

# The ends of the ranges in which code point order and UTF-16 order differ, and what needs escaping.
texts = st.text() | st.text('a"\\:\x00\x7f\ud7ff\ue000\uffff\U00010000\U0010ffff', max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER) | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=5),
    max_leaves=8,
)


@settings(max_examples=300)
@given(st.dictionaries(texts, values, max_size=6), st.booleans())
@example({'\U00010000"': 1, "\ue000": 2}, False)
def test_the_fast_path_gives_the_bytes_of_rfc8785(value, escaped):
    assert canonical_bytes(parse(json.dumps(value, ensure_ascii=escaped).encode())) == rfc8785.dumps(value)


@pytest.mark.parametrize("name", ["arrays", "french", "unicode", "weird"])
def test_gives_the_published_canonical_forms(samples, name):
    wrapped = parse(b'{"v":%s}' % (samples / "jcs" / "input" / f"{name}.json").read_bytes())
    assert canonical_bytes(wrapped["v"]) == (samples / "jcs" / "output" / f"{name}.json").read_bytes()


@pytest.mark.parametrize("name", ["values", "structures"])
def test_refuses_the_published_inputs_that_hold_floats(samples, name):
    with pytest.raises(Refused, match="is a float"):
        canonical_bytes(parse((samples / "jcs" / "input" / f"{name}.json").read_bytes()))


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


names = st.sampled_from(["", "a", "capsule_id", "signature", "key_id"])


@settings(max_examples=300)
@given(st.lists(st.tuples(names, values), max_size=5), st.sampled_from(["", "\n", "\r\n"]), st.booleans())
@example([("", 0), ("", 0)], "", False)
@example([("key_id", 0), ("key_id", "")], "", False)
def test_the_quick_way_to_an_id_finds_every_repeated_key(members, line_end, nested):
    text = "{" + ",".join(f"{compact(name)}:{compact(value)}" for name, value in members) + "}"
    text = ((f'{{"signature":{text}}}' if nested else text) + line_end).encode()
    if len(dict(members)) < len(members):
        with pytest.raises(Refused, match="repeats a key"):
            parse_with_id(text)
    else:
        assert parse_with_id(text) == (parse(text), derive_id(parse(text)))
