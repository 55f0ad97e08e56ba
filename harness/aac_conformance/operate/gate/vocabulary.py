"""The contract's names, and the spellings that are taken for them without any configuration."""

RECEIVED, RETRIEVED, MODEL, PROPOSED = "task.received", "evidence.retrieved", "model.completed", "tool.proposed"
DECIDED, APPROVAL, COMPLETED, VALIDATED = "policy.decided", "approval.resolved", "tool.completed", "task.validated"
EVENTS = (RECEIVED, RETRIEVED, MODEL, PROPOSED, DECIDED, APPROVAL, COMPLETED, VALIDATED)

TOOL_EVENTS = frozenset((PROPOSED, DECIDED, APPROVAL, COMPLETED))
# The event that reports each kind of call.
CALL_EVENTS = {"retrieval": RETRIEVED, "model": MODEL, "tool": COMPLETED}
OTHER_STAGE = "other"
UNCLASSIFIED = "unclassified"
REASON_CODES = (
    *("input_invalid", "evidence_missing", "retrieval_irrelevant", "model_invalid_output", "wrong_tool_proposed"),
    *("policy_blocked", "approval_expired", "tool_unavailable", "tool_rejected_input", "duplicate_prevented"),
    *("validation_failed", "budget_exceeded", "user_rejected"),
)

# Each field that the gate reads, with the other attribute names that stand for it, best first.
# The conventions in traces/conventions add their own names after these.
FIELDS = {
    "task_id": "",
    "workflow_version": "",
    "channel": "",
    "risk_class": "",
    "source_ids": "",
    "index_version": "",
    "result_count": "",
    "latency_ms": "latency",
    "latency": "latency_ms",
    "provider": "",
    "model": "",
    "prompt_version": "",
    "usage": "",
    "status": "tool.status model.status",
    "tool_name": "",
    "target_class": "",
    "action_class": "",
    "argument_hash": "",
    "policy_version": "",
    "decision": "policy.decision approval.decision",
    "reason_code": "policy.reason_code",
    "approval_required": "policy.approval_required",
    "approval_id": "",
    "role": "approval.role",
    "wait_ms": "approval.wait_ms",
    "idempotency_key": "tool.idempotency_key",
    "acceptance_version": "",
    "result": "task.result",
    "failure_class": "",
    "reviewer": "",
    # The rest are not in the contract, but answer what the gate's steps ask.
    "tool_call_id": "call_id proposal_id",
    "tool_version": "tool_contract_version contract_version gen_ai.tool.version",
    "target_scope": "",
    "external_reference": "external_ref external_transaction_reference transaction_reference transaction_id",
    "input_class": "",
    "replay": "replayed is_replay idempotent_replay idempotency_replayed idempotency_replay tool.replay deduplicated",
    "replay_of": "",
    "stage": "stage.name task.stage agent.stage",
    "owner": "failure_owner",
    "resumed": "resumed_after_deployment",
    "deployment": "deployment.id deployment.version service.version",
    "manual_corrections": "manual_correction corrections corrected",
    "cost": "cost_usd usage.cost usage.cost_usd",
    "total_cost": "total_cost_usd task_cost task_cost_usd full_cost",
    "input_tokens": "usage.input_tokens usage.prompt_tokens usage.input prompt_tokens",
    "output_tokens": "usage.output_tokens usage.completion_tokens usage.output completion_tokens",
    "total_tokens": "usage.total_tokens usage.tokens usage.total",
}

# Each open vocabulary: what a value can mean, with its other spellings.
VALUES = {
    "policy_decision": {
        "allow": "allowed permit permitted approve approved accept accepted pass passed granted ok",
        "block": "blocked deny denied reject rejected refuse refused forbid forbidden disallow disallowed",
        "require_approval": "requires_approval approval_required needs_approval allow_with_approval pending_approval "
        "approval escalate escalated review needs_review require_review ask hold",
    },
    "approval_decision": {
        "approved": "approve allow allowed accept accepted grant granted confirmed yes",
        "rejected": "reject deny denied decline declined refuse refused block blocked cancelled canceled revoked no",
        "expired": "expire timeout timed_out lapsed",
        "pending": "requested escalated deferred",
    },
    "status": {
        "success": "ok succeeded successful completed complete done executed committed stop",
        "error": "errored failed failure fail exception timeout timed_out unavailable rejected refused refusal invalid "
        "invalid_input rejected_input invalid_output rate_limited cancelled canceled aborted retryable_error "
        "transient_error tool_unavailable tool_rejected_input model_invalid_output",
        "replayed": "replay idempotent_replay deduplicated deduped duplicate_prevented duplicate_suppressed cached",
        "not_run": "not_executed skipped blocked denied prevented",
    },
    "result": {
        "accepted": "accept",
        "rejected": "reject not_accepted failed fail failure error invalid blocked denied expired timeout cancelled "
        "canceled aborted abandoned",
    },
    "flag": {"true": "1 yes y required", "false": "0 no n not_required"},
    "action_class": {
        "read": "read_only query lookup search get list fetch retrieve retrieval",
        "destructive": "delete destroy irreversible",
        "financial": "payment refund transfer purchase",
    },
    "stage": {
        "planning": "plan",
        "retrieval": "retrieve",
        "execution": "execute",
        "validation": "validate",
        "escalation": "escalate",
    },
    "failure_class": dict.fromkeys(REASON_CODES, ""),
    # Where each failure comes from. Invalid input, a policy block and a user's refusal have neither origin.
    "failure_origin": {
        "upstream": "evidence_missing retrieval_irrelevant model_invalid_output tool_unavailable",
        "orchestration": "wrong_tool_proposed approval_expired tool_rejected_input duplicate_prevented "
        "validation_failed budget_exceeded",
    },
}

# The guide's controls that no export can show, each with the question that a team answers in [attested].
CONTROLS = {
    "classification": "Where is each telemetry field classed as required, optional, restricted or prohibited?",
    "access": "Who can read production traces, and where is access to restricted ones recorded?",
    "retention": "How long are debug samples, audit events and aggregate metrics each kept?",
    "deletion": "When was deletion last tested, across the store, exports, datasets, backups and vendors?",
}

# Values that mean "no value".
PLACEHOLDERS = frozenset(("", "none", "null", "nil", "na", "n/a", "-", "unknown", "None", "NONE", "NULL", "N/A"))
