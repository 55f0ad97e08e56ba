"""Which strategies test an implementation, by what it declares."""

from itertools import zip_longest

from hypothesis import strategies as st

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.fuzz import Cases
from aac_conformance.certify.fuzz.blocks import block_strategies
from aac_conformance.certify.fuzz.capsules import envelope_strategies, seal_strategies, verify_strategies
from aac_conformance.certify.fuzz.spans import span_strategies
from aac_conformance.profile.revisions import DEFAULT_BASE

FUZZED_OPS = ("verify", "verify_block", "produce", "export", "seal", "verify_envelope")


def strategies_for(implementation: Implementation) -> list[st.SearchStrategy[Cases]]:
    """The roles take turns, so that a short run reaches them all."""
    ops, features = set(implementation["ops"]), implementation["features"]
    base = implementation.get("base", DEFAULT_BASE)
    by_role = []
    if "verify" in ops:
        by_role.append(verify_strategies(base, features))
    if ops & {"verify", "verify_block"}:
        by_role.append(block_strategies(base))
    if ops & {"produce", "export"}:
        by_role.append(span_strategies(features, implementation.get("cannot_send", [])))
    if "seal" in ops:
        by_role.append(seal_strategies(base))
    if "verify_envelope" in ops:
        by_role.append(envelope_strategies(base))
    return [strategy for turn in zip_longest(*by_role) for strategy in turn if strategy is not None]
