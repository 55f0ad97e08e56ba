import json

import pytest

from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.audit.run import audit
from tests.audit.builders import BACKFILL, BLOCK, audited, capsule, digest, found, json_lines, signed, write

ROOT = capsule(0)
SOURCE = {"source": "semantic-conventions-genai@8c1b98a"}


def test_a_missing_parent_fails_the_child(tmp_path):
    report = audited(tmp_path, [capsule(1, parent=ROOT), capsule(2)])
    assert (report["failed"], found(report, "line", "requirement", "level")) == (1, [(1, "BASE-CHAIN-PARENT", "must")])


def test_a_parent_may_come_later_or_in_another_ledger(tmp_path):
    child = capsule(1, parent=ROOT)
    first = write(tmp_path / "a", json_lines(capsule(2, parent=child), child))
    result = audit([first, write(tmp_path / "b", json_lines(ROOT))])
    assert (result.ok, result.groups) == (3, [])


def test_an_altered_record_fails_once_and_its_child_is_flagged(tmp_path):
    report = audited(tmp_path, [{**ROOT, "operator": "altered"}, capsule(1, parent=ROOT)])
    assert (report["failed"], found(report)) == (1, [(1, "BASE-ID"), (2, "BASE-CHAIN-PARENT-INTACT")])


def test_a_second_supersedes_is_reported_and_passes(tmp_path):
    report = audited(tmp_path, [ROOT, *(capsule(n, parent=ROOT, relation="supersedes") for n in (1, 2))])
    assert (report["verdict"], found(report)) == ("pass", [(3, "BASE-SUPERSEDES")])


def test_provenance_is_counted_apart_and_a_pair_once(tmp_path):
    replay = capsule(1, provenance_mode=BACKFILL, parent=ROOT, relation="duplicates")
    report = audited(tmp_path, [replay, ROOT, capsule(2, provenance_mode=BACKFILL)])
    assert (report["records"], report["duplicates"]) == (3, 1)
    assert (report["contemporaneous"], report["backfilled"]) == ({"records": 1}, {"records": 1})


def test_the_contemporaneous_record_of_a_pair_governs_even_as_the_child(tmp_path):
    replay = capsule(0, provenance_mode=BACKFILL)
    report = audited(tmp_path, [replay, capsule(1, parent=replay, relation="duplicates")])
    assert (report["contemporaneous"], report["backfilled"]) == ({"records": 1}, {"records": 0})


@pytest.mark.parametrize("cut", range(1, 7))
def test_where_a_ledger_is_cut_in_two_changes_no_count(tmp_path, cut):
    replay = capsule(5, provenance_mode=BACKFILL)
    records = [
        capsule(1, parent=ROOT, relation="supersedes"),
        ROOT,
        replay,
        capsule(2, parent=ROOT, relation="supersedes"),
        capsule(3, parent=capsule(9)),
        capsule(4, parent=replay, relation="duplicates"),
        ROOT,
    ]
    parts = [write(tmp_path / name, json_lines(*part)) for name, part in (("a", records[:cut]), ("b", records[cut:]))]
    report = audit(parts).as_json()
    assert (report["failed"], report["duplicates"], report["repeated"], report["backfilled"]["records"]) == (1, 1, 1, 0)
    assert found(report, "requirement") == [("BASE-SUPERSEDES",), ("BASE-CHAIN-PARENT",)]


def test_a_repeated_record_is_shown(tmp_path):
    assert audited(tmp_path, [ROOT, capsule(1), ROOT])["repeated"] == 1


@pytest.mark.parametrize(
    ("change", "requirement"),
    [
        ({"signature": signed(capsule(1))["signature"]}, "BASE-ENVELOPE-PAYLOAD"),
        ({"signature": signed(ROOT)["signature"][:-8] + "00" * 4}, "BASE-ENVELOPE-SIGNATURE"),
        ({"signature": signed(ROOT)["signature"] + "00"}, "BASE-ENVELOPE-STRICT"),
        ({"signature": "not hex"}, "BASE-ENVELOPE-FORM"),
        ({"signature": {}}, "BASE-ENVELOPE-FORM"),
        ({"key_id": "ab" * 32}, "BASE-ENVELOPE-KEY"),
    ],
)
def test_a_bad_signature_fails_the_audit_but_not_the_record(tmp_path, change, requirement):
    report = audited(tmp_path, [{**signed(ROOT), **change}])
    assert (report["verdict"], report["ok"], report["signatures"]["invalid"]) == ("fail", 1, 1)
    assert found(report) == [(1, requirement)]


def test_a_signature_does_not_cover_an_altered_record(tmp_path):
    assert audited(tmp_path, [{**signed(ROOT), "operator": "altered"}])["signatures"]["invalid"] == 1


