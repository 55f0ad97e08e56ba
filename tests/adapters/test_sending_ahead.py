import shlex
import sys

import pytest

from aac_conformance.certify.adapters import child
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import open_session
from tests.running import wait_for

pytestmark = pytest.mark.skipif(not child.CAN_DIVIDE_STDERR, reason="requests are not sent ahead on Windows")

# Each request's `capsule` says what to do.
OBEDIENT = """
import os, pathlib, time

class Adapter:
    def hello(self, request):
        return {"protocol": 1, "name": "obedient", "version": "1", "ops": ["verify"]}

    def verify(self, request):
        order = request["capsule"]
        pathlib.Path(order).touch()
        if not order.startswith("quiet"):
            print(order, flush=True)
        if order == "crash":
            os._exit(3)
        if order == "hang":
            time.sleep(60)
        if order == "raise":
            raise ValueError("raised")
        return {"ok": {"malformed": "yes", "not-json": float("nan")}.get(order, True), "detail": order}
"""
# It would answer the later of two requests first.
ASYNCHRONOUS = """
import json, sys, threading

def answer(request):
    reply = {"protocol": 1, "name": "asynchronous", "version": "1", "ops": ["verify"], "ok": True}
    print(json.dumps({"id": request["id"], **reply}), flush=True)

for line in sys.stdin:
    request = json.loads(line)
    threading.Timer(0.1 if request.get("capsule") == "slow" else 0, answer, [request]).start()
"""


@pytest.fixture
def obedient(tmp_path):
    (tmp_path / "obedient.py").write_text(OBEDIENT)
    with open_session(Target("import", "obedient:Adapter", folder=tmp_path), timeout=2) as session:
        assert session.implementation["name"] == "obedient"
        yield session


def send_all(session, orders):
    for order in orders:
        session.send({"op": "verify", "capsule": order})


def test_each_request_keeps_its_own_stderr_though_the_adapter_has_gone_on(obedient, tmp_path):
    orders = ["first", "second", "quiet", "raise", "fifth", "last"]
    send_all(obedient, orders)
    exchanges = [obedient.receive()]
    assert wait_for((tmp_path / "last").exists)
    exchanges += [obedient.receive() for _ in orders[1:]]
    assert [exchange.stderr.split("\n")[0] for exchange in exchanges] == ["first", "second", "", *orders[3:]]
    assert "ValueError: raised" in exchanges[3].stderr
    assert exchanges[4].stderr == "fifth\n"
    assert "stderr_bytes" not in exchanges[1].reply


@pytest.mark.parametrize("fault", ["crash", "hang", "malformed", "not-json"])
def test_a_breakdown_costs_only_its_own_request(obedient, fault):
    orders = ["first", "second", fault, "fourth", "last"]
    send_all(obedient, orders)
    exchanges = [obedient.receive() for _ in orders]
    assert [bool(exchange.fault) for exchange in exchanges] == [order == fault for order in orders]
    assert [exchange.stderr for exchange in exchanges] == [f"{order}\n" for order in orders]


def test_stderr_is_emptied_on_the_way_without_loss(obedient, monkeypatch):
    monkeypatch.setattr(child, "_STDERR_KEPT_BYTES", 20)
    orders = [f"order-{number}" for number in range(40)]
    send_all(obedient, orders[:5])
    said = []
    for number in range(len(orders)):
        said.append(obedient.receive().stderr)
        send_all(obedient, orders[number + 5 : number + 6])
    assert said == [f"{order}\n" for order in orders]


def test_an_adapter_that_ignores_the_offer_gets_one_request_at_a_time():
    with open_session(Target("cmd", shlex.join([sys.executable, "-c", ASYNCHRONOUS]))) as session:
        assert session.implementation["name"] == "asynchronous"
        orders = ["quick", "slow", "quick", "slow", "quick"]
        send_all(session, orders)
        assert [session.receive().fault for _ in orders] == [""] * len(orders)
