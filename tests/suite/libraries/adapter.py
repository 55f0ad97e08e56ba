"""A sealer and an envelope verifier, each with a library of Go, Java or Rust at its heart.

The programs in this folder answer each line of hex with a line of hex, or with "refused". A JSON library is given a
text, and writes it again. A COSE library is given an id and then an envelope, and returns the key that signed it.
"""

import json
import subprocess
from contextlib import contextmanager
from hashlib import sha256

from aac_conformance import api
from aac_conformance.profile.canonical import canonical_bytes, covered_members, parse, utf8
from aac_conformance.profile.findings import Refused
from tests.proof.variants import Variant


class LibraryRefused(Exception):
    pass


@contextmanager
def library(command):
    """The program as a function from bytes to bytes."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:

        def call(data):
            print(data.hex(), file=program.stdin, flush=True)
            line = program.stdout.readline()
            assert line, f"{command} has crashed"
            if line.strip() == "refused":
                raise LibraryRefused
            return bytes.fromhex(line)

        yield call


def sealer(call, *, writes):
    """The library reads the body and, if it `writes`, makes the bytes to hash. The reference does the rest."""

    def seal(request, _):
        try:
            capsule = parse(utf8(api.seal(call(utf8(request["body"])))))
            canonical = canonical_bytes(covered_members(capsule))
            if writes:
                canonical = call(canonical)
        except (LibraryRefused, Refused):
            return {"refused": "it has no id"}
        return {"capsule": json.dumps(capsule | {"capsule_id": sha256(canonical).hexdigest()})}

    return Variant("seal", seal)


def envelope_verifier(call):
    def verify(request, _):
        try:
            key = call(bytes.fromhex(request["capsule_id"] + request["envelope"]))
        except LibraryRefused:
            return {"ok": False}
        return {"ok": True, "public_key": key.hex()}

    return Variant("verify_envelope", verify)
