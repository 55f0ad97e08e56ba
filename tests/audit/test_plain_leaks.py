"""Records are screened for plain leaks many at a time. That must find what a search of each by itself finds."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aac_conformance.operate.audit.inspection import _suspect_members
from aac_conformance.privacy.plain import find_plain_leaks

HEX = "9f86d081884c7d659a2feaa0c55ad015"
LEAKS = ["ola@fjell.example", "4111111111111111", 4111111111111111, f"sk-{HEX}", f"token={HEX}", "on\n+47 22 12 34 56"]
LEAKS += ["a\n4111111111111111", f"ola@fjell.example/{HEX}"]
HARMLESS = [HEX, f"otel/{HEX}", f"otel/{HEX[::-1]}", "1234567890123456", "2026-03-01T09:00:00Z", "", 7, True, None]
NAMES = st.sampled_from(["a", "b", "operator", "kari@fjell.example"])
VALUES = st.recursive(
    st.sampled_from(HARMLESS) | st.sampled_from(LEAKS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=150)
@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=2), max_size=4))
def test_the_screen_loses_no_leak(capsules):
    screened = dict(_suspect_members(capsules))
    found = [find_plain_leaks(screened.get(index, {})) for index in range(len(capsules))]
    assert found == list(map(find_plain_leaks, capsules))


@pytest.mark.parametrize("leak", LEAKS)
def test_no_leak_hides_behind_a_harmless_value_of_its_shape(leak):
    alike = re.sub("[0-9a-f]", "b", str(leak))
    for values in ([alike, leak, alike], [HEX, leak, HEX[::-1]], [7, leak, 8]):
        assert 1 in dict(_suspect_members([{"note": value} for value in values]))
