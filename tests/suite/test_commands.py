"""The `vectors` commands, and users' own vectors."""

import json
import re
from hashlib import sha256

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from aac_conformance import __version__
from aac_conformance.certify.suite.appendix import WIDTH, folded, for_appendix
from aac_conformance.certify.suite.lint import lint, lint_files
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import requirements_of, vector_file
from aac_conformance.cli.main import main
from aac_conformance.profile.revisions import EXTENSION_DRAFT
from aac_conformance.support.bundled import VECTORS
from tests.running import bundled, read

SOUND = "class1/required/fyi"


def unfolded(text):
    """RFC 8792, sections 7.2.2 and 8.2.2."""
    header, _, folded_text = text.partition("\n\n")
    if "NOTE: '\\\\' line wrapping per RFC 8792" in header:
        return re.sub(r"\\\n *\\", "", folded_text)
    if "NOTE: '\\' line wrapping per RFC 8792" in header:
        return re.sub(r"\\\n *", "", folded_text)
    return text


def copy_of(name, *replacements, **members):
    """A bundled vector as a user would copy and edit it."""
    [vector] = load_vectors([name])
    text = json.dumps(vector["input"])
    for old, new in replacements:
        text = text.replace(old, new)
    return vector | {"id": "mine/one", "input": json.loads(text)} | members


def exported(folder):
    return [vector for path in folder.glob("vectors/*/*.json") for vector in read(path)["vectors"]]


def test_a_printed_vector_unfolds_to_its_pinned_id(cli):
    printed = cli("vectors", "show", "otel/draft/positive", "--draft").stdout
    assert (printed.isascii(), max(map(len, printed.splitlines()))) == (True, WIDTH)
    vector = json.loads(unfolded(printed))
    capsule = vector["input"]["capsule"]
    carried = capsule.pop("capsule_id")
    pinned = load_vectors(["otel/draft/positive"])[0]["expect"]["capsule_id"]
    assert sha256(rfc8785.dumps(capsule)).hexdigest() == carried == vector["expect"]["capsule_id"] == pinned


def test_printing_loses_nothing_of_an_input():
    def as_sent(part):
        if isinstance(part, list):
            return list(map(as_sent, part))
        return part if isinstance(part, str) else json.dumps(part, ensure_ascii=False, separators=(",", ":"))

    for vector in load_vectors(["binding/spelling", "binding/i-json", "binding/json", "binding/depth", "class1/store"]):
        printed = for_appendix(vector)
        assert max(map(len, printed.splitlines())) <= WIDTH
        shown = json.loads(unfolded(printed))["input"]
        assert {name: as_sent(part) for name, part in shown.items()} == vector["input"], vector["id"]


@given(st.lists(st.sampled_from(["x", "x" * 30, "\\", " ", " " * 23, " " * 70]), max_size=30), st.integers(0, 80))
def test_any_indented_json_string_unfolds_to_itself(parts, indent):
    text = f"[\n{' ' * indent}{json.dumps(''.join(parts))}\n]"
    assert (unfolded(folded(text)), max(map(len, folded(text).splitlines())) <= WIDTH) == (text, True)


def test_the_exported_core_is_small_says_what_it_is_and_passes_the_check(cli, tmp_path):
    assert cli("vectors", "export", "--core", "out").returncode == 0
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 1_000_000
    assert 200 < len(exported(tmp_path / "out")) < 500
    header = read(tmp_path / "out" / "vectors" / "otel" / "draft.json")
    assert (header["suite"]["name"], header["drafts"][0]) == ("aac-conformance", EXTENSION_DRAFT)
    done = cli("vectors", "check", "out")
    assert (done.returncode, done.stdout.endswith(" vectors, 0 errors, 0 warnings\n")) == (0, True)


def test_a_vector_names_the_release_that_added_it():
    since = {vector["id"]: vector["since"] for vector in bundled()}
    named = ("otel/hex/trace-id-uppercase", "binding/repairs/sound", "otel/draft/positive")
    assert [since[name] for name in named] == ["1.0.0", "2.0.0", "3.0.0"]
    assert json.loads(vector_file([]))["suite"]["version"] == __version__


def test_export_selects_by_requirement_in_any_letter_case(tmp_path):
    assert main(["vectors", "export", str(tmp_path), "--only", "otel-hex-case"]) == 0
    wanted = {vector["id"] for vector in bundled() if "OTEL-HEX-CASE" in requirements_of(vector)}
    assert {vector["id"] for vector in exported(tmp_path)} == wanted != set()


