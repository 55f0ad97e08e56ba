import json

import pytest

from aac_conformance.ledger.rules import Rules
from tests.audit.builders import audited, capsule, found, signed
from tests.ledger.builders import PUBLIC_KEY, backfill, disclosure, padding, stamp

COSE = disclosure()["signature"]  # A COSE_Sign1 by the key of the checkpoint.
SOUND = [padding(), signed(padding()), disclosure(), {**stamp(), "checkpoint_cose": COSE}, backfill()]
SPOILT = {
    "padding with another member": (padding(note="marit"), "BASE-JSON"),
    "padding with text for its nonce": (padding(store_nonce="marit"), "BASE-JSON"),
    "padding with another id": ({**padding(), "capsule_id": "0" * 64}, "BASE-ID"),
    "padding with a repeated key": ('{"store_nonce": "marit", ' + json.dumps(padding())[1:], "BASE-I-JSON"),
    "padding with another's signature": (
        {**padding(), "signature": disclosure()["signature"]},
        "BASE-ENVELOPE-PAYLOAD",
    ),
    "a bare label": ({"kind": "disclosure_record", "prompt": "marit"}, "BASE-JSON"),
    "a disclosure with another member": (disclosure(completeness={"user": "marit"}), "BASE-JSON"),
    "an altered disclosure": ({**disclosure(), "audience": "press"}, "BASE-ID"),
    "a forged disclosure": (
        {**disclosure(audience="press"), "signature": disclosure()["signature"]},
        "BASE-ENVELOPE-PAYLOAD",
    ),
    "an unsigned disclosure": ({**disclosure(), "signature": None}, "BASE-JSON"),
    "a forged checkpoint": (stamp(mmr_size=1), "BASE-ENVELOPE-SIGNATURE"),
    "a forged COSE copy": ({**stamp(), "checkpoint_cose": COSE[:-8] + "00" * 4}, "BASE-ENVELOPE-SIGNATURE"),
    "text for a COSE copy": ({**stamp(), "checkpoint_cose": b"marit".hex()}, "BASE-ENVELOPE-SIGNATURE"),
    "a checkpoint with another id": ({**stamp(), "capsule_id": "0" * 64}, "BASE-ID"),
    "an altered backfill": ({**backfill(), "checkpoint_entry_digest": "0" * 64}, "BASE-ID"),
    "a Capsule that gained a label": ({**capsule(1), "kind": "checkpoint_stamp"}, "BASE-ID"),
}


def test_sound_bookkeeping_is_counted_apart(tmp_path):
    report = audited(tmp_path, [signed(capsule()), *SOUND], rules=Rules(keys=frozenset([PUBLIC_KEY])))
    assert (report["records"], report["bookkeeping"], report["findings"]) == (1, 5, [])


@pytest.mark.parametrize(("line", "requirement"), SPOILT.values(), ids=SPOILT)
def test_a_label_hides_nothing(tmp_path, line, requirement):
    report = audited(tmp_path, [line])
    assert (report["failed"], report["bookkeeping"], found(report)) == (1, 0, [(1, requirement)])


def test_bookkeeping_must_be_signed_by_a_named_key(tmp_path):
    report = audited(tmp_path, SOUND, rules=Rules(keys=frozenset([bytes(32)]), allow_unsigned=True))
    assert found(report) == [(line, "BASE-ENVELOPE-KEY") for line in (2, 3, 4)]


def test_a_ledger_of_bookkeeping_alone_is_empty(tmp_path):
    assert audited(tmp_path, SOUND)["verdict"] == "fail"
