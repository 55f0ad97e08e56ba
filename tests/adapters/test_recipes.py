"""Each recipe in docs/subjects.md, and each example in docs/library.md, as a reader would follow it."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from tests.conftest import ROOT, needs_span_naming
from tests.running import wait_for

RECIPES = dict(
    re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs" / "subjects.md").read_text("utf-8"), re.M | re.S)
)
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


# Stands in for Docker: the image is the example receiver, and the container's folder is the current one.
DOCKER = """#!/bin/sh
if [ "$1" = exec ]; then shift 2; exec "$@"; fi
touch ledger.jsonl
exec python examples/otlp_receiver/receiver.py ledger.jsonl 4318
"""
MARKS = {"A JavaScript exporter": pytest.mark.deployed}


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("title", [pytest.param(title, marks=MARKS.get(title, pytest.mark.slow)) for title in RECIPES])
def test_a_recipe_gets_to_a_result(title, tmp_path):
    ports = {"4318": free_port(), "4319": free_port()}

    def on_free_ports(text):
        return re.sub("431[89]", lambda usual: str(ports[usual[0]]), text)

    [script] = blocks(on_free_ports(RECIPES[title]), "console")
    for program in ("node", "npm", "otelcol", "sqlite3"):
        if f"{program} " in script and not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    config = tmp_path / "examples" / "otlp_receiver" / "collector.yaml"
    config.write_text(on_free_ports(config.read_text()))
    (tmp_path / "docker").write_text(on_free_ports(DOCKER))
    (tmp_path / "docker").chmod(0o755)
    for code in blocks(on_free_ports(RECIPES[title]), "python"):
        (tmp_path / code.split()[1]).write_text(code)
    options = {"shell": True, "cwd": tmp_path}
    options["env"] = ENVIRONMENT | {"PATH": f"{tmp_path}{os.pathsep}{ENVIRONMENT['PATH']}", "no_proxy": "*"}
    with ExitStack() as background:
        for command in script.replace("\\\n", " ").replace("$ ", "").splitlines():
            if command.endswith("&"):
                server = background.enter_context(subprocess.Popen(f"exec {command.removesuffix('&')}", **options))
                background.callback(server.terminate)
                port = ports["4319" if str(ports["4319"]) in command else "4318"]
                assert wait_for(partial(is_listening, port))
                continue
            # One test is enough for a whole run through an endpoint.
            core = " --core" if "--otlp" in command else ""
            done = subprocess.run(command + core, capture_output=True, text=True, check=False, **options)
            assert done.returncode == (1 if "# fails" in command else 0), done.stdout + done.stderr
    assert re.search(r"live cases +[\d,]+ (pass|error)", done.stdout)


@needs_span_naming
@pytest.mark.parametrize("code", blocks((ROOT / "docs" / "library.md").read_text("utf-8"), "python"), ids=len)
def test_a_library_example_runs(code, tmp_path):
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == 0
