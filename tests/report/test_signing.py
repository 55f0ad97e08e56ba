import copy
import json
from pathlib import Path

import cbor2
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from pycose.keys import OKPKey
from pycose.messages import Sign1Message

from aac_conformance import __version__
from aac_conformance.certify.report.certificates import sign_report, verify_report
from tests.proof.variants import overlooking
from tests.running import report_of

# Only a whole run verifies. test_stored.py verifies signed reports in the default tests.
pytestmark = pytest.mark.slow


def write_keys(folder, name, key):
    private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    # As Notepad would save them.
    (folder / f"{name}.pem").write_bytes(b"\xef\xbb\xbf" + private.replace(b"\n", b"\r\n"))
    (folder / f"{name}.pub").write_bytes(b"\xef\xbb\xbf" + public.replace(b"\n", b"\r\n"))
    return key


@pytest.fixture(scope="module")
def failing():
    return report_of(overlooking(lambda finding: finding.requirement == "OTEL-HEX-CASE"))


@pytest.fixture
def sign(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_keys(tmp_path, "key", ed25519.Ed25519PrivateKey.generate())

    def signed(report):
        Path("r.json").write_text(json.dumps(report))
        sign_report(Path("r.json"), Path("key.pem"), Path("r.cose"))
        return Path("r.cose")

    return signed


def test_a_truthful_report_stands_whatever_its_verdict(cli, sign, failing):
    sign(failing)
    done = cli("report", "verify", "r.cose", "--key", "key.pub", "--require", "base-verifier")
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, f"reference {__version__}: non-conformant")
    assert cli("report", "verify", "r.cose", "--key", "key.pub", "--require", "otel-verifier").returncode == 1
    assert cli("report", "diff", "r.json", "r.cose").stdout.endswith("No change.\n")


def test_any_cose_library_can_check_it(sign, failing):
    protected, unprotected, payload, signature = cbor2.loads(sign(failing).read_bytes()).value
    message = Sign1Message.from_cose_obj(
        [protected, dict(unprotected), payload, signature], allow_unknown_attributes=False
    )
    message.key = OKPKey(crv="Ed25519", x=cbor2.loads(protected)[4])
    assert (message.verify_signature(), json.loads(payload)) == (True, failing)


@pytest.mark.parametrize(
    "alter",
    [
        lambda signed: signed.replace(b'"non-conformant"', b'"conformant"    '),
        lambda signed: signed[:-1],
        lambda signed: signed + b"\0",
        lambda signed: signed[1:],
        lambda signed: b"",
    ],
)
def test_an_altered_file_is_refused(sign, failing, alter):
    path = sign(failing)
    path.write_bytes(alter(path.read_bytes()))
    text, stands = verify_report(path, Path("key.pub"), [])
    assert (stands, text[:8]) == (False, "Refused:")


def first_attested(report):
    return next(row for row in report["requirements"] if row["outcome"] == "attest")


def first_failure(report):
    return next(result for result in report["results"] if result["outcome"] == "fail")


@pytest.mark.parametrize(
    ("forge", "said"),
    [
        (lambda report: report.update(verdict="conformant"), "do not support its verdict"),
        (lambda report: report["claims"].update({"otel-verifier": "pass"}), "do not support its claims"),
        (lambda report: first_attested(report).update(outcome="pass"), "do not support its requirements"),
        (lambda report: report["results"].remove(first_failure(report)), "it lacks 1 case"),
        (lambda report: report["results"].append(report["results"][0]), "it repeats 1 case"),
        (lambda report: first_failure(report).update(outcome="pass"), "despite their problems"),
        (lambda report: report["results"][0].update(outcome="skip"), "it skips"),
        (lambda report: report["suite"].update(digest="0" * 64), "no release that this one knows"),
    ],
)
def test_a_report_forged_before_signing_is_refused(sign, failing, forge, said):
    forged = copy.deepcopy(failing)
    forge(forged)
    text, stands = verify_report(sign(forged), Path("key.pub"), [])
    assert (stands, said in text) == (False, True), text


def test_the_wrong_key_is_refused_and_the_wrong_kind_is_named(cli, tmp_path, sign, failing):
    sign(failing)
    write_keys(tmp_path, "other", ed25519.Ed25519PrivateKey.generate())
    write_keys(tmp_path, "p256", ec.generate_private_key(ec.SECP256R1()))
    assert cli("report", "verify", "r.cose", "--key", "other.pub").returncode == 1
    assert "not an Ed25519 public key" in cli("report", "verify", "r.cose", "--key", "key.pem").stderr
    assert "Ed25519 private key" in cli("report", "sign", "r.json", "--key", "p256.pem", "--out", "x").stderr
    assert "the same file" in cli("report", "sign", "r.json", "--key", "key.pem", "--out", "key.pem").stderr


@pytest.mark.parametrize(
    "command",
    [
        ["report", "render", "r.cose"],
        ["report", "diff", "r.json", "r.cose"],
        ["run", "--only", "otel/accept/minimal", "--peer", "r.cose"],
        ["matrix", "r.cose", "--out", "site"],
    ],
)
def test_whatever_reads_a_signed_report_checks_its_signature(cli, sign, failing, command):
    path = sign(failing)
    path.write_bytes(path.read_bytes().replace(b'"name":"reference"', b'"name":"impostors"'))
    done = cli(*command)
    assert (done.returncode, "the signature does not hold" in done.stderr) == (2, True)


def test_a_signed_report_holds_no_stderr(sign, failing):
    talkative = copy.deepcopy(failing)
    first_failure(talkative)["stderr"] = "the passphrase is opensesame"
    assert b"opensesame" not in sign(talkative).read_bytes()
