import json
import os
import shlex
import sys

import pytest

from aac_conformance.certify.adapters import process
from aac_conformance.certify.adapters.session import reply_timeout
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import SETTINGS, TRANSPORTS, open_session, target_from
from aac_conformance.support.errors import CannotRun
from tests.adapters.spans import export, span
from tests.conftest import ROOT

NAMED_BY = """
import os, sys

class Adapter:
    def hello(self, request):
        return {{"protocol": 1, "name": {}, "version": "1", "ops": ["verify"]}}

    def verify(self, request):
        return {{"ok": True, "detail": request["capsule"]}}
"""


def name_of(target):
    with open_session(target) as session:
        return session.implementation["name"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"cmd": "a", "check": "b"}, "only one of cmd, check"),
        ({"cmd": "a", "python": "python3"}, "--python goes with --import or --adapter or --exporter, not with --cmd"),
        ({"exporter": "a:b", "ledger": "l"}, "--ledger goes with --otlp"),
        ({"otlp": "u", "ledger": "", "operator": "o", "developer": "d"}, "--ledger is empty"),
        ({"otlp": "u", "ledger": "l", "operator": "o", "developer": "d", "policy": "lax"}, "cautious or assessed"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, said):
    with pytest.raises(CannotRun, match=said):
        target_from(options)


def test_a_target_gives_back_the_words_that_named_it():
    target = target_from({"exporter": "a:b", "python": "py", "base": "06", "seed": 1, "cmd": None})
    assert target.options() == ["--exporter", "a:b", "--python", "py", "--base", "06"]


@pytest.mark.parametrize("command", ["serve --token 'sesame-1234", "TOKEN=sesame-1234 serve", "absent sesame-1234"])
def test_no_error_repeats_a_commands_arguments_or_its_environment(command):
    target = Target("cmd", command, env={"TOKEN": "sesame-1234"})
    with pytest.raises(CannotRun) as refusal:
        name_of(target)
    assert "sesame" not in f"{refusal.value} {target}"


def test_a_target_has_its_own_environment_and_folder(tmp_path):
    (tmp_path / "adapter.py").write_text(NAMED_BY.format('os.environ["GREETING"]'))
    assert name_of(Target("import", "adapter:Adapter", folder=tmp_path, env={"GREETING": "hello"})) == "hello"
    with pytest.raises(CannotRun, match="no such folder"):
        name_of(Target("import", "adapter:Adapter", folder=tmp_path / "absent"))


def test_a_file_finds_the_modules_beside_it(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "neighbour.py").write_text("NAME = 'next door'")
    (tmp_path / "sub" / "adapter.py").write_text("import neighbour" + NAMED_BY.format("neighbour.NAME"))
    assert name_of(Target("import", "sub/adapter.py:Adapter", folder=tmp_path)) == "next door"


def test_a_bare_interpreter_is_looked_up_on_the_path(tmp_path):
    (tmp_path / "adapter.py").write_text(NAMED_BY.format("sys.orig_argv[0]"))
    (tmp_path / "python").symlink_to(sys.executable)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    target = Target("import", "adapter:Adapter", {"python": "python"}, tmp_path, env=env)
    assert name_of(target) == str(tmp_path / "python")


def test_a_silent_start_suggests_building_first(monkeypatch):
    monkeypatch.setattr("aac_conformance.certify.adapters.session.start_timeout", lambda timeout: 0.1)
    with pytest.raises(CannotRun, match="build it beforehand"):
        name_of(Target("cmd", shlex.join([sys.executable, "-c", "import time; time.sleep(60)"])))


@pytest.mark.parametrize("kind", [process.PolledPipes, process.ThreadedPipes])
def test_both_kinds_of_pipe_carry_any_text_of_any_size(kind, monkeypatch, tmp_path):
    monkeypatch.setattr(process, "Pipes", kind)
    (tmp_path / "adapter.py").write_text(NAMED_BY.format('"echo"'))
    with open_session(Target("import", "adapter:Adapter", folder=tmp_path)) as session:
        assert session.implementation["name"] == "echo"
        for text in ("", "x" * 2**20, "\u2028é\U0001f600\n\x7f"):
            assert session.ask({"op": "verify", "capsule": text}).reply["detail"] == text


@pytest.mark.parametrize("kind", [process.PolledPipes, process.ThreadedPipes])
@pytest.mark.parametrize(("then", "said"), [("time.sleep(60)", "no reply line came"), ("exit(4)", "code 4")])
def test_an_adapter_that_stops_reading_cannot_block_a_large_request(kind, then, said, monkeypatch):
    monkeypatch.setattr(process, "Pipes", kind)
    hello = json.dumps({"id": 1, "protocol": 1, "name": "n", "version": "1", "ops": ["verify"]})
    code = f"import time; input(); print({hello!r}, flush=True); {then}"
    with open_session(
        Target("cmd", shlex.join([sys.executable, "-c", code])), 0.3 if "sleep" in then else 30
    ) as session:
        assert session.implementation
        assert said in session.ask({"op": "verify", "capsule": "x" * 2**20}).fault


def test_serve_takes_the_base_for_a_hello_that_names_none(cli):
    served = cli("serve", "reference", "--base", "06", input='{"id": 1, "op": "hello", "protocol": 1}\n')
    assert json.loads(served.stdout)["base"] == "06"


def test_the_action_has_an_input_for_every_transport_and_setting():
    action = (ROOT / "action.yml").read_text()
    assert [
        name for name in (*TRANSPORTS, *SETTINGS) if f' {name} "$AAC_{name.upper().replace("-", "_")}"' not in action
    ] == []


@pytest.mark.parametrize(("spans", "seconds"), [(0, 10), (50, 10), (300, 60)])
def test_a_large_export_gets_more_time(spans, seconds):
    assert reply_timeout(export([span()] * spans), 10) == seconds
