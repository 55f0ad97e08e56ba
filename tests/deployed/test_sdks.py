"""Exporters behind the real JavaScript, Go and Java SDKs."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import open_session
from tests.adapters.spans import PARTIES, export, span
from tests.adapters.test_exporter import HOSTILE_SETTINGS, rows
from tests.conftest import ROOT
from tests.running import read

pytestmark = pytest.mark.deployed


@pytest.fixture(scope="module", params=["sdk-trace-base@1", "sdk-trace-base@2", "sdk-trace@2"])
def node_project(request, tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples" / "javascript", tmp_path_factory.mktemp("node") / "project")
    shutil.copy(Path(__file__).with_name("witness.cjs"), folder)
    packages = ["@opentelemetry/api", f"@opentelemetry/{request.param}"]
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, *packages], check=True)
    return folder


def seen_by(factory, folder, *batches):
    with open_session(Target("exporter", f"{folder}/witness.cjs:{factory}", env=HOSTILE_SETTINGS)) as session:
        assert session.implementation["name"] == "witness"
        return rows(session.ask(export(*batches)))


def assert_certified(cli, folder, *options):
    done = cli("run", *options, "--json", "r.json")
    report = read(folder / "r.json")
    assert (done.returncode, report["claims"]["otel-producer"]) == (0, "pass"), done.stdout + done.stderr
    assert "unsampled" in report["claim_notes"]["otel-producer"]


def test_every_part_of_a_span_reaches_a_javascript_exporter(node_project):
    given = span(
        parent_span_id="c" * 16,
        tracestate="a=1,b=2",
        kind="CLIENT",
        attributes={"text": "cut \ud83d", "list": [1, 2], "score": {"doubleValue": "NaN"}},
        baggage={"user.id": "carried"},
        links=[{"trace_id": "a" * 32, "span_id": "b" * 16, "attributes": {"user.id": "linked"}}],
        events=[{"name": "retry", "attributes": {"attempts": [1, 2]}}],
        status={"code": "ERROR", "message": "declined"},
    )
    [seen] = seen_by("exporter", node_project, [given])
    assert seen.items() >= {**PARTIES, "traceId": given["trace_id"], "spanId": given["span_id"], "kind": 2}.items()
    assert (seen["attributes"], seen["isNaN"]) == (given["attributes"] | {"score": None}, True)
    assert (seen["resource"], seen["state"]) == (given["resource"], "a=1,b=2")
    assert (seen["baggage"], seen["status"]) == ({"user.id": {"value": "carried"}}, {"code": 2, "message": "declined"})
    assert seen["links"][0]["attributes"] == {"user.id": "linked"}
    assert seen["events"][0]["attributes"] == {"attempts": [1, 2]}
    assert seen["endTime"] == [1793871000, 123456789]


def test_a_burst_arrives_whole_and_a_failed_export_stops_nothing(node_project):
    seen = seen_by("exporter", node_project, [span(name="fails")], [span(name=str(n)) for n in range(2500)])
    assert [(row["batch"], row["name"]) for row in seen] == [(1, "fails"), *((2, str(n)) for n in range(2500))]


def test_a_javascript_processor_sees_parents_start_first(node_project):
    parent = span(name="parent")
    child = span(name="child", trace_id=parent["trace_id"], parent_span_id=parent["span_id"], baggage={"k": "v"})
    assert seen_by("processor", node_project, [child], [parent]) == [
        {"name": "parent", "parent": None, "baggage": {}},
        {"name": "child", "parent": "parent", "baggage": {"k": {"value": "v"}}},
    ]


@pytest.mark.parametrize(("name", "said"), [("forgetful", "not a SpanExporter"), ("absent", "exports no function")])
def test_a_factory_that_cannot_work_is_named(node_project, cli, name, said):
    done = cli("run", "--exporter", f"{node_project}/witness.cjs:{name}")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_a_missing_sdk_is_named(cli):
    done = cli("run", "--exporter", f"{ROOT}/examples/javascript/exporter.mjs:make")
    assert (done.returncode, "npm install @opentelemetry/sdk-trace-base" in done.stderr) == (2, True), done.stderr


def test_an_honest_javascript_exporter_is_certified(node_project, cli, tmp_path):
    assert_certified(cli, tmp_path, "--exporter", f"{node_project}/exporter.mjs:make")


@pytest.mark.parametrize("sdk", ["go_exporter", "java_exporter"])
def test_the_go_and_java_exporters_are_certified(sdk, request, cli, tmp_path):
    adapter, _ = request.getfixturevalue(sdk)
    assert_certified(cli, tmp_path, "--cmd", shlex.join(adapter))