def test_a_stale_id_stops_a_run_and_is_not_blamed_on_the_implementation(cli, tmp_path):
    vector = copy_of(SOUND, ("example-org", "other-org"))
    (tmp_path / "mine.json").write_text(vector_file([vector]))
    capsule = {name: value for name, value in json.loads(vector["input"]["capsule"]).items() if name != "capsule_id"}
    message = f"mine/one: it expects ok, but the capsule_id in its Capsule is stale; the right one is {digest(capsule)}"
    checked, run = cli("vectors", "check", "mine.json"), cli("run", "--vectors", "mine.json", "--only", "mine")
    assert (checked.returncode, message in checked.stdout) == (1, True)
    assert (run.returncode, message in run.stderr, run.stdout) == (2, True, "")


def digest(value):
    return sha256(rfc8785.dumps(value)).hexdigest()


def test_a_vector_that_contradicts_the_reference_is_run_with_a_warning(cli, tmp_path):
    (tmp_path / "mine.json").write_text(vector_file([copy_of(SOUND, expect={"ok": False})]))
    done = cli("run", "--vectors", "mine.json", "--only", "mine")
    assert (done.returncode, done.stderr.count("warning: mine.json: mine/one: it expects ok: false, but")) == (1, 1)


@pytest.mark.parametrize(
    ("vector", "severity", "words"),
    [
        (lambda: copy_of(SOUND, expect={"ok": True, "capsule_id": "0" * 64}), "error", "expect.capsule_id is stale"),
        (lambda: copy_of(SOUND, canonical="{}"), "error", "canonical is not"),
        (lambda: copy_of(SOUND, fresh={"values": ["fyi", "jcs"]}, expect={}), "error", "no verdict"),
        (lambda: copy_of(SOUND, requirement="BASE-NEW"), "error", "BASE-NEW is not a requirement"),
        (lambda: copy_of(SOUND, grow={"cut": [{"at": "/nowhere"}]}), "error", "`grow` does not fit"),
        (lambda: copy_of("seal/repairs/sound", ("plain", "other")), "error", "expect.capsule_id is stale"),
        (lambda: copy_of("seal/repairs/sound", ("16", "1.5")), "warning", "it expects a Capsule"),
        (lambda: copy_of("digest/whole/plain", ("order", "other")), "error", "expect.digest is stale"),
        (lambda: copy_of("ledger/keys/borrowed-key-id", ("example-org", "other")), "error", "/capsules/0 is stale"),
        (lambda: copy_of("otel/draft/tracestate", ("congo", "other")), "error", "is stale"),
        (lambda: copy_of("class1/confirmed/no-digest", ("example-org", "other")), "error", "canonical is not"),
        (lambda: copy_of("producer/identity/user-id-assessed", canaries=[UNSENT]), "warning", "is not in its input"),
    ],
)
def test_a_mistake_is_named(vector, severity, words):
    assert any(remark[0] == severity and words in remark[1] for remark in lint(vector()))


UNSENT = {"source": "/attributes/user.id", "kind": "identity", "mark": "neverplanted1"}


def test_a_refusal_with_a_stale_id_is_warned_of_since_it_fails_for_the_wrong_reason():
    vector = copy_of("class1/confirmed/no-digest", ("example-org", "other"))
    del vector["canonical"]
    assert [(severity, "for the wrong reason" in message) for severity, message in lint(vector)] == [("warning", True)]


def test_an_envelope_for_another_id_is_an_error():
    vector = next(vector for vector in load_vectors(["envelope/accept"]))
    [(severity, message)] = lint(vector | {"input": vector["input"] | {"capsule_id": "0" * 64}})
    assert (severity, "the envelope is stale" in message) == ("error", True)


def test_every_file_is_checked_and_an_id_is_used_once(tmp_path):
    (tmp_path / "a.json").write_text("{")
    mine = copy_of(SOUND, twin="mine/none")
    (tmp_path / "b.json").write_text(vector_file([mine, mine, copy_of(SOUND, id=SOUND, shows="Mine.")]))
    _, errors, warnings = lint_files(sorted(tmp_path.iterdir()))
    assert "a.json is damaged" in errors[0]
    assert [error.split(": ")[1:] for error in errors[1:]] == [
        [name, "there is already a vector with this id"] for name in ("mine/one", SOUND)
    ]
    assert all(warning.endswith("its twin mine/none does not exist") for warning in warnings) and warnings


@pytest.mark.slow
def test_the_bundled_vectors_pass_the_check(cli):
    assert cli("vectors", "check", VECTORS).stdout == f"{len(bundled()):,} vectors, 0 errors, 0 warnings\n"
