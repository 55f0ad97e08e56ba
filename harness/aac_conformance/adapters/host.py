"""Serve a Python object over the adapter protocol: `python host.py MODULE:OBJECT`.

This file also runs as a script under `--python`, so it uses nothing but the standard library of Python 3.8.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
from typing import Any

OPS = ("hello", "verify", "verify_block", "verify_envelope", "seal", "produce", "export")


def load(spec: str) -> Any:
    """The object named by MODULE:OBJECT or FILE.py:OBJECT. A class is called to make one."""
    source, _, name = spec.rpartition(":")
    if source.endswith(".py"):
        found = importlib.util.spec_from_file_location("aac_conformance_adapter", source)
        assert found and found.loader
        target: Any = importlib.util.module_from_spec(found)
        sys.modules[found.name] = target
        found.loader.exec_module(target)
    else:
        target = importlib.import_module(source)
    for attribute in name.split("."):
        target = getattr(target, attribute)
    return instance_of(target)


def instance_of(adapter: Any) -> Any:
    return adapter() if isinstance(adapter, type) else adapter


def answer(adapter: Any, request: dict[str, Any]) -> dict[str, Any]:
    op, request_id = request.get("op"), request.get("id")
    if op not in OPS:
        raise ValueError(f"unknown op {op!r}")
    reply = getattr(adapter, op)(request)
    if not isinstance(reply, dict):
        raise TypeError(f"{op} returned {type(reply).__name__}, not a dict")
    return {**reply, "id": request_id}


def serve(spec: str) -> int:
    # The protocol keeps the real streams, so that neither a print nor a read in the implementation can disturb it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.insert(0, os.getcwd())
    try:
        adapter = load(spec)
    except Exception as error:
        where = _own_frames(error)
        print(f"cannot load {spec} in {sys.executable}: {type(error).__name__}: {error}{where}", file=sys.stderr)
        return 2
    for line in requests:
        if line.strip():
            replies.write(_reply_to(adapter, line).encode() + b"\n")
            replies.flush()
    return 0


def _reply_to(adapter: Any, line: bytes) -> str:
    request_id = None
    try:
        request = json.loads(line)
        request_id = request["id"]
        return json.dumps(answer(adapter, request))
    except Exception as error:
        print(f"{type(error).__name__}: {error}{_own_frames(error)}", file=sys.stderr, flush=True)
        return json.dumps({"id": request_id, "error": f"{type(error).__name__}: {error}"})


def _own_frames(error: Exception) -> str:
    """Where the implementation's own code raised, innermost last."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
    return "".join(f"\n  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in theirs[-5:])


if __name__ == "__main__":
    # As a script, this file's folder leads the path, where it would shadow the implementation's modules.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]
    sys.exit(serve(sys.argv[1]))
