"""What the verdict says, and what waivers and --fail-on do to it."""

import pytest

from aac_conformance.operate.audit.advice import advice_for
from aac_conformance.operate.audit.findings import known_requirements
from aac_conformance.operate.audit.render import as_text
from aac_conformance.operate.audit.run import audit
from aac_conformance.operate.findings import Finding
from aac_conformance.support.errors import CannotRun
from tests.audit.builders import BACKFILL, audited, capsule, found, json_lines, otlp, signed, span, write

TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund"}
MODEL = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
ADDRESS = "marit.olsen@fjord.example"
WAIVER = '[[waivers]]\ncheck = "OTEL-NO-IDENTITY"\nreason = "Incident 12"\n'


def text_of(folder, ledger, *spans):
    traces = [write(folder / "traces", json_lines(otlp(*spans)))] if spans else []
    return " ".join(as_text(audit([write(folder / "ledger", json_lines(*ledger))], traces)).split())


def test_a_leaking_record_is_counted_as_failed(tmp_path):
    ledger = [capsule(0, note=ADDRESS), capsule(1)]
    text = text_of(tmp_path, ledger)
    assert "records 2: 1 passed, 1 failed" in text
    assert text.endswith("FAIL: 1 of 2 records failed.")
    assert all(label in text for label in ("What to change: ", "Sealed records: ", "To check again: "))
    assert [audited(tmp_path, ledger)[name] for name in ("failing", "ok", "failed")] == [1, 2, 0]


def test_a_pass_says_whether_anything_needs_doing(tmp_path):
    assert text_of(tmp_path, [capsule(0)], span(0, TOOL), span(1, MODEL)).endswith("Nothing needs doing.")
    text = text_of(tmp_path, [capsule(0), capsule(7), capsule(8)], span(0, TOOL), span(1, TOOL))
    assert text.startswith("WARN BASE-EVERY-VERDICT a tool call ran, and no Capsule records it")
    assert "PASS: No Capsule was found for 1 tool call that ran. 3 records checked" in text
    assert "It has no span for 2 Capsules" in text
    assert text.endswith("Look at 1 kind of warning.")


def test_a_deleted_capsule_comes_first_and_is_to_be_restored_not_backfilled(tmp_path):
    deleted = span(1, {**TOOL, "aac.capsule_id": capsule(1)["capsule_id"]})
    text = text_of(tmp_path, [capsule(0)], span(0, TOOL), deleted, *(span(n, MODEL) for n in range(2, 18)))
    assert text.startswith("WARN BASE-EVERY-VERDICT a tool call ran and was sealed, but the Capsule")
    assert (text.count("WARN"), "Restore the Capsule" in text, "aac-conformance backfill" in text) == (2, True, False)


def test_an_edited_record_is_said_to_have_changed_after_signing_and_its_right_id_is_given(tmp_path):
    edited = {**signed(capsule(1)), "action_id": "other"}
    text = text_of(tmp_path, [signed(capsule(0)), edited])
    assert text.startswith("FAIL BASE-ENVELOPE-PAYLOAD /signature is valid for another id: the record changed after")
    assert f"ledger:2, right id {capsule(1, action_id='other')['capsule_id']}" in text
    assert "What to change: As for BASE-ENVELOPE-PAYLOAD." in text
    assert text.endswith("1 record seems to have changed after signing.")
    assert "seems" not in text_of(tmp_path, [edited])


def test_the_verdict_comes_with_how_much_could_be_looked_for(tmp_path):
    assert "Only plain leaks" in text_of(tmp_path, [capsule(0)])
    assert "content capture" in text_of(tmp_path, [capsule(0)], span(0, TOOL))
    captured = span(0, {**TOOL, "gen_ai.tool.call.arguments": '{"order": "the blue one from Tuesday"}'})
    text = text_of(tmp_path, [capsule(0)], captured)
    assert ("1 held content" in text, "content capture" in text) == (True, False)


def test_backfilled_and_live_records_are_shown_apart(tmp_path):
    text = text_of(tmp_path, [capsule(0), capsule(1, note=ADDRESS), capsule(2, note=ADDRESS, provenance_mode=BACKFILL)])
    assert "sealed live 2 records: 1 failed backfilled 1 record: 1 failed" in text
    assert "(1 live, 1 backfilled)" in text


