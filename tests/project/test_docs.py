"""The docs' `sh` blocks and examples are run here. Their `shell` blocks install things, and CI runs those."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from aac_conformance.certify.suite.vectors import suite_digest
from aac_conformance.profile.requirements import REQUIREMENTS
from tests.conftest import ROOT
from tests.running import bundled

PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("vectors/*.md"), *ROOT.glob("examples/*/*.md")]
)
# The starter answers every request with an error until it is filled in, and a first gate does not show every check.
EXPECTED_TO_FAIL = re.compile(r"--import adapter:Adapter|gate traces\.jsonl$")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def shell(command, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C"}
    argv = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(argv, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture
def folder(tmp_path):
    """What the pages take a reader to have."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples" / "agent_workflow" / "gate.toml", tmp_path)
    (tmp_path / "matrix.toml").write_text(blocks(ROOT / "docs" / "interop.md", "toml")[0])
    made = "python -m examples.agent_workflow . && cp traces.jsonl spans.jsonl"
    copied = "mkdir capsule-ledger exports && cp ledger.jsonl capsule-ledger && cp traces.jsonl exports"
    assert shell(f"{made} && {copied}", tmp_path).returncode == 0
    key = json.loads((tmp_path / "ledger.jsonl").read_text("utf-8").splitlines()[0])["key_id"]
    pem = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).public_bytes(
        Encoding.PEM, PublicFormat.SubjectPublicKeyInfo
    )
    (tmp_path / "operator.pub.pem").write_bytes(pem)
    (tmp_path / "retired-keys.txt").write_text(f"{key}\n")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh") and p.parent.name != "vectors"], ids=name_of)
def test_the_commands_on_a_page_work_in_order(page, folder):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    if missing := [tool for tool in ("node", "openssl") if f"{tool} " in script and not shutil.which(tool)]:
        pytest.skip(f"{missing[0]} is not on PATH")
    for command in filter(None, script.splitlines()):
        done = shell(command, folder)
        assert done.returncode == bool(EXPECTED_TO_FAIL.search(command)), f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="sha256sum is not on PATH")
def test_the_documented_command_gives_the_suites_digest():
    [command] = blocks(ROOT / "vectors" / "README.md", "sh")
    assert shell(command, ROOT / "vectors").stdout.split()[0] == suite_digest()


def test_the_python_examples_work(tmp_path):
    (tmp_path / "library.py").write_text(blocks(ROOT / "docs" / "library.md", "python")[0])
    (tmp_path / "test_it.py").write_text(blocks(ROOT / "docs" / "ci.md", "python")[0])
    assert shell("python library.py && python -m pytest -k otel/placement", tmp_path).returncode == 0


@pytest.mark.slow
def test_the_documented_way_to_add_a_vector_touches_one_place(tmp_path):
    shutil.copytree(ROOT / "authoring", tmp_path / "authoring")
    shutil.copy(ROOT / "CONFORMANCE.md", tmp_path)
    shutil.copytree(ROOT / "vectors", tmp_path / "vectors")
    with (tmp_path / "authoring" / "cases" / "otel_hex.py").open("a") as cases:
        cases.write(blocks(ROOT / "CONTRIBUTING.md", "python")[0])
    assert shell("python -m authoring", tmp_path).returncode == 0
    assert "otel/hex/span-id-doubled-prefix-nested" in (tmp_path / "vectors" / "otel" / "hex.json").read_text()


def test_ci_runs_the_readmes_test_command():
    assert blocks(ROOT / "README.md", "shell")[1].strip() in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_vectors_and_requirements_that_a_page_names_exist(page):
    text = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    named = set(re.findall(r"`((?:otel|binding|seal|class1|envelope|producer)/[a-z0-9-]+/[a-z0-9-]+)`", text))
    assert named - {vector["id"] for vector in bundled()} == set()
    assert set(re.findall(r"`((?:OTEL|BASE)-[A-Z0-9-]+)`", text)) - REQUIREMENTS.keys() == set()


def test_every_reading_that_a_requirement_cites_is_explained():
    explained = set(re.findall(r"^### ([VP]\d+)$", (ROOT / "CONFORMANCE.md").read_text("utf-8"), re.M))
    assert {requirement.reading for requirement in REQUIREMENTS.values()} - explained == {""}
