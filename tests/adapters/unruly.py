"""A verifier that misbehaves, in the way that its first argument names, on Capsules with an upper-case trace id."""

import json
import os
import re
import subprocess
import sys
import time

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.host import answer

HOSTILE = '<script>alert(1)</script> & "]]>" [x](http://example.com) | `a` \x1b[2J\x00\u202e\n::error::x'


def say(text):
    print(text, flush=True)


def with_a_child(then):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    with open("children", "a") as file:
        file.write(f"{os.getpid()} {child.pid} ")
    then()


def forever(stream, text):
    while True:
        stream.write(text)


WAYS = {
    "crash": lambda reply: os._exit(3),
    "hang": lambda reply: with_a_child(lambda: time.sleep(120)),
    "orphan": lambda reply: with_a_child(lambda: os._exit(0)),
    "flood": lambda reply: forever(sys.stdout, "x" * 65536),
    "flood-of-lines": lambda reply: forever(sys.stdout, "x\n"),
    "flood-of-stderr": lambda reply: forever(sys.stderr, "last words\n" * 5000),
    "stray-print": lambda reply: say(f"debug: here\n{json.dumps(reply)}"),
    "wrong-id": lambda reply: say(json.dumps(reply | {"id": 0})),
    "wrong-type": lambda reply: say(json.dumps(reply | {"ok": "false"})),
    "no-verdict": lambda reply: say(json.dumps({"id": reply["id"]})),
    "too-deep": lambda reply: say("[" * 100_000),
    "not-utf-8": lambda reply: os.write(1, b"\xff\xfe\n"),
    "error": lambda reply: say(json.dumps({"id": reply["id"], "error": HOSTILE + "\ud800"})),
}

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        reply = answer(Reference(), request)
        if request["op"] == "hello" and sys.argv[1] == "error":
            reply |= {"name": HOSTILE, "version": HOSTILE}
        if re.search(r'"trace_id":"[^"]*[A-F]', request.get("capsule", "")):
            print("last words", HOSTILE if sys.argv[1] == "error" else "", file=sys.stderr, flush=True)
            WAYS[sys.argv[1]](reply)
        else:
            # A byte order mark, CRLF and blank lines, as some runtimes write them, are no fault.
            os.write(1, f"\ufeff{json.dumps(reply)}\r\n\r\n".encode())
