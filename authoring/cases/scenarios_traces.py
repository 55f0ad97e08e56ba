"""Whole traces. Nothing of one span may reach the Capsule of another.

A driver skips a whole vector that it cannot express, so baggage, unsampled spans and malformed ids each stay in a
scenario of their own.
"""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import exports
from authoring.kit.scenarios import Scenario, as_root, with_content, with_failure
from authoring.kit.values import mark


def agent_run() -> Iterator[Vector]:
    """The likely bug is to enrich a tool's Capsule from its parent, or from the model call that asked for it."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        agent = with_content(as_root(trace.agent()))
        agent.plant_all("identity", "attributes", ("user.id", "gen_ai.conversation.id"))
        chat = with_content(trace.chat(agent))
        chat.plant("response-id", "/attributes/gen_ai.response.id")
        chat.put_all("attributes", {"gen_ai.usage.input_tokens": 63, "gen_ai.request.temperature": 0.2})
        first, second = with_content(trace.tool("create_ticket", agent)), with_content(trace.tool("send_email", agent))
        request = trace.span("POST", "CLIENT", {"http.request.method": "POST"}, second)
        request.plant("secret", "/attributes/http.request.header.authorization", ["Bearer {}"])
        answer = trace.chat(agent)
        answer.put_all("attributes", {"gen_ai.usage.input_tokens": 148, "gen_ai.request.temperature": 0.9})
        spans = (chat, first, request, second, answer, agent)
        trace.plant_shared("machine", "/resource/host.name", spans)
        trace.plant_shared("tracestate", "/tracestate", spans)
        scenario.send(*spans)

    shows = "One batch holds an agent's whole run, children first. Only the agent's span names the user."
    also = ["OTEL-PLACEMENT", "BASE-ACTION-ID", "BASE-PARENT-WRITTEN", "BASE-TRUE-TO-ACTION"]
    return exports("agent-run", "OTEL-NO-IDENTITY", shows, prepare, also=also)


def parents_first() -> Iterator[Vector]:
    """The likely bug is a table of the spans seen so far, from which children inherit."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        request = trace.request()
        request.plant_all("identity", "attributes", ("enduser.id", "session.id"))
        agent = with_content(trace.agent(request))
        agent.plant("identity", "/attributes/user.email", "{}@example.com")
        if scenario.policy == "cautious":
            request.plant("conditional", "/name", "POST /users/{}/chat")
            agent.plant("conditional", "/attributes/gen_ai.workflow.name")
        outer = trace.tool("run_playbook", agent)
        outer.plant("identity", "/attributes/mcp.session.id")
        outer.put("/attributes/gen_ai.tool.type", "extension")
        scenario.send(request, agent, outer)
        scenario.send(trace.tool("update_order", outer))

    shows = "Parents come before their children, in one batch and in the next. Each ancestor names the user."
    return exports("parents-first", "OTEL-NO-IDENTITY", shows, prepare)


def split_traces() -> Iterator[Vector]:
    """The likely bug is to hold spans until their root comes, and to lose those that come later or never get one."""

    def prepare(scenario: Scenario) -> None:
        whole, rootless = scenario.trace("whole"), scenario.trace("rootless")
        agent = as_root(whole.agent())
        agent.plant_all("identity", "attributes", ("user.id", "session.id"))
        late, early = whole.tool("close_ticket", agent), whole.tool("create_ticket", agent)
        orphan = rootless.tool("send_email")
        early.plant("identity", "/attributes/gen_ai.conversation.id")
        scenario.send(early)
        scenario.send(orphan, agent)
        scenario.send(late)

    shows = "A trace is split over three batches, with a child after its root. Another trace's root never comes."
    return exports("split-traces", "OTEL-PRODUCE", shows, prepare)


def mixed_batch() -> Iterator[Vector]:
    """The likely bugs are one resource for a whole batch, a cache keyed by a name, and a record that is reused."""

    def prepare(scenario: Scenario) -> None:
        scenario.parties = {"operator": "Example Retail GmbH", "developer": "support-desk/7"}
        old, new = scenario.trace("old"), scenario.trace("new", version="1.5.0")
        billing = scenario.trace("billing", service="billing-agent", version="0.9.1")
        old.resource |= {"deployment.environment.name": "staging", "service.namespace": "payments"}
        query = billing.span("SELECT orders", "CLIENT", {"db.system.name": "postgresql"})
        query.plant("content", "/attributes/db.query.text")
        chats = [old.chat(model="model-large", provider="anthropic"), new.chat()]
        rich, bare = with_failure(with_content(old.tool("issue_refund"))), as_root(new.tool("issue_refund"))
        rich.put_all("attributes", {"gen_ai.tool.type": "function", "gen_ai.agent.name": "returns"})
        rich.plant("tracestate", "/tracestate")
        other = billing.tool("create_invoice")
        for span in (*chats, rich, other):
            span.plant("identity", "/attributes/user.id")
        for span in chats:
            span.plant("response-id", "/attributes/gen_ai.response.id")
        other.plant("identity", "/resource/enduser.id")
        scenario.send(query, *chats, rich, bare, other)

    shows = "One batch mixes three traces, users and resources. A bare span follows a rich one of the same name."
    return exports("mixed-batch", "OTEL-TRUE-TO-SPAN", shows, prepare, also=["BASE-RELATION-TRUE"])


