import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from aac_conformance.ledger.rules import Rules, read_keys
from aac_conformance.operate.join import read_join
from aac_conformance.support.errors import CannotRun
from tests.audit.builders import KEY, SAVED, audited, capsule, found, signed
from tests.ledger.builders import PUBLIC_KEY, put

OURS, THEIRS = frozenset([PUBLIC_KEY]), frozenset([bytes(32)])
SIGNED, MIXED, UNSIGNED = [signed(capsule(0))], [signed(capsule(0)), capsule(1)], [capsule(0)]
PEM = KEY.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
KEY_FILES = {
    "hex": b"# ours\n" + PUBLIC_KEY.hex().upper().encode() + b"\n",
    "PEM": PEM,
    "private PEM": KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    "ssh": KEY.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH) + b" ops@example\n",
}


@pytest.mark.parametrize(
    ("records", "rules", "failures"),
    [
        (UNSIGNED, Rules(), []),
        (MIXED, Rules(), [(2, "BASE-ENVELOPE-FORM")]),
        (MIXED, Rules(allow_unsigned=True), []),
        (SIGNED, Rules(keys=OURS | THEIRS), []),
        (SIGNED, Rules(keys=THEIRS), [(1, "BASE-ENVELOPE-KEY")]),
        (MIXED, Rules(keys=THEIRS, allow_unsigned=True), [(1, "BASE-ENVELOPE-KEY")]),
        (UNSIGNED, Rules(keys=OURS), [(1, "BASE-ENVELOPE-FORM")]),
        (UNSIGNED, Rules(keys=OURS, allow_unsigned=True), []),
    ],
)
def test_who_must_sign(tmp_path, records, rules, failures):
    report = audited(tmp_path, records, rules=rules)
    assert (report["verdict"], found(report)) == ("fail" if failures else "pass", failures)
    assert len(read_join([tmp_path / "ledger"], rules).summaries) == len(records) - len(failures)


def test_unsigned_records_that_are_allowed_are_still_shown(tmp_path):
    report = audited(tmp_path, MIXED, rules=Rules(allow_unsigned=True))
    assert (report["signatures"], report["keys"]) == ({"valid": 1, "invalid": 0, "absent": 1}, {PUBLIC_KEY.hex(): 1})
    assert [(note["line"], note["path"]) for note in report["notes"]] == [(2, "/signature")]


@pytest.mark.parametrize("saved", ["plain", "BOM", "CRLF"])
@pytest.mark.parametrize("form", KEY_FILES)
def test_key_files(tmp_path, form, saved):
    assert read_keys(str(put(tmp_path / "key", SAVED[saved](KEY_FILES[form])))) == [PUBLIC_KEY]


def test_a_file_may_hold_several_keys(tmp_path):
    assert read_keys(str(put(tmp_path / "keys", PEM + b"00" * 32))) == [PUBLIC_KEY, bytes(32)]


@pytest.mark.parametrize(
    "content",
    [
        b"# none yet\n",
        b"hunter2",
        KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"hunter2")),
        X25519PrivateKey.from_private_bytes(bytes(32)).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    ],
    ids=["empty", "text", "encrypted", "another curve"],
)
def test_a_file_without_a_usable_key_is_refused_and_not_quoted(tmp_path, content):
    with pytest.raises(CannotRun, match=r"key holds (no key|something other than Ed25519 keys in [a-zA-Z, ]+)$"):
        read_keys(str(put(tmp_path / "key", content)))


def test_the_command_takes_keys_and_never_repeats_a_wrong_one(cli, tmp_path):
    put(tmp_path / "ledger", SIGNED)
    assert cli("audit", "ledger", "--key", "00" * 32, "--key", PUBLIC_KEY.hex()).returncode == 0
    refused = cli("audit", "ledger", "--key", "ab" * 64)
    assert (refused.returncode, "128 hex digits" in refused.stderr, "abab" in refused.stderr) == (2, True, False)
