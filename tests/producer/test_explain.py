import json
from hashlib import sha256

import pytest
import rfc8785

from aac_conformance import api
from aac_conformance.cli.main import main
from tests.adapters.spans import PARTIES, span
from tests.producer.test_processor import KEY

CAPSULE = json.loads(api.produce(span(), **PARTIES))
BLOCK = CAPSULE[api.BLOCK_NAME]


@pytest.fixture
def explain(tmp_path, capsys):
    def run(content, *options):
        path = tmp_path / "one.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=1).encode())
        code = main(["explain", str(path), *options])
        return code, "".join(capsys.readouterr())

    return run


def test_a_right_capsule_is_shown_with_the_bytes_that_hash_to_its_id(explain):
    signed = CAPSULE | {"signature": api.sign_envelope(CAPSULE["capsule_id"], KEY).hex()}
    code, printed = explain(b"\xef\xbb\xbf\r\n" + json.dumps(signed).encode() + b"\r\n\r\n")
    assert (code, "is right" in printed, "valid, by the key" in printed) == (0, True, True)
    assert sha256(printed.splitlines()[-1].encode()).hexdigest() == CAPSULE["capsule_id"]


def test_an_edited_capsule_is_given_its_right_id(explain):
    edited = CAPSULE | {"operator": "Müller"}
    code, printed = explain(edited)
    right_id = json.loads(api.seal(json.dumps(edited)))["capsule_id"]
    assert (code, f"right id    {right_id}" in printed, "must: /capsule_id" in printed) == (1, True, True)


def test_a_capsule_that_can_have_no_id_is_told_why(explain):
    code, printed = explain(CAPSULE | {"com.example.amount": 1.5})
    assert (code, "/com.example.amount is a float" in printed, "Canonical form" in printed) == (1, True, False)


@pytest.mark.parametrize("form", [lambda block: block, lambda block: {api.BLOCK_NAME: block}])
def test_a_bare_block_is_judged_by_itself(explain, form):
    code, printed = explain(form(BLOCK))
    assert (code, printed.splitlines()[-1]) == (0, rfc8785.dumps(BLOCK).decode())
    code, printed = explain(form(BLOCK | {"trace_id": "4BF92F3577b34da6a3ce929d0e0e473"}))
    assert (code, "OTEL-HEX-CASE" in printed, "OTEL-HEX-LENGTH" in printed) == (1, True, True)


@pytest.mark.parametrize(
    "leaking",
    [
        BLOCK | {"tracestate": "congo=private"},
        BLOCK | {"semconv": BLOCK["semconv"] | {"gen_ai.input.messages": [{"content": "private"}]}},
        CAPSULE | {"com.example.who": {"private@mailbox.org": 1}},
    ],
)
def test_a_private_value_is_never_printed(explain, leaking):
    code, printed = explain(leaking)
    assert (code, "is not shown" in printed, printed.count("private")) == (1, True, 1)


def test_bytes_that_would_act_on_a_terminal_are_given_in_hex(explain):
    sealed = api.seal(json.dumps(CAPSULE | {"operator": "\x9b31m"}))
    _, printed = explain(sealed.encode())
    assert sha256(bytes.fromhex(printed.splitlines()[-1])).hexdigest() == json.loads(sealed)["capsule_id"]


def test_the_base_decides(explain):
    planned = {"effect": {"status": "planned", "request_digest": "a" * 64}}
    text = api.produce(span(), **PARTIES, members=planned, base="06").encode()
    assert (explain(text)[0], explain(text, "--base", "06")[0]) == (1, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"{}\n{}\n", "`audit`"),
        (b"[{}]", "`audit`"),
        (b'\n{"a":\n}', "line 3"),
        (b"\xff\xfe{", "UTF-16"),
    ],
)
def test_a_file_that_is_not_one_record_is_refused_with_its_cause(explain, content, cause):
    code, printed = explain(content)
    assert (code, cause in printed) == (2, True)
