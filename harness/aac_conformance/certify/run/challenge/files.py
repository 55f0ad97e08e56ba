"""A challenge's folder: the two files to be answered, and what judging the answers needs."""

import gzip
import json
import re
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

from typing_extensions import NotRequired

from aac_conformance import __version__
from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.otlp.encoding import CANNOT_SEND, as_json
from aac_conformance.certify.adapters.protocol import Parties, Policy, Reply, Request
from aac_conformance.certify.adapters.replies import encode_request
from aac_conformance.certify.adapters.transports import PRODUCER_FEATURES
from aac_conformance.certify.run.challenge.planning import Question, lines_of, plan_questions
from aac_conformance.certify.suite.examine import opening_requests
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.leaks.trials import Trial
from aac_conformance.certify.suite.ops import ops_for
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.profile.revisions import Base
from aac_conformance.support.ascii_json import ascii_json
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes, read_json, write_atomically
from aac_conformance.support.schemas import checked

FORMAT = 1
SPANS, REQUESTS, HEADER, QUESTIONS = "spans.jsonl", "requests.jsonl", "challenge.json", "questions.json.gz"
ASKED_OPS = ("verify", "verify_block", "verify_ledger", "verify_envelope", "seal", "digest")


class Header(Parties):
    """A test holds this type to schemas/challenge.schema.json."""

    format: int
    suite: str
    seed: int
    policy: Policy
    base: NotRequired[Base]
    issued: int  # In Unix time. No Capsule of an answer can have been sealed earlier.
    hello_id: int  # The other requests have the ids after it.
    questions_digest: str


@dataclass(frozen=True)
class Challenge:
    header: Header
    questions: list[Question]
    # For each group of requests sent back to back, the id of the first. The key is a hash of the group's content, so a
    # later release can find the answer to any request that it would send unchanged.
    first_ids: dict[str, int]
    last_ids: dict[str, int]  # The id of each op's last request, to detect replies that were cut short.


def pipeline_of(name: str, parties: Parties, policy: Policy) -> Implementation:
    """The declaration assumed for any OTLP pipeline. A cautious one's output is valid under either policy."""
    features = ["assessed_only"] if policy == "assessed" else []
    return Implementation(
        name=name, version="", ops=["export"], features=features, cannot_send=list(CANNOT_SEND), parties=parties
    )


def with_pipeline(hello: Reply, pipeline: Implementation) -> Reply:
    """Merges the pipeline's declaration into hello, replacing the adapter's own producer features."""
    features = [name for name in hello.get("features") or () if name not in ("backfill", *PRODUCER_FEATURES)]
    return {
        **hello,
        "ops": [*hello["ops"], *pipeline["ops"]],
        "features": [*features, *pipeline["features"]],
        "cannot_send": pipeline["cannot_send"],
    }


def key_of(requests: list[Request]) -> str:
    return sha256(ascii_json([sorted(request.items()) for request in requests])).hexdigest()[:24]


def write_challenge(
    folder: Path, vectors: list[Vector], parties: Parties, policy: Policy, base: Base | None, seed: int
) -> Challenge:
    """Without a `base`, it asks what either revision needs."""
    vectors = for_base(vectors, base) if base else vectors
    questions = plan_questions(vectors, pipeline_of("", parties, policy), policy, seed)
    random = Random(f"requests {seed} {base} {__version__}")
    # Derive the ids from the seed, so that replies to a different challenge can be detected.
    hello = Request(id=random.randrange(10**8, 10**9), op="hello", protocol=PROTOCOL)
    if base:
        hello["base"] = base
    groups = list({key_of(group): group for vector in vectors for group in _requests_for(vector, seed)}.items())
    random.shuffle(groups)
    requests, first_ids = [hello], {}
    for key, group in groups:
        first_ids[key] = hello["id"] + len(requests)
        requests += [{"id": first_ids[key] + offset, **request} for offset, request in enumerate(group)]
    last_ids: dict[str, int] = {request["op"]: request["id"] for request in requests}
    stored = ascii_json({"first_ids": first_ids, "last_ids": last_ids, "questions": list(map(_as_stored, questions))})
    header = Header(
        format=FORMAT,
        suite=__version__,
        seed=seed,
        policy=policy,
        operator=parties["operator"],
        developer=parties["developer"],
        issued=int(time.time()),
        hello_id=hello["id"],
        questions_digest=sha256(stored).hexdigest(),
    )
    if base:
        header["base"] = base
    folder.mkdir(parents=True, exist_ok=True)
    lines = (ascii_json(as_json(line.spans, as_old_sdk=line.as_old_sdk)) + b"\n" for line in lines_of(questions))
    write_atomically(folder / SPANS, b"".join(lines))
    write_atomically(folder / REQUESTS, b"".join(map(encode_request, requests)))
    write_atomically(folder / QUESTIONS, gzip.compress(stored, compresslevel=3, mtime=0))
    write_atomically(folder / HEADER, json.dumps(header, indent=1) + "\n")
    return Challenge(header, questions, first_ids, last_ids)


def read_challenge(folder: Path) -> Challenge:
    if not (folder / HEADER).is_file():
        raise CannotRun(f"{folder} has no {HEADER}; --challenge takes a folder that `aac-conformance challenge` wrote")
    header: Header = checked(read_json(folder / HEADER), "challenge", folder / HEADER, "a challenge")
    if _numbers_in(header["suite"]) > _numbers_in(__version__):
        raise CannotRun(f"release {header['suite']} wrote this challenge; judge it with that release or a later one")
    try:
        stored = gzip.decompress(read_bytes(folder / QUESTIONS))
    except (OSError, EOFError, zlib.error):
        stored = b""
    if sha256(stored).hexdigest() != header["questions_digest"]:
        raise CannotRun(f"{folder / QUESTIONS} is damaged, or belongs to another challenge than {HEADER}")
    content = json.loads(stored)
    return Challenge(header, list(map(_from_stored, content["questions"])), content["first_ids"], content["last_ids"])


def _numbers_in(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d{1,9}", version)[:3]))


def _requests_for(vector: Vector, seed: int) -> Iterator[list[Request]]:
    """Whatever a judge may ask, whichever ops and features the adapter turns out to declare."""
    if ops := [op for op in ops_for(vector) if op in ASKED_OPS]:
        for form in filter(None, (vector, freshen(vector, seed))):
            for op in ops:
                yield opening_requests(form, op)
                if "mirror" in form:
                    yield [{"op": op, **form["mirror"]}]


def _as_stored(question: Question) -> list[Any]:
    scenario = question.scenario
    return [
        question.vector,
        list(question.trial),
        question.tag,
        scenario.request,
        scenario.canaries,
        scenario.is_single,
    ]


def _from_stored(stored: list[Any]) -> Question:
    vector, trial, tag, request, canaries, is_single = stored
    return Question(vector, Trial(*trial), Scenario(request, canaries, is_single), tag)
