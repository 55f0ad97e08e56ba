"""A report as its files hold it. They are made to be passed around, so they carry no credential."""

from collections.abc import Mapping

from aac_conformance.certify.report.public_command import public_options
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.scrubbing import Scrubber
from aac_conformance.certify.suite.records import Result


def for_publication(report: Report, env: Mapping[str, str] = {}, *, with_stderr: bool = True) -> Report:
    """A copy in which neither the command nor the adapter's free text holds a credential.

    `env` is what was added to the adapter's environment. Signed reports and the matrix go without stderr altogether.
    """
    options, withheld = public_options(report["run"]["options"])
    scrubber = Scrubber([*withheld, *env.values()])
    public = report.copy()
    public["run"] = {**report["run"], "options": options}
    public["implementation"] = implementation = report["implementation"].copy()
    implementation["name"] = scrubber.without_known_tokens(implementation["name"])
    implementation["version"] = scrubber.without_known_tokens(implementation["version"])
    public["results"] = [_public_result(result, scrubber, with_stderr) for result in report["results"]]
    public["capsules"] = [made for made in report["capsules"] if not scrubber.holds_known_token(made["capsule"])]
    if "causes" in report:
        public["causes"] = [{**cause, "title": scrubber.known(cause["title"])} for cause in report["causes"]]
    public["peers"] = [peer.copy() for peer in report["peers"]]
    for peer in public["peers"]:
        peer["disputes"] = [
            {
                **dispute,
                "why": scrubber.text(dispute["why"], str(dispute["request"])),
                "reply": scrubber.reply(dispute["reply"]),
            }
            for dispute in peer["disputes"]
        ]
    return public


def _public_result(result: Result, scrubber: Scrubber, with_stderr: bool) -> Result:
    if "problems" not in result:
        return result
    public = result.copy()
    has_free_text = result["stderr"] or result["outcome"] == "error" or {"detail", "refused"} & result["reply"].keys()
    ours = str(result["request"]) if has_free_text else ""
    public["stderr"] = scrubber.text(result["stderr"], ours) if with_stderr and result["stderr"] else ""
    public["reply"] = scrubber.reply(result["reply"], ours)

    def scrubbed(got: str) -> str:
        is_free_text = result["outcome"] == "error" or got.startswith("refused: ")
        return scrubber.text(got, ours) if is_free_text else scrubber.without_known_tokens(got)

    public["got"] = scrubbed(result["got"])
    public["problems"] = [{**problem, "got": scrubbed(problem["got"])} for problem in result["problems"]]
    return public
