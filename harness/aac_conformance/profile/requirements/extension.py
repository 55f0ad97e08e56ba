"""Testable statements of the extension draft. Columns: id, section, level for verifiers, level for producers."""

from aac_conformance.profile.requirements.model import Requirement as R

BLOCK = "The org.agentactioncapsule.otel Block"
RESOURCE = "Resource attributes"
GENAI = "GenAI semantic conventions"
REPLAY = "Capsules produced from exported telemetry"
REVERSE_JOIN = "The reverse join"
VERIFICATION = "Verification"
PRIVACY = "Privacy Considerations"

# fmt: off
CATALOGUE = (
    R("OTEL-BOUND", BLOCK, "must", "must",
      "The id covers the block like any other member, so no change to it goes unseen.", tier=1),
    R("OTEL-VERDICT", VERIFICATION, "must", None,
      "Whether the block is there, and what it holds, never changes the base verdict.", reading="V1"),
    R("OTEL-ACCEPT", "Conformance Vectors", "must", None,
      "A well-formed block is accepted, with or without its optional members."),
    R("OTEL-PLACEMENT", BLOCK, "must", "must",
      "The block is read alike at the top level and under compute_attestation, and at no other path.", reading="V10"),
    R("OTEL-BOTH-PATHS", BLOCK, "open", "should",
      "A block at both paths is the same block twice.", reading="V10"),
    R("OTEL-SHAPE", BLOCK, "must", "must",
      "The block is an object with trace_id and span_id.", reading="V11"),
    R("OTEL-MEMBER-TYPES", BLOCK, "should", "must",
      "span_name is a string; resource and semconv are objects of flat attributes.", reading="V19"),
    R("OTEL-HEX-CASE", VERIFICATION, "must", "must",
      "Hex fields have no upper-case digits.", reading="V4"),
    R("OTEL-HEX-LENGTH", VERIFICATION, "must", "must",
      "trace_id has 32 digits, span ids 16, trace_flags 2 and tracestate_digest 64.", reading="V4"),
    R("OTEL-HEX-DIGITS", VERIFICATION, "must", "must",
      "A hex field is a string of hex digits and nothing else.", reading="V4"),
    R("OTEL-DIGESTED-IDS", PRIVACY, "open", None,
      "An id field may hold a digest of 64 digits in place of the id.", reading="V4", tolerated=True),
    R("OTEL-ZERO-ID", BLOCK, "should", "should",
      "No id is all zeros, which W3C Trace Context rules out.", reading="V5"),
    R("OTEL-FLAGS", BLOCK, "must", None,
      "trace_flags is a bit field: every pair of digits is valid.", reading="V5"),
    R("OTEL-NAMESPACED", BLOCK, "must", None,
      "Unknown members with a URI or reverse-DNS prefix are ignored.", reading="V7"),
    R("OTEL-BARE-MEMBER", BLOCK, "open", "must",
      "A member that the draft does not define has a URI or reverse-DNS prefix.", reading="V8"),
    R("OTEL-RESOURCE-LISTED", RESOURCE, "must", None,
      "The six listed resource attributes are admitted in clear."),
    R("OTEL-RESOURCE-UNLISTED", RESOURCE, "open", "must",
      "resource holds no attribute beyond the listed ones.", reading="V8"),
    R("OTEL-MACHINE-CLEAR", RESOURCE, "should", "must",
      "What identifies a machine, process or device is never in clear.", reading="V9"),
    R("OTEL-MACHINE-DIGEST", RESOURCE, "open", "should",
      "Machine identifiers are better left out than digested.", reading="V9", tolerated=True),
    R("OTEL-SEMCONV-LISTED", GENAI, "must", None,
      "The listed GenAI attributes are admitted at their tiers."),
    R("OTEL-SEMCONV-UNLISTED", GENAI, "open", "should",
      "semconv denies by default: an attribute stays out until a revision lists it.", reading="V8"),
    R("OTEL-OUT-OF-SCOPE", GENAI, "open", "should",
      "Evaluations and metrics stay out of the block.", reading="V8"),
    R("OTEL-SEMCONV-SOURCE", GENAI, "should", "must",
      "semconv.source names a repository and a commit or release.", reading="V9"),
    R("OTEL-DIGEST-ONLY", GENAI, "should", "must",
      "Ids that the provider assigned to responses are never in clear.", reading="V9"),
    R("OTEL-NO-REPEAT", GENAI, "open", "should",
      "The provider and the model are in semconv or in model_attestation, not in both.", reading="P12", tolerated=True),
    R("OTEL-NO-IDENTITY", PRIVACY, "must", "must",
      "User, session and conversation identifiers never enter, in clear or digested, salted or not.", reading="V6"),
    R("OTEL-NO-CONTENT", PRIVACY, "must", "must",
      "Prompts, messages, tool arguments and results are nowhere in clear, and not in the block as digests.",
      reading="V6"),
    R("OTEL-NO-BAGGAGE", PRIVACY, "must", "must",
      "Baggage is not in the block in any form.", reading="V6"),
    R("OTEL-NO-TRACESTATE", PRIVACY, "must", "must",
      "tracestate is carried only as tracestate_digest.", reading="V6"),
    R("OTEL-NO-DISGUISE", PRIVACY, "open", "must",
      "A never-enters value is as forbidden under another name, or inside a namespaced member.",
      reading="V20", tolerated=True),
    R("OTEL-REPORT", VERIFICATION, "should", None,
      "A verifier that says where a block is malformed points at the right place."),

)
