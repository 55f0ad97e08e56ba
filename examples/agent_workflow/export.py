"""A recording as files: OTLP JSON Lines, one span a line, and a ledger."""

import base64
import json
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped, unused-ignore]
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

from .telemetry import Recording

Json = dict[str, Any]


class Export:
    def __init__(self, recording: Recording) -> None:
        self.capsules = recording.ledger.read_text(encoding="utf-8").splitlines()
        finished = recording.exporter.get_finished_spans()
        self._lines = [MessageToDict(encode_spans([span]), use_integers_for_enums=True) for span in finished]
        self.spans: list[Json] = [line["resourceSpans"][0]["scopeSpans"][0]["spans"][0] for line in self._lines]
        # OTLP departs from protobuf's JSON here: ids are hex, not base64.
        for span in self.spans:
            for name in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                span[name] = base64.b64decode(span[name]).hex()

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, lines in (("traces.jsonl", map(json.dumps, self._lines)), ("ledger.jsonl", self.capsules)):
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
