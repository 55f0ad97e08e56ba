"""The outside cases about privacy, and audits in which the size of the export or a team's own names matter."""

import json

import pytest

from aac_conformance.cli.main import main
from tests.audit.builders import audited, capsule, digest, leaks_in, otlp, span, write


@pytest.mark.parametrize(
    ("case", "requirements"),
    [
        ("secret-in-command-line", {"BASE-NO-SECRETS"}),
        ("systemd-unit-as-email", set()),
        ("prompt-of-the-parent", {"OTEL-NO-CONTENT", "OTEL-NO-IDENTITY"}),
        ("prompt-only-in-logs", {"OTEL-NO-CONTENT", "OTEL-NO-IDENTITY"}),
        ("audit-vendor-content", {"OTEL-NO-CONTENT"}),
    ],
)
def test_audit_of_a_case(samples, tmp_path, case, requirements):
    folder = samples.parent / "cases" / case
    report = audited(tmp_path, (folder / "ledger.jsonl").read_bytes(), next(folder.glob("traces.*")).read_bytes())
    assert {requirement for _, requirement in leaks_in(report)} == requirements


@pytest.mark.parametrize(
    ("file", "outcome"),
    [
        ("secret-in-command-line/traces.json", "fail"),
        ("gate-redis-password/traces.json", "fail"),
        ("gate-content-in-errors/traces.json", "fail"),
        ("gate-vendor-content/traces.json", "fail"),
        ("systemd-unit-as-email/traces.json", "pass"),
        ("gate-false-alarms/traces.json", "pass"),
        ("gate-false-alarms/urls.json", "pass"),
    ],
)
def test_gate_of_a_case(samples, capsys, file, outcome):
    main(["gate", str(samples.parent / "cases" / file)])
    assert [outcome, "privacy"] in [line.split()[:2] for line in capsys.readouterr().out.splitlines()]


def in_trace(number, attributes):
    return span(number, attributes, traceId=digest(f"trace {number}")[:32])


def of_trace(number, **members):
    return capsule(number, block={"trace_id": digest(f"trace {number}")[:32]}, **members)


def faults(report):
    return [line for line, level in leaks_in(report, "line", "level") if level != "info"]


def test_sequential_ids_are_not_taken_for_each_other(tmp_path):
    start = 1_840_213_577_120_000_000
    export = otlp(*(in_trace(n, {"session.id": str(start + 2 * n)}) for n in range(300)))
    ledger = [of_trace(n, action_id=str(start + 2 * n + 1)) for n in range(300)]
    ledger[7] = of_trace(7, action_id=str(start + 14))
    assert faults(audited(tmp_path, ledger, [export])) == [8]


def test_small_user_ids_are_not_taken_for_counts_but_are_found_where_they_are_copied(tmp_path):
    export = otlp(*(in_trace(n, {"user.id": str(100 + n)}) for n in range(200)))
    counts = [of_trace(n, latency_ms=100 + n * 7 % 200) for n in range(200)]
    assert faults(audited(tmp_path, counts, [export])) == []
    copies = [of_trace(n, note=str(100 + n)) for n in range(200)]
    assert len(faults(audited(tmp_path, copies, [export]))) == 200


def test_a_word_that_many_traces_share_is_only_noted(tmp_path):
    results = [{"fulfilled_by": "Quickship", "taking": "tamsulosin" if n == 3 else None} for n in range(30)]
    export = otlp(*(in_trace(n, {"gen_ai.tool.call.result": json.dumps(one)}) for n, one in enumerate(results)))
    report = audited(tmp_path, [of_trace(3, note="Quickship"), of_trace(3, note="tamsulosin")], [export])
    assert faults(report) == [2]
    assert [group["level"] for group in report["groups"] if "holds" not in group["message"]] == ["info"]


def test_what_one_user_repeats_in_many_traces_is_still_private(tmp_path):
    said = {"user.id": "u-4417", "gen_ai.prompt": "I am Wren Okonkwo, and I am taking tamsulosin"}
    export = otlp(*(in_trace(n, said | {"session.id": f"s-{n}"}) for n in range(30)))
    ledger = [of_trace(29, note="tamsulosin"), of_trace(29, note="Okonkwo")]
    assert faults(audited(tmp_path, ledger, [export])) == [1, 2]


@pytest.mark.parametrize("pattern", ["desk_name", "*desk*", "routing.desk_name", "gen_ai.tool.call.result.routing*"])
def test_harmless_matches_a_key_inside_json(tmp_path, pattern):
    result = json.dumps({"routing": {"desk_name": "Harbour Lantern 4471"}, "for": "Wren Quill"})
    ledger = [capsule(note="Harbour Lantern 4471"), capsule(note="Wren Quill")]
    export = [otlp(span(0, {"gen_ai.tool.call.result": result, "gen_ai.prompt": "Ask Harbour Lantern 4471 now"}))]
    config = write(tmp_path / "team.toml", f'[privacy]\nharmless = ["{pattern}"]\n')
    assert set(faults(audited(tmp_path, ledger, export))) == {1, 2}
    assert set(faults(audited(tmp_path, ledger, export, config=config))) == {2}
