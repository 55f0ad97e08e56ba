"""Released npm canonicalisers as the heart of a sealer. Their versions are fixed, so their results are too."""

import shlex
import subprocess
from pathlib import Path

import pytest

from tests.running import outcomes, read

pytestmark = pytest.mark.toolchains

TO_JSON = {"seal/libraries/to-json", "seal/libraries/top-level-to-json"}
# Exactly the vectors that each release fails.
FAILURES = {
    "canonicalize@1.0.5": TO_JSON,
    "canonicalize@1.0.8": TO_JSON,
    "canonicalize@2.1.0": set(),
    "canonicalize@5.1.0": set(),
    "json-canonicalize@1.0.6": TO_JSON,
    "json-canonicalize@3.0.1": TO_JSON,
    "fast-json-stable-stringify@2.1.0": set(),
    "json-stable-stringify@1.3.0": set(),
    "safe-stable-stringify@2.5.0": set(),
}
# These fail many, among them this one.
ONE_FAILURE = {"canonical-json@0.0.4": "seal/strings/delete", "canonical-json@0.4.0": "seal/order/digits"}


def alias(release):
    return release.replace("@", "-")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    wanted = [f"{alias(release)}@npm:{release}" for release in FAILURES | ONE_FAILURE]
    subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder, *wanted], check=True)
    # A package is found only from a module in its folder.
    (folder / "load.mjs").write_text("export const load = (name) => import(name);")
    return folder


@pytest.fixture
def failures_of(cli, packages, tmp_path):
    def run(release):
        command = ["node", str(Path(__file__).with_name("npm_sealer.mjs")), str(packages), alias(release)]
        cli("run", "--cmd", shlex.join(command), "--only", "seal", "--json", "report.json")
        results = outcomes(read(tmp_path / "report.json"))
        assert list(results.values()).count("pass") > 500
        return {name for name, outcome in results.items() if outcome in ("fail", "error")}

    return run


@pytest.mark.parametrize("release", FAILURES)
def test_a_release_fails_exactly_where_it_parts_from_rfc_8785(failures_of, release):
    assert failures_of(release) == FAILURES[release]


@pytest.mark.parametrize("release", ONE_FAILURE)
def test_a_release_with_another_canonical_form_fails(failures_of, release):
    assert ONE_FAILURE[release] in failures_of(release)
