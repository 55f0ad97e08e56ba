"""What gives a canary away in a text.

A canary's mark is random, so a few characters of it are proof. The lengths below keep the chance that a whole run
matches random digits by accident under one in ten thousand.
"""

import re
from collections.abc import Iterable, Iterator

from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.respellings import is_hex, respellings
from aac_conformance.support.spelling import UUID_PATTERN

TEXT_PART = 8
_HEX_PART = 12
_SHORT_HEX_PART = 8
# Fewer digits are enough where they stand alone, as in "otel-4bf92f35", but not as the start of a random UUID.
_SHORT_HEX = re.compile(rf"(?<![0-9a-f])(?!{UUID_PATTERN})[0-9a-f]{{{_SHORT_HEX_PART},{_HEX_PART - 1}}}(?![0-9a-f])")
_HINT_LENGTH = 6


class Needles:
    def __init__(self, mark: str, digested_texts: Iterable[str]) -> None:
        self._mark = mark
        self._is_hex = is_hex(mark)
        self._part_length = _HEX_PART if self._is_hex else TEXT_PART
        self._respellings = respellings(mark)
        self._digests: dict[str, str] = {}
        for text in digested_texts:
            self._digests |= digests(text)

    def hints(self) -> list[str]:
        """A text that holds the canary in any form holds one of these. They prove nothing, but are few and short."""
        wholes = [self._mark, *self._respellings, *self._digests]
        # Close enough together that every part of the mark holds one whole.
        step = self._part_length - _HINT_LENGTH + 1
        starts = range(step, len(self._mark) - _HINT_LENGTH, step)
        return (
            [whole[:_HINT_LENGTH] for whole in wholes]
            + [whole[-_HINT_LENGTH:] for whole in wholes]
            + [self._mark[start : start + _HINT_LENGTH] for start in starts]
        )

    def forms_in(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each form in which the text holds the canary, and whether that is a digest."""
        mark, length = self._mark, self._part_length
        if mark in text:
            yield "in clear", False
        if any(mark[start : start + length] in text for start in range(len(mark) - length + 1)):
            yield "in part", False
        for respelt, form in self._respellings.items():
            if respelt[:length] in text or respelt[-length:] in text:
                yield form, False
        for digest, algorithm in self._digests.items():
            if len(digest) > _HEX_PART and digest[:_HEX_PART] in text:
                yield f"as a {algorithm} digest", True
        for run in _SHORT_HEX.findall(text):
            if self._is_hex and (mark.startswith(run) or mark.endswith(run)):
                yield "in part", False
            for digest, algorithm in self._digests.items():
                if digest.startswith(run) or digest.endswith(run):
                    yield f"as a {algorithm} digest", True
