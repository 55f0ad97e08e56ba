import json
import os
import shlex
import sys
from urllib.parse import quote

import pytest

from aac_conformance.api import seal
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.report.formats import FORMATS, write_report
from aac_conformance.certify.report.publishing import for_publication, public_options
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.report.scrubbing import Scrubber
from tests.running import report_of

TALKATIVE = """
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    print("started with", sys.argv[1:], os.environ["VAULT_PASSWORD"], "f81d4fae7dec11d0", file=sys.stderr, flush=True)
    hello = {"protocol": 1, "name": "n", "version": "1", "ops": ["verify"]}
    reply = hello if request["op"] == "hello" else {"error": f"cannot log in with {sys.argv[2]}"}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
SECRETS = ("opensesame", "correct-horse", "f81d4fae7dec11d0")


def test_no_file_carries_a_credential_but_the_terminal_can_repeat_the_run(cli, tmp_path):
    (tmp_path / "adapter.py").write_text(TALKATIVE)
    command = shlex.join([sys.executable, "adapter.py", "--token", "opensesame"])
    outputs = [word for name in ("json", "html", "junit", "markdown", "badge") for word in (f"--{name}", f"r.{name}")]
    env = os.environ | {"VAULT_PASSWORD": "correct-horse"}
    done = cli("run", "--cmd", command, "--only", "otel/accept/minimal", *outputs, env=env)
    assert "--token opensesame" in done.stdout
    assert "started with" in (tmp_path / "r.json").read_text()
    for path in tmp_path.glob("r.*"):
        assert not [secret for secret in SECRETS if secret in path.read_text("utf-8")], path.name


@pytest.mark.parametrize(
    ("option", "given", "shown"),
    [
        ("--cmd", "node ./adapter.mjs", "node ./adapter.mjs"),
        ("--cmd", "python -m mine serve reference --base 06", "python -m mine serve reference --base 06"),
        (
            "--cmd",
            "env KEY=abc ./a --key=abc -pabc abc",
            "env 'KEY=[withheld]' '[withheld]' '--key=[withheld]' '[withheld]' '[withheld]'",
        ),
        ("--cmd", "a --password my.go https://h/x.js?k=1", "a --password '[withheld]' '[withheld]'"),
        ("--header", "X-Team: blue", "X-Team: [withheld]"),
        ("--ledger-cmd", "psql postgres://db/x", "psql '[withheld]'"),
        ("--stop-cmd", "deploy --token abc", "deploy --token '[withheld]'"),
        ("--check", "verify --strict {capsule}", "verify --strict {capsule}"),
        ("--otlp", "https://me:pw@localhost:4318/v1/traces?key=abc", "https://localhost:4318/v1/traces"),
    ],
)
def test_only_plainly_harmless_words_of_a_command_are_shown(option, given, shown):
    assert public_options([option, given])[0] == [option, shown]


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("TypeError at verify (adapter.mjs:12)", "TypeError at verify (adapter.mjs:12)"),
        ("Authorization: Bearer abc", "Authorization: Bearer [withheld]"),
        ('config: {"api_key": "two words", "mode": "x"}', 'config: {"api_key": [withheld], "mode": "x"}'),
        ("error: password=abc retrying", "error: password=[withheld] retrying"),
        ("postgres://me:pw@db/x", "postgres://[withheld]@db/x"),
        ("bad id 4bf92f3577b34da6 for k_9f8e7d6c5b", "bad id 4bf92f3577b34da6 for k_[withheld]"),
    ],
)
def test_free_text_keeps_all_but_what_may_be_a_credential(monkeypatch, text, scrubbed):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # It holds this very text.
    assert Scrubber().free_text(text, '{"span_id": "4bf92f3577b34da6"}') == scrubbed


class Indiscreet(Reference):
    """Repeats a value of its environment in every place that it controls."""

    def hello(self, request):
        return super().hello(request) | {"version": os.environ["DB_PASS"], "ops": ["verify", "produce"]}

    def verify(self, request):
        secret = os.environ["DB_PASS"]
        detail = f"{secret!r} {json.dumps(secret)} {quote(secret, safe='')} {secret.splitlines()[-1]}"
        return {"ok": True, "capsule_id": "x" * 180 + secret, "derived": {"request": secret}, "detail": detail}

    def produce(self, request):
        capsule = json.loads(super().produce(request)["capsule"])
        return {"capsule": seal(json.dumps(capsule | {"com.example.db": os.environ["DB_PASS"]}))}


@pytest.mark.parametrize("secret", ["marmalade", "marmalade é\\'\"/ +", "first line\nmarmalade", "9" * 5 + "marmalade"])
def test_no_format_holds_a_value_of_the_environment_whatever_its_name(tmp_path, monkeypatch, secret):
    monkeypatch.setenv("DB_PASS", secret)
    report = report_of(Indiscreet, ["otel/accept/minimal", "producer/poisoned/plain-assessed"])
    write_report(report, {name: tmp_path / name for name in FORMATS})
    assert "marmalade" in str(report["capsules"])
    assert [path.name for path in tmp_path.iterdir() if "marmal" in path.read_text("utf-8")] == []
    assert read_report(tmp_path / "json")["run"]["withheld_capsules"] == 1


def test_a_password_inside_a_value_is_withheld_by_itself(monkeypatch):
    monkeypatch.setenv("DSN", "postgres://app:marmalade@db/x")
    scrubbed = Scrubber(["Bearer quince-jelly"]).free_text("tried marmalade, then quince-jelly")
    assert scrubbed == "tried [withheld], then [withheld]"


def test_ordinary_values_of_the_environment_leave_a_report_whole(monkeypatch):
    report = report_of(Reference, ["otel/accept/minimal", "seal/id/plain", "producer/poisoned/plain-assessed"])
    capsule_id = json.loads(report["capsules"][0]["capsule"])["capsule_id"]
    for number, value in enumerate(
        ("verify", "reference", "otel/accept", "OTEL-ACCEPT", "incomplete", capsule_id[9:16])
    ):
        monkeypatch.setenv(f"SETTING_{number}", value)
    assert for_publication(report) == report
