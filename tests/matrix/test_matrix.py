import re
from functools import cache
from urllib.parse import unquote

import pytest

from aac_conformance.profile.requirements import REQUIREMENTS
from tests.matrix.participants import BUILD_SECRET, COMMAND_SECRET, ENVIRONMENT_SECRET, USER
from tests.running import read

# The event gives five implementations the whole suite.
pytestmark = pytest.mark.slow


def outcomes(matrix, verifier):
    return {pair["producer"]: pair["outcome"] for pair in matrix["crossings"] if pair["verifier"] == verifier}


def test_a_dispute_is_blamed_by_the_drafts(site):
    matrix = read(site / "matrix.json")
    assert outcomes(matrix, "ours") == {"ours": "pass", "sloppy": "producer", "shop": "producer"}
    assert outcomes(matrix, "strict")["ours"] == "neither"
    assert outcomes(matrix, "fussy")["ours"] == "verifier"
    assert outcomes(matrix, "consumer")["ours"] == "pass"


def test_each_kind_of_entry_has_its_row(site):
    rows = {row["key"]: row for row in read(site / "matrix.json")["implementations"]}
    assert {key: (row["verdict"], row["base"], row["error"]) for key, row in rows.items()} == {
        "ours": ("conformant", "05", ""),
        "strict": ("conformant", "05", ""),
        "fussy": ("non-conformant", "05", ""),
        "sloppy": ("non-conformant", "05", ""),
        "consumer": ("conformant", "06", ""),
        "shop": (None, None, ""),
        "implementation-7-cmd": (None, None, "the adapter did not answer hello: the adapter exited with code 1"),
        "unbuilt": (None, None, "its build exited with code 1"),
    }
    assert (rows["ours"]["source"], rows["shop"]["ledger_capsules"]) == ("https://example.org/ours", 2)
    assert rows["ours"]["attested_by"] == "Example Org"


def test_no_secret_and_no_part_of_a_real_capsule_is_published(event):
    folder, printed = event
    published = "".join(path.read_text("utf-8") for path in (folder / "site").rglob("*.*"))
    secrets = [COMMAND_SECRET, ENVIRONMENT_SECRET, BUILD_SECRET, USER]
    assert [secret for secret in secrets if secret in published + printed] == []
    assert ("hunter two" in published, "hunter two" in printed) == (False, True)
    assert "ledger.jsonl, line 2" in published


def test_lawful_differences_hold_every_warning(site):
    matrix = read(site / "matrix.json")
    listed = {(key, divided["requirement"]) for divided in matrix["disagreements"] for key in divided["dissenters"]}
    warned = {
        (key, row["id"]) for row in matrix["requirements"] for key, said in row["outcomes"].items() if said == "warn"
    }
    assert ("strict", "OTEL-DIGESTED-IDS") in warned <= listed


def test_nobody_is_credited_with_an_answer_that_they_were_not_seen_to_give(site):
    cases = [case for divided in read(site / "matrix.json")["disagreements"] for case in divided["cases"]]
    assert {case["answers"]["ours"] for case in cases if "ours" in case["answers"]} == {"no warning"}


def test_the_implementation_status_takes_facts_from_the_entry_and_then_the_report(site):
    ours, strict = (site / "implementation-status.md").read_text("utf-8").split("\n## ")[1:3]
    for line in ("Maturity: production", "Licence: MIT", "Contact: <team@example.org>", "Organisation: not stated"):
        assert f"* {line}\n" in ours
    assert ("Passes otel-producer" in ours, "Passes otel-producer" in strict) == (True, False)


def test_the_drafts_get_an_issue_for_what_they_leave_open_and_none_for_a_missed_should(site):
    issues = (site / "draft-issues.md").read_text("utf-8")
    listed = re.findall(r"^## \d+\. (.*)", issues, re.MULTILINE)
    assert listed[0] == "OTEL-DIGESTED-IDS"
    assert all("open" in REQUIREMENTS[name].roles.values() for name in listed)
    for part in ('"Privacy Considerations"', "| otel: refused | strict |", "What would settle it", "```json\n{"):
        assert part in issues


def test_a_dispute_that_is_neithers_fault_gives_its_reason(site):
    for page in ("matrix.md", "index.html", "verifier-strict.html"):
        assert "does not settle this" in (site / page).read_text("utf-8")


def test_every_link_leads_somewhere(site):
    anchors = cache(lambda page: set(re.findall(r' id="([^"]*)"', page.read_text("utf-8"))))
    for page in site.rglob("*.html"):
        for file, anchor in set(re.findall(r'href="(?!data:|https:)([^"#]*)#?([^"?]*)', page.read_text("utf-8"))):
            target = page.parent / (file or page.name)
            assert target.exists()
            assert not anchor or unquote(anchor) in anchors(target), (page.name, file, anchor)


def test_its_reports_alone_give_the_same_pairs(site, cli, tmp_path):
    cli("matrix", *(site / "reports" / f"report-{key}.json" for key in ("ours", "strict")), "--out", "again")
    assert [pair["outcome"] for pair in read(tmp_path / "again" / "matrix.json")["crossings"]] == ["pass", "neither"]
