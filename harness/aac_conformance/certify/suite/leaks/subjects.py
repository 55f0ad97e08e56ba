"""Pairwise subject handles: the one value that may follow an end user, for adapters that declare the feature."""

import hmac
import json
import re
from collections.abc import Iterator

from aac_conformance.certify.suite.leaks.search import Leak
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary
from aac_conformance.privacy.digests import digests
from aac_conformance.profile.block import within_block
from aac_conformance.profile.canonical import utf8

FEATURE = "pairwise_subjects"
HINT = f"; or, with the feature {FEATURE}, a handle under a secret key that differs between operators"

_SEPARATORS = ("", ":", "|", "/", "-", ".", " ", "\n", "\0")
_DIGITS_COMPARED = 12
_HEX_RUN = re.compile(f"[0-9a-f]{{{_DIGITS_COMPARED},}}")


def could_be_a_handle(leak: Leak) -> bool:
    """The block itself may hold no identifier in any form."""
    return leak.requirement == "OTEL-NO-IDENTITY" and within_block(leak.path) is None


class Guesses:
    """What a reader can compute from a guess at the user and the operator's name, which every Capsule shows."""

    def __init__(self, scenario: Scenario, canaries: list[Canary]) -> None:
        operator = scenario.request["operator"]
        users = {str(scenario.value_of(canary)) for canary in canaries}
        self._starts = {digest[:_DIGITS_COMPARED] for user in users for digest in _digests_of(operator, user)}

    def include(self, handle: str) -> bool:
        return any(run[:_DIGITS_COMPARED] in self._starts for run in _HEX_RUN.findall(handle.lower()))


def _digests_of(operator: str, user: str) -> Iterator[str]:
    for first, second in ((operator, user), (user, operator)):
        yield hmac.new(utf8(first), utf8(second), "sha256").hexdigest()
        yield from digests(json.dumps([first, second], separators=(",", ":")))
        for separator in _SEPARATORS:
            yield from digests(first + separator + second)
