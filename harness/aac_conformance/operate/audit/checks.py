"""The checks that are an audit's own. The drafts say nothing of files or exports."""

from aac_conformance.profile.requirements import Requirement


def _own(name: str, text: str) -> Requirement:
    return Requirement(name, "None: it is a check of the audit's own", verifier=None, producer="must", text=text)


NOT_EMPTY = _own("AUDIT-NOT-EMPTY", "Each ledger holds a Capsule. An empty one shows nothing.")
SEGMENT_INTACT = _own("AUDIT-SEGMENT-INTACT", "A closed segment of a store has the digest that its manifest gives.")
WHOLE_EXPORT = _own("AUDIT-WHOLE-EXPORT", "The export is whole. A value that is missing cannot be looked for.")

OWN_CHECKS = {check.id: check for check in (NOT_EMPTY, SEGMENT_INTACT, WHOLE_EXPORT)}
