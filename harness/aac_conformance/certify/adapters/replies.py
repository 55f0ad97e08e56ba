"""Parses and validates an adapter's reply line, raising an error that says why if it is not a valid reply."""

import json
import re
from typing import Any, cast

import orjson

from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.support.ascii_json import ascii_json
from aac_conformance.support.schemas import violation
from aac_conformance.support.text import quote, shorten

_MAX_NESTING = 64
_STDERR_BYTES = re.compile(rb'"stderr_bytes"\s*:\s*(\d{1,18})')


class AdapterFault(Exception):
    """The adapter did not answer as the protocol asks, and is in no known state."""

    def __init__(self, message: str, *, hung: bool = False) -> None:
        super().__init__(message)
        self.hung = hung


class ErrorReply(Exception):
    """The adapter replied with an error. It still follows the protocol, so it needs no restart."""


def encode_request(request: Request) -> bytes:
    return ascii_json(request) + b"\n"


def decode_reply(line: bytes, request: Request) -> Reply:
    try:
        reply = _parsed(line)
        if line.count(b"[") + line.count(b"{") > _MAX_NESTING and _nests_beyond(reply, _MAX_NESTING):
            raise RecursionError
    except RecursionError:
        raise AdapterFault(f"the reply nests deeper than {_MAX_NESTING} levels") from None
    except ValueError:
        stray = quote(line[:1000].decode(errors="backslashreplace").rstrip("\r\n"))
        raise AdapterFault(f"stdout had a line that is not JSON in UTF-8: {stray}") from None
    return checked_reply(reply, request)


def checked_reply(reply: Any, request: Request) -> Reply:
    if not isinstance(reply, dict) or type(reply.get("id")) is not int or reply["id"] != request["id"]:
        raise AdapterFault(f"stdout had a line that does not echo the id {request['id']}: {quote(reply)}")
    if reply.get("error") not in (None, ""):
        raise ErrorReply(f"the adapter replied with an error: {shorten(str(reply['error']))}")
    if fault := violation(reply, "protocol", f"{request['op']}_reply"):
        raise AdapterFault(f"the reply is malformed: {fault}")
    return cast(Reply, reply)


def stderr_bytes_in(line: bytes) -> int | None:
    """The member `stderr_bytes`, even of a line that is no usable reply."""
    found = _STDERR_BYTES.search(line)
    return int(found[1]) if found else None


def _parsed(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except ValueError:
        # A byte order mark is no fault. Nor is a lone surrogate, which a reason for refusing may well quote; no
        # report could hold one, so it is replaced.
        lenient = json.loads(line.decode("utf-8-sig"))
        return json.loads(json.dumps(lenient, ensure_ascii=False, allow_nan=False).encode(errors="replace"))


def _nests_beyond(value: Any, levels: int) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_beyond(member, levels - 1) for member in members)
