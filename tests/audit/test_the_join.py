"""The join that `audit`, `gate` and `backfill` share."""

from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.join import Call, id_number, read_join, span_key
from tests.audit.builders import BACKFILL, TRACE, capsule, digest, disposed, signed, span_id
from tests.ledger.builders import ALTERED, put


def key(number):
    return span_key(TRACE, span_id(number))


def joined(tmp_path, *records, **rules):
    return read_join([put(tmp_path / "ledger", list(records))], Rules(**rules))


def outcomes(join, *calls):
    return [match and (match.row, match.agrees) for match in join.match(calls)]


def test_only_valid_capsules_join_and_they_do_so_in_clear_and_digested(tmp_path):
    hashed = capsule(1, block={"trace_id": digest(TRACE), "span_id": digest(span_id(0))})
    refused = capsule(2, block={"trace_flags": "no"})
    join = joined(tmp_path, capsule(0), ALTERED, "{", hashed, refused)
    assert (list(join.rows_of(key(0))), list(join.rows_of(key(2)))) == ([0, 1], [])
    assert (len(join.summaries), join.row_named(id_number(refused["capsule_id"]))) == (3, 2)


def test_an_unsigned_capsule_among_signed_ones_joins_only_if_that_is_allowed(tmp_path):
    records = signed(capsule(0)), capsule(1)
    assert not joined(tmp_path, *records).rows_of(key(1))
    assert joined(tmp_path, *records, allow_unsigned=True).rows_of(key(1))


def test_a_capsule_stands_for_one_call_even_if_it_was_written_twice(tmp_path):
    join = joined(tmp_path, capsule(0), capsule(0))
    assert outcomes(join, Call(True, [key(0)]), Call(True, [key(0)])) == [(0, True), None]


def test_no_call_takes_a_capsule_that_is_plainly_anothers(tmp_path):
    named = [id_number(capsule(0)["capsule_id"])]
    calls = Call(True, [key(1)], [key(0)], named), Call(True, [key(0)])
    assert outcomes(joined(tmp_path, capsule(0)), *calls) == [None, (0, True)]


def test_calls_on_one_span_get_the_capsules_that_agree_with_them(tmp_path):
    join = joined(tmp_path, disposed(0, "blocked"), disposed(0, "executed"), disposed(1, "blocked"))
    calls = Call(True, [key(0)]), Call(False, [key(0)]), Call(True, [key(1)])
    assert outcomes(join, *calls) == [(1, True), (0, True), (2, False)]


def test_a_live_capsule_goes_before_a_backfill(tmp_path):
    live = capsule(0, action_id="live")
    join = joined(tmp_path, capsule(0, provenance_mode=BACKFILL), live)
    assert outcomes(join, Call(True, [key(0)])) == [(1, True)]
