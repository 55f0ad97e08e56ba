"""Counts each call and each token once, however many spans repeat it. It goes by structure, not by any framework."""

from collections import Counter, deque
from collections.abc import Container, Hashable, Mapping, Sequence
from operator import attrgetter
from typing import Literal, TypeVar

from aac_conformance.traces.conventions.convention import BlindSpot
from aac_conformance.traces.conventions.fields import squash
from aac_conformance.traces.conventions.recogniser import CALL_KINDS, RUN_KINDS, Operation

Key = TypeVar("Key", bound=Hashable)
Above = dict[Operation, Operation | None]

# Two spans of one call start almost together, so the other is always among the calls that started just before.
_CALLS_COMPARED = 64
_AN_INSTANT_NS = 1_000
_WHOLE_LOOP = BlindSpot(("model_calls",), "one model span covers a tool call and the answer that followed it")
_LOOP_TOKENS = BlindSpot(
    ("input_tokens", "output_tokens"), "one model span covers several calls, and may have only the last one's tokens"
)
_MORE_ON_RUN = BlindSpot(
    ("model_calls", "input_tokens", "output_tokens"), "a run reports more tokens than the model spans in it add up to"
)
_MAYBE_NO_CALL = BlindSpot(("model_calls",), "some model spans are very short and have no tokens, so may be no calls")
TOKENS_WITHOUT_CALLS = BlindSpot(("model_calls",), "a run or step reports tokens, and has no model span in it")
_start = attrgetter("start_ns")


def count_once(operations: Mapping[Key, Operation], parents: Mapping[Key, Key | None]) -> None:
    """Set `counted` and `run` on the operations of whole traces, and leave each token and cost on one of them.

    Both maps are keyed by span. `parents` has every span, recognised or not.
    """
    _overrule_guesses(operations, parents)
    above = _nest(operations, parents)
    _drop_notes_of_errors(above)
    wrappers = _find_wrappers(above)
    for inner, wrapper in wrappers.items():
        wrapper.counted = False
        inner.name, inner.call_id = inner.name or wrapper.name, inner.call_id or wrapper.call_id
        inner.version = inner.version or wrapper.version
    # Of several attempts within one call, the last is the one that the call's own span describes.
    last_inner = {wrappers[inner]: inner for inner in sorted(wrappers, key=_start)}
    for operation, outer in above.items():
        if operation.kind == "tool" and operation.outcome != "success" and operation in last_inner:
            last_inner[operation].outcome = operation.outcome
        _place_in_run(operation, outer)
    _fail_runs_with_their_last_agent(above)
    for operation in reversed(above):
        if inner_call := last_inner.get(operation):
            operation.repeats = inner_call.repeats or inner_call
    stated = {one: one.tokens.output for one in above if one.kind in RUN_KINDS and one.tokens and one.tokens.output}
    _keep_innermost("tokens", above, wrappers, last_inner)
    confirmed = _compare_with_runs(stated, above) if stated else set()
    _keep_innermost("cost", above, wrappers, last_inner)
    calls = [operation for operation in above if operation.counted and operation.kind in CALL_KINDS]
    merge_side_by_side(calls)
    calls = [call for call in calls if call.counted]
    _mark_pauses(calls)
    _mark_whole_loops(calls, above, confirmed)
    _mark_tokens_without_calls(above)
    _mark_brief_spans(calls)


def _overrule_guesses(operations: Mapping[Key, Operation], parents: Mapping[Key, Key | None]) -> None:
    if not any(operation.is_guess for operation in operations.values()):
        return
    # A span that was guessed to be a model call, but has agents inside it, is a workflow that groups them.
    holds_an_agent: set[Operation | None] = set()
    for operation, outer in reversed(_nest(operations, parents).items()):
        if operation.is_guess and operation.kind == "model" and operation in holds_an_agent:
            operation.kind = "workflow"
        if operation.kind == "agent" or (operation.kind == "workflow" and operation in holds_an_agent):
            holds_an_agent.add(outer)
    if doubtful := [operation for operation in operations.values() if operation.is_doubtful]:
        sure = {(operation.trace_id, operation.kind) for operation in operations.values() if not operation.is_doubtful}
        for operation in doubtful:
            operation.counted = (operation.trace_id, operation.kind) not in sure


