"""What judges work with: exchanges with an adapter in, problems out.

A judge is a generator. It yields requests and is sent the exchanges, so it can ask follow-up questions without
knowing how an adapter is reached.
"""

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from aac_conformance.certify.adapters.exchange import Exchange, Implementation
from aac_conformance.certify.adapters.protocol import Op, Reply, Request
from aac_conformance.certify.suite.ops import CLAIMS_OF_OP
from aac_conformance.certify.suite.records import MadeCapsule, Problem, Vector
from aac_conformance.profile.requirements import Level
from aac_conformance.profile.revisions import DEFAULT_BASE
from aac_conformance.support.text import shorten

MAX_SHARED_CHARACTERS = 2**17

Conclusion = TypeVar("Conclusion")
# The requests of one list are sent back to back, to one copy of the adapter.
Dialogue = Generator[list[Request], list[Exchange], Conclusion]


class NoAnswer(Exception):
    """The adapter was at fault, or a challenge did not ask the request."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange


class Case:
    """One form of one vector, put to an implementation through the op `via`."""

    def __init__(self, vector: Vector, implementation: Implementation, via: Op, pinned: Vector | None = None) -> None:
        self.vector = vector
        # The vector's pinned form, if this case is to test for leaks by dependence. That test uses the pinned form so
        # that its findings do not vary with the seed.
        self.pinned = pinned
        self.implementation = implementation
        self.via = via
        self.base = implementation.get("base", DEFAULT_BASE)
        self.features = implementation["features"]
        self.checked: set[str] = set()
        self.caveats: set[str] = set()  # What this case could not show. The claim names each.
        self.problems: list[Problem] = []
        self.chance_problems: list[Problem] = []  # The problems that another seed may not reproduce.
        self.made: list[MadeCapsule] = []
        self.evidence = Exchange({}, {})  # The exchange that a report shows beside the problems.

    def open(self) -> Dialogue[Reply]:
        """Send the vector's own request, as it is written."""
        vector = self.vector
        requests = [vector["before"], vector["input"]] if "before" in vector else [vector["input"]]
        self.evidence = (yield from self.exchange(requests))[-1]
        return self.evidence.reply

    def ask(self, follow_up: Request) -> Dialogue[Reply]:
        return (yield from self.exchange([follow_up]))[0].reply

    def exchange(self, requests: list[Request]) -> Dialogue[list[Exchange]]:
        exchanges = yield [{"op": self.via, **request} for request in requests]
        for exchange in exchanges:
            if exchange.fault or exchange.was_not_asked:
                raise NoAnswer(exchange)
        return exchanges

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
        problem = Problem(
            requirement=requirement,
            level=level,
            claims=claims or CLAIMS_OF_OP[self.via],
            message=shorten(message, 400),
            expected=shorten(expected),
            got=shorten(got),
            path=shorten(self.vector.get("path", "") if path is None else path, 400),
            source=self.vector.get("source", "") if source is None else source,
        )
        self.problems.append(problem)

    @contextmanager
    def finding(self, *, by_chance: bool) -> Iterator[None]:
        """If `by_chance`, marks the problems added inside the block as ones that another seed may not reproduce."""
        before = len(self.problems)
        yield
        if by_chance:
            self.chance_problems += self.problems[before:]

    def compare(
        self, member: str, got: object, requirement: str, claims: list[str] | None = None, message: str = ""
    ) -> bool:
        """Whether one answer is the expected one. The other lawful answer, if the vector names one, only warns.

        Give a `message` where this answer is not what the vector is about.
        """
        self.checked.add(requirement)
        expect: Mapping[str, object] = self.vector["expect"]
        if got == expect[member]:
            return True
        tolerated: Mapping[str, object] = self.vector.get("tolerate", {})
        is_lawful = got is not None and got == tolerated.get(member)
        self.add_problem(
            requirement,
            self.vector["level"] if is_lawful else "must",
            message or self.vector["shows"],
            said(member, expect[member]),
            said(member, got),
            claims=claims,
        )
        return False

    def share(self, capsule: str | None, envelope: str | None = None) -> None:
        """Keep a Capsule in the report, for other implementations to verify."""
        if capsule and len(capsule) < MAX_SHARED_CHARACTERS:
            made = MadeCapsule(vector=self.vector["id"], capsule=capsule)
            if envelope:
                made["envelope"] = envelope
            self.made.append(made)


def said(member: str, value: object) -> str:
    """One member of an answer, as a report words it."""
    if member == "sealed":
        return "a Capsule" if value else "a refusal"
    if value is None:
        return f"{member}: null"
    return f"{member}: {str(value).lower() if type(value) is bool else value}"
