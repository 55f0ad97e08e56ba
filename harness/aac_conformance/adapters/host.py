"""Serve a Python object over the adapter protocol: `python host.py MODULE:OBJECT [FILE.py:WRAPPER]`.

This file also runs as a script under `--python`, so it uses nothing but the standard library of Python 3.8.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

OPS = ("hello", "verify", "verify_block", "verify_ledger", "verify_envelope", "seal", "digest", "produce", "export")


def load(spec: str, wrapper: str | None = None) -> Any:
    """The adapter named by MODULE:OBJECT or FILE.py:OBJECT. A `wrapper` makes an adapter of an object that is none."""
    return _find(wrapper)(_find(spec)) if wrapper else instance_of(_find(spec))


def instance_of(adapter: Any) -> Any:
    """A class is called to make one."""
    return adapter() if isinstance(adapter, type) else adapter


def answer(adapter: Any, request: dict[str, Any]) -> dict[str, Any]:
    op, request_id = request.get("op"), request.get("id")
    if op not in OPS:
        raise ValueError(f"unknown op {op!r}")
    reply = getattr(adapter, op)(request)
    if not isinstance(reply, dict):
        raise TypeError(f"{op} returned {type(reply).__name__}, not a dict")
    return {**reply, "id": request_id}


def serve(spec: str, load_adapter: Callable[[str], Any], base: str | None = None) -> int:
    """With `base`, a hello that names no revision asks for that one."""
    # The protocol keeps the real streams, so that neither a print nor a read in the implementation can disturb it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.insert(0, os.getcwd())
    if (source := spec.rpartition(":")[0]).endswith(".py"):
        sys.path.insert(0, os.path.dirname(os.path.abspath(source)))
    try:
        adapter = load_adapter(spec)
        if base:
            # Requests that are replayed by hand come without a hello.
            answer(adapter, {"id": 0, "op": "hello", "protocol": 1, "base": base})
    except Exception as error:
        where = _own_frames(error)
        print(f"cannot load {spec} in {sys.executable}: {type(error).__name__}: {error}{where}", file=sys.stderr)
        return 2
    for line in requests:
        if line.strip():
            replies.write(_reply_to(adapter, line, base).encode() + b"\n")
            replies.flush()
    return 0


def _find(spec: str) -> Any:
    source, _, name = spec.rpartition(":")
    if source.endswith(".py"):
        # Under its own name it could replace a module that is already loaded.
        found = importlib.util.spec_from_file_location(f"aac_conformance_{os.path.basename(source)[:-3]}", source)
        assert found and found.loader
        target: Any = importlib.util.module_from_spec(found)
        sys.modules[found.name] = target
        found.loader.exec_module(target)
    else:
        target = importlib.import_module(source)
    for attribute in name.split("."):
        target = getattr(target, attribute)
    return target


def _reply_to(adapter: Any, line: bytes, base: str | None) -> str:
    request_id = None
    try:
        request = json.loads(line)
        request_id = request["id"]
        if base and request.get("op") == "hello":
            request.setdefault("base", base)
        return json.dumps(answer(adapter, request))
    except Exception as error:
        print(f"{type(error).__name__}: {error}{_own_frames(error)}", file=sys.stderr, flush=True)
        return json.dumps({"id": request_id, "error": f"{type(error).__name__}: {error}"})


def _own_frames(error: Exception) -> str:
    """Where the implementation's own code raised, innermost last."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
    return "".join(f"\n  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in theirs[-5:])


if __name__ == "__main__":
    # As a script, this file's folder leads the path, where it would shadow the implementation's modules.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]
    sys.exit(serve(sys.argv[1], lambda spec: load(spec, *sys.argv[2:])))
