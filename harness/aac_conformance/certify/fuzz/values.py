"""Strategies for the values that Capsules and spans are made of."""

from hashlib import sha256
from typing import Any

from hypothesis import strategies as st

from aac_conformance.profile.canonical import MAX_SAFE_INTEGER
from aac_conformance.profile.tiers import Table, Tier

# I-JSON also rules out the noncharacters, which are among the unassigned, and implementations differ on them.
characters = st.characters(exclude_categories=("Cs", "Cn"))
_AWKWARD = 'aZ0 "\\/<&%\0\t\n\x1f\x7f\x85\xa0ßéİ\u0301\u200b\u2028\u2029\u202e日\ue000\ufb01\ufeff\ufffd😀'
words = st.text("abcdefghijklmnopqrstuvwxyz", min_size=1, max_size=10)
suffixes = words | st.text("abzAZ019._-/~ é", min_size=1, max_size=40)
# Hypothesis favours short collections, so a size is drawn as a number of its own, which also shrinks well.
counts = st.integers(0, 8) | st.integers(0, 70) | st.integers(0, 400)
lengths = st.integers(1, 300) | st.integers(1, 5000) | st.integers(1, 70_000)
texts = st.one_of(
    st.text(st.characters(codec="ascii"), min_size=1, max_size=20),
    st.text(characters, min_size=1, max_size=20),
    st.builds(str.__mul__, st.sampled_from("xé😀"), lengths),
    # What escaping, normalising, trimming and case folding trip over, in texts of ordinary length.
    st.builds(str.__mul__, st.text(_AWKWARD, min_size=1, max_size=8), st.integers(1, 12)),
)
safe_integers = st.integers(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER)
bad_numbers = (
    st.floats(allow_nan=False, allow_infinity=False)
    | st.integers(min_value=MAX_SAFE_INTEGER + 1)
    | st.integers(max_value=-MAX_SAFE_INTEGER - 1)
)
scalars = st.sampled_from([None, False, True, 0, ""]) | safe_integers | texts
_keys = (
    words
    | st.text(characters, max_size=4)
    | st.sampled_from(["capsule_id", "signature", "__proto__", "toJSON", "length", "10"])
)


def nested(depth: int, as_object: bool, value: Any) -> Any:
    for _ in range(depth):
        value = {"a": value} if as_object else [value]
    return value


json_values = st.one_of(
    scalars,
    st.dictionaries(_keys, st.just(0), max_size=6),
    st.dictionaries(_keys, scalars | st.lists(scalars, max_size=3), max_size=3),
    st.builds(nested, st.integers(1, 24), st.booleans(), scalars | st.just({"b": 1, "a": 2})),
    counts.map(lambda count: list(range(count, 0, -1))),
    counts.map(lambda count: {f"k{index}": index for index in range(count)}),
)


def hex_digits(count: int) -> st.SearchStrategy[str]:
    """Never all zeros. Hashes give every digit, and small numbers give leading zeros."""
    hashed = st.integers(0).map(lambda number: sha256(str(number).encode()).hexdigest()[:count])
    return hashed | st.integers(1, 16**count - 1).map(f"{{:0{count}x}}".format)


def names(table: Table, *tiers: Tier, fill: st.SearchStrategy[str] = words) -> st.SearchStrategy[str]:
    """Names from the draft's tables, with a draw from `fill` where a row has a wildcard."""
    patterns = [pattern for tier in tiers for pattern in table[tier]]
    return st.builds(lambda pattern, word: pattern.replace("*", word), st.sampled_from(patterns), fill)


def value_for(name: str, text: str = "plain", integer: int = 1, fraction: float | str = "0.5") -> Any:
    """Whichever has the type that the conventions give the attribute."""
    if name.endswith(("tokens", "count", "seed", "top_k")):
        return integer
    if name.endswith(("temperature", "top_p")):
        return fraction
    return [text] if name.endswith(("reasons", "sequences")) else text


def rows(table: Table, *tiers: Tier) -> st.SearchStrategy[dict[str, Any]]:
    """Any subset of a table's rows in one draw, by the bits of a number."""
    every = [pattern.replace("*", "read") for tier in tiers for pattern in table[tier]]
    masks = st.integers(0, 2 ** len(every) - 1) | st.integers(0, len(every)).map(lambda count: 2**count - 1)
    return masks.map(lambda mask: {name: value_for(name) for bit, name in enumerate(every) if mask >> bit & 1})
