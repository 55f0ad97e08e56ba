"""`audit` and `gate` on what the real Collector and the real Go and Java SDKs write."""

import json
import random
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.deployed.conftest import post
from tests.running import read, wait_for

pytestmark = pytest.mark.deployed

FILE_EXPORTERS = {
    "json": {},
    "proto": {"format": "proto"},
    "json-zstd": {"compression": "zstd"},
    "proto-zstd": {"format": "proto", "compression": "zstd"},
}


def seen_in(cli, folder, ledger, export):
    cli("audit", ledger, "--traces", export, "--json", "audit.json")
    cli("gate", export, "--json", "gate.json")
    audit, gate = read(folder / "audit.json"), read(folder / "gate.json")
    (folder / "audit.json").unlink()
    (folder / "gate.json").unlink()
    counts = {name: audit[name] for name in ("verdict", "spans", "gaps", "capsules_without_span")}
    return counts | gate["metrics"]["reliability"] | gate["metrics"]["cost"] | {"checks": gate["verdict"]}


@pytest.mark.parametrize("sdk", ["go_exporter", "java_exporter"])
def test_an_sdks_console_and_otlp_output_give_the_true_counts(sdk, request, collector, cli, tmp_path):
    _, demo = request.getfixturevalue(sdk)
    with collector({"file": {"path": "otlp.jsonl"}}) as url, (tmp_path / "console.txt").open("wb") as console:
        subprocess.run([*demo, tmp_path / "ledger.jsonl", url], stdout=console, stderr=console, check=True)
    truth = {"verdict": "pass", "spans": 3, "gaps": 0, "capsules_without_span": 0, "model_calls": 1}
    truth |= {"tool_completions": 1, "tool_errors": 1, "input_tokens": 300, "output_tokens": 30}
    for export in ("console.txt", "otlp.jsonl"):
        assert seen_in(cli, tmp_path, "ledger.jsonl", export).items() >= truth.items()
        # The demo puts an address in an event.
        assert "user.email" in cli("gate", export).stdout


def test_every_form_of_the_file_exporter_gives_what_the_original_export_gives(collector, cli, tmp_path):
    subprocess.run([sys.executable, "-m", "examples.agent_workflow", tmp_path], cwd=ROOT, check=True)
    with collector({f"file/{name}": {"path": name, **form} for name, form in FILE_EXPORTERS.items()}) as url:
        post(url, (tmp_path / "traces.jsonl").read_text("utf-8"))
    original = seen_in(cli, tmp_path, "ledger.jsonl", "traces.jsonl")
    assert original["spans"] > 100
    for name in FILE_EXPORTERS:
        assert seen_in(cli, tmp_path, "ledger.jsonl", name) == pytest.approx(original), name


@pytest.mark.parametrize("form", FILE_EXPORTERS.values(), ids=FILE_EXPORTERS)
def test_rotated_files_lose_no_span(form, collector, cli, tmp_path):
    subprocess.run([sys.executable, "-m", "examples.agent_workflow", tmp_path], cwd=ROOT, check=True)
    (tmp_path / "rotated").mkdir()
    size_before = 0
    with collector({"file": {"path": "rotated/traces", "rotation": {"max_megabytes": 1}, **form}}) as url:
        post(url, (tmp_path / "traces.jsonl").read_text("utf-8"))
        for number in range(1, 5):
            # A batch may not be larger than a file, so each is written before the next is sent.
            assert wait_for(lambda size=size_before: size_of(tmp_path / "rotated") > size)
            size_before = size_of(tmp_path / "rotated")
            post(url, request_with_noise(number))
    assert len(list((tmp_path / "rotated").iterdir())) > 1
    original, rotated = (seen_in(cli, tmp_path, "ledger.jsonl", export) for export in ("traces.jsonl", "rotated"))
    assert (rotated["spans"], rotated["gaps"]) == (original["spans"] + 4, 0)
    assert rotated["input_tokens"] == original["input_tokens"]


def size_of(folder):
    return sum(file.stat().st_size for file in folder.iterdir())


def request_with_noise(number):
    """One span of 700 kB that compresses badly."""
    noise = {"key": "noise", "value": {"stringValue": random.Random(number).randbytes(350_000).hex()}}
    span = {"traceId": f"{number:032x}", "spanId": f"{number:016x}", "name": "noise", "attributes": [noise]}
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
