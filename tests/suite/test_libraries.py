"""The common JSON, RFC 8785 and COSE libraries of Go, Java and Rust, on the inputs that docs/results.md names."""

import pytest

from aac_conformance.certify.suite.selection import load_vectors
from tests.conftest import ROOT
from tests.deployed.conftest import built
from tests.running import failures, outcomes, read, results_of
from tests.suite.libraries.adapter import envelope_verifier, library, sealer

pytestmark = pytest.mark.toolchains

SOURCES = ROOT / "tests" / "suite" / "libraries"
# One vector for each way in which a library parts from the drafts.
TRAPS = {
    "duplicate": "seal/i-json/duplicate-last-wins",
    "duplicate-of-null": "seal/i-json/duplicate-after-null",
    "surrogate": "seal/i-json/surrogate-in-key",
    "whole-float": "seal/places/effect-whole-float",
    "key-order": "seal/order/utf-16",
    "line-separator": "seal/strings/line-separators",
    "short-escape": "seal/strings/short-escapes",
    "escaped-pair": "seal/strings/beyond-bmp",
    "trailing-text": "seal/json/trailing-text",
    "raw-control": "seal/repairs/raw-unit-separator",
    "leading-zero": "seal/repairs/negative-leading-zero",
    "hexadecimal": "seal/repairs/hexadecimal-float",
    "single-quotes": "seal/repairs/single-quoted-value",
    "utf-16": "seal/repairs/utf-16",
}
JSON_LIBRARIES = {
    ("go", "encoding/json"): "duplicate duplicate-of-null surrogate key-order line-separator trailing-text",
    ("go", "json-iterator"): "duplicate duplicate-of-null surrogate key-order short-escape raw-control",
    ("go", "cyberphone"): "whole-float leading-zero hexadecimal",
    ("go", "gowebpki"): "whole-float",
    ("java", "jackson"): "duplicate duplicate-of-null key-order escaped-pair trailing-text utf-16",
    ("java", "gson"): "duplicate duplicate-of-null surrogate raw-control leading-zero hexadecimal single-quotes",
    ("java", "org.json"): "surrogate whole-float trailing-text raw-control leading-zero hexadecimal single-quotes",
    ("java", "erdtman"): "duplicate-of-null surrogate whole-float leading-zero",
    ("rust", "serde_json"): "duplicate duplicate-of-null key-order",
    ("rust", "serde_jcs"): "duplicate duplicate-of-null whole-float",
    ("rust", "serde_json_canonicalizer"): "duplicate duplicate-of-null whole-float",
}
CANNOT_SORT_KEYS = ("gson", "org.json")
COSE_LIBRARIES = {
    ("go", "go-cose"): set(),
    ("java", "cose-java"): {
        "form/untagged",
        "items/tag-in-32-bits",
        "signature/not-reduced",
        "signed/twice-the-order-added",
    },
    ("rust", "coset"): set(),
}


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    return [built(SOURCES / "go", tmp_path_factory, "go build -mod=mod") / "libraries"]


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    folder = built(SOURCES / "java", tmp_path_factory, "mvn -B -q dependency:copy-dependencies")
    return ["java", "-cp", f"{folder}/target/dependency/*", folder / "Libraries.java"]


@pytest.fixture(scope="module")
def rust(tmp_path_factory):
    return [built(SOURCES / "rust", tmp_path_factory, "cargo build --target-dir target") / "target/debug/libraries"]


@pytest.mark.parametrize(("language", "name"), JSON_LIBRARIES)
def test_a_json_library_falls_into_exactly_its_traps(request, language, name):
    with library([*request.getfixturevalue(language), name]) as call:
        adapter = sealer(call, writes=name not in CANNOT_SORT_KEYS)
        results = list(results_of(adapter, load_vectors(["seal"])))
    assert sum(result["outcome"] == "pass" for result in results) > 450
    failed = failures(results)
    assert {trap for trap, vector in TRAPS.items() if vector in failed} == set(JSON_LIBRARIES[language, name].split())


@pytest.mark.parametrize(("language", "name"), COSE_LIBRARIES)
def test_a_cose_library_fails_exactly_these_envelopes(request, language, name):
    with library([*request.getfixturevalue(language), name]) as call:
        failed = failures(results_of(envelope_verifier(call), load_vectors(["envelope"])))
    assert {vector.removeprefix("envelope/") for vector in failed} == COSE_LIBRARIES[language, name]


def test_upstreams_crate_fails_where_the_results_say(cli, tmp_path, tmp_path_factory):
    folder = built(ROOT / "examples" / "matrix" / "rust", tmp_path_factory, "cargo build --target-dir target")
    bugs = (
        "binding/i-json/duplicate-last-wins",
        "class1/backfill/imported-at-word",
        "edges/members/cross-party-empty-object",
    )
    only = [f"--only={vector}" for vector in ("class1/required/fyi", *bugs)]
    cli("run", "--cmd", folder / "target/debug/upstream-adapter", *only, "--json", "r.json")
    assert outcomes(read(tmp_path / "r.json")) == {"class1/required/fyi": "pass"} | dict.fromkeys(bugs, "fail")
