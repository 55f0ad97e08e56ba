"""Stores that capsule-emit and checkpointed-local-log really wrote."""

from types import SimpleNamespace

import pytest

from aac_conformance.ledger.rules import Rules, read_keys
from aac_conformance.operate.audit.run import audit
from tests.audit.builders import KEY, capsule, found
from tests.ledger.builders import PUBLIC_KEY

pytestmark = pytest.mark.peers


def test_sealed_and_logged_records_beside_their_key_file(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPSULE_WITNESS", "off")
    emit = pytest.importorskip("capsule_emit")
    options = {"operator": "northwind", "developer": "agent@1", "ledger": str(tmp_path / "store")}
    emit.seal({"order": 1}, action="ship", anchor=False, **options)
    emit.log(b"shipped", **options)
    keys = frozenset(read_keys(str(tmp_path / "store.signing_key.pem")))
    assert found(audit([tmp_path]).as_json()) == [(2, "BASE-ENVELOPE-FORM")]
    assert audit([tmp_path], rules=Rules(keys=keys, allow_unsigned=True)).passed


def test_a_rotated_store_with_an_archived_segment(tmp_path):
    pytest.importorskip("cll")
    from cll.checkpoint import MmrLedger
    from cll.ledger.segments import MmrCheckpointer
    from cll.ledger.store import LedgerStore

    signer = SimpleNamespace(key_id=PUBLIC_KEY.hex(), sign=lambda digest: KEY.sign(digest.encode()).hex())
    store = LedgerStore(tmp_path, rotate_at_checkpoint=True, max_segment_bytes=1000, log_id="orders")
    store.set_checkpointer(MmrCheckpointer(MmrLedger(store), signer, "orders"))
    for number in range(7):
        store.append(capsule(number))
    store.unmount_segment("seg-000001.jsonl")
    store.close()
    result = audit([tmp_path])
    assert (result.ok, result.groups) == (7, [])
    archived = tmp_path / "segments/.archived/seg-000001.jsonl"
    archived.write_bytes(archived.read_bytes().partition(b"\n")[2])
    assert found(audit([tmp_path]).as_json(), "file", "level") == [(str(archived), "must")]
