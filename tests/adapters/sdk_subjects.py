"""Factories for `--exporter`. They use nothing of ours, as in a user's environment."""

import json
import os

from opentelemetry import baggage, trace
from opentelemetry.sdk.trace import SpanProcessor
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult


class Witness(SpanExporter):
    """Writes what it sees of each span, where a Capsule would go."""

    def __init__(self, ledger, **settings):
        assert not ledger.exists()
        self.ledger, self.settings, self.rows, self.batches = ledger, settings, [], 0

    def export(self, spans):
        self.batches += 1
        for span in spans:
            seen = json.loads(span.to_json())
            seen["scope"] = {"name": span.instrumentation_scope.name, **span.instrumentation_scope.attributes}
            seen |= {"batch": self.batches, "baggage": dict(baggage.get_all()), "end": span.end_time}
            self.rows.append({"capsule_id": "", **seen, **self.settings})
        return SpanExportResult.SUCCESS

    def shutdown(self):
        self.ledger.write_text("\n".join(map(json.dumps, self.rows)))


class InAFolder(Witness):
    def shutdown(self):
        self.ledger.mkdir()
        for number, row in enumerate(self.rows):
            (self.ledger / f"part-{number}.jsonl").write_text(json.dumps(row) + "\n")


class AtTheStart(SpanProcessor):
    def __init__(self, ledger, **settings):
        self.ledger = ledger

    def on_start(self, span, parent_context=None):
        parent = trace.get_current_span(parent_context)
        seen = {"name": span.name, "parent": getattr(parent, "name", None), **baggage.get_all(parent_context)}
        with self.ledger.open("a") as file:
            print(json.dumps(seen), file=file)


class Crashing(Witness):
    def export(self, spans):
        if spans[0].name == "crash":
            os._exit(7)
        return super().export(spans)


def described(**settings):
    return Witness(**settings)


described.hello = {"name": "my-exporter", "version": "2.1", "features": ["assessed_only"]}


def forgetful(**settings):
    Witness(**settings)
