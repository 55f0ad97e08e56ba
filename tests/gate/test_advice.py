"""The advice is followed as a user would: each piece of code is pasted as it is, and its promise is then checked."""

from contextlib import contextmanager, nullcontext, suppress

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

from aac_conformance.operate.gate.vocabulary import REASON_CODES
from aac_conformance.traces import records_in
from tests.gate.telemetry import configured, failed, report_of, span
from tests.gate.test_counting import AGENT


class Application:
    """An agent on a stock framework. It calls each advised function as soon as that has been pasted in."""

    def __init__(self, path, monkeypatch):
        self.code, self._path, self._monkeypatch = {}, path, monkeypatch

    def report(self):
        with self._path.open("w") as file:
            provider = TracerProvider(shutdown_on_exit=False)
            provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=file)))
            self._monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
            self._serve("p1", is_acceptable=True)
            self._serve("p2", is_acceptable=False)
            for code in REASON_CODES if "record_failure" in self.code else ():
                with self.code["task"]() as outcome:
                    outcome.failure_class = code
                    self.code["record_failure"](code, "platform", "1")
        return report_of(records_in([self._path]), chunk_size=500)

    def _serve(self, prompt, is_acceptable):
        with self._within("task") as outcome, self._span("AGENT"):
            self._call("record_cost", 0.02)
            self._call("record_retrieval", ["d1"], "i1", 1, 4)
            with self._span("LLM", **{"llm.model_name": "m1"}):
                self._call("record_prompt", prompt)
            with self._span("TOOL"), self._within("tool_call", "refund", {"order": 1}, "write", True, prompt):
                pass
            self._call("record_replay", "refund", prompt, 1)
            if "tool_call" in self.code:
                with (
                    suppress(PermissionError),
                    self._span("TOOL"),
                    self._within("tool_call", "wipe", {}, "write", False),
                ):
                    raise AssertionError("a blocked call ran")
            if outcome:
                outcome.accepted = is_acceptable

    def _span(self, kind, **attributes):
        attributes["openinference.span.kind"] = kind
        return trace.get_tracer("framework").start_as_current_span(kind.lower(), attributes=attributes)

    def _call(self, name, *arguments):
        if name in self.code:
            self.code[name](*arguments)

    @contextmanager
    def _within(self, name, *arguments):
        with self.code[name](*arguments) if name in self.code else nullcontext() as value:
            yield value


def passed(report):
    return {check for check, outcome in report["checks"].items() if outcome == "pass"}


def test_each_step_makes_exactly_the_promised_checks_pass(tmp_path, monkeypatch):
    application = Application(tmp_path / "traces.txt", monkeypatch)
    report = application.report()
    while report["next"]["unlocks"] != ["resume"]:
        promised, before = set(report["next"]["unlocks"]), passed(report)
        exec(report["next"]["snippet"], application.code)
        report = application.report()
        assert (passed(report) - before, failed(report)) == (promised, set())
        assert promised
        assert report["accepted"] == 1
    assert report["checks"].keys() - passed(report) == {"resume"}


def test_the_snippet_is_in_the_language_of_the_export():
    run = span("x", attributes={"ai.operationId": "ai.generateText"}, resource={"telemetry.sdk.language": "nodejs"})
    report = report_of([run])
    assert (report["conventions"], report["next"]["language"]) == (["Vercel AI SDK"], "javascript")
    assert 'span.addEvent("task.received"' in report["next"]["snippet"]


def test_unknown_spans_get_a_configuration_to_start_from():
    spans = [span("run_agent")]
    report = report_of(spans)
    assert (report["tasks"], failed(report), set(report["totals"].values())) == (0, {"contract"}, {None})
    assert report_of(spans, configured(report["next"]["snippet"]))["tasks"] == 1


def test_the_collector_gets_a_group_of_statements_for_each_place():
    private = {"user.email": "ada@example.com"}
    snippet = report_of([span("x", None, [(1, ("note", private))], attributes=AGENT | private)])["next"]["snippet"]
    assert snippet.splitlines()[3:] == [
        "    trace_statements:",
        "      - statements:",
        """          - 'delete_matching_keys(span.attributes, "^user[.]email$")\'""",
        "      - statements:",
        """          - 'delete_matching_keys(spanevent.attributes, "^user[.]email$")\'""",
    ]
