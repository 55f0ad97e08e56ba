"""What judges work with: exchanges with an adapter in, problems out.

A judge is a generator. It yields requests and is sent the exchanges, so it can ask follow-up questions without
knowing how an adapter is reached.
"""

from collections.abc import Container, Generator
from typing import Any, NamedTuple, TypedDict, TypeVar

from aac_conformance.profile.requirements import Level
from aac_conformance.suite.vectors import Vector
from aac_conformance.support.text import shorten

Message = dict[str, Any]
Answer = TypeVar("Answer")

CLAIMS_OF_OP = {
    "verify": ["base-verifier", "otel-verifier"],
    "seal": ["binding"],
    "produce": ["otel-producer"],
    "verify_envelope": ["envelope-verifier"],
}


class Exchange(NamedTuple):
    request: Message
    reply: Message
    stderr: str = ""
    fault: str = ""  # Why there is no usable reply, if there is none.


# The requests of one batch are sent back to back.
Dialogue = Generator[list[Message], list[Exchange], Answer]


class Problem(TypedDict):
    requirement: str
    level: Level
    claims: list[str]
    message: str
    expected: str
    got: str
    path: str  # Into the Capsule.
    source: str  # Into the span.


class NoAnswer(Exception):
    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange


class Case:
    """The record of one form of one vector."""

    def __init__(self, vector: Vector, features: Container[str]) -> None:
        self.vector = vector
        self.features = features
        self.checked: set[str] = set()
        self.problems: list[Problem] = []
        self.evidence = Exchange({}, {})

    def open(self) -> Dialogue[Message]:
        """Send the vector's own request."""
        self.evidence = yield from self._exchange([self.vector.get("before"), self.vector["input"]])
        return self.evidence.reply

    def ask(self, follow_up: Message) -> Dialogue[Message]:
        return (yield from self._exchange([follow_up])).reply

    def add_problem(
        self,
        requirement: str,
        level: Level,
        message: str,
        expected: str,
        got: str,
        *,
        path: str | None = None,
        source: str | None = None,
        claims: list[str] | None = None,
    ) -> None:
        self.problems.append(
            Problem(
                requirement=requirement,
                level=level,
                claims=claims or CLAIMS_OF_OP[self.vector["op"]],
                message=shorten(message, 400),
                expected=shorten(expected),
                got=shorten(got),
                path=shorten(self.vector.get("path", "") if path is None else path, 400),
                source=self.vector.get("source", "") if source is None else source,
            )
        )

    def compare(
        self, member: str, got: Any, requirement: str, claims: list[str] | None = None, aside: str = ""
    ) -> bool:
        """Hold one answer to what the vector expects. The other lawful answer, if it names one, only warns.

        `aside` says why, where the answer is not what the vector is about.
        """
        self.checked.add(requirement)
        expected = self.vector["expect"][member]
        if got == expected:
            return True
        lawful = got is not None and got == self.vector.get("tolerate", {}).get(member)
        level: Level = self.vector["level"] if lawful else "must"
        self.add_problem(
            requirement, level, aside or self.vector["shows"], said(member, expected), said(member, got), claims=claims
        )
        return False

    def _exchange(self, inputs: list[Message | None]) -> Dialogue[Exchange]:
        exchanges = yield [{"op": self.vector["op"], **fields} for fields in inputs if fields]
        for exchange in exchanges:
            if exchange.fault:
                raise NoAnswer(exchange)
        return exchanges[-1]


def said(member: str, value: Any) -> str:
    if member == "sealed":
        return "a Capsule" if value else "a refusal"
    spelled = {True: "true", False: "false", None: "null"}[value] if value is None or type(value) is bool else value
    return f"{member}: {spelled}"