def test_every_requirement_has_advice():
    for requirement in known_requirements("06"):
        remedy = advice_for(Finding(requirement, "", "must"), "06")
        assert " " in remedy.fix, requirement
        assert all(" " in text for text in remedy if text), requirement  # Not the misspelt name of a shared text.


def test_fail_on_makes_a_warning_fail(tmp_path):
    inputs = [capsule(0)], [otlp(span(0), span(1, TOOL))]
    assert audited(tmp_path, *inputs, fail_on=["OTEL-ASSESSMENT"])["verdict"] == "pass"
    report = audited(tmp_path, *inputs, fail_on=["base-every-verdict"])
    assert (report["verdict"], found(report, "level")) == ("fail", [("must",)])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("BASE-EVERY-VERDIKT", "try BASE-EVERY-VERDICT"),
        ("BASE-EVERY-VERDICT", "needs --traces"),
        ("BASE-OFFLINE", "could never fail"),
    ],
)
def test_a_fail_on_that_could_never_apply_is_refused(tmp_path, name, cause):
    with pytest.raises(CannotRun, match=cause):
        audited(tmp_path, [capsule(0)], fail_on=[name])


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ("", "pass"),
        ('attribute = "/no*"', "pass"),
        ('attribute = "/action_id"', "fail"),
        ('message = "phone"', "fail"),
        ("at_most = 2", "pass"),
        ("at_most = 1", "fail"),
    ],
)
def test_a_waiver_lets_through_only_what_it_covers(tmp_path, more, verdict):
    config = write(tmp_path / "team.toml", WAIVER + more)
    report = audited(tmp_path, [capsule(0, note=ADDRESS), capsule(1, note=ADDRESS)], config=config)
    assert report["verdict"] == verdict
    if verdict == "pass":
        assert (report["findings"], [one["waiver"] for one in report["waived"]]) == ([], ["Incident 12"] * 2)
    else:
        assert "AUDIT-WAIVER-USED" in [group["requirement"] for group in report["groups"]]


def test_a_waiver_excuses_no_other_fault_of_its_record_and_the_gates_are_ignored(tmp_path):
    config = write(tmp_path / "team.toml", WAIVER + '[[waivers]]\ncheck = "privacy"\nreason = "for gate"')
    report = audited(tmp_path, [capsule(0, note=ADDRESS, timestamp="today")], config=config)
    assert [group["requirement"] for group in report["groups"]] == ["BASE-TIMESTAMP", "OTEL-NO-IDENTITY"]
    assert report["verdict"] == "fail"


@pytest.mark.parametrize(("tool", "verdict"), [("get_weather", "pass"), ("refund", "fail")])
def test_every_tool_but_one_that_only_reads_can_be_made_to_need_a_capsule(tmp_path, tool, verdict):
    waiver = '[[waivers]]\ncheck = "BASE-EVERY-VERDICT"\nmessage = "(tool get_weather)"\nreason = "It only reads"'
    export, config = [otlp(span(0), span(1, {**TOOL, "gen_ai.tool.name": tool}))], write(tmp_path / "t.toml", waiver)
    assert audited(tmp_path, [capsule(0)], export, config=config, fail_on=["BASE-EVERY-VERDICT"])["verdict"] == verdict


def test_a_waiver_for_known_leaks_lets_no_new_one_through_in_another_member(tmp_path):
    config = write(tmp_path / "team.toml", WAIVER + "at_most = 1")
    report = audited(tmp_path, [capsule(0, note=ADDRESS), capsule(1, remark=ADDRESS)], config=config)
    assert (report["verdict"], report["failing"]) == ("fail", 2)
    assert report["groups"][-1]["message"].endswith("is for at most 1, and there are now 2, so it covers none")


def test_a_waivers_requirement_may_be_in_lower_case(tmp_path):
    config = write(tmp_path / "team.toml", WAIVER.lower())
    assert audited(tmp_path, [capsule(0, note=ADDRESS)], config=config)["verdict"] == "pass"


def test_a_waiver_of_an_unknown_requirement_is_refused(tmp_path):
    with pytest.raises(CannotRun, match="try OTEL-NO-IDENTITY"):
        audited(tmp_path, [capsule(0)], config=write(tmp_path / "team.toml", WAIVER.replace("IDENTITY", "IDENTITIES")))
