"""Statements that no program can test from outside. Reports list them as the implementer's to attest."""

from aac_conformance.profile.requirements import base
from aac_conformance.profile.requirements.model import Requirement as R

# fmt: off
CATALOGUE = (
    R("BASE-OFFLINE", base.CLASS_1, "must", None,
      "No model, clock or network state decides ok.",
      untestable="Vectors dated far ahead and far back catch a clock; nothing outside can see the rest.",
      keyword="MUST"),
    R("BASE-CLASS-2", "Class 2 verification", "must", None,
      "A Class 2 verifier checks evidence and thresholds against the producer's manifest.",
      untestable="The manifest is private and has no public format.", keyword="definition"),
    R("BASE-REGISTRATION", "Registration and Receipts", "must", "must",
      "Registration uses a Signed Statement of its own, and anchored is reported only once its receipt holds.",
      untestable="It needs a Transparency Service. Vectors check only that anchored is not derived without one.",
      keyword="MUST NOT"),
    R("OTEL-NO-NEW-DEPENDENCY", "Conventions and Definitions", "must", "must",
      "The extension brings no mandatory identity claim, transport or OAuth dependency.",
      untestable="It is about how a product is built. No vector carries any of the three.", keyword="MUST NOT"),
)
