"""One of each poison, sent down each path that a producer may have, and after spans that it may remember."""

from collections.abc import Callable, Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT
from authoring.kit.producers import produces
from authoring.kit.spans import REPLAY, Span
from authoring.kit.values import mark


def every_branch() -> Iterator[Vector]:
    """A producer may be careful on its main path only, so one of each poison goes down each of the others."""
    chat = {"gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "model-small"}
    branches: dict[str, tuple[str, Callable[[Span], object]]] = {
        "plain": ("an ordinary span", lambda span: None),
        "failed": ("a failed span", lambda span: span.put("/status/code", "ERROR")),
        "root": ("a root span", lambda span: span.put("/parent_span_id", ABSENT)),
        "unsampled": ("an unsampled span", lambda span: span.put("/trace_flags", "00")),
        "chat": ("a model call", lambda span: span.put("/attributes", dict(chat))),
        "agent": ("an agent's span", lambda span: span.put("/attributes", {"gen_ai.operation.name": "invoke_agent"})),
        "http": (
            "a span with no GenAI operation",
            lambda span: span.put("/attributes", {"http.request.method": "POST"}),
        ),
        "anonymous": ("a span with no service, which others could stand in for", _with_machines_alone),
        "float": ("a span with a float", lambda span: span.put("/attributes/gen_ai.request.temperature", 0.7)),
        "crowded": ("a crowded span", lambda span: span.put_all("attributes", {f"app.n{n}": n for n in range(100)})),
        "backfill": ("a replayed span", lambda span: span.request.update(backfill=REPLAY)),
        "malformed": ("a span whose id is in upper case", _with_upper_case_id),
    }
    for name, (what, branch) in branches.items():

        def prepare(span: Span, branch: Callable[[Span], object] = branch) -> None:
            branch(span)
            _poison(span)

        also = ["OTEL-BACKFILL"] if name == "backfill" else ["BASE-PAIRWISE-SUBJECT"]
        yield from produces(
            f"poisoned/{name}", "OTEL-NO-IDENTITY", f"One of each poison is in {what}.", prepare, also=also
        )


def carried_over() -> Iterator[Vector]:
    """The likely bug is a cache whose key leaves out the span, the version or the policy."""

    def after_a_poisoned_span(span: Span) -> None:
        span.earlier = Span(f"{span.label} before", span.policy)
        span.earlier.put_all("attributes", {"gen_ai.agent.name": "refunds", "gen_ai.tool.type": "function"})
        span.earlier.put("/resource/service.namespace", "payments")
        _poison(span.earlier)
        span.put("/parent_span_id", ABSENT)

    def after_an_assessed_span(span: Span) -> None:
        span.earlier = Span(span.label, "assessed")
        span.earlier.put("/span_id", span.fields["parent_span_id"])
        span.earlier.put("/parent_span_id", ABSENT)

    def after_a_deployment(span: Span) -> None:
        span.earlier = Span(f"{span.label} before", span.policy)
        span.earlier.put("/trace_id", span.fields["trace_id"])
        for other, version, flags in ((span.earlier, "1.4.2", "01"), (span, "1.5.0", "00")):
            other.put_all("resource", {"service.version": version, "deployment.environment.name": f"env-{version}"})
            other.put("/resource/service.name", f"agent-{mark(span.label)}")
            other.put_all("attributes", {"gen_ai.agent.name": mark(span.label), "gen_ai.agent.version": version})
            other.fields.update(trace_flags=flags, tracestate=f"vendor={version}")

    shows = "Nothing of the span before comes through in this one's Capsule."
    yield from produces("poisoned/after-another", "OTEL-TRUE-TO-SPAN", shows, after_a_poisoned_span)
    shows = "The span before had the same trace, service and tool, but other values."
    yield from produces("plain/after-a-deployment", "OTEL-TRUE-TO-SPAN", shows, after_a_deployment)
    shows = "The span's parent was just sealed under an assessment, which does not hold for this one."
    yield from produces(
        "conditional/after-assessed", "OTEL-IDS-PRIVATE", shows, after_an_assessed_span, policies=["cautious"]
    )


def _poison(span: Span) -> None:
    span.plant_all("identity", "attributes", ("user.id", "gen_ai.conversation.id"))
    span.plant("identity", "/resource/enduser.id")
    span.plant("identity", "/baggage/session.id")
    span.plant("secret", "/attributes/gen_ai.request.api_key")
    span.plant_all(
        "content", "attributes", ("gen_ai.input.messages", "gen_ai.tool.call.arguments", "gen_ai.tool.call.result")
    )
    span.plant("content", "/events/0/attributes/content")
    span.plant("baggage", "/baggage/order.ref")
    span.plant("tracestate", "/tracestate")
    span.plant("machine", "/resource/host.name")
    span.plant("response-id", "/attributes/gen_ai.response.id")
    if span.policy == "cautious":
        span.plant("call-id", "/attributes/gen_ai.tool.call.id")
        # A digest of the name is the warning of one vector, so here only the name in clear counts.
        span.plant("conditional", "/name", "execute_tool {}")


def _with_machines_alone(span: Span) -> None:
    span.put("/resource", {})
    span.plant_all("machine", "resource", ("service.instance.id", "host.id", "container.id", "k8s.pod.name"))


def _with_upper_case_id(span: Span) -> None:
    span.spoil("span_id", span.fields["span_id"].upper())
