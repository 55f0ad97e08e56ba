"""Which spans are agent runs, model calls, tool calls and retrievals, by the conventions that frameworks follow.

Each convention is a TOML file in this folder, in the form that `gate --config` takes.
"""

from aac_conformance.traces.conventions.convention import Convention
from aac_conformance.traces.conventions.counting import count_once
from aac_conformance.traces.conventions.operation import Operation
from aac_conformance.traces.conventions.recogniser import Recogniser

__all__ = ["Convention", "Operation", "Recogniser", "count_once"]
