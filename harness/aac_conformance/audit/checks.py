"""The one check that is an audit's own, since the drafts say nothing of exports."""

from aac_conformance.profile.requirements import Requirement

WHOLE_EXPORT = Requirement(
    "AUDIT-WHOLE-EXPORT",
    "None: it is a check of the audit's own",
    verifier=None,
    producer="must",
    text="The export is whole. A value that is missing from it cannot be looked for in the Capsules.",
)
