"""Sound bookkeeping lines and stores, and ways to spoil them."""

import json

from aac_conformance.profile.canonical import derive_id
from tests.audit.builders import KEY, capsule, digest, json_lines, signed, write

PUBLIC_KEY = KEY.public_key().public_bytes_raw()
ALTERED = {**capsule(7), "operator": "altered"}
WITNESS = {
    "ts_url": "https://ts.example",
    "entry_hash": "e" * 64,
    "receipt_b64": "AA==",
    "leaf_index": 1,
    "tree_size": 2,
}


def sorted_digest(value):
    return digest(json.dumps(value, sort_keys=True, separators=(",", ":")))


def padding(**more):
    body = {"record_type": "padding", "epistemic_type": "producer_claim", "store_nonce": "7" * 64, **more}
    return {**body, "capsule_id": derive_id(body)}


def disclosure(**more):
    hashed = {
        "kind": "disclosure_record",
        "v": 1,
        "audience": "auditor",
        "disclosed_capsule_ids": ["1" * 64],
        "timestamp": "2026-03-01T09:00:00Z",
        **more,
    }
    empty = {"suppressed_fields": [], "disclosed_fields": {"1" * 64: []}}
    return signed({**hashed, **empty, "capsule_id": derive_id(hashed)})


def stamp(**changed_after_signing):
    body = {
        "v": 1,
        "kind": "mmr_checkpoint",
        "log_id": "bücher",
        "mmr_size": 4,
        "root": "2" * 64,
        "prev_size": 0,
        "prev_root": "",
        "key_id": PUBLIC_KEY.hex(),
        "timestamp": "2026-03-01T09:00:00Z",
    }
    signature = KEY.sign(sorted_digest(body).encode()).hex()
    checkpoint = {**body, "signature": signature, "witnesses": [WITNESS], **changed_after_signing}
    return {"kind": "checkpoint_stamp", "v": 1, "capsule_id": sorted_digest(checkpoint), "checkpoint": checkpoint}


def backfill():
    body = {"checkpoint_entry_digest": "3" * 64, "witness": WITNESS}
    return {"kind": "checkpoint_witness_backfill", "v": 1, "capsule_id": sorted_digest(body), **body}


def put(path, content):
    """`content` is a list of records, or the file's text or bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return write(path, json_lines(*content) if isinstance(content, list) else content)


def rotated_store(folder):
    """Capsules 0 and 1 in a closed and archived segment, and Capsule 2 in the active one."""
    closed = json_lines(capsule(0), capsule(1), padding())
    put(folder / "segments/.archived/seg-000001.jsonl", closed)
    put(folder / "segments/log-4.manifest.json", json.dumps({"sha256_of_segment": digest(closed)}))
    put(folder / "segments/seg-000002.jsonl", [capsule(2, parent=capsule(0))])
    segments = [
        {"name": "seg-000001.jsonl", "mounted": False, "manifest": "segments/log-4.manifest.json"},
        {"name": "seg-000002.jsonl", "mounted": True, "manifest": None},
    ]
    put(folder / "manifest.json", json.dumps({"segments": segments}))
    put(folder / "index.sqlite3", b"SQLite format 3" + bytes(500))
    return folder
