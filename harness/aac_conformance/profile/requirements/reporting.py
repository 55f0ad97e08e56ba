"""Statements that only an optional op, feature or reply member shows. An adapter without it attests them."""

from aac_conformance.profile.requirements import base, extension
from aac_conformance.profile.requirements.model import Requirement as R

# fmt: off
CATALOGUE = (
    R("BASE-PAYLOAD-DIGEST", base.CONVENTIONS, "must", "must",
      "A payload digest is SHA-256 over the canonical form of the whole value, with no member filtered out.",
      tier=1, reading="V27", needs="digest"),

    R("BASE-FINDINGS", base.CLASS_1, "must", None,
      "Findings come in a fixed order, and include overclaims, unregistered values and a second supersedes.",
      reading="V26", needs="findings"),
    R("BASE-FINDINGS-NOT-RUN", base.CLASS_1, "must", None,
      "Chain checks that cannot be made, for want of a store or of an earlier step, are reported as not run.",
      reading="V26", check=6, tolerated=True, needs="findings", bases=("06",)),
    R("BASE-FINDINGS-UNRESOLVED", base.REFERENCES, "must", None,
      "A reference of a type that the verifier does not accept is reported, and never fails a Capsule.",
      reading="V26", check=8, tolerated=True, needs="findings", bases=("06",)),
    R("BASE-FINDINGS-UNDERCLAIM", base.CLASS_1, "must", None,
      "Check 7 reports overclaims and nothing else.", reading="V26", needs="findings", bases=("06",)),
    R("BASE-FINDINGS-OTHER-FORMAT", base.CLASS_1, "must", None,
      "For a Capsule of another format or canonicalization, the remaining checks are still run and reported.",
      reading="V26", needs="findings", bases=("06",)),
    R("BASE-TIME-CAP", base.PROVENANCE, "must", None,
      "Results state the provenance mode and time rung, and custody never stands in for the time of the action.",
      reading="V26", needs="findings"),
    R("BASE-GRADE-FLOOR", base.EFFECT, "must", None,
      "An unknown effect_attestation is graded no higher than runtime_claimed.",
      reading="V26", needs="derived.effect_grade"),
    R("BASE-DECLARED-ONLY", base.REFERENCES, "must", None,
      "Retention and log coordinates are reported as carried, never as verified. A lack of retention is no finding.",
      reading="V26", needs="derived.retention"),

    R("BASE-OPEN-ITEMS", base.CHAINS, "must", None,
      "An item is open until a Capsule supersedes it. No other link closes or grades its parent.",
      needs="verify_ledger",
      under={"06": {"text": "An item is open until a Capsule for the same action and effect supersedes it."}}),
    R("BASE-DUPLICATES-ONCE", base.PROVENANCE, "must", None,
      "A pair linked by duplicates counts once, and the contemporaneous record governs.", needs="verify_ledger"),
    R("BASE-EPOCH-MARKED", base.EPOCHS, "should", None,
      "A Capsule outside its operator's prevailing epoch is noted, and stays ok.", needs="verify_ledger"),
    R("BASE-KEY-AUTHORITY", "Issuer Binding", "must", None,
      "A valid signature alone is never taken as authority to speak for an operator.", needs="verify_ledger"),
    R("OTEL-REPLAY-APART", extension.REPLAY, "must", None,
      "Replayed and contemporaneous Capsules are presented separately.", needs="verify_ledger"),
    R("OTEL-SPAN-ADVISORY", extension.REVERSE_JOIN, "must", None,
      "An aac.capsule_id that differs from the recomputed id counts against the span, never the Capsule.",
      reading="P14", needs="verify_ledger"),
    R("OTEL-NOT-CORROBORATION", extension.VERIFICATION, "must", None,
      "A span from the same producer is never counted as evidence or independent corroboration.",
      needs="verify_ledger"),
)
