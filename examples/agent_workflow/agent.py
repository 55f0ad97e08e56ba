"""The workflow: look the order up, let the model propose a refund, and pay it if policy and people agree."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

from .telemetry import Telemetry

VERSIONS = {"workflow_version": "refund-3", "policy_version": "policy-7"}
APPROVAL_ABOVE, LIMIT, TOKEN_BUDGET = 100, 1000, 4000
REPLY_TOKENS = 100
PRICE_PER_TOKEN, PRICE_PER_REVIEW = 0.00001, 0.5


@dataclass(frozen=True)
class Request:
    """A customer's request, and how the scripted world will answer while it is served."""

    task_id: str
    order: str
    amount: int = 40
    documents: tuple[str, ...] = ("refund-rules", "order-record")
    prompt_version: str = "prompt-1"
    tokens: int = 900
    proposed_tool: str | None = "issue_refund"  # None: the model's output does not parse.
    approver_says: str = "approved"
    gateway_says: tuple[str, ...] = ("ok",)  # One answer an attempt. "timeout" pays, but loses the reply.
    books_balance: bool = True


class Failure(Exception):
    """Ends a task, with a reason code from the taxonomy."""


class Agent:
    def __init__(self, telemetry: Telemetry, paid: set[str]) -> None:
        self._telemetry, self._paid = telemetry, paid

    def serve(self, request: Request) -> None:
        with self._task(request):
            if self._prepare(request):
                self._await_approval(request)
            self._finish(request)

    def suspend_for_approval(self, request: Request) -> None:
        with self._task(request):
            self._prepare(request)

    def resume(self, request: Request) -> None:
        """In a new trace, so its span says again which task this is, and under which versions it runs."""
        with self._task(request):
            self._await_approval(request)
            self._finish(request)

    @contextmanager
    def _task(self, request: Request) -> Iterator[None]:
        with self._telemetry.span("task", {"task_id": request.task_id, **VERSIONS}):
            try:
                yield
            except Failure as failure:
                self._validate(str(failure))

    def _prepare(self, request: Request) -> bool:
        """Everything up to the policy's decision. True if that asks for approval."""
        risk = "high" if request.amount > APPROVAL_ABOVE else "low"
        self._telemetry.event(
            "task.received",
            workflow_version=VERSIONS["workflow_version"],
            channel="web",
            risk_class=risk,
            input_class="refund_request",
        )
        if request.amount <= 0:
            raise Failure("input_invalid")
        self._retrieve(request)
        with self._telemetry.span("planning"):
            return self._authorize(request, self._ask_model(request))

    def _retrieve(self, request: Request) -> None:
        with self._telemetry.span("retrieval"), self._telemetry.span("search"):
            self._telemetry.event(
                "evidence.retrieved",
                source_ids=request.documents,
                index_version="index-12",
                result_count=len(request.documents),
                latency_ms=self._telemetry.spend(80 + 20 * len(request.documents)),
            )
        if "refund-rules" not in request.documents:
            raise Failure("retrieval_irrelevant" if request.documents else "evidence_missing")

    def _ask_model(self, request: Request) -> str:
        with self._telemetry.span("chat scripted-1", {"gen_ai.operation.name": "chat"}):
            self._telemetry.event(
                "model.completed",
                provider="scripted",
                model="scripted-1",
                prompt_version=request.prompt_version,
                input_tokens=request.tokens - REPLY_TOKENS,
                output_tokens=REPLY_TOKENS,
                latency=self._telemetry.spend(request.tokens),
                status="ok" if request.proposed_tool else "invalid_output",
                cost=request.tokens * PRICE_PER_TOKEN,
            )
        if not request.proposed_tool:
            raise Failure("model_invalid_output")
        if request.tokens > TOKEN_BUDGET:
            raise Failure("budget_exceeded")
        return request.proposed_tool

    def _authorize(self, request: Request, tool: str) -> bool:
        objections = {
            "wrong_tool_proposed": tool != "issue_refund",
            "policy_blocked": request.amount > LIMIT,
            "duplicate_prevented": _key_of(request) in self._paid,
        }
        objection = next((code for code, holds in objections.items() if holds), "")
        needs_approval = not objection and request.amount > APPROVAL_ABOVE
        with self._telemetry.span("authorize", {"gen_ai.tool.name": tool}):
            self._telemetry.event(
                "tool.proposed",
                tool_name=tool,
                target_class="payment",
                action_class="financial",
                tool_version="refunds-2",
                target_scope="one_order",
                argument_hash=sha256(f"{request.order}:{request.amount}".encode()).hexdigest(),
            )
            self._telemetry.event(
                "policy.decided",
                policy_version=VERSIONS["policy_version"],
                decision="block" if objection else "allow",
                reason_code=objection or "within_limit",
                approval_required=needs_approval,
            )
            if objection:
                self._telemetry.seal("blocked")
                raise Failure(objection)
        return needs_approval

    def _await_approval(self, request: Request) -> None:
        expired = request.approver_says == "expired"
        with self._telemetry.span("escalation"), self._telemetry.span("await approval"):
            self._telemetry.event(
                "approval.resolved",
                approval_id=f"approval-{request.task_id}",
                role="finance",
                decision=request.approver_says,
                wait_ms=self._telemetry.spend(60_000 if expired else 12_000),
                cost=0.0 if expired else PRICE_PER_REVIEW,
            )
        if request.approver_says != "approved":
            raise Failure("approval_expired" if expired else "user_rejected")

    def _finish(self, request: Request) -> None:
        with self._telemetry.span("execution"):
            for status in request.gateway_says:
                self._pay(request, status)
        if status != "ok":
            raise Failure("tool_rejected_input" if status == "rejected" else "tool_unavailable")
        self._validate("" if request.books_balance else "validation_failed")

    def _pay(self, request: Request, status: str) -> None:
        key = _key_of(request)
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "issue_refund"}
        with self._telemetry.span("execute_tool issue_refund", attributes):
            self._telemetry.event(
                "tool.completed",
                tool_name="issue_refund",
                idempotency_key=key,
                status=status,
                latency_ms=self._telemetry.spend(2000 if status == "timeout" else 300),
                replay=key in self._paid,
                **({"external_reference": f"payout-{request.order}"} if status == "ok" else {}),
            )
            self._telemetry.seal("executed" if status == "ok" else "errored")
        if status in ("ok", "timeout"):
            self._paid.add(key)

    def _validate(self, failure_class: str) -> None:
        outcome = {"result": "rejected", "failure_class": failure_class} if failure_class else {"result": "accepted"}
        with self._telemetry.span("validation"), self._telemetry.span("check outcome"):
            self._telemetry.spend(25)
            self._telemetry.event("task.validated", acceptance_version="accept-2", reviewer="automatic", **outcome)


def _key_of(request: Request) -> str:
    return f"refund-{request.order}"
