"""The one thing that a team should do next. A step promises only the checks that will pass once it is taken."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from typing import Any

from aac_conformance.operate.findings import Finding
from aac_conformance.operate.gate.model import ExportSummary
from aac_conformance.operate.gate.report import NextStep
from aac_conformance.operate.gate.vocabulary import COMPLETED, CONTROLS, DECIDED, PROPOSED, RECEIVED, VALIDATED
from aac_conformance.support.files import read_toml
from aac_conformance.traces.conventions import BlindSpot, Convention

_OWN_OPERATIONS = """\
[operations]
agent = "run_agent"
model = { attributes = { "step.type" = "llm" } }
tool = "tool *"
"""
# Where a finding's message says that a value is, and what the Collector's transform processor calls that place.
_COLLECTOR_PATHS = {
    "a span attribute": [("trace", "span.attributes")],
    "an event attribute": [("trace", "spanevent.attributes")],
    "a resource attribute": [("trace", "resource.attributes"), ("log", "resource.attributes")],
    "a status message": [("trace", "span.status.message")],
    "a log attribute": [("log", "log.attributes")],
    "a log record's body": [("log", "log.body")],
    "a metric label": [("metric", "datapoint.attributes")],
}


def step_for_failure(
    failing: Sequence[Finding], switches: dict[Finding, set[Convention | None]], has_events: bool, has_tasks: bool
) -> NextStep:
    """`failing` are the findings of one check.

    `switches` maps each to the frameworks in which turning off content capture removes it.
    """
    check = failing[0].check
    if check == "contract" and not has_tasks and has_events:
        title = "Say which attribute holds a task's id, in a file for --config."
        return _step(title, "toml", '[attributes]\ntask_id = "job.id"')
    if check == "contract" and not has_tasks:
        title = "Turn on your framework's tracing, or say which of your spans are which, in a file for --config."
        return _step(title, "toml", _OWN_OPERATIONS)
    if check == "privacy" and (step := _switch_step(failing, switches) or _collector_step(failing)):
        return step
    return _step(f"Fix the failing check `{check}` first: {failing[0].message}.", "text", "")


def step_for_not_shown(
    wanted: Sequence[str], summary: ExportSummary, blind_spots: Iterable[BlindSpot]
) -> NextStep | None:
    """`wanted` are the checks that were not shown, less those that the configuration excuses by name."""
    if summary.limits_reached:
        limits = " ".join(f"{limit}=4096" for limit in sorted(summary.limits_reached))
        return _step("Raise the SDK's limits, and export again.", "sh", f"export {limits}")
    if summary.gaps:
        return _step("Export again: let the exporter flush before you copy its file, and fetch each trace whole.")
    if spot := next((spot for spot in blind_spots if spot.fix), None):
        return _step(f"Make the unknown figures known: {spot.reason}.", "sh", spot.fix)
    advice, language = read_toml(Path(__file__).with_suffix(".toml")), summary.language
    if not summary.event_kinds.issuperset((RECEIVED, VALIDATED)):
        unlocks = [check for check in ("contract", "hierarchy") if check in wanted]
        return _step(advice["task"]["title"], language, advice["task"][language], unlocks)
    if "order" in wanted and not summary.event_kinds.issuperset((PROPOSED, DECIDED, COMPLETED)):
        return _step(advice["tools"]["title"], language, advice["tools"][language], ["order", "policy"])
    for check, step in advice["later"].items():
        if check in wanted:
            return _step(step["title"], language, _recorder(advice["recorder"][language], step), [check])
    if "controls" in wanted:
        table = "".join(f'\n# {question}\n{control} = ""' for control, question in CONTROLS.items())
        return _step("Say how you keep each control, in the file for --config.", "toml", f"[attested]{table}")
    return None


def _step(title: str, language: str = "text", snippet: str = "", unlocks: Sequence[str] = ()) -> NextStep:
    return {"title": title, "language": language, "snippet": snippet.strip("\n"), "unlocks": list(unlocks)}


def _switch_step(failing: Sequence[Finding], switches: dict[Finding, set[Convention | None]]) -> NextStep | None:
    writers = {writer for finding in failing for writer in switches.get(finding, [None])}
    frameworks = sorted(filter(None, writers), key=lambda framework: framework.title)
    if not frameworks:
        return None
    language = frameworks[0].content_off_language
    frameworks = [framework for framework in frameworks if framework.content_off_language == language]
    is_enough = len(frameworks) == len(writers)
    title = f"Turn off content capture in {' and '.join(framework.title for framework in frameworks)}."
    rest = "" if is_enough else " Then run the gate again, for the values that this may leave."
    code = "\n".join(framework.content_off for framework in frameworks)
    return _step(title + rest, language, code, ["privacy"] if is_enough else [])


def _collector_step(failing: Sequence[Finding]) -> NextStep | None:
    """A Collector processor that deletes the private values which no framework setting can turn off."""
    patterns: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    is_enough = True
    for finding in failing:
        paths = _COLLECTOR_PATHS.get(finding.message.partition(" holds ")[0], [])
        is_named = bool(re.fullmatch(r"[\w.:/@ -]+", finding.attribute, re.ASCII))
        usable = [path for path in paths if is_named or not path[1].endswith("attributes")]
        is_enough &= bool(usable)
        for place in usable:
            patterns[place].add(re.sub(r"\b\d+\b", "[0-9]+", finding.attribute).replace(".", "[.]"))
    if not patterns:
        return None
    lines = ["processors:", "  transform/private:", "    error_mode: ignore"]
    for (signal, path), names in sorted(patterns.items()):
        if (heading := f"    {signal}_statements:") not in lines:
            lines.append(heading)
        # The statements of one group run in its narrowest context, which would skip the spans that have no events.
        lines.append("      - statements:")
        if path.endswith("attributes"):
            lines += [f"""          - 'delete_matching_keys({path}, "^{name}$")'""" for name in sorted(names)]
        else:
            lines.append(f"""          - 'set({path}, "")'""")
    title = "Stop recording these values, or add this processor to each pipeline of your Collector, which deletes them."
    return _step(title, "yaml", "\n".join(lines), ["privacy"] if is_enough else [])


def _recorder(forms: dict[str, str], step: dict[str, Any]) -> str:
    def fill(form: str, **values: str) -> str:
        return Template(forms[form]).substitute(values)

    values = {name: name for name in step["parameters"]}
    values |= {name: f'"{value}"' for name, value in step.get("constants", {}).items()}
    return fill(
        "code",
        name=step["name"],
        Name=step["name"].title(),
        parameters=", ".join(fill("parameter", field=name) for name in step["parameters"]),
        call=fill("event", event=step["event"]) if "event" in step else forms["attributes"],
        members=forms["separator"].join(fill("member", field=name, value=value) for name, value in values.items()),
    )
