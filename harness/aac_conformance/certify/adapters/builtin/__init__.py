"""The adapters that come with the suite."""

from pathlib import Path

from aac_conformance.support.errors import CannotRun

_HERE = Path(__file__).parent
# Those of real implementations are named by file, so that they load in an environment that lacks this package.
BUILT_IN_EXPORTERS = {"capsule-emit": f"{_HERE / 'capsule_emit_factory.py'}:exporter"}
BUILT_IN = {
    "reference": "aac_conformance.certify.adapters.builtin.reference:Reference",
    "agent-action-capsule": f"{_HERE / 'agent_action_capsule_adapter.py'}:Adapter",
    **BUILT_IN_EXPORTERS,
}


def import_spec(name: str) -> str:
    """MODULE:OBJECT for a built-in name, or for itself."""
    source, _, attribute = name.rpartition(":")
    if name.lower() not in BUILT_IN and not (source and attribute):
        raise CannotRun(f"{name!r} is neither MODULE:OBJECT nor a built-in adapter ({', '.join(BUILT_IN)})")
    return BUILT_IN.get(name.lower(), name)
