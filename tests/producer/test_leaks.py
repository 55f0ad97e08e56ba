"""Whatever an application puts where, `audit --traces` finds no leak in what the processor seals."""

import json
import random
from hashlib import sha256

import pytest
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

from aac_conformance import api
from tests.adapters.spans import PARTIES, span
from tests.producer.test_processor import Application, audit

CARRIERS = (
    *("name", "gen_ai.agent.id", "gen_ai.agent.name", "gen_ai.tool.name", "gen_ai.tool.call.id"),
    *("gen_ai.request.model", "gen_ai.provider.name", "gen_ai.workflow.name", "gen_ai.prompt.name"),
    *("gen_ai.response.id", "gen_ai.request.stop_sequences", "gen_ai.tool.call.arguments", "gen_ai.tool.call.result"),
)
FORMS = (
    str,
    json.dumps,
    lambda value: f"agent-for-{value}",
    lambda value: f"{value.upper()}/v2",
    lambda value: value.encode().hex(),
    lambda value: sha256(value.encode()).hexdigest(),
)


def private_attribute(chance):
    token = "".join(chance.choices("abcdefghjkmnpqrstuvwxyz23456789", k=14))
    return chance.choice(
        [
            ("user.id", f"u-{token}"),
            ("user.id", str(chance.randrange(10**6, 10**7))),
            ("user.email", f"{token}@mailbox.org"),
            ("session.id", f"sess_{token}"),
            ("http.request.header.authorization", f"Bearer {token}{token[::-1]}"),
            ("url.full", f"https://svc:{token}@llm.internal/v1"),
            ("gen_ai.system_instructions", f"Tell the customer that parcel {token} was lost near the old harbour."),
        ]
    )


@pytest.mark.parametrize("policy", ["cautious", "assessed"])
def test_no_private_value_of_a_span_or_its_ancestors_is_sealed_and_no_capsule_is_lost(tmp_path, policy, capsys):
    chance, application = random.Random(policy), Application(tmp_path / "ledger.jsonl", policy=policy)
    for _ in range(150):
        name, value = private_attribute(chance)
        own = {"name": "act", "gen_ai.operation.name": "execute_tool", "gen_ai.tool.type": "function"}
        for carrier in chance.sample(CARRIERS, 3):
            copy = chance.choice(FORMS)(value)
            own[carrier] = ["END", copy] if carrier.endswith("sequences") else copy
        of_request = {}
        chance.choice([own, of_request])[name] = value
        tracer = application.tracer
        with tracer.start_as_current_span("request", attributes=of_request), tracer.start_as_current_span("step"):
            tracer.start_span(own.pop("name"), attributes=own).end()
    export = tmp_path / "traces.pb"
    export.write_bytes(encode_spans(application.exported.get_finished_spans()).SerializeToString())
    assert audit(application.ledger, "--traces", export) == 0, capsys.readouterr().out
    blocks = [capsule[api.BLOCK_NAME] for capsule in application.capsules()]
    assert [block.get("semconv", {}).get("gen_ai.tool.type") for block in blocks].count("function") == 150


@pytest.mark.parametrize(
    ("attributes", "absent"),
    [
        ({"user.id": "u-1042", "gen_ai.tool.call.arguments": '"u-1042"'}, "request_digest"),
        ({"user.id": "u-1042", "gen_ai.tool.call.result": "u-1042"}, 'confirmed"'),
        ({"user.email": "ada@mailbox.org", "gen_ai.agent.id": "helper:ada@mailbox.org"}, "ada@"),
        ({"gen_ai.request.model": "https://svc:hunter2hunter2@llm.internal/v1"}, "hunter2"),
    ],
)
def test_the_value_is_left_out_and_the_rest_is_kept(attributes, absent):
    given = span()
    given["attributes"] |= attributes
    capsule = api.produce(given, **PARTIES).replace("unconfirmed", "")
    assert (absent in capsule, "issue_refund" in capsule) == (False, True)
    assert absent not in json.dumps(api.build_block(given))
