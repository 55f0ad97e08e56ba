"""Getting the answers to a challenge: from the files that a team sent back, or by posting its spans to an endpoint."""

import json
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.child import Child, how_it_ended, launch, split_command
from aac_conformance.certify.adapters.exchange import Exchange, Implementation
from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.adapters.protocol import Parties, Policy, Reply, Request
from aac_conformance.certify.adapters.replies import AdapterFault, ErrorReply, decode_reply
from aac_conformance.certify.adapters.session import start_timeout
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import PRODUCER_FEATURES
from aac_conformance.certify.report.verdict import base_of
from aac_conformance.certify.run.challenge.files import ASKED_OPS, key_of, pipeline_of, read_challenge
from aac_conformance.certify.run.challenge.joining import JoinedLedger
from aac_conformance.certify.run.challenge.judging import ChallengeExaminer, LedgerJudge
from aac_conformance.certify.run.challenge.planning import OPENING, TAG, Question, lines_of, plan_questions
from aac_conformance.certify.run.loop import OneRoundSession
from aac_conformance.certify.suite.examine import Examiner
from aac_conformance.certify.suite.producers.scenario import OPERATION
from aac_conformance.certify.suite.producers.times import seconds_of
from aac_conformance.certify.suite.records import Vector
from aac_conformance.ledger.texts import Follower, capsule_texts
from aac_conformance.profile.canonical import parse_loosely
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes
from aac_conformance.support.streams import to_stderr
from aac_conformance.support.text import as_text, plural

_POLL_SECONDS = 0.02
_LAST_READS = 5  # A limit, since a pipeline that writes heartbeats never stops growing.
_CLOCK_SKEW_SECONDS = 3600
# Vectors about time have the same times in every challenge, so a few Capsules of any answer join.
_LEAST_SHARE_JOINED = 0.05


