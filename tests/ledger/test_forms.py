import gzip
import json

import pytest

from aac_conformance.ledger import reading as ledgers
from aac_conformance.ledger.reading import read_batches
from aac_conformance.operate.audit.run import audit
from aac_conformance.support.errors import CannotRun
from tests.audit.builders import SAVED, audited, capsule, found, json_lines, write

THREE = [capsule(number, operator="Größe \U0001f4e6") for number in range(3)]
FORMS = {
    "lines": json_lines,
    "lines without a last newline": lambda *records: json_lines(*records).rstrip(),
    "raw UTF-8": lambda *records: "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
    "array": lambda *records: json.dumps(records),
    "array, one a line": lambda *records: "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n",
    "pretty array": lambda *records: json.dumps(records, indent=2, ensure_ascii=False),
    "pretty, end to end": lambda *records: "\n".join(json.dumps(record, indent=2) for record in records),
    "wrapped": lambda *records: json.dumps({"ledger": records}, indent=1),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(tmp_path, form, saved):
    report = audited(tmp_path, SAVED[saved](FORMS[form](*THREE).encode()))
    assert (report["verdict"], report["ok"], report["findings"]) == ("pass", 3, [])


@pytest.mark.parametrize(
    "text", [json.dumps(THREE[0]), json.dumps(THREE[0], indent=4), json.dumps(THREE[0]).replace(", ", ",\n")]
)
def test_one_capsule(tmp_path, text):
    assert audited(tmp_path, text)["ok"] == 1


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("written", "requirement"),
    [(b'1, "x": 1', "BASE-I-JSON"), (b"1.0", "BASE-NO-FLOATS"), (b'"\xff"', "BASE-JSON"), (b"NaN", "BASE-JSON")],
)
def test_a_record_is_judged_as_written(tmp_path, form, written, requirement):
    text = FORMS[form](THREE[0], capsule(x=7654321), THREE[2]).encode().replace(b"7654321", written)
    report = audited(tmp_path, text)
    assert (report["ok"], report["failed"], found(report, "requirement")) == (2, 1, [(requirement,)])


@pytest.mark.parametrize(
    "torn", ['{"spec_version": "dra', "{", '{"a":', "[INFO] started", "[]", "42", "\0\0\0", '["a"],"b":1}']
)
@pytest.mark.parametrize("line", [1, 2, 4])
def test_a_torn_line_is_a_failed_record_and_the_rest_is_checked(tmp_path, torn, line):
    report = audited(tmp_path, [*THREE[: line - 1], torn, *THREE[line - 1 :]])
    assert (report["verdict"], report["ok"], found(report)) == ("fail", 3, [(line, "BASE-JSON")])


@pytest.mark.parametrize("form", ["array, one a line", "pretty array", "pretty, end to end", "wrapped"])
def test_reading_goes_on_after_damage_in_a_document(tmp_path, form):
    report = audited(tmp_path, FORMS[form](*THREE).replace('"action-1"', '"action-1'))
    assert (report["ok"], found(report, "requirement")) == (2, [("BASE-JSON",)])


@pytest.mark.parametrize("gap", ["\n", ""])
def test_a_missing_comma_hides_no_record(tmp_path, gap):
    report = audited(tmp_path, "[" + gap + gap.join(map(json.dumps, THREE)) + "]")
    assert (report["ok"], found(report, "requirement")) == (3, [("BASE-JSON",)])


def test_short_lines_come_in_small_batches_with_their_numbers(tmp_path):
    batches = list(read_batches(write(tmp_path / "ledger", "".join(f"{number}\n" for number in range(1, 200_001)))))
    assert max(len(batch.lines) for batch in batches) < 50_000
    assert [int(text) for batch in batches for text in batch.texts] == list(range(1, 200_001))
    assert [line for batch in batches for line in batch.lines] == list(range(1, 200_001))


def test_damage_that_ends_the_reading_says_so(tmp_path):
    report = audited(tmp_path, json.dumps(THREE).replace('"action-1"', '"action-1'))
    assert (report["ok"], report["failed"]) == (1, 1)
    assert "nothing after it was read" in report["findings"][0]["message"]


@pytest.mark.parametrize("form", ["lines", "pretty array"])
def test_lines_are_counted_across_buffers(tmp_path, form):
    records = [capsule(number, note="é" * 9000) for number in range(130)]
    text = FORMS[form](*records, {**THREE[0], "operator": "altered"})
    last_starts = 131 if form == "lines" else text.count("\n", 0, text.rindex("\n  {")) + 2
    report = audited(tmp_path, text, jobs=1)
    assert (report["ok"], found(report)) == (130, [(last_starts, "BASE-ID")])


@pytest.mark.parametrize("form", ["lines", "pretty array"])
def test_gzip_cut_short_keeps_what_came_before(tmp_path, form):
    packed = gzip.compress(FORMS[form](*map(capsule, range(200))).encode())
    report = audited(tmp_path, packed[: len(packed) // 2])
    assert report["ok"] > 50
    assert report["failed"] == 1
    assert "gzip" in report["findings"][0]["message"]


@pytest.mark.parametrize("content", ["", "\n \n", "[]", '{"ledger": []}', gzip.compress(b"", mtime=0)])
def test_an_empty_ledger_is_no_pass(tmp_path, content):
    report = audited(tmp_path, content)
    assert (report["verdict"], report["records"]) == ("fail", 0)


def test_an_empty_ledger_is_no_pass_beside_a_good_one(tmp_path):
    (tmp_path / "empty").mkdir()
    report = audit([write(tmp_path / "good", json_lines(*THREE)), tmp_path / "empty"]).as_json()
    assert found(report, "file", "level") == [(str(tmp_path / "empty"), "must")]


@pytest.mark.parametrize("opening", ["", '{"note": "', '[{"note": "'])
def test_a_record_past_the_limit_is_refused(tmp_path, opening):
    with pytest.raises(CannotRun, match="limit of 8 MiB"):
        audited(tmp_path, opening + "x" * (ledgers.MAX_RECORD_BYTES + 100))


def test_a_gzip_bomb_is_refused(tmp_path):
    with pytest.raises(CannotRun, match="500 times its size"):
        audited(tmp_path, gzip.compress(b" " * 2**22 + b"\n") * 20, jobs=1)


def test_utf_16_is_refused_by_name(tmp_path):
    with pytest.raises(CannotRun, match="save it as UTF-8"):
        audited(tmp_path, json_lines(*THREE).encode("utf-16"))


def test_a_ledger_that_is_rotated_under_the_audit_is_not_mistaken_for_the_old_one(tmp_path):
    path = tmp_path / "ledger.jsonl"
    path.write_bytes(b'{"a":1}\n{"a":2}\n')
    [batch] = read_batches(path)
    path.write_bytes(b'{"b":1}\n{"b":2}\n')
    with pytest.raises(CannotRun, match="rewritten while"):
        _ = batch.texts