def _nest(operations: Mapping[Key, Operation], parents: Mapping[Key, Key | None]) -> Above:
    """Maps each operation to its nearest ancestor operation, with ancestors listed first."""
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


def _drop_notes_of_errors(above: Above) -> None:
    """Some instrumentations record a tool's error once more, as a tool span inside it that takes no time."""
    for operation in set(above).difference(above.values()):
        outer = above[operation]
        both_failed = outer and all((one.kind, one.outcome) == ("tool", "error") for one in (outer, operation))
        if both_failed and operation.end_ns - operation.start_ns < _AN_INSTANT_NS:
            operation.counted = False
            del above[operation]


def _find_wrappers(above: Above) -> dict[Operation, Operation]:
    """Maps each call span to the outer span that records the same call, if there is one.

    Only workflow spans may lie between the two.
    """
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
        return _names_agree(outer.name, inner.name)
    has_own_id = bool(outer.call_id and inner.call_id)
    return not has_own_id and (not outer.name or inner.name in ("", outer.name))


def _end_model_call(model: Operation, action: Operation) -> None:
    """Some model spans stay open while the model's reply is acted on. That time, and any error, is not the model's."""
    model.end_ns = min(model.end_ns, max(action.start_ns, model.start_ns))
    if action.outcome != "success":
        model.outcome = "success"


def _place_in_run(operation: Operation, outer: Operation | None) -> None:
    """Sets the operation's run.

    A top-level workflow counts as a run only if it holds a call or an agent, because frameworks also trace their own
    set-up as workflows.
    """
    run = outer and (outer.run or (outer if outer.kind in RUN_KINDS else None))
    operation.run = run
    if operation.kind in RUN_KINDS:
        operation.counted = run is None and operation.kind == "agent"
    if run and operation.kind != "workflow":
        run.counted = True
        run.version = run.version or (operation.version if operation.kind == "agent" else "")


def _fail_runs_with_their_last_agent(above: Above) -> None:
    """Some frameworks mark an error on the agent's span, and close the span of the run around it as a success."""
    steps = (operation for operation in reversed(above) if operation.run and operation.kind != "workflow")
    for run, last in {step.run: step for step in sorted(steps, key=attrgetter("end_ns"))}.items():
        if run and (run.outcome, last.kind, last.outcome) == ("success", "agent", "error"):
            run.outcome = "error"


def _keep_innermost(
    figure: Literal["tokens", "cost"],
    above: Above,
    wrappers: dict[Operation, Operation],
    last_inner: dict[Operation, Operation],
) -> None:
    """Removes tokens or a cost from an outer span if its inner spans report them too, so that they count once."""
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
    for operation, outer in above.items():
        is_part_of_a_call = operation.kind == "workflow" and outer in holders and outer.kind == "model"
        if is_part_of_a_call or operation in (held_by_inner_call if operation.kind == "model" else held_below):
            setattr(operation, figure, None)
        elif operation in last_inner and getattr(operation, figure) is not None:
            setattr(last_inner[operation], figure, getattr(operation, figure))
            setattr(operation, figure, None)


def _compare_with_runs(stated: Mapping[Operation, int], above: Above) -> set[Operation]:
    """Marks each run that states more output tokens than the spans in it, and returns those that state the same.

    Input is not compared, since instrumentations differ on whether cached tokens are part of it.
    """
    below: Counter[Operation | None] = Counter()
    for operation, outer in reversed(above.items()):
        below[outer] += below[operation] + ((operation.tokens and operation.tokens.output) or 0)
    for run, output in stated.items():
        if 0 < below[run] < output:
            run.blind_spots += (_MORE_ON_RUN,)
    return {run for run, output in stated.items() if below[run] == output}


