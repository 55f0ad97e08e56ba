"""Removes secrets from a report before it is written, since report files are meant to be shared."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, cast

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.adapters.transports import TRANSPORTS
from aac_conformance.certify.report.records import Cause, CrossCheck, Report
from aac_conformance.certify.report.scrubbing import WITHHELD, Scrubber, public_command, public_url
from aac_conformance.certify.suite.records import Result

# Members that are not scrubbed: the harness wrote them, or the user wrote them to be published. `report verify` depends
# on several of them.
_NEVER_SCRUBBED = (
    *("request", "vector", "vectors", "example", "checked", "shows", "requirement", "requirements", "known"),
    *("suite", "started", "only", "parties", "attestation", "claim_notes", "caveats", "capsules_digest"),
    "suite_digest",
)


def for_publication(report: Report, secrets: Iterable[str] = (), *, with_stderr: bool = True) -> Report:
    """A copy without `secrets`, the values of our environment, and the command's arguments.

    Signed reports and the matrix go without stderr altogether.
    """
    options, withheld = public_options(report["run"]["options"])
    scrubber = Scrubber([*withheld, *secrets], public=report["implementation"].get("parties", {}).values())
    public = report.copy()
    public["run"] = {**report["run"], "options": options}
    public["results"] = [_public_result(result, scrubber, with_stderr) for result in report["results"]]
    public["peers"] = [_public_cross_check(check, scrubber) for check in report["peers"]]
    if "causes" in report:
        public["causes"] = [_public_cause(cause, scrubber) for cause in report["causes"]]
    public = scrubber.data(public, keep=_NEVER_SCRUBBED)
    # An edited Capsule would no longer verify, and its producer would be blamed.
    intact = [made for made, shown in zip(report["capsules"], public["capsules"], strict=True) if made == shown]
    if withheld_capsules := len(report["capsules"]) - len(intact):
        public["run"]["withheld_capsules"] = withheld_capsules + report["run"].get("withheld_capsules", 0)
    public["capsules"] = intact
    return public


def public_options(options: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options of `run` that can be shown, and what was taken out of them."""
    public, withheld = list(options), []
    for index, (option, value) in enumerate(pairwise(options), 1):
        transport = TRANSPORTS.get(option.removeprefix("--")) if option.startswith("--") else None
        hidden: list[str] = []
        if option == "--header":
            name, _, secret = value.partition(":")
            public[index], hidden = f"{name}: {WITHHELD}", [secret.strip()]
        elif option in ("--ledger-cmd", "--stop-cmd") or (transport and transport.value_is == "command"):
            public[index], hidden = public_command(value)
        elif transport and transport.value_is == "url":
            public[index], hidden = public_url(value)
        withheld += hidden
    return public, withheld


def _public_result(result: Result, scrubber: Scrubber, with_stderr: bool) -> Result:
    if "problems" not in result:
        return result
    public = result.copy()
    has_free_text = result["stderr"] or result["outcome"] == "error" or {"detail", "refused"} & result["reply"].keys()
    request = str(result["request"]) if has_free_text else ""
    public["stderr"] = scrubber.free_text(result["stderr"], request) if with_stderr and result["stderr"] else ""
    public["reply"] = _public_reply(result["reply"], scrubber, request)

    def scrubbed(got: str) -> str:
        is_free_text = result["outcome"] == "error" or got.startswith("refused: ")
        return scrubber.free_text(got, request) if is_free_text else got

    public["got"] = scrubbed(result["got"])
    public["problems"] = [{**problem, "got": scrubbed(problem["got"])} for problem in result["problems"]]
    return public


def _public_cause(cause: Cause, scrubber: Scrubber) -> Cause:
    public = cause.copy()
    if "trials" in cause:
        public["trials"] = [
            {**trial, "reply": _public_reply(trial["reply"], scrubber, str(trial["request"]))}
            for trial in cause["trials"]
        ]
    return public


def _public_cross_check(check: CrossCheck, scrubber: Scrubber) -> CrossCheck:
    public = check.copy()
    public["disputes"] = [
        {
            **dispute,
            "why": scrubber.free_text(dispute["why"], str(dispute["request"])),
            "reply": _public_reply(dispute["reply"], scrubber),
        }
        for dispute in check["disputes"]
    ]
    return public


def _public_reply(reply: Reply, scrubber: Scrubber, request: str = "") -> Reply:
    """Members that the protocol does not know are left out, since nothing says what they hold."""
    public: dict[str, Any] = {name: value for name, value in reply.items() if name in Reply.__annotations__}
    for name in ("detail", "refused", "error"):
        if isinstance(public.get(name), str):
            public[name] = scrubber.free_text(public[name], request)
    return cast(Reply, public)
