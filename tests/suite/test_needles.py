import pytest

from aac_conformance.certify.suite.leaks.needles import Needles
from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.respellings import respellings

HEX = "4bf92f3577b34da6a3ce929d0e0e4736"
TEXT = "ghjkmnpqrstvwxzqhwkzmrgv"


@pytest.mark.parametrize("mark", [whole[:length] for whole in (HEX, TEXT) for length in range(8, len(whole) + 1)])
def test_every_text_that_gives_a_canary_away_holds_one_of_its_hints(mark):
    needles = Needles(mark, [mark])
    hints = needles.hints()
    pieces = {
        whole[start : start + length]
        for whole in (mark, *respellings(mark), *list(digests(mark))[::9])
        for length in (8, 11, 12)
        for start in range(len(whole))
    }
    telling = [piece for piece in pieces if any(needles.forms_in(piece))]
    assert telling
    assert [piece for piece in telling if not any(hint in piece for hint in hints)] == []
