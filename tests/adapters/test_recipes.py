"""Each recipe in docs/subjects.md, and each example in docs/library.md, as a reader would follow it."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.conftest import ROOT, needs_span_naming

RECIPES = dict(
    re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs" / "subjects.md").read_text("utf-8"), re.M | re.S)
)
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_gets_to_a_result(title, tmp_path):
    recipe = RECIPES[title].replace("4318", str(free_port()))
    if "init node" in recipe and not shutil.which("node"):
        pytest.skip("node is not on PATH")
    shutil.copytree(ROOT / "examples" / "otlp_receiver", tmp_path / "examples" / "otlp_receiver")
    for code in blocks(recipe, "python"):
        (tmp_path / code.split()[1]).write_text(code)
    [script] = blocks(recipe, "console")
    with ExitStack() as background:
        for command in script.replace("\\\n", " ").splitlines():
            argv = shlex.split(command.removeprefix("$ ").removesuffix(" &"), comments=True)
            if command.endswith("&"):
                server = background.enter_context(subprocess.Popen(argv, cwd=tmp_path, env=ENVIRONMENT))
                background.callback(server.terminate)
                continue
            done = subprocess.run(argv, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, check=False)
            assert done.returncode == (1 if "# fails" in command else 0), done.stdout + done.stderr
    assert re.search(r"live cases +[\d,]+ (pass|error)", done.stdout)


@needs_span_naming
@pytest.mark.parametrize("code", blocks((ROOT / "docs" / "library.md").read_text("utf-8"), "python"), ids=len)
def test_a_library_example_runs(code, tmp_path):
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == 0