def _is_above_zero(operation: Operation, figure: str) -> bool:
    return bool(operation.tokens and operation.tokens.total) if figure == "tokens" else bool(operation.cost)


def merge_side_by_side(calls: Sequence[Operation]) -> None:
    """Counts once each call that two instrumentations recorded side by side, rather than one inside the other.

    In different traces, the two must have the same tokens or call id.
    """
    if len({(call.kind, call.scope) for call in calls}) == len({call.kind for call in calls}):
        return
    recent: deque[list[Operation]] = deque(maxlen=_CALLS_COMPARED)  # The spans of each call, the counted one first.
    for call in sorted(calls, key=_start):
        spans = next((spans for spans in recent if _is_another_span_of(spans, call)), None)
        if spans is None:
            recent.append([call])
        elif call.run and not spans[0].run:
            _merge(call, spans[0])
            spans.insert(0, call)
        else:
            _merge(spans[0], call)
            spans.append(call)


def _names_agree(one: str, other: str) -> bool:
    """Instrumentations add a provider, a server or a date to a name, or leave the name out."""
    one, other = (squash(name.rpartition("/")[2]) for name in (one, other))
    return one in other or other in one


def _is_another_span_of(spans: list[Operation], call: Operation) -> bool:
    is_open = spans[0].end_ns >= call.start_ns
    return is_open and all(span.scope != call.scope for span in spans) and _are_one_call(spans[0], call)


def _are_one_call(one: Operation, other: Operation) -> bool:
    shorter, longer = (one, other) if one.milliseconds <= other.milliseconds else (other, one)
    if one.kind != other.kind or not longer.start_ns <= (shorter.start_ns + shorter.end_ns) // 2 <= longer.end_ns:
        return False
    if not _names_agree(one.name, other.name):
        return False
    if one.tokens and other.tokens:
        if one.trace_id != other.trace_id:
            return one.tokens == other.tokens
        # Instrumentations differ on whether cached tokens are input.
        return one.tokens.output == other.tokens.output
    if one.call_id and other.call_id:
        return one.call_id == other.call_id
    return one.trace_id == other.trace_id


def _merge(kept: Operation, dropped: Operation) -> None:
    kept.name, kept.call_id = kept.name or dropped.name, kept.call_id or dropped.call_id
    kept.tokens, kept.cost = kept.tokens or dropped.tokens, kept.cost or dropped.cost
    if dropped.outcome != "success":
        kept.outcome = dropped.outcome
    dropped.counted, dropped.repeats, dropped.tokens, dropped.cost = False, kept, None, None


def _mark_pauses(calls: Sequence[Operation]) -> None:
    """Finds the tool spans that only paused a call for an approval, and the spans in which such a call resumed.

    Few frameworks mark a pause. But a pause ends its run before the model is asked again, and the resumed run enters
    the tool before it asks the model anything.
    """
    tools = [call for call in calls if call.kind == "tool"]
    if not tools:
        return
    first_asked: dict[Operation | None, int] = {}
    last_asked: dict[Operation | None, int] = {}
    for model in sorted((call for call in calls if call.kind == "model" and call.run), key=_start):
        first_asked.setdefault(model.run, model.start_ns)
        last_asked[model.run] = model.start_ns
    waiting: dict[tuple[str, str], Operation] = {}  # The spans that may have paused, by tool and call id.
    for tool in sorted(tools, key=_start):
        opens_run = tool.run not in first_asked or tool.start_ns < first_asked[tool.run]
        ends_run = tool.run in last_asked and tool.start_ns > last_asked[tool.run]
        earlier = waiting.pop((tool.name, tool.call_id), None)
        if earlier and (earlier.outcome == "paused" or (opens_run and earlier.run is not tool.run)):
            earlier.outcome, tool.resumes = "paused", True
        if tool.outcome == "success" and opens_run and tool.run and tool.run.refused:
            tool.outcome = "not_run"
        if tool.outcome == "success" and ends_run and tool.lacks_result:
            tool.outcome = "paused"
        if tool.call_id and (tool.outcome == "paused" or (tool.outcome == "success" and ends_run)):
            waiting[tool.name, tool.call_id] = tool


