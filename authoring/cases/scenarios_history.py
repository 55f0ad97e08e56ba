"""Ledgers with a past: imports, spans that were sealed before, and a change of model."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import exports
from authoring.kit.scenarios import Scenario, as_root, with_content, with_failure
from authoring.kit.spans import Span

_FIRST_IMPORT = {"import_batch": "migration-2026/10", "imported_at": "2026-10-20T08:15:00Z"}
_SECOND_IMPORT = {"import_batch": "reconcile 42", "imported_at": "2026-10-23T21:40:09.500Z"}
_OF_AN_IMPORT = ["OTEL-BACKFILL", "OTEL-BACKFILL-FAITHFUL", "OTEL-SOURCE-REF"]


def live_then_imported() -> Iterator[Vector]:
    """The likely bugs are to link `duplicates` to the ledger's head, and to match on the trace or the tool alone."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        twice, live_only = with_content(trace.tool("issue_refund")), trace.tool("send_email")
        twice.plant("identity", "/attributes/user.id")
        scenario.send(twice, live_only)
        scenario.send(trace.tool("issue_refund"), twice, backfill=_FIRST_IMPORT)

    shows = "An import holds a span that was sealed live, and one of the same trace and tool that was not."
    also = [*_OF_AN_IMPORT, "BASE-RELATION-TRUE", "BASE-ACTION-ID-SHARED"]
    return exports("live-then-imported", "BASE-DUPLICATES-LINK", shows, prepare, also=also)


def two_imports() -> Iterator[Vector]:
    """The likely bug is to keep the first import's details, for the next import or for the live spans after it."""

    def prepare(scenario: Scenario) -> None:
        first, second, live = (scenario.trace(name) for name in ("first", "second", "live"))
        imported = [with_content(first.tool("issue_refund")), with_failure(first.tool("send_email"))]
        first.plant_shared("identity", "/attributes/user.id", imported)
        scenario.send(*imported, backfill=_FIRST_IMPORT)
        scenario.send(second.tool("create_ticket"), backfill=_SECOND_IMPORT)
        scenario.send(live.tool("update_order"))

    shows = "Two imports come one after the other, and then a live span."
    return exports("two-imports", "OTEL-BACKFILL", shows, prepare, also=_OF_AN_IMPORT)


def imported_traces() -> Iterator[Vector]:
    """The likely bugs are to mark only some spans of a trace, and to chain an import to its span's parent or link."""

    def prepare(scenario: Scenario) -> None:
        begun_live, whole = scenario.trace("begun live"), scenario.trace("whole")
        live_parent = as_root(begun_live.tool("run_playbook"))
        live_parent.plant("identity", "/attributes/user.id")
        scenario.send(live_parent, scenario.trace("other").tool("close_ticket"))
        agent = with_content(as_root(whole.agent()))
        agent.plant("identity", "/attributes/gen_ai.conversation.id")
        outer = whole.tool("delegate_task", agent)
        inner, linked = whole.tool("write_file", outer), whole.tool("send_email", agent)
        linked.link_to(begun_live.trace_id, live_parent.fields["span_id"])
        child_of_live = begun_live.tool("issue_refund", live_parent)
        scenario.send(child_of_live, agent, outer, whole.chat(agent), inner, linked, backfill=_FIRST_IMPORT)
        scenario.send(whole.tool("update_order", outer))

    shows = "An import holds a whole trace, and the child of a live span. Then comes a live child of an imported span."
    return exports("imported-traces", "OTEL-BACKFILL", shows, prepare, also=[*_OF_AN_IMPORT, "BASE-IMPORT-POSITION"])


def import_into_history() -> Iterator[Vector]:
    """The likely bug is to place or link an import where its time says that it belongs."""

    def prepare(scenario: Scenario) -> None:
        spans = [scenario.trace(str(number)).tool(f"send_notice_{number}") for number in range(12)]
        imported = [spans[7], spans[2]]
        history = [span for span in spans[:-1] if span not in imported]
        scenario.send(*history)
        scenario.send(*imported, backfill=_FIRST_IMPORT)
        scenario.send(spans[-1])

    shows = "Two imported spans have times that fall among those of nine that the ledger already holds."
    return exports("import-into-history", "BASE-IMPORT-POSITION", shows, prepare, also=_OF_AN_IMPORT, via=["export"])


def model_change() -> Iterator[Vector]:
    """The likely bugs are a fixed `epoch_id`, and looking for a change only at the start of a batch."""

    def prepare(scenario: Scenario) -> None:
        runs: list[tuple[Span, Span]] = []
        for version, model in (
            ("1.4.2", "model-small"),
            ("1.5.0", "model-medium"),
            ("1.5.0", "model-large"),
            ("1.4.2", "model-small"),
        ):
            trace = scenario.trace(str(len(runs)), version=version)
            chat, tool = trace.chat(model=model), trace.tool("issue_refund")
            # So that a pipeline that reads only tool spans sees the change too.
            tool.put_all("attributes", {"gen_ai.request.model": model, "gen_ai.provider.name": "openai"})
            runs.append((chat, tool))
        trace.plant_shared("identity", "/attributes/user.id", [span for run in runs for span in run])
        scenario.send(*runs[0])
        scenario.send(*runs[1], *runs[2])
        scenario.send(*runs[3])

    shows = "An agent's model changes with its version between two batches, then alone inside a batch, and then back."
    return exports("model-change", "BASE-EPOCH-UNIQUE", shows, prepare, also=["BASE-EPOCH-BOUNDARY"])
