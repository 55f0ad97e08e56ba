import os
import shlex
import sys

import pytest

from aac_conformance.certify.report.public_command import public_options
from aac_conformance.certify.report.scrubbing import Scrubber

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
def test_free_text_keeps_all_but_what_may_be_a_credential(text, scrubbed):
    assert Scrubber([]).text(text, ours='{"span_id": "4bf92f3577b34da6"}') == scrubbed
