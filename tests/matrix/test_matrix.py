import json
import re
import subprocess
import sys

import pytest

from tests.browser import opened, overflows_sideways
from tests.conftest import ROOT
from tests.running import read

CONFIG = """
title = "An <event>"
seed = 5
implementation = [
    { name = "ours", adapter = "reference" },
    { name = "strict", import = "planted:Strict" },
    { name = "fussy", import = "planted:Fussy" },
    { name = "../sloppy", import = "planted:Sloppy" },
    { name = "broken", cmd = "no-such-program" },
]
"""
PLANTED = f"import sys; sys.path.append({str(ROOT)!r})\nfrom tests.fuzz.planted import Fussy, Sloppy, Strict"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("an event")
    (folder / "planted.py").write_text(PLANTED)
    (folder / "Event.TOML").write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    argv = [sys.executable, "-m", "aac_conformance", "matrix", folder / "Event.TOML", "--out", folder / "site"]
    assert subprocess.run(argv, check=False).returncode == 1
    return folder / "site"


def cells(matrix):
    return {(crossing["producer"], crossing["verifier"]): crossing["outcome"] for crossing in matrix["crossings"]}


def test_a_matrix_blames_by_the_drafts_and_its_reports_alone_give_the_same_site(site, cli, tmp_path):
    matrix = read(site / "matrix.json")
    assert cells(matrix) == {
        ("ours", "ours"): "pass",
        ("ours", "strict"): "neither",
        ("ours", "fussy"): "verifier",
        ("sloppy", "ours"): "producer",
        ("sloppy", "strict"): "producer",
        ("sloppy", "fussy"): "producer",
    }
    verdicts = [row["verdict"] for row in matrix["implementations"]]
    assert verdicts == ["conformant", "conformant", "non-conformant", "non-conformant", None]
    assert [(reading["reading"], reading["dissenters"]) for reading in matrix["disagreements"]] == [("V4", ["strict"])]

    for page in site.rglob("*.html"):
        for target, anchor in re.findall(r'href="(?!data:)([^"#]*)#?([^"]*)"', page.read_text("utf-8")):
            assert not anchor or f'id="{anchor}"' in (page.parent / (target or page.name)).read_text("utf-8")
            assert (page.parent / target).exists()

    cli("matrix", site / "reports", "--out", "again")
    again = read(tmp_path / "again" / "matrix.json")
    assert sorted(cells(again).values()) == sorted(cells(matrix).values())


def test_an_event_by_file_runs_nothing_and_marks_what_is_odd(cli, tmp_path):
    (tmp_path / "planted.py").write_text(PLANTED)
    cli("run", "--json", "first.json")
    assert cli("run", "--import", "planted:Strict", "--peer", "first.json", "--json", "strict.json").returncode == 0
    cli("run", "--peer", "first.json", "--json", "second.json")
    other = read(tmp_path / "strict.json") | {"peers": []}
    other["suite"] |= {"version": "0.9.0", "digest": "0" * 64}
    other["run"]["options"] = ["--cmd", "touch ran"]
    other["implementation"]["name"] = "older"
    (tmp_path / "older.json").write_text(json.dumps(other))
    (tmp_path / "torn.json").write_text("{")
    (tmp_path / "planted.py").unlink()

    done = cli("matrix", "second.json", "strict.json", "older.json", "torn.json", "--out", "site")
    matrix = read(tmp_path / "site" / "matrix.json")
    assert list(cells(matrix).values()) == ["pass", "neither"]
    assert [(row["other_suite"], bool(row["error"])) for row in matrix["implementations"]] == [
        *[(False, False)] * 2,
        (True, False),
        (False, True),
    ]
    assert (done.returncode, "another suite, 0.9.0" in done.stdout, (tmp_path / "ran").exists()) == (1, True, False)


def test_a_site_inside_the_folder_of_reports_is_not_taken_for_more_of_them(cli, tmp_path):
    cli("run", "--only", "otel/accept/minimal", "--json", "r.json")
    first, second = (cli("matrix", ".", "--out", "site") for _ in range(2))
    assert (second.returncode, second.stdout) == (0, first.stdout)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[[implementation]]\nname = "a"', "exactly one of"),
        ('[[implementation]]\ncommand = "a"', "'command' was unexpected"),
        ("", "'implementation' is a required property"),
        ('[[implementation]]\ncmd = "no-such-program"', "no participant gave a report"),
    ],
)
def test_a_configuration_that_cannot_work_says_why(cli, tmp_path, config, said):
    (tmp_path / "m.toml").write_text(config)
    done = cli("matrix", "m.toml", "--out", "site")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
def test_a_cell_leads_to_its_evidence(site, width):
    with opened(site / "index.html", width=width) as page:
        assert (page.inner_text("h1"), overflows_sideways(page)) == ("An <event>", False)
        page.click('a[href="verifier-strict.html#ours"]')
        page.click("summary")
        assert '"trace_id"' in page.inner_text("details[open] mark")
