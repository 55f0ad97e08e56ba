"""Finds the calls that two instrumentations both recorded, side by side rather than one inside the other."""

from collections import deque
from collections.abc import Sequence

from aac_conformance.traces.conventions.fields import squash
from aac_conformance.traces.conventions.operation import Operation

# Two spans of one call start almost together, so the other is always among the calls that started just before.
_CALLS_COMPARED = 64


def merge_side_by_side(calls: Sequence[Operation]) -> None:
    """Of each pair, one is no longer counted. In different traces, the two must have the same tokens or call id."""
    if len({(call.kind, call.scope) for call in calls}) == len({call.kind for call in calls}):
        return
    recent: deque[list[Operation]] = deque(maxlen=_CALLS_COMPARED)  # The spans of each call, the counted one first.
    for call in sorted(calls, key=lambda call: call.start_ns):
        spans = next((spans for spans in recent if _joins(spans, call)), None)
        if spans is None:
            recent.append([call])
        elif call.run and not spans[0].run:
            _merge(call, spans[0])
            spans.insert(0, call)
        else:
            _merge(spans[0], call)
            spans.append(call)


def names_agree(one: str, other: str) -> bool:
    """Instrumentations add a provider, a server or a date to a name, or leave the name out."""
    one, other = (squash(name.rpartition("/")[2]) for name in (one, other))
    return one in other or other in one


def _joins(spans: list[Operation], call: Operation) -> bool:
    is_open = spans[0].end_ns >= call.start_ns
    return is_open and all(span.scope != call.scope for span in spans) and _are_one_call(spans[0], call)


def _are_one_call(one: Operation, other: Operation) -> bool:
    shorter, longer = (one, other) if one.milliseconds <= other.milliseconds else (other, one)
    if one.kind != other.kind or not longer.start_ns <= (shorter.start_ns + shorter.end_ns) // 2 <= longer.end_ns:
        return False
    if not names_agree(one.name, other.name):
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
