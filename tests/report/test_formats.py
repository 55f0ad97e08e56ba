import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from aac_conformance.certify.report import badge, html, json, junit, markdown, terminal
from tests.adapters.unruly import HOSTILE
from tests.proof.variants import Variant, overlooking
from tests.running import read, report_of, unruly

ONLY = ["otel/hex/trace-id*", "class1/backfill"]
FILES = {"html": "r.html", "junit": "r.xml", "markdown": "r.md", "badge": "r.svg"}


def lax(*requirements):
    return overlooking(lambda finding: finding.requirement in requirements)


@pytest.fixture(scope="module")
def report():
    return report_of(lax("OTEL-HEX-CASE", "OTEL-ZERO-ID", "BASE-LAUNDERING"), ONLY)


@pytest.fixture
def hostile(cli):
    options = [word for name, file in FILES.items() for word in (f"--{name}", file)]
    return cli("run", *unruly("error"), "--only", "otel/hex/trace-id-uppercase", "--json", "r.json", *options)


def test_junit_counts_its_cases_and_keeps_backfills_apart(report):
    root = ElementTree.fromstring(junit.render(report))
    failed = Counter(result["provenance"] for result in report["results"] if result["outcome"] == "fail")
    counts = {suite.get("name"): int(suite.get("failures")) for suite in root}
    assert counts == {
        "run": 0,
        "2 bugs to fix": 0,
        "backfilled.class1": failed["backfilled"],
        "live.otel": failed["live"],
    }
    assert (root.get("tests"), root.get("failures")) == (str(len(report["results"])), str(failed.total()))


@pytest.mark.parametrize("renderer", [html, junit, markdown, badge])
def test_each_format_says_what_was_tested_and_what_standing_it_has(report, renderer):
    text = renderer.render(report)
    assert all(words in text for words in ("self-certification", "does not declare", report["suite"]["digest"][:12]))


def test_markup_and_escapes_from_an_adapter_harm_no_format(hostile, cli, tmp_path):
    texts = {name: (tmp_path / file).read_text("utf-8") for name, file in FILES.items()}
    for text in (*texts.values(), hostile.stdout):
        assert not re.search("[\x00-\x08\x0b-\x1f\u202e]", text)
    assert not any("<script>alert" in text for text in texts.values())
    assert "](" not in texts["markdown"]
    assert len({line.count("|") for line in texts["markdown"].split("\n\n")[-2].split("\n")}) == 1
    assert "<script>alert(1)</script>" in ElementTree.fromstring(texts["junit"]).get("name")
    assert "<script>alert(1)</script>" in ElementTree.fromstring(texts["badge"])[0].text
    assert read(tmp_path / "r.json")["implementation"]["name"] == HOSTILE
    cli("report", "render", "r.json", *(word for name in FILES for word in (f"--{name}", name)))
    assert {name: (tmp_path / name).read_text("utf-8") for name in FILES} == texts


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda text: text[:5000], "damaged"),
        (lambda text: text.replace('"format":1', '"format":2'), "newer"),
        (lambda text: text.replace('"outcome":"fail"', '"outcome":"failed"'), "is not a conformance report"),
        (lambda text: text.replace('"incomplete"', '"conformant"'), "do not support"),
        (lambda text: "[]", "is not a conformance report"),
    ],
)
def test_a_damaged_or_newer_report_is_called_so(cli, tmp_path, report, spoil, said):
    (tmp_path / "r.json").write_text(spoil(json.render(report)))
    done = cli("report", "render", "r.json")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


@pytest.mark.slow
def test_the_badge_qualifies_each_claim():
    report = report_of(Variant("verify", lambda request, reply: reply, features=["otel"]))
    message = ElementTree.fromstring(badge.render(report)).findall(".//{*}text")[1].text
    assert message == "conformant: base-verifier (without a store), otel-verifier (without a store)"


@pytest.mark.parametrize("renderer", [terminal, junit, markdown])
def test_each_format_leads_with_the_causes(report, renderer):
    text = renderer.render(report)
    assert text.index("2 bugs to fix") < text.index(report["causes"][0]["example"])


def test_a_claims_scope_is_told_apart_from_why_it_failed():
    report = report_of(overlooking(lambda finding: finding.requirement == "OTEL-HEX-CASE", features=["otel"]), ONLY)
    assert "vectors failed. Scope of the test: without a store" in terminal.render(report)
    assert "Scope of the test, which is not why it failed" in html.render(report)


def test_a_factory_without_a_name_is_called_as_the_user_called_it(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from opentelemetry.sdk.trace import SpanProcessor\nmake = lambda **settings: SpanProcessor()"
    )
    done = cli("run", "--exporter", "mine.py:make", "--only", "producer/plain/tool-call-cautious")
    assert "mine.py:make: incomplete" in done.stdout
