"""Finds the calls that two instrumentations both recorded, side by side rather than one inside the other."""

from collections import deque
from collections.abc import Sequence

from aac_conformance.traces.conventions.fields import squash
from aac_conformance.traces.conventions.operation import Operation

# Two spans of one call start almost together, so a twin is always among the calls that started just before.
_CALLS_COMPARED = 64


def drop_twins(calls: Sequence[Operation], *, across_traces: bool = False) -> None:
    """Of each pair, one is no longer counted. Across traces, the two must also have the same tokens or call id."""
    if len({(call.kind, call.scope) for call in calls}) == len({call.kind for call in calls}):
        return
    recent: deque[tuple[Operation, set[str]]] = deque(maxlen=_CALLS_COMPARED)
    for call in sorted(calls, key=lambda call: call.start_ns):
        for earlier, scopes in recent:
            if call.scope not in scopes and _are_twins(earlier, call, across_traces):
                scopes.add(call.scope)
                _merge(earlier, call)
                break
        else:
            recent.append((call, {call.scope}))


def names_agree(one: str, other: str) -> bool:
    """Instrumentations add a provider, a server or a date to a name, or leave the name out."""
    one, other = (squash(name.rpartition("/")[2]) for name in (one, other))
    return one in other or other in one


def _are_twins(one: Operation, other: Operation, across_traces: bool) -> bool:
    shorter, longer = (one, other) if one.milliseconds <= other.milliseconds else (other, one)
    if one.kind != other.kind or not longer.start_ns <= (shorter.start_ns + shorter.end_ns) // 2 <= longer.end_ns:
        return False
    if not names_agree(one.name, other.name):
        return False
    if one.tokens and other.tokens:
        return one.tokens.output == other.tokens.output
    if one.call_id and other.call_id:
        return one.call_id == other.call_id
    return not across_traces


def _merge(kept: Operation, dropped: Operation) -> None:
    kept.name, kept.call_id = kept.name or dropped.name, kept.call_id or dropped.call_id
    kept.tokens, kept.cost = kept.tokens or dropped.tokens, kept.cost or dropped.cost
    if dropped.outcome != "success":
        kept.outcome = dropped.outcome
    dropped.counted, dropped.repeats, dropped.tokens, dropped.cost = False, kept, None, None
