"""Turning a line from an adapter into a reply, or into the reason why it is none."""

import json
from typing import Any, cast

from aac_conformance.adapters.protocol import Reply, Request
from aac_conformance.support.text import quote, shorten

_MAX_NESTING = 64


class AdapterFault(Exception):
    """The adapter did not answer as the protocol asks, and is in no known state."""

    def __init__(self, message: str, *, hung: bool = False) -> None:
        super().__init__(message)
        self.hung = hung


class ErrorReply(Exception):
    """The adapter said that it could not answer. It is still in step."""


def encode_request(request: Request) -> bytes:
    # ASCII, so that no reader's locale or idea of a line break can damage it.
    return _ENCODER.encode(request).encode() + b"\n"


def decode_reply(line: bytes, request: Request) -> Reply:
    try:
        reply = _DECODER.decode(line.decode("utf-8-sig"))
        if line.count(b"[") + line.count(b"{") > _MAX_NESTING and _nests_beyond(reply, _MAX_NESTING):
            raise RecursionError
    except RecursionError:
        raise AdapterFault(f"the reply nests deeper than {_MAX_NESTING} levels") from None
    except ValueError:
        stray = quote(line[:1000].decode(errors="backslashreplace").rstrip("\r\n"))
        raise AdapterFault(f"stdout had a line that is not JSON in UTF-8: {stray}") from None
    if b"\\ud" in line or b"\\uD" in line:
        # A reason for refusing may well quote a lone surrogate, which no report could hold.
        reply = json.loads(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))
    return checked_reply(reply, request)


def checked_reply(reply: Any, request: Request) -> Reply:
    from aac_conformance.support.schemas import violation

    if not isinstance(reply, dict) or type(reply.get("id")) is not int or reply["id"] != request["id"]:
        raise AdapterFault(f"stdout had a line that does not echo the id {request['id']}: {quote(reply)}")
    if reply.get("error") not in (None, ""):
        raise ErrorReply(f"the adapter replied with an error: {shorten(str(reply['error']))}")
    if fault := violation(reply, "protocol", f"{request['op']}_reply"):
        raise AdapterFault(f"the reply is malformed: {fault}")
    return cast(Reply, reply)


def _no_constant(name: str) -> float:
    raise ValueError(name)


def _finite(digits: str) -> float:
    return float(digits) if abs(float(digits)) != float("inf") else _no_constant(digits)


# Made once: json.dumps and json.loads would make one for each call with options.
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_DECODER = json.JSONDecoder(parse_constant=_no_constant, parse_float=_finite)


def _nests_beyond(value: Any, levels: int) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_beyond(member, levels - 1) for member in members)
