"""Damaged input gets a result or a message, and nothing else. `--hypothesis-profile long` searches for minutes."""

import copy
import json
from contextlib import suppress
from functools import cache

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from aac_conformance.api import Refused, seal, verify_envelope
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.adapters.replies import AdapterFault, ErrorReply, decode_reply
from aac_conformance.certify.adapters.session import ObjectSession
from aac_conformance.certify.matrix.building import build_matrix
from aac_conformance.certify.matrix.lineup import keyed, read_lineup
from aac_conformance.certify.matrix.site import site_files
from aac_conformance.certify.report import badge, html, junit, markdown, terminal
from aac_conformance.certify.report.consistency import objections
from aac_conformance.certify.report.diff import compare
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.run.cross_check import cross_check, peer_of
from aac_conformance.certify.run.known_failures import read_known_failures
from aac_conformance.certify.run.whole_run import RunOptions, make_report
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.pointer import leaves, resolve, steps_of
from aac_conformance.support.schemas import violation
from tests.proof.variants import Variant, overlooking
from tests.running import bundled, report_of, results_of

ODD = [
    None,
    True,
    False,
    0,
    -1,
    1.0,
    0.5,
    2**53,
    10**30,
    10**400,
    "",
    " ",
    "0",
    "é\0\n",
    "/",
    "²",
    "5d" * 32,
    [],
    [[]],
    [{}],
    {},
]
WORDS = [
    "pass",
    "fail",
    "warn",
    "skip",
    "must",
    "seal",
    "produce",
    "verify",
    "backfilled",
    "problems",
    "capsule",
    "store",
]
PRODUCED = [
    v for v in bundled() if v["id"].startswith(("producer/poisoned/backfill", "producer/ids/follow", "producer/tables"))
]


@st.composite
def damaged(draw, document):
    """One to three members changed, removed or added, at any depth."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 3))):
        paths = sorted({path.rsplit("/", cut)[0] for path, _ in leaves(document) for cut in (0, 1, 2)} - {""})
        if paths:
            path = draw(st.sampled_from(paths))
            holder, step = resolve(document, path.rpartition("/")[0]), steps_of(path)[-1]
            step = int(step) if isinstance(holder, list) else draw(st.sampled_from([step, step, step, *WORDS[-3:]]))
            holder[step] = copy.copy(draw(st.sampled_from([*ODD, *WORDS]) | st.text(max_size=3)))
            if draw(st.integers(0, 5)) == 5:
                del holder[step]
    return document


@st.composite
def spliced(draw, content):
    start = draw(st.integers(0, len(content)))
    return content[:start] + draw(st.binary(max_size=4)) + content[start + draw(st.integers(0, 4)) :]


@cache
def small_report():
    lax = overlooking(lambda finding: finding.requirement == "OTEL-HEX-CASE")
    report = report_of(lax, ["otel/hex/span-id-uppercase", "otel/accept/minimal", "seal/id/plain"])
    made = report_of(Reference, ["producer/plain/live-cautious"])
    with ObjectSession(Variant("verify", lambda _, reply: reply | {"ok": False})) as session:
        report.update(capsules=made["capsules"], peers=[cross_check(session, peer_of(made))])
    return report | {"requirements": report["requirements"][::70]}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("readers") / "input.toml"


@pytest.mark.slow
@given(st.data())
def test_a_report_that_opens_can_be_used_in_every_way(file, data):
    path = file.with_suffix(".json")
    path.write_text(json.dumps(data.draw(damaged(small_report()))))
    with suppress(CannotRun), ObjectSession(Reference) as session:
        report = read_report(path)
        assert all(renderer.render(report).encode() for renderer in (html, junit, markdown, badge, terminal))
        assert compare(small_report(), report).text
        assert compare(report, small_report()).text
        assert list(objections(report))
        assert violation(cross_check(session, peer_of(report)), "report", "cross_check") is None
        participants = keyed(read_lineup([path]).participants)
        assert site_files(build_matrix("A title", participants), participants)


@given(st.data(), st.sampled_from([*PRODUCED, *bundled()[::150]]))
def test_a_vector_file_that_opens_can_be_run(file, data, vector):
    path = file.with_suffix(".json")
    path.write_text(json.dumps({"format": 1, "vectors": [data.draw(damaged(vector)) | {"id": "x/y"}]}))
    with suppress(CannotRun):
        vectors = load_vectors(["x/y"], [path])
        answer = getattr(Reference(), vector["op"])(vector["input"])
        assert len(list(results_of(Variant(vector["op"], lambda *_: answer), vectors))) == 1


@pytest.mark.slow
@given(st.data(), st.sampled_from(PRODUCED))
def test_whatever_a_producer_returns_gets_a_result(data, vector):
    capsule = data.draw(damaged(json.loads(Reference().produce(vector["input"])["capsule"])))
    text = json.dumps(capsule)
    with suppress(Refused):
        text = seal(text)
    with ObjectSession(Variant("produce", lambda *_: {"capsule": text})) as session:
        assert violation(make_report(session, [vector], RunOptions(1)), "report") is None


@pytest.mark.slow
@given(st.data(), st.sampled_from(bundled()[::60]))
def test_whatever_line_an_adapter_writes_is_a_reply_or_a_fault(data, vector):
    request = {"id": 1, "op": vector["op"], **vector["input"]}
    sound = {"id": 1, **getattr(Reference(), vector["op"])(request)}
    line = data.draw(spliced(json.dumps(sound).encode()) | damaged(sound).map(lambda reply: json.dumps(reply).encode()))
    with suppress(AdapterFault, ErrorReply):
        reply = decode_reply(line, request)
        with ObjectSession(Variant(vector["op"], lambda *_: reply)) as session:
            report = make_report(session, [vector], RunOptions(1))
        assert violation(report, "report") is None
        assert html.render(report).encode()


@given(st.data())
def test_a_configuration_is_read_or_refused(file, data):
    sound = {
        "implementation": [{"name": "a", "cmd": "b 'c'", "timeout": 1}, {"report": "r.json"}, {"adapter": "reference"}]
    }
    sound = data.draw(st.sampled_from([sound, {"failure": [{"pattern": "otel/[a-h]*", "reason": "r"}]}]))
    content = data.draw(spliced(tomli_w.dumps(sound).encode()))
    with suppress(TypeError):  # TOML has no null.
        content = data.draw(st.sampled_from([content, tomli_w.dumps(data.draw(damaged(sound))).encode()]))
    file.write_bytes(content)
    with suppress(CannotRun):
        assert all(entry.reason for entry in read_known_failures(file, {"otel/hex/a"}))
    with suppress(CannotRun):
        assert all(p.report or p.error or p.target.options() for p in read_lineup([file]).participants)


@given(st.data())
def test_a_changed_envelope_is_refused(data):
    [vector] = load_vectors(["envelope/accept/plain"])
    sound = bytes.fromhex(vector["input"]["envelope"])
    envelope = data.draw(spliced(sound))
    assert verify_envelope(vector["input"]["capsule_id"], envelope).ok == (envelope == sound)
