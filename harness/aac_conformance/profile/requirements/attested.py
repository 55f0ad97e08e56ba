"""Statements that no program can test from outside. Reports list them as the implementer's to attest."""

from aac_conformance.profile.requirements import base, extension
from aac_conformance.profile.requirements.model import Requirement as R

_CONSUMER = "It governs what is done with a result, and the protocol ends at the result."
_UNSEEN = "It is about a value that the Capsule commits to but does not carry."
_HISTORY = "It is about a ledger's history, and a case sees one Capsule being made."

# fmt: off
CATALOGUE = (
    R("BASE-PAYLOAD-DIGEST", base.CONVENTIONS, "must", "must",
      "A payload digest is SHA-256 over the canonical form of the whole value, with no member filtered out.",
      tier=1, untestable=_UNSEEN),
    R("BASE-GRADE-FLOOR", base.EFFECT, "must", None,
      "An unknown effect_attestation is graded no higher than runtime_claimed.", untestable=_CONSUMER),
    R("BASE-EPOCH-MARKED", "Configuration epochs", "should", "should",
      "Producers rotate epoch_id and mark the boundary; verifiers note a Capsule outside the prevailing epoch.",
      untestable=_HISTORY),
    R("BASE-FINDINGS", base.CLASS_1, "must", None,
      "Findings come in a fixed order, and include overclaims, unregistered values and a second supersedes.",
      untestable="Findings have no standard form, so the protocol carries only the verdict and the derived values."),
    R("BASE-OFFLINE", base.CLASS_1, "must", None,
      "No model, clock or network state decides ok.",
      untestable="Vectors dated far ahead and far back catch a clock; nothing outside can see the rest."),
    R("BASE-DECLARED-ONLY", base.REFERENCES, "must", None,
      "Retention and log coordinates are reported as carried, never as verified, and follows grades no parent.",
      untestable=_CONSUMER),
    R("BASE-CLASS-2", "Class 2 verification", "must", None,
      "A Class 2 verifier checks evidence and thresholds against the producer's manifest.",
      untestable="The manifest is private and has no public format."),
    R("BASE-KEY-AUTHORITY", "Issuer Binding", "must", None,
      "A valid signature alone is never taken as authority to speak for an operator.", untestable=_CONSUMER),
    R("BASE-REGISTRATION", "Registration and Receipts", "must", "must",
      "Registration uses a Signed Statement of its own, and anchored is reported only once its receipt holds.",
      untestable="It needs a Transparency Service. Vectors check only that anchored is not derived without one."),
    R("BASE-DUPLICATES-ONCE", base.PROVENANCE, "must", None,
      "A pair linked by duplicates counts once, and the contemporaneous record governs.", untestable=_CONSUMER),
    R("BASE-TIME-CAP", base.PROVENANCE, "must", None,
      "Results state the provenance mode and time rung, and custody never stands in for the time of the action.",
      untestable="The protocol makes derived values optional. Those that are given are checked."),

    R("OTEL-NO-NEW-DEPENDENCY", "Conventions and Definitions", "must", "must",
      "The extension brings no mandatory identity claim, transport or OAuth dependency.",
      untestable="It is about how a product is built. No vector carries any of the three."),
    R("OTEL-REPLAY-APART", extension.REPLAY, "must", None,
      "Replayed and contemporaneous Capsules are presented separately.", untestable=_CONSUMER),
    R("OTEL-SPAN-ADVISORY", extension.REVERSE_JOIN, "must", None,
      "An aac.capsule_id that differs from the recomputed id counts against the span, never the Capsule.",
      reading="P14", untestable="The protocol gives verifiers no spans."),
    R("OTEL-NOT-CORROBORATION", extension.VERIFICATION, "must", None,
      "A span from the same producer is never counted as evidence or independent corroboration.", untestable=_CONSUMER),
)
