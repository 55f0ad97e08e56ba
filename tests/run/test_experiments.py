"""Each faulty subject has one bug, and the experiments have to name its trigger."""

import json
import re

import pytest

from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.certify.report.formats import FORMATS, write_report
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.run.experiments import bugs, subject
from aac_conformance.certify.run.experiments.shrinking import fewest, toward
from tests.proof import pipeline_losses
from tests.proof.pipeline import Pipeline
from tests.proof.pipeline_untruths import OneResourceUnderPairwiseIds
from tests.proof.variants import Variant, verifier
from tests.proof.verifier_mutants import refusing, rejecting
from tests.running import report_of

pytestmark = pytest.mark.filterwarnings("error:the experiments broke off")

HIGH_BIT = refusing(lambda block: block["span_id"][0] in "89abcdef")


def only_cause(adapter, only):
    [cause] = report_of(adapter, only)["causes"]
    return cause


def rejecting_text(pattern):
    return verifier(lambda _, request: re.search(pattern, request["capsule"]) and {"ok": False})


class Caching(Reference):
    def __init__(self):
        self.replies = {}

    def verify(self, request):
        carried = re.search('"capsule_id": ?"(.*?)"', request["capsule"])
        return self.replies.setdefault(carried[1] if carried else request["capsule"], super().verify(request))


@pytest.mark.parametrize(
    ("faulty", "only", "title"),
    [
        (HIGH_BIT, "otel/accept", "It refuses a valid block when the block's `span_id` starts with 8, 9, a, b, c, d,"),
        (rejecting(lambda result: "disposition" not in result.capsule), "class1", "when `disposition` is absent"),
        (rejecting(lambda result: result.otel == "refused"), "otel/hex/span*", "when its block is faulty"),
        (rejecting_text(r"\d{10}[,}\]]"), "binding/numbers", "is as large as 1000000000"),
        (rejecting_text('[\U00010000-\U0010ffff][^"]*":'), "binding/order", "holds a character beyond U+FFFF"),
        (rejecting_text("\t"), "binding/spelling", 'when its text has the white space "\\t"'),
        (rejecting_text("(?s).{5000}"), "binding/strings", "when its text is as long as 5,000 characters"),
        (verifier(lambda r, _: "signature" in r.capsule and {"ok": True}), "*sign*", "when it has a `signature`"),
        (Caching, "binding/scope", "after an earlier request that has the same `capsule_id`"),
        (pipeline_losses.DedupesBySpanId, "*/same-span-id-assessed", "two spans have the same `span_id`"),
        (pipeline_losses.SealsTheFirstOfEachBatch, "*/agent-run-assessed", "when it gets 2 spans in one batch"),
        (pipeline_losses.RemembersSpansAcrossPipelines, "*/second-pipeline-assessed", "after an earlier request"),
    ],
)
def test_one_bug_is_one_cause_whose_title_gives_the_trigger(faulty, only, title):
    assert title in only_cause(faulty, [only])["title"]


def test_the_trials_differ_in_the_trigger_alone_and_can_be_sent_again():
    wrong, right = only_cause(HIGH_BIT, ["otel/accept"])["trials"]
    one, other = (json.loads(trial["request"]["capsule"]) for trial in (wrong, right))
    assert [HIGH_BIT.verify(trial["request"])["otel"] for trial in (wrong, right)] == ["refused", "accepted"]
    for capsule in (one, other):
        del capsule["capsule_id"], capsule["org.agentactioncapsule.otel"]["span_id"]
    assert one == other


def test_a_bug_of_state_gives_the_two_requests_that_show_it():
    first, second, alone = only_cause(Caching, ["binding/scope"])["trials"]
    caching = Caching()
    caching.verify(first["request"])
    assert caching.verify(second["request"])["ok"] != Caching().verify(alone["request"])["ok"]
    assert second["request"] == alone["request"]


def refuse_floats_and_errors(request, reply):
    is_awkward = any(isinstance(value, float) for value in request["span"]["attributes"].values())
    return {"refused": "no"} if is_awkward or request["span"].get("status", {}).get("code") == "ERROR" else reply


CHOOSY = Variant("produce", refuse_floats_and_errors)
FLOATS_AND_ERRORS = ["producer/plain/failed*", "producer/poisoned/float*"]


def test_two_triggers_of_one_effect_are_two_bugs():
    causes = report_of(CHOOSY, FLOATS_AND_ERRORS)["causes"]
    floats, errors = sorted((cause["title"] for cause in causes), key=lambda title: "ERROR" in title)
    assert "is a float" in floats
    assert '`status/code` is "ERROR"' in errors