def _mark_whole_loops(calls: Sequence[Operation], above: Above, confirmed: Container[Operation | None]) -> None:
    """Adds a blind spot to each model span that covers a whole tool loop, and so hides several model calls.

    That is an agent's last model span, if a tool ran during it and it did not end by asking for a tool. Earlier model
    spans are not judged, since some providers report "stop" even when they ask for a tool.
    """
    tools = [call for call in calls if call.kind == "tool" and call.ran]
    if not tools:
        return
    agent_of: Above = {}
    for operation, outer in above.items():
        agent_of[operation] = outer if outer is None or outer.kind == "agent" else agent_of[outer]
    models = sorted((call for call in calls if call.kind == "model"), key=_start)
    last_models = {(model.trace_id, agent_of[model], model.run): model for model in models}
    for tool in tools:
        model = last_models.get((tool.trace_id, agent_of[tool], tool.run))
        if model is None or model.ended_in == "tool request" or _WHOLE_LOOP in model.blind_spots:
            continue
        is_beside = above[tool] is above[model] and model.start_ns < tool.start_ns and tool.end_ns < model.end_ns
        if is_beside or _is_within(tool, model, above):
            model.blind_spots += (_WHOLE_LOOP,) if model.run in confirmed else (_WHOLE_LOOP, _LOOP_TOKENS)


def _is_within(tool: Operation, model: Operation, above: Above) -> bool:
    """Whether the tool is a child of the model span, or of a workflow step that is its child."""
    outer = above[tool]
    return outer is model or (outer is not None and outer.kind == "workflow" and above[outer] is model)


def _mark_tokens_without_calls(above: Above) -> None:
    """A step with tokens and no model span in it either repeats a call beside it, or made calls that have no span."""
    holds_a_call: set[Operation | None] = set()
    of_calls = {(call.trace_id, call.tokens) for call in above if call.kind == "model"}
    for operation, outer in reversed(above.items()):
        if operation.kind == "model" or operation in holds_a_call:
            holds_a_call.add(outer)
        elif operation.kind in RUN_KINDS and operation.tokens and operation.tokens.total:
            if (operation.trace_id, operation.tokens) in of_calls:
                operation.tokens = operation.cost = None
            else:
                operation.blind_spots += (TOKENS_WITHOUT_CALLS,)


def _mark_brief_spans(calls: Sequence[Operation]) -> None:
    """Adds a blind spot to very short model spans that have no tokens.

    Some instrumentations trace every method of a model's client as a model call, even one that only builds a request.
    """
    models = [call for call in calls if call.kind == "model" and call.outcome == "success"]
    quickest: dict[str, float] = {}
    for model in models:
        if model.tokens:
            quickest[model.trace_id] = min(model.milliseconds, quickest.get(model.trace_id, model.milliseconds))
    for model in models:
        if not model.tokens and model.milliseconds * 10 < quickest.get(model.trace_id, 0):
            model.blind_spots += (_MAYBE_NO_CALL,)


def parents_first(parents: Mapping[Key, Key | None]) -> dict[Key, Key | None]:
    """The same map, with every span after its parent. A parent that is absent, or that closes a cycle, becomes None.

    It does not recurse, so a tree may have any depth.
    """
    ordered: dict[Key, Key | None] = {}
    for key, parent in parents.items():
        if key in ordered:
            continue
        if parent is None or parent in ordered:
            ordered[key] = parent
        else:
            ordered.update(reversed(_path_up(key, parents, ordered).items()))
    return ordered


def _path_up(start: Key, parents: Mapping[Key, Key | None], known: Container[Key]) -> dict[Key, Key | None]:
    """From a span up to its root, or to an ancestor that is known."""
    path: dict[Key, Key | None] = {}
    key: Key | None = start
    while key is not None and key not in known:
        parent = parents[key]
        if parent not in parents or parent in path or parent == key:
            parent = None
        path[key] = parent
        key = parent
    return path
