"""What a recognised span did."""

from typing import Literal

from msgspec import Struct

# A workflow is any step that may hold calls, such as a chain or a graph's node.
OperationKind = Literal["tool", "agent", "retrieval", "model", "workflow"]
# A paused call waits for an approval or for outside work. If it runs later, it does so in a span of its own.
OperationOutcome = Literal["paused", "not_run", "error", "success"]

RUN_KINDS = ("agent", "workflow")
CALL_KINDS = ("model", "tool", "retrieval")


class Tokens(Struct, frozen=True):
    input: int | None
    output: int | None
    total: int


class Operation(Struct, eq=False):
    kind: OperationKind
    outcome: OperationOutcome
    start_ns: int
    end_ns: int
    trace_id: str = ""
    convention: str = ""  # The title of the one that it was recognised by.
    is_guess: bool = False  # It names no kind, and only has attributes that calls of this kind have.
    scope: str = ""  # The instrumentation that wrote it.
    name: str = ""  # Of the tool or the model.
    call_id: str = ""
    version: str = ""  # Of the agent on a run, and of the prompt on a model call.
    tokens: Tokens | None = None
    cost: float | None = None  # Set by a caller that reads costs, so that they too count once.
    refused: bool = False  # Of a run: it resumes a paused one, and the answer that it was given is no.
    lacks_result: bool = False  # Of a tool call: its span records arguments, and no result.
    # `count_once` sets the rest.
    counted: bool = True  # False for a repeat of a call, and for any agent or workflow but a top-level run.
    resumes: bool = False  # Of a tool call: an earlier span paused it.
    run: "Operation | None" = None  # The outermost agent or workflow that it is in.
    repeats: "Operation | None" = None  # Of a call that is not counted: the one that is counted in its place.

    @property
    def ran(self) -> bool:
        return self.outcome in ("success", "error")

    @property
    def is_doubtful(self) -> bool:
        """It may only be about a call, as a span for an approval is, so better evidence overrules it."""
        return self.is_guess and self.kind in CALL_KINDS and self.tokens is None

    @property
    def milliseconds(self) -> float:
        return max(self.end_ns - self.start_ns, 0) / 1e6