class StoredAnswers(OneRoundSession):
    """The transport `challenge`."""

    driver = "challenge"

    def __init__(self, target: Target, timeout: float) -> None:
        self._folder = Path(target.folder or "", target.subject)
        self._challenge = read_challenge(self._folder)
        header = self._challenge.header
        if target.base and header.get("base", target.base) != target.base:
            raise CannotRun(
                f"the challenge is for base {header['base']}, so it cannot be judged with --base {target.base}"
            )
        super().__init__(header.get("base") or target.base)
        self.seed = header["seed"]
        self.parties = Parties(operator=header["operator"], developer=header["developer"])
        self._source = _LedgerSource.of(target, timeout)
        self._replies = Path(target.folder or "", target.settings["replies"]) if "replies" in target.settings else None
        if self._source and header["policy"] == "cautious" and "assessed_only" in target.repeated.get("feature", ()):
            raise CannotRun("this challenge is for the policy cautious; write one with `challenge --policy assessed`")
        if not (self._source or self._replies):
            raise CannotRun("--challenge needs its answers: --ledger, --ledger-cmd or --replies")

    def _greeting(self) -> Reply:
        hello = Reply(protocol=PROTOCOL, name=self._folder.resolve().name, version="", ops=[])
        if self._replies:
            greeting = self._reply_to({"id": self._challenge.header["hello_id"], "op": "hello"})
            if greeting.fault:
                raise CannotRun(f"{self._replies} does not answer hello: {greeting.fault}")
            hello = {**greeting.reply, "ops": [op for op in greeting.reply["ops"] if op in ASKED_OPS]}
            last = max(number for number in self._lines_by_id if number <= max(self._challenge.last_ids.values()))
            if any(self._challenge.last_ids.get(op, 0) > last for op in hello["ops"]):
                raise CannotRun(
                    f"{self._replies} was cut short, or the adapter stopped: no request after id {last} has a reply"
                )
        if self._source:
            assert self.parties
            hello = _with_pipeline(hello, pipeline_of("", self.parties, self._challenge.header["policy"]))
        return hello

    def examiner(self, vectors: list[Vector], seed: int) -> Examiner:
        judge = None
        if self._source:
            ledger = JoinedLedger(self._challenge.questions, base_of(self.implementation))
            ledger.add(self._source.whole())
            self._check_that_it_answers(ledger)
            judge = LedgerJudge(ledger, self.implementation, self._challenge.header["issued"], is_stored=True)
            if judge.cut:
                to_stderr(as_text([f"aac-conformance: {judge.cut}"]))
        return ChallengeExaminer(self.implementation, seed, self._replies_to, judge)

    def _check_that_it_answers(self, ledger: JoinedLedger) -> None:
        assert self._source
        if not ledger.capsules:
            raise CannotRun(f"{self._source.name} is empty: it has no Capsule, so it answers nothing")
        if len(ledger.question_of) >= _LEAST_SHARE_JOINED * len(ledger.capsules):
            return
        none_joins = f"its {plural(len(ledger.capsules), 'Capsule')} do not join this one's spans"
        earliest = self._challenge.header["issued"] - _CLOCK_SKEW_SECONDS
        anonymous, spans = (
            ledger.anonymous(),
            [sent for question in ledger.questions for sent in question.scenario.spans],
        )
        # One early time may be a stopped clock. Many are the times of other spans.
        early = {time for one in anonymous if (time := seconds_of(one.capsule.get("timestamp")) or 0) < earliest}
        if len(early) > 1 or any(TAG.search(one.text) for one in anonymous):
            raise CannotRun(f"{self._source.name} answers another challenge: {none_joins}")
        # Only its length can tie such a ledger to the challenge.
        selections = (
            [sent for sent in spans if sent.is_owed],
            [sent for sent in spans if sent.executes_a_tool],
            [sent for sent in spans if OPERATION in sent.attributes],
            spans,
        )
        lengths = {length for chosen in selections for length in (len(chosen), len({sent.action for sent in chosen}))}
        if len(anonymous) not in lengths:
            raise CannotRun(
                f"{self._source.name} answers another challenge, or was cut short: {none_joins}, and are not as many "
                "as its tool spans or as all its spans. If they carry neither the span's ids, its time nor its tool's "
                "name, test the pipeline with --otlp, --exporter or an adapter"
            )

    def _replies_to(self, requests: list[Request]) -> list[Exchange]:
        first_id = self._challenge.first_ids.get(key_of(requests))
        if first_id is None:
            return [Exchange(request, {}, was_not_asked=True) for request in requests]
        return [self._reply_to({"id": first_id + offset, **request}) for offset, request in enumerate(requests)]

    def _reply_to(self, request: Request) -> Exchange:
        lines = self._lines_by_id.get(request["id"], [])
        if len(lines) > 1:
            return Exchange(request, {}, fault=f"{len(lines)} replies have this request's id")
        if not lines:
            return Exchange(request, {}, fault="no reply has this request's id")
        try:
            return Exchange(request, decode_reply(lines[0], request))
        except (AdapterFault, ErrorReply) as fault:
            return Exchange(request, {}, fault=str(fault))

    @cached_property
    def _lines_by_id(self) -> dict[int, list[bytes]]:
        """The reply lines by id. Other lines are ignored, since an adapter may print anything for an undeclared op."""
        assert self._replies
        content, found = read_bytes(self._replies), defaultdict(list)
        for line in content.splitlines():
            with suppress(ValueError, RecursionError):
                if isinstance(reply := json.loads(line), dict) and type(reply.get("id")) is int:
                    found[reply["id"]].append(line)
        if not content.strip():
            raise CannotRun(f"{self._replies} is empty, so it answers nothing")
        if not found:
            raise CannotRun(f"{self._replies} has no reply: no line of it is a JSON object in UTF-8 with an id")
        ids = range(self._challenge.header["hello_id"], max(self._challenge.last_ids.values()) + 1)
        if not any(number in ids for number in found):
            raise CannotRun(f"{self._replies} answers another challenge: no reply has the id of a request of this one")
        return found