class MishandlesTwoEmptyValues(Pipeline):
    def on_span(self, span):
        if [] not in span["attributes"].values():
            super().on_span(span | {"name": span["name"] or "unknown"})


def test_like_values_with_different_effects_on_a_producer_are_two_bugs():
    only = ["producer/plain/tool-*", "producer/odd/span-names-assessed", "producer/values/array*"]
    lost, untrue = sorted(cause["title"] for cause in report_of(MishandlesTwoEmptyValues, only)["causes"])
    assert re.match(r"It writes no Capsule for a span that needs one when the attribute .* is \[\]", lost)
    assert untrue.startswith('When `name` is "", it writes a Capsule whose `span_name`')


def test_a_failure_that_no_trigger_explains_is_not_passed_off_as_explained(monkeypatch):
    monkeypatch.setattr(bugs, "_ISOLATIONS", 1)
    cause = only_cause(CHOOSY, FLOATS_AND_ERRORS)
    assert cause["title"].endswith(", and in other cases")
    assert re.match("It also fails producer/poisoned/float.* no trigger was found", cause["observations"][-1])


def test_a_trigger_that_explains_every_failure_leaves_no_doubt():
    cause = only_cause(CHOOSY, ["producer/poisoned/float*"])
    assert not re.search("other cases|no trigger", json.dumps([cause["title"], cause["observations"]]))


def test_a_capsule_that_is_taken_for_another_spans_is_not_called_lost():
    report = report_of(OneResourceUnderPairwiseIds, [f"producer/{OneResourceUnderPairwiseIds.shown_by}*"])
    assert [cause["requirement"] for cause in report["causes"]] == ["OTEL-TRUE-TO-SPAN"]


def test_an_implementation_of_another_format_is_one_cause():
    older = verifier(lambda result, _: {"ok": result.capsule.get("format_version") == "2", "capsule_id": None})
    assert only_cause(older, ["binding/declarations", "otel/accept"])["title"].endswith("for the plainest input")


def test_a_trigger_that_is_no_unicode_text_can_be_written_and_read_back(tmp_path):
    faulty = pipeline_losses.RefusesLoneSurrogates
    report = report_of(faulty, [f"producer/{faulty.shown_by}*"])
    write_report(report, {kind: tmp_path / kind for kind in FORMATS})
    assert "U+D83D" in read_report(tmp_path / "json")["causes"][0]["title"]


def asked_of(adapter, only):
    asked = []
    counting = Variant("verify", lambda request, _: asked.append(request) or adapter.verify(request))
    return report_of(counting, only), len(asked)


def test_a_fault_in_the_experiments_costs_no_result(monkeypatch):
    monkeypatch.setattr(bugs, "isolate", None)
    with pytest.warns(UserWarning, match="the experiments broke off"):
        assert only_cause(HIGH_BIT, ["otel/accept"])["title"].startswith("It refuses a valid block")


def test_a_passing_run_makes_no_experiment(monkeypatch):
    monkeypatch.setattr(subject.Subject, "__init__", None)
    assert report_of(Reference, ["otel/accept"])["causes"] == []


@pytest.mark.parametrize(("bound", "value"), [("MAX_QUESTIONS", 3), ("MAX_SECONDS", -1)])
def test_past_a_bound_every_failure_still_has_a_cause_and_no_trigger_is_made_up(monkeypatch, bound, value):
    _, usual = asked_of(Reference(), ["otel/accept"])
    monkeypatch.setattr(subject, bound, value)
    report, asked = asked_of(HIGH_BIT, ["otel/accept"])
    [cause] = report["causes"]
    assert set(cause["vectors"]) == {result["vector"] for result in report["results"] if result["outcome"] == "fail"}
    assert cause["title"].startswith("It refuses a valid block, as in this case")
    assert asked <= usual + (3 if bound == "MAX_QUESTIONS" else 0)


@pytest.mark.parametrize(
    ("is_wrong", "needed"),
    [(lambda kept: {3, 700} <= set(kept), [3, 700]), (lambda kept: len(kept) > 512, list(range(513)))],
)
def test_a_long_list_is_shrunk_in_few_questions(is_wrong, needed):
    asked = []
    assert fewest(range(1000), lambda kept: asked.append(1) or is_wrong(kept)) == needed
    assert len(asked) < 70


def test_a_tree_keeps_only_the_differences_that_matter():
    tree, plain = {"a": {"b": 1, "c": 2}, "d": [1, None, 3]}, {"a": {"b": 0}, "e": 0}
    assert toward(tree, plain, lambda one: None in one.get("d", ())) == {"a": {"b": 0}, "d": [None], "e": 0}
