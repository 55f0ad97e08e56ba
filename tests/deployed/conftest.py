"""The real Collector, and the example exporters for the Go and Java SDKs, built from their registries."""

import json
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.conftest import ROOT
from tests.running import wait_for


def built(source, tmp_path_factory, command):
    folder = shutil.copytree(source, tmp_path_factory.mktemp("build") / source.name)
    subprocess.run(command.split(), cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def otelcol(tmp_path_factory):
    return built(Path(__file__).with_name("collector"), tmp_path_factory, "go build -mod=mod") / "collector"


@pytest.fixture(scope="session")
def go_exporter(tmp_path_factory):
    """The command of its adapter, and that of its demo."""
    folder = built(ROOT / "examples" / "go_exporter", tmp_path_factory, "go build -mod=mod")
    return [str(folder / "capsuleexporter")], [str(folder / "capsuleexporter")]


@pytest.fixture(scope="session")
def java_exporter(tmp_path_factory):
    """The command of its adapter, and that of its demo."""
    folder = built(
        ROOT / "examples" / "java_exporter", tmp_path_factory, "mvn -B -q compile dependency:copy-dependencies"
    )
    java = ["java", "-cp", f"{folder}/target/classes:{folder}/target/dependency/*"]
    return [*java, "Adapter"], [*java, "Demo"]


@pytest.fixture
def collector(otelcol, tmp_path):
    """Runs a Collector with the batch processor at its defaults, and gives its URL. Leaving it flushes it."""

    @contextmanager
    def running(exporters):
        port = free_port()
        config = {
            "receivers": {"otlp": {"protocols": {"http": {"endpoint": f"127.0.0.1:{port}"}}}},
            "processors": {"batch": {}},
            "exporters": exporters,
            "service": {
                "telemetry": {"metrics": {"level": "none"}},
                "pipelines": {"traces": {"receivers": ["otlp"], "processors": ["batch"], "exporters": [*exporters]}},
            },
        }
        (tmp_path / "collector.yaml").write_text(json.dumps(config))
        with subprocess.Popen([otelcol, "--config", "collector.yaml"], cwd=tmp_path) as process:
            try:
                assert wait_for(lambda: is_listening(port) or process.poll())
                yield f"http://127.0.0.1:{port}/v1/traces"
            finally:
                process.terminate()

    return running


def post(url, lines):
    """Each line is a request in OTLP/JSON, which the Collector must accept."""
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        for line in filter(None, lines.split("\n")):
            connection.request("POST", urlsplit(url).path, line.encode(), {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert (response.status, json.load(response).get("partialSuccess", {})) == (200, {})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