class PostedChallenge(OneRoundSession):
    """The transport `otlp`. It posts in three rounds: the opening spans, all the others, and the closing span."""

    driver = "otlp"

    def __init__(self, target: Target, timeout: float) -> None:
        # On demand, for start-up time: it loads protobuf.
        from aac_conformance.certify.adapters.otlp.endpoint import Endpoint

        super().__init__(target.base)
        settings = target.settings
        self.parties = Parties(
            operator=settings.get("operator", USUAL_PARTIES["operator"]),
            developer=settings.get("developer", USUAL_PARTIES["developer"]),
        )
        is_assessed = settings.get("policy") == "assessed" or "assessed_only" in target.repeated.get("feature", ())
        self._policy: Policy = "assessed" if is_assessed else "cautious"
        self._target, self._timeout, self._patience = target, timeout, start_timeout(timeout)
        self._endpoint = Endpoint(target.subject, target.repeated.get("header", ()), self._patience)
        source = _LedgerSource.of(target, timeout)
        if not source:
            raise CannotRun("--otlp needs --ledger or --ledger-cmd")
        self._source = source
        self._earlier_ids: set[str] = set()
        self._longest_gap = 0.0  # Between two times at which the ledger grew while Capsules were awaited.

    def _greeting(self) -> Reply:
        assert self.parties
        name = self._endpoint.name
        self._earlier_ids = {found.decode() for text in self._source.follow() for found in _ID.findall(text)}
        to_stderr(
            as_text([f"Posting test spans to {name}. Their Capsules stay in {self._source.name} as test records."])
        )
        hello = Reply(protocol=PROTOCOL, name=name, version="", ops=[])
        return _with_pipeline(hello, pipeline_of(name, self.parties, self._policy))

    def examiner(self, vectors: list[Vector], seed: int) -> Examiner:
        # An endpoint may drop spans that it has seen in an earlier run, so the seed alone does not choose them.
        questions = plan_questions(vectors, self.implementation, self._policy, f"{seed} {uuid4()}")
        started, ledger = time.time(), JoinedLedger(questions, base_of(self.implementation))
        if questions:
            if "stop-cmd" in self._target.settings:
                self._post_and_stop(ledger)
            else:
                self._post_in_rounds(ledger, is_brief=len(vectors) == 1)
        ledger.earlier_ids = self._earlier_ids
        judge = LedgerJudge(ledger, self.implementation, started, is_stored=False)
        self._earlier_ids.update(str(written.capsule.get("capsule_id")) for written in ledger.capsules)
        return ChallengeExaminer(self.implementation, seed, lambda requests: [], judge)

    def _post_and_stop(self, ledger: JoinedLedger) -> None:
        self._post(ledger, ledger.questions)
        _output_of("stop-cmd", self._target, self._patience)
        # The command may only have asked the pipeline to stop.
        self._await(ledger, ledger.questions)
        self._await_the_rest(ledger, self._timeout / 5)
        if not ledger.capsules:
            raise CannotRun(f"{self._source.name} gained no Capsule within {self._patience:g} s of --stop-cmd")

    def _post_in_rounds(self, ledger: JoinedLedger, *, is_brief: bool) -> None:
        """The first round finds a wrong set-up early. The last shows that the pipeline outlived the others."""
        *asked, closing = ledger.questions
        opening = [question for question in asked if question.trial == OPENING]
        self._post(ledger, opening)
        if rejection := ledger.rejections.get(opening[0]):
            raise CannotRun(f"the endpoint at {self._endpoint.name} does not take plain tool spans. {rejection}")
        if not self._await(ledger, opening[:1]):
            raise CannotRun(
                f"the endpoint at {self._endpoint.name} took plain tool spans, but their Capsules did not reach "
                f"{self._source.name} within {self._patience:g} s. If the pipeline is slower, raise --timeout; "
                "if it writes only at shutdown, give --stop-cmd"
            )
        self._post(ledger, asked[len(opening) :])
        self._await(ledger, asked)
        self._post(ledger, [closing])
        missing = ledger.owed(ledger.questions)
        if missing and not self._await(ledger, ledger.questions, until=missing - 1):
            raise CannotRun(
                f"the pipeline at {self._endpoint.name} stopped writing: a last, plain tool span got no Capsule within "
                f"{self._patience:g} s, and {plural(missing, 'Capsule')} never came. Silence is no answer, so nothing "
                "was judged; if the pipeline is only slow, raise --timeout"
            )
        self._await_the_rest(ledger, 0 if is_brief else self._timeout / 5)

    def _await_the_rest(self, ledger: JoinedLedger, least_seconds: float) -> None:
        """Waits for optional and duplicate Capsules, pausing a little longer than the longest gap seen so far."""
        pause = min(max(1.5 * self._longest_gap, least_seconds), self._patience)
        for _ in range(_LAST_READS):
            time.sleep(pause)
            if not self._read(ledger):
                break

    def _post(self, ledger: JoinedLedger, questions: list[Question]) -> None:
        for line in lines_of(questions):
            if rejection := self._endpoint.send(line.spans, as_old_sdk=line.as_old_sdk):
                ledger.rejections.update(dict.fromkeys(line.questions, rejection))

    def _await(self, ledger: JoinedLedger, questions: list[Question], until: int = 0) -> bool:
        """Waits until at most `until` Capsules are missing. Returns False if the ledger stops gaining them first."""
        missing, since = ledger.owed(questions), time.monotonic()
        while missing > until:
            began = time.monotonic()
            now_missing = ledger.owed(questions) if self._read(ledger) else missing
            if now_missing != missing:
                self._longest_gap = max(self._longest_gap, began - since)
                missing, since = now_missing, time.monotonic()
            elif began - since > self._patience:
                return False
            else:
                # Reading may be a query, so at most a third of the time goes to it.
                time.sleep(max(_POLL_SECONDS, 2 * (time.monotonic() - began)))
        return True

    def _read(self, ledger: JoinedLedger) -> bool:
        gained = self._source.gained()
        ledger.add(gained)
        return bool(gained)