@pytest.mark.parametrize(("name", "verdict"), [("user.id", "fail"), ("gen_ai.system", "pass")])
def test_a_refused_block_counts_at_the_producers_level(tmp_path, name, verdict):
    report = audited(tmp_path, [capsule(block={"semconv": {**SOURCE, name: "x"}}), capsule(block=None)])
    assert (report["verdict"], report["ok"]) == (verdict, 2)
    assert report["blocks"] == {"accepted": 0, "refused": 1, "absent": 1}
    assert found(report, "path") == [(f"{BLOCK}/semconv/{name}",)]


def test_what_is_no_fault_in_a_ledger_is_a_note(tmp_path):
    assurance = {**ROOT["assurance"], "attestation_mode": "anchored"}
    disposition = {"decision": "ours", "approver": "policy", "human_disposed": False}
    report = audited(tmp_path, [capsule(spec_version="older", assurance=assurance, disposition=disposition)])
    assert (report["verdict"], report["findings"]) == ("pass", [])
    assert {note["requirement"] for note in report["notes"]} == {
        "BASE-SPEC-VERSION",
        "BASE-ANCHORED",
        "BASE-UNREGISTERED",
    }


@pytest.mark.parametrize(
    "members",
    [
        {"block": {"com.example.extra": {"items": [{"enduser.id": "x"}]}}},
        {"block": {"com.example.api_key": "x"}},
        {"block": {"semconv": {**SOURCE, "gen_ai.prompt.0.content": digest("x")}}},
        {"session_id": digest("x")},
        {"model_attestation": {"compute_attestation": {"ext": {"gen_ai.input.messages": "x"}}}},
    ],
)
def test_a_never_enters_name_is_found_without_a_span(tmp_path, members):
    assert ("OTEL-NO-DISGUISE", "must") in found(audited(tmp_path, [capsule(**members)]), "requirement", "level")


def test_extensions_and_content_digests_outside_the_block_are_lawful(tmp_path):
    compute = {"gen_ai.input.messages": digest("x"), "ext": {"approver_email": None, "tokens": 3}}
    record = capsule(block={"com.example.route": {"region": "eu"}}, model_attestation={"compute_attestation": compute})
    assert audited(tmp_path, [record])["findings"] == []


def test_findings_alike_form_one_group_with_a_full_count(tmp_path):
    records = [capsule(n, block={f"user.person{n}@example.org": 1}) for n in range(30)]
    report = audited(tmp_path, records, places_per_group=4)
    assert [(group["path"], group["count"], group["listed"]) for group in report["groups"]] == [
        (f"{BLOCK}/user.*", 30, 4)
    ]
    assert found(report, "line") == [(1,), (2,), (3,), (4,)]


def test_an_index_is_shown_but_a_key_of_digits_is_not(tmp_path):
    text = json.dumps(capsule(data={"5550123": [0, 7654321]}, extra={"5550124": 7654321})).replace("7654321", "0.5")
    assert sorted(found(audited(tmp_path, text), "path")) == [("/data/*/1",), ("/extra/*",)]


def test_records_of_format_2_fail_for_their_format_alone(tmp_path):
    parent = signed({**ROOT, "format_version": "2", "capsule_id": "1" * 64})
    child = signed({**capsule(1, parent=parent), "format_version": "2", "capsule_id": "2" * 64})
    report = audited(tmp_path, [parent, child, signed(capsule(2, parent=child))])
    assert found(report) == [(1, "BASE-FORMAT"), (2, "BASE-FORMAT"), (3, "BASE-CHAIN-PARENT-INTACT")]
    assert (report["ok"], report["findings"][2]["message"]) == (1, "names a record for which no id can be computed")


@pytest.mark.parametrize(("base", "failures"), [("05", []), ("06", [(1, "BASE-DEFERRAL-ACTION", "must")])])
def test_under_06_a_capsule_must_be_about_the_open_item_that_it_supersedes(tmp_path, base, failures):
    deferred = {"decision": "deferred", "approver": "policy", "human_disposed": False, "verdict_class": "deferred"}
    items = [capsule(number, disposition=deferred) for number in (0, 1)]
    closures = [capsule(2, parent=items[0], relation="supersedes"), capsule(1, parent=items[1], relation="supersedes")]
    ledgers = [write(tmp_path / name, json_lines(*records)) for name, records in (("a", closures), ("b", items))]
    report = audit(ledgers, rules=Rules(base)).as_json()
    assert (report["base"], report["failed"]) == (base, len(failures))
    assert found(report, "line", "requirement", "level") == failures


@pytest.mark.parametrize(("base", "exit_code"), [("05", 1), ("06", 0)])
def test_only_under_06_may_a_planned_effect_carry_its_request(cli, tmp_path, base, exit_code):
    planned = capsule(effect={"status": "planned", "request_digest": digest("request")})
    assert cli("audit", write(tmp_path / "ledger", json_lines(planned)), "--base", base).returncode == exit_code
