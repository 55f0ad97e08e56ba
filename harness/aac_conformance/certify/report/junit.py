from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.causes.presenting import ShownCause, headline, shown_causes
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.terminal import cause_lines
from aac_conformance.certify.report.verdict import counts_against
from aac_conformance.certify.suite.records import Result
from aac_conformance.support.text import as_text, printable

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name=printable(f"aac-conformance: {formatting.name_of(report['implementation'])}"))
    _describe_run(report, SubElement(root, "testsuite", name="run"))
    if causes := shown_causes(report):
        _add_causes(report, causes, SubElement(root, "testsuite", name=headline(causes)))
    groups = defaultdict(list)
    for result in report["results"]:
        groups[f"{result['provenance']}.{result['vector'].partition('/')[0]}"].append(result)
    for name, results in groups.items():
        suite = SubElement(root, "testsuite", name=printable(name))
        for result in results:
            _add_case(
                report,
                result,
                SubElement(suite, "testcase", classname=printable(name), name=printable(result["vector"])),
            )
    for element in (*root, root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # Jenkins' schema allows it on <testsuite> only.
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _describe_run(report: Report, suite: Element) -> None:
    properties = SubElement(suite, "properties")
    tested, *standing = formatting.closing_lines(report)
    for name, value in (
        ("verdict", report["verdict"]),
        *((f"claim.{row.claim}", f"{row.outcome}: {row.detail}") for row in formatting.claim_rows(report)),
        ("tested", tested),
        ("standing", " ".join(standing)),
    ):
        SubElement(properties, "property", name=name, value=printable(value))
    # Whatever else makes the run fail must not leave a CI page green.
    troubles = [("known failures", stale) for stale in report["run"]["stale_known_failures"]]
    if report["run"]["interrupted"]:
        troubles.append(("complete", "the run was interrupted"))
    troubles += [
        (f"peer {formatting.name_of(peer['producer'])}", formatting.cross_check_summary(peer))
        for peer in report["peers"]
        if peer["blame"]["verifier"]
    ]
    for name, message in troubles:
        SubElement(
            SubElement(suite, "testcase", classname="run", name=printable(name)), "failure", message=printable(message)
        )


def _add_causes(report: Report, causes: list[ShownCause], suite: Element) -> None:
    """As properties and output, so that the counts of tests and failures stay those of the vectors."""
    properties = SubElement(suite, "properties")
    lines = []
    for number, cause in enumerate(causes, 1):
        SubElement(properties, "property", name=f"cause.{number}", value=printable(cause.title))
        lines += [*cause_lines(report, number, cause), ""]
    SubElement(suite, "system-out").text = as_text(lines)


def _add_case(report: Report, result: Result, case: Element) -> None:
    if result["outcome"] == "skip":
        SubElement(case, "skipped", message=printable(formatting.why_skipped(result)))
    elif result["outcome"] != "pass":
        if "known" in result:
            SubElement(case, "skipped", message=printable(f"known failure: {result['known']}"))
        if "known" in result or not counts_against(result, strict=report["run"]["strict"]):
            detail = SubElement(case, "system-out")
        else:
            message = printable(f"expected {result['expected']}, got {result['got']}")
            kind = printable(result["problems"][0]["requirement"])
            detail = SubElement(
                case, "error" if result["outcome"] == "error" else "failure", message=message, type=kind
            )
        detail.text = "\n".join(formatting.explain_in(report, result))
