"""The requests that take the agent through every step of the gate."""

from pathlib import Path
from tempfile import TemporaryDirectory

from .agent import Agent, Request
from .export import Export
from .telemetry import Recording, Telemetry

SUCCESSES = (
    Request("approved", "A1", amount=250),
    Request("small", "A2"),
    Request("reply-lost", "A3", gateway_says=("timeout", "ok")),
    Request("worker-restarted", "A4", gateway_says=("ok", "ok")),
    Request("new-prompt", "A5", prompt_version="prompt-2", tokens=600),
)
# One for each reason code.
FAILURES = (
    Request("no-amount", "B1", amount=0),
    Request("nothing-found", "B2", documents=()),
    Request("wrong-documents", "B3", documents=("shipping-rates",)),
    Request("garbled-output", "B4", proposed_tool=None),
    Request("wrong-tool", "B5", proposed_tool="close_account"),
    Request("over-limit", "B6", amount=5000),
    Request("nobody-answered", "B7", amount=250, approver_says="expired"),
    Request("gateway-down", "B8", gateway_says=("unavailable",) * 3),
    Request("bad-account", "B9", gateway_says=("rejected",)),
    Request("asked-twice", "A2"),
    Request("books-differ", "B10", books_balance=False),
    Request("too-long", "B11", tokens=6000),
    Request("declined", "B12", amount=250, approver_says="rejected"),
)
ACROSS_A_DEPLOYMENT = Request("resumed", "C1", amount=400)


def play() -> Export:
    """The ledger is kept in memory, so that a variant can change it before it is written."""
    with TemporaryDirectory() as folder:
        recording, paid = Recording(Path(folder, "ledger.jsonl")), set[str]()
        agent = Agent(Telemetry(recording, "1.4.0"), paid)
        for request in (*SUCCESSES, *FAILURES):
            agent.serve(request)
        agent.suspend_for_approval(ACROSS_A_DEPLOYMENT)
        Agent(Telemetry(recording, "1.5.0"), paid).resume(ACROSS_A_DEPLOYMENT)
        return Export(recording)
