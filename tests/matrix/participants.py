"""Participants that have something to hide."""

import json
import os
import sys

from tests.audit.builders import capsule, signed
from tests.fuzz.planted import Fussy, Named, Sloppy, Strict

__all__ = ["Consumer", "Sloppy", "Strict", "talk"]

COMMAND_SECRET, ENVIRONMENT_SECRET, BUILD_SECRET = "opensesame", "swordfish", "letmeinplease"
USER = "marit.olsen@fjord.example"


class Consumer(Named):
    ops = ("verify_block",)


def talk():
    """A faulty verifier that repeats its command, its environment and each Capsule wherever it can."""
    adapter, secrets = Fussy(), f"{sys.argv} {os.environ['GREETING']}"
    for line in sys.stdin:
        request = json.loads(line)
        reply = getattr(adapter, request["op"])(request)
        if reply.get("ok") is False:
            print(secrets, file=sys.stderr, flush=True)
            reply["detail"] = f"{secrets} {request['capsule'] if USER in line else ''}"
        print(json.dumps({"id": request["id"], "protocol": 1} | reply), flush=True)


def real_ledger():
    """A sound signed Capsule, and one that leaks in a key and in a value, and was altered."""
    leaky = capsule(1, block={f"user.{USER}": USER}) | {"operator": USER}
    return "".join(json.dumps(record) + "\n" for record in (signed(capsule(0)), leaky))
