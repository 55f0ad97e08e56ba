"""capsule-emit's span exporter, as a factory for `--exporter`. It loads by path, so it imports nothing of ours."""

import inspect
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

# Before the import, so that it never looks for a witness on the network.
os.environ["CAPSULE_WITNESS"] = "off"
from capsule_emit import otel


def exporter(ledger: Path, policy: str, operator: str, developer: str) -> Any:
    options: dict[str, Any] = {"clear_trace_context": policy == "assessed"}
    # Early releases have no such option.
    if policy == "assessed" and "admit_conditional" in inspect.signature(otel.CapsuleOTelSpanExporter).parameters:
        options["admit_conditional"] = frozenset(otel.SEMCONV_ATTRS)
    return otel.CapsuleOTelSpanExporter(
        operator=operator, developer=developer, ledger=str(ledger), anchor=False, **options
    )


exporter.hello = {"name": "capsule-emit", "version": version("capsule-emit")}  # type: ignore[attr-defined]
