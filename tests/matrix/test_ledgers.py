import gzip
import json

import pytest

from aac_conformance.certify.matrix import ledgers
from aac_conformance.support.errors import CannotRun
from tests.audit.builders import capsule, signed
from tests.ledger.builders import padding

SIGNED, PLAIN = json.dumps(signed(capsule(0))), json.dumps(capsule(1))


def test_a_ledger_gives_its_capsules_by_line_without_bookkeeping_or_an_unfinished_line(tmp_path):
    lines = [SIGNED, "", json.dumps(padding()), PLAIN, PLAIN[:40]]
    (tmp_path / "ledger.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert ledgers.read_capsules(tmp_path) == [
        {"vector": "ledger.jsonl, line 1", "capsule": SIGNED, "envelope": json.loads(SIGNED)["signature"]},
        {"vector": "ledger.jsonl, line 4", "capsule": PLAIN},
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"\n", "holds no Capsule"),
        (f"{PLAIN}\n".encode() + b'{"a":"\xff"}\n', "not UTF-8 text at ledger.jsonl, line 2"),
        (gzip.compress(f"{PLAIN}\n{SIGNED}\n".encode())[:-40], "is damaged at ledger.jsonl"),
        (f"{PLAIN}\n".encode() * 100, "more than the limit"),
    ],
    ids=["empty", "not text", "torn", "too large"],
)
def test_a_ledger_that_cannot_be_used_says_why(tmp_path, monkeypatch, content, said):
    monkeypatch.setattr(ledgers, "MAX_LEDGER_BYTES", 20 * len(PLAIN))
    (tmp_path / "ledger.jsonl").write_bytes(content)
    with pytest.raises(CannotRun, match=said):
        ledgers.read_capsules(tmp_path / "ledger.jsonl")
