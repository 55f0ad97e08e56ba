import gzip
import io
import json

import pytest

from aac_conformance.ledger.texts import Follower, capsule_texts
from aac_conformance.support.errors import CannotRun
from tests.audit.builders import capsule
from tests.ledger.builders import padding, put, rotated_store

A, B, C, D = (json.dumps(capsule(number)).encode() for number in range(4))


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_the_texts_of_a_store_come_in_order_without_bookkeeping(tmp_path):
    assert [json.loads(text)["action_id"][-1] for text in capsule_texts(rotated_store(tmp_path))] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (A + b"\r\n\r\n" + B, [A, B]),
        (b"[" + A + b"," + B + b"]", [A, B]),
        (b'{"torn\n{"record_type": "padding"}\n', [b'{"torn', b'{"record_type": "padding"}']),
    ],
    ids=["lines", "array", "damaged"],
)
def test_a_finished_ledger_gives_every_text_as_written(tmp_path, content, texts):
    assert capsule_texts(put(tmp_path / "ledger.jsonl", content)) == texts


def test_texts_that_cannot_all_be_read_are_refused(tmp_path):
    assert capsule_texts(tmp_path / "absent") == []
    with pytest.raises(CannotRun, match="cut short"):
        capsule_texts(put(tmp_path / "ledger.gz", gzip.compress(A + b"\n" + B)[:-30]))


def test_a_follower_gives_each_whole_new_line_once(tmp_path):
    ledger = put(tmp_path / "ledger.jsonl", A + b"\n")
    follower = Follower(ledger)
    append(ledger, B + b"\n" + json.dumps(padding()).encode() + b"\n" + C[:40])
    assert (follower.appended(), follower.appended()) == ([B], [])
    append(ledger, C[40:] + b"\n" + B + b"\n")
    assert follower.appended() == [C, B]


def test_a_follower_waits_for_the_ledger_and_sees_through_rotation(tmp_path):
    follower, live = Follower(tmp_path / "led"), tmp_path / "led/ledger.jsonl"
    put(live, A + b"\n")
    assert follower.appended() == [A]
    put(live.with_name("ledger.jsonl.1.gz"), gzip.compress(A + b"\n" + B + b"\n"))
    put(live, C + b"\n" + D + b"\n")
    assert follower.appended() == [B, C, D]


def test_a_line_that_is_finished_during_a_read_is_given_whole(tmp_path, monkeypatch):
    class Growing(io.BufferedReader):
        """The writer finishes its line just after the reader has met the end of the file."""

        def __next__(self):
            line = super().__next__()
            if not line.endswith(b"\n"):
                with open(ledger, "ab") as file:
                    file.write(b'"b"}\n')
            return line

    ledger = tmp_path / "ledger.jsonl"
    ledger.write_bytes(A + b"\n" + B + b"\n")
    follower = Follower(ledger)
    append(ledger, b'{"capsule_id":')
    monkeypatch.setattr(type(ledger), "open", lambda path, mode: Growing(io.FileIO(path)))
    assert follower.appended() + follower.appended() == [b'{"capsule_id":"b"}']
