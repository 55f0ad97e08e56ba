"""Counts each call and each token once, however many spans repeat it. It goes by structure, not by any framework."""

from collections.abc import Collection, Hashable, Mapping
from typing import Literal, TypeVar

from aac_conformance.traces.conventions.operation import CALL_KINDS, RUN_KINDS, Operation
from aac_conformance.traces.conventions.pauses import mark_pauses
from aac_conformance.traces.conventions.side_by_side import merge_side_by_side, names_agree
from aac_conformance.traces.conventions.tree import parents_first

Key = TypeVar("Key", bound=Hashable)
Above = dict[Operation, Operation | None]


def count_once(operations: Mapping[Key, Operation], parents: Mapping[Key, Key | None]) -> None:
    """Set `counted` and `run` on the operations of whole traces, and leave each token and cost on one of them.

    Both maps are keyed by span. `parents` has every span, recognised or not.
    """
    _overrule_guesses(operations.values())
    above = _nest(operations, parents)
    wrappers = _find_wrappers(above)
    for inner, wrapper in wrappers.items():
        wrapper.counted = False
        inner.name, inner.call_id = inner.name or wrapper.name, inner.call_id or wrapper.call_id
        inner.version = inner.version or wrapper.version
    # Of several attempts within one call, the last is the one that the call's own span describes.
    last_inner = {wrappers[inner]: inner for inner in sorted(wrappers, key=lambda operation: operation.start_ns)}
    for operation, outer in above.items():
        if operation.kind == "tool" and operation.outcome != "success" and operation in last_inner:
            last_inner[operation].outcome = operation.outcome
        _place_in_run(operation, outer)
    for operation in reversed(above):
        if inner_call := last_inner.get(operation):
            operation.repeats = inner_call.repeats or inner_call
    _keep_innermost("tokens", above, wrappers, last_inner)
    _keep_innermost("cost", above, wrappers, last_inner)
    calls = [operation for operation in above if operation.counted and operation.kind in CALL_KINDS]
    merge_side_by_side(calls)
    mark_pauses([call for call in calls if call.counted])


def _overrule_guesses(operations: Collection[Operation]) -> None:
    if doubtful := [operation for operation in operations if operation.is_doubtful]:
        sure = {(operation.trace_id, operation.kind) for operation in operations if not operation.is_doubtful}
        for operation in doubtful:
            operation.counted = (operation.trace_id, operation.kind) not in sure


def _nest(operations: Mapping[Key, Operation], parents: Mapping[Key, Key | None]) -> Above:
    """The nearest operation above each, outermost first."""
    above: Above = {}
    nearest: dict[Key | None, Operation | None] = {None: None}
    for key, parent in parents_first(parents).items():
        outer = nearest[parent]
        operation = operations.get(key)
        if operation and operation.counted:
            above[operation] = outer
            nearest[key] = operation
        else:
            nearest[key] = outer
    return above


def _find_wrappers(above: Above) -> dict[Operation, Operation]:
    """For each call that sits in another span of the same call, that span. Only workflow steps may lie between."""
    wrappers = {}
    enclosing: Above = {}
    for operation, outer in above.items():
        if outer and outer.kind == "workflow":
            outer = enclosing[outer]
        enclosing[operation] = outer
        if outer is None:
            continue
        if outer.kind == operation.kind and operation.kind in CALL_KINDS and _is_same_call(outer, operation):
            wrappers[operation] = outer
        elif outer.kind == "model" and operation.kind in ("tool", "agent"):
            _end_model_call(outer, operation)
    return wrappers


def _is_same_call(outer: Operation, inner: Operation) -> bool:
    """A model calls no other model, but a tool may call another tool."""
    if outer.kind != "tool" or (outer.call_id and outer.call_id == inner.call_id):
        return True
    if outer.scope != inner.scope:
        # Each instrumentation may make up its own id for a call, and spell the name in its own way.
        return names_agree(outer.name, inner.name)
    has_own_id = bool(outer.call_id and inner.call_id)
    return not has_own_id and (not outer.name or inner.name in ("", outer.name))


def _end_model_call(model: Operation, action: Operation) -> None:
    """Some model spans stay open while the model's reply is acted on. That time, and any error, is not the model's."""
    model.end_ns = min(model.end_ns, max(action.start_ns, model.start_ns))
    if action.outcome != "success":
        model.outcome = "success"


def _place_in_run(operation: Operation, outer: Operation | None) -> None:
    """A top-level workflow is a run only once something is found in it: frameworks trace their own set-up too."""
    run = outer and (outer.run or (outer if outer.kind in RUN_KINDS else None))
    operation.run = run
    if operation.kind in RUN_KINDS:
        operation.counted = run is None and operation.kind == "agent"
    if run and operation.kind != "workflow":
        run.counted = True
        run.version = run.version or (operation.version if operation.kind == "agent" else "")


def _keep_innermost(
    figure: Literal["tokens", "cost"],
    above: Above,
    wrappers: dict[Operation, Operation],
    last_inner: dict[Operation, Operation],
) -> None:
    """An outer span's figure repeats the inner ones. It counts only where they have none."""
    holders = {operation for operation in above if getattr(operation, figure) is not None}
    if not holders:
        return
    held_below: set[Operation] = set()
    held_by_inner_call: set[Operation] = set()
    for operation, outer in reversed(above.items()):
        holds = operation in holders and _is_above_zero(operation, figure)
        if outer and (holds or operation in held_below):
            held_below.add(outer)
        if operation in wrappers and (holds or operation in held_by_inner_call):
            held_by_inner_call.add(wrappers[operation])
    for operation in above:
        if operation in (held_by_inner_call if operation.kind == "model" else held_below):
            setattr(operation, figure, None)
        elif operation in last_inner and getattr(operation, figure) is not None:
            setattr(last_inner[operation], figure, getattr(operation, figure))
            setattr(operation, figure, None)


def _is_above_zero(operation: Operation, figure: str) -> bool:
    return bool(operation.tokens and operation.tokens.total) if figure == "tokens" else bool(operation.cost)
