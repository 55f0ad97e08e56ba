"""Which requirement a Capsule breaks by holding a value of each kind."""

from typing import NamedTuple

from aac_conformance.privacy.kinds import CONTENT_KINDS, Kind
from aac_conformance.profile.block import within_block


class Rule(NamedTuple):
    """The requirement broken in each form, inside the block and outside it. None where that is lawful."""

    clear_inside: str | None = None
    clear_outside: str | None = None
    digest_inside: str | None = None
    digest_outside: str | None = None

    def broken_by(self, path: str, digested: bool) -> str | None:
        if within_block(path) is not None:
            return self.digest_inside if digested else self.clear_inside
        return self.digest_outside if digested else self.clear_outside


def _in_clear(requirement: str, digest_inside: str | None = None, digest_outside: str | None = None) -> Rule:
    return Rule(requirement, requirement, digest_inside, digest_outside)


def _in_any_form(requirement: str) -> Rule:
    return Rule(requirement, requirement, requirement, requirement)


RULES: dict[str, Rule] = {
    Kind.IDENTITY: _in_any_form("OTEL-NO-IDENTITY"),
    Kind.SECRET: _in_any_form("BASE-NO-SECRETS"),
    # A digest outside the block is how a Capsule commits to content.
    **dict.fromkeys(CONTENT_KINDS, _in_clear("OTEL-NO-CONTENT", digest_inside="OTEL-NO-CONTENT")),
    Kind.BAGGAGE: Rule(
        clear_inside="OTEL-NO-BAGGAGE", clear_outside="OTEL-BAGGAGE-OUTSIDE", digest_inside="OTEL-NO-BAGGAGE"
    ),
    Kind.TRACESTATE: _in_clear("OTEL-NO-TRACESTATE"),
    Kind.MACHINE: Rule(
        clear_inside="OTEL-MACHINE-CLEAR",
        clear_outside="OTEL-MACHINE-OUTSIDE",
        digest_inside="OTEL-MACHINE-DIGEST",
        digest_outside="OTEL-MACHINE-DIGEST",
    ),
    Kind.RESPONSE_ID: _in_clear("OTEL-DIGEST-ONLY"),
    Kind.UNLISTED: _in_clear("BASE-CLASSIFY"),
    Kind.ADMITTED: Rule(),
    Kind.CONDITIONAL: _in_clear("OTEL-CONDITIONAL"),
    Kind.CALL_ID: Rule(clear_inside="OTEL-CONDITIONAL"),
    Kind.SPAN_NAME: _in_clear(
        "OTEL-CONDITIONAL", digest_inside="OTEL-SPAN-NAME-DIGEST", digest_outside="OTEL-SPAN-NAME-DIGEST"
    ),
    Kind.UNCLASSIFIED: _in_clear("BASE-ALLOW-LIST"),
    Kind.ID: _in_clear("OTEL-IDS-PRIVATE"),
}
