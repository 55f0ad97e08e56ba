"""Says which spans are agent runs, model calls, tool calls and retrievals.

A convention is one TOML file in `frameworks/` or `standards/`, in the form that `gate --config` takes. Adding the file
is all it takes. `general.toml` holds the rules for frameworks that have no file.
"""

from aac_conformance.traces.conventions.convention import (
    BlindSpot,
    Convention,
    built_in_conventions,
    content_attributes,
)
from aac_conformance.traces.conventions.counting import count_once
from aac_conformance.traces.conventions.recogniser import CALL_KINDS, RUN_KINDS, Operation, Recogniser, Tokens

__all__ = [
    "CALL_KINDS",
    "RUN_KINDS",
    "BlindSpot",
    "Convention",
    "Operation",
    "Recogniser",
    "Tokens",
    "built_in_conventions",
    "content_attributes",
    "count_once",
]
