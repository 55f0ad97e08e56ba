"""Finds the tool spans that only paused a call for an approval, and the spans in which such a call resumed.

Few frameworks mark a pause. But a pause ends its run before the model is asked again, and the resumed run enters the
tool before it asks the model anything.
"""

from collections.abc import Sequence

from aac_conformance.traces.conventions.operation import Operation


def mark_pauses(calls: Sequence[Operation]) -> None:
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


def _start(call: Operation) -> int:
    return call.start_ns