_ID = re.compile(rb'"capsule_id"\s*:\s*"([0-9a-f]{64})"')


class _LedgerSource:
    """A ledger in a file or folder, or the output of a command, which is then copied to a file."""

    def __init__(self, target: Target, timeout: float) -> None:
        self._target, self._timeout = target, start_timeout(timeout)
        if "ledger" in target.settings:
            self._path = Path(target.folder or "", target.settings["ledger"])
            self.name = f"the ledger {self._path}"
        else:
            self._scratch = tempfile.TemporaryDirectory(prefix="aac-conformance-")
            self._path, self.name = Path(self._scratch.name, "ledger"), "the ledger that --ledger-cmd prints"

    @classmethod
    def of(cls, target: Target, timeout: float) -> "_LedgerSource | None":
        given = [name for name in ("ledger", "ledger-cmd") if name in target.settings]
        if len(given) > 1:
            raise CannotRun("give only one of --ledger and --ledger-cmd")
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", target.settings.get("ledger", "")):
            raise CannotRun(
                "--ledger takes a file or a folder on this machine, not a URL. For a ledger elsewhere, give a command "
                "that prints it, such as --ledger-cmd 'curl -fsS URL'"
            )
        return cls(target, timeout) if given else None

    def whole(self) -> list[bytes]:
        self._refresh()
        if not self._path.exists():
            raise CannotRun(f"{self.name} does not exist")
        return capsule_texts(self._path)

    def follow(self) -> list[bytes]:
        """Starts following the ledger, and returns the Capsules already in it. It need not exist yet."""
        self._refresh()
        self._follower = Follower(self._path)
        return capsule_texts(self._path)

    def gained(self) -> list[bytes]:
        self._refresh()
        return self._follower.appended()

    def _refresh(self) -> None:
        if "ledger-cmd" in self._target.settings:
            output = _output_of("ledger-cmd", self._target, self._timeout)
            # A database client may end its last row without a line break. A torn last line must still wait for its end.
            is_whole = parse_loosely(output.rpartition(b"\n")[2]) is not None
            self._path.write_bytes(output + b"\n" if is_whole else output)


def _output_of(setting: str, target: Target, timeout: float) -> bytes:
    """Runs the setting's command and returns its stdout. Errors never quote the command: it may hold a credential."""
    child = Child(launch(target, split_command(target.settings[setting])), piped=True)
    try:
        output, _ = child.popen.communicate(b"", timeout)
        if child.popen.returncode:
            raise CannotRun(f"--{setting} {how_it_ended(child.popen.returncode)}\n{child.take_stderr()}".rstrip())
    except subprocess.TimeoutExpired:
        raise CannotRun(f"--{setting} did not end within {timeout:g} s; raise --timeout if it needs longer") from None
    finally:
        child.stop()
    return output


def _with_pipeline(hello: Reply, pipeline: Implementation) -> Reply:
    """Merges the pipeline's declaration into hello, replacing the adapter's own producer features."""
    features = [name for name in hello.get("features") or () if name not in ("backfill", *PRODUCER_FEATURES)]
    return {
        **hello,
        "ops": [*hello["ops"], *pipeline["ops"]],
        "features": [*features, *pipeline["features"]],
        "cannot_send": pipeline["cannot_send"],
    }