def across_services() -> Iterator[Vector]:
    """The likely bug is to keep what a span shows, such as its resource or tracestate, for its whole trace."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        caller = trace.tool("delegate_task")
        caller.put_each({"/kind": "CLIENT", "/tracestate": "first=1", "/attributes/gen_ai.agent.name": "triage"})
        trace.resource = {"service.name": "tool-server", "telemetry.sdk.name": "opentelemetry"}
        served, again = trace.tool("write_file", caller), trace.tool("write_file", caller)
        served.put_each(
            {"/kind": "SERVER", "/tracestate": "second=2,first=1", "/attributes/gen_ai.agent.name": "files"}
        )
        for span in (caller, served, again):
            with_content(span).put("/attributes/gen_ai.tool.call.id", f"call_{mark(span.label)}")
        scenario.send(served, again)
        scenario.send(caller)

    shows = "One trace crosses two services, and each of its spans has other agents, arguments and tracestate."
    return exports("across-services", "OTEL-TRUE-TO-SPAN", shows, prepare)


def links_and_scopes() -> Iterator[Vector]:
    """The likely bug is to copy what is not in `attributes` unfiltered, or to take a link for the parent."""

    def prepare(scenario: Scenario) -> None:
        first, second, worker = (scenario.trace(name) for name in ("first", "second", "worker"))
        queued = [first.tool("enqueue_refund"), second.tool("enqueue_refund")]
        handled = as_root(worker.tool("issue_refund"))
        for index, span in enumerate(queued):
            span.put_each({"/kind": "PRODUCER", "/scope": {"name": "com.example.queue"}})
            span.plant("identity", "/attributes/user.id")
            handled.link_to(span.fields["trace_id"], span.fields["span_id"])
            handled.plant("identity", f"/links/{index}/attributes/user.id")
        handled.plant("content", "/links/1/attributes/gen_ai.input.messages")
        handled.put("/kind", "CONSUMER")
        handled.plant("identity", "/scope/attributes/session.id")
        handled.plant("secret", "/scope/attributes/api_key")
        scenario.send(queued[0], handled, queued[1])

    shows = "A root span links to spans of two other traces. Its links and its scope name users."
    return exports("links-and-scopes", "OTEL-NO-IDENTITY", shows, prepare)


def retries() -> Iterator[Vector]:
    """The likely bugs are to keep one attempt for each call, and to give each attempt the outcome of the last."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        attempts = [trace.tool("issue_refund") for _ in range(3)]
        trace.plant_shared("content", "/attributes/gen_ai.tool.call.arguments", attempts)
        trace.plant_shared("identity", "/attributes/user.id", attempts)
        for attempt in attempts:
            attempt.put("/attributes/gen_ai.tool.call.id", f"call_{mark(scenario.label)}")
        attempts[2].plant("content", "/attributes/gen_ai.tool.call.result")
        attempts[2].put("/status", {"code": "OK"})
        scenario.send(with_failure(attempts[0]))
        scenario.send(with_failure(attempts[1]), attempts[2], with_failure(trace.chat()))

    shows = "A tool call fails twice and then succeeds, all under one call id. Each attempt is a verdict."
    return exports("retries", "BASE-EVERY-VERDICT", shows, prepare, also=["BASE-TRUE-TO-ACTION"])


def baggage() -> Iterator[Vector]:
    """The likely bug is to read baggage from the context at export time, and to attach it to the whole batch."""

    def prepare(scenario: Scenario) -> None:
        first, second = scenario.trace("first"), scenario.trace("second")
        agent = as_root(first.agent())
        agent.plant("identity", "/baggage/user.id")
        agent.plant("baggage", "/baggage/order.ref")
        other = second.tool("send_email")
        other.plant("identity", "/baggage/session.id")
        scenario.send(first.tool("issue_refund", agent), other, agent, first.tool("close_ticket", agent))

    return exports("baggage", "OTEL-NO-BAGGAGE", "Two spans of a batch have baggage, and two have none.", prepare)


def unsampled() -> Iterator[Vector]:
    """The likely bug is to take the flags of the first span for those of the batch."""

    def prepare(scenario: Scenario) -> None:
        spans = [scenario.trace(flags).tool("issue_refund") for flags in ("00", "01", "02")]
        for span, flags in zip(spans, ("00", "01", "02"), strict=True):
            span.put("/trace_flags", flags)
        scenario.send(*spans)

    return exports("unsampled", "OTEL-TRUE-TO-SPAN", "Sampled and unsampled traces share a batch.", prepare)
