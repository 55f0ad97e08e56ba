"""Serve a Python object over the adapter protocol: `python host.py MODULE:OBJECT [FILE.py:WRAPPER]`.

This file also runs as a script under `--python`, so it uses nothing but the standard library of Python 3.8.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import stat
import sys
import traceback
from collections.abc import Callable
from typing import Any

OPS = ("hello", "verify", "verify_block", "verify_ledger", "verify_envelope", "seal", "digest", "produce", "export")


def load(spec: str, wrapper: str | None = None) -> Any:
    """Loads the adapter named by MODULE:OBJECT or FILE.py:OBJECT. If given, `wrapper` turns the object into one."""
    return _find(wrapper)(_find(spec)) if wrapper else instance_of(_find(spec))


def instance_of(adapter: Any) -> Any:
    """Instantiates a class; any other object is already the adapter."""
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
    responder = _Responder(adapter, base)
    for line in requests:
        if line.strip():
            replies.write(responder.reply_to(line).encode() + b"\n")
            replies.flush()
    return 0


def _find(spec: str) -> Any:
    source, _, name = spec.rpartition(":")
    if source.endswith(".py"):
        # Prefix the module's name, so that it cannot replace a module that is already loaded.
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


class _Responder:
    def __init__(self, adapter: Any, base: str | None) -> None:
        self._adapter, self._base = adapter, base
        self._stderr: int | None = None  # A copy of stderr's descriptor, set if the suite may send requests ahead.

    def reply_to(self, line: bytes) -> str:
        request_id = None
        try:
            request = json.loads(line)
            request_id = request["id"]
            if request.get("op") != "hello":
                return self._encoded(answer(self._adapter, request))
            self._prepare(request)
            return self._encoded({"cannot_send": [], **answer(self._adapter, request)})
        except Exception as error:
            print(f"{type(error).__name__}: {error}{_own_frames(error)}", file=sys.stderr, flush=True)
            return self._encoded({"id": request_id, "error": f"{type(error).__name__}: {error}"})

    def _prepare(self, hello: dict[str, Any]) -> None:
        if self._base:
            hello.setdefault("base", self._base)
        # Behind `docker run` or `ssh`, stderr is a pipe, which has no size.
        if hello.pop("send_ahead", False) and stat.S_ISREG(os.fstat(2).st_mode):
            self._stderr = os.dup(2)

    def _encoded(self, reply: dict[str, Any]) -> str:
        if self._stderr is not None:
            reply["stderr_bytes"] = os.fstat(self._stderr).st_size
        return json.dumps(reply)


def _own_frames(error: Exception) -> str:
    """Where the implementation's own code raised, innermost last."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
    return "".join(f"\n  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in theirs[-5:])


if __name__ == "__main__":
    # As a script, this file's folder leads the path, where it would shadow the implementation's modules.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]
    sys.exit(serve(sys.argv[1], lambda spec: load(spec, *sys.argv[2:])))
