"""Compact JSON in ASCII, which no reader's locale or idea of a line break can damage."""

import json

import orjson


def ascii_json(value: object) -> bytes:
    # orjson is five times as fast, but escapes nothing beyond ASCII and has no integers beyond 64 bits.
    try:
        if (encoded := orjson.dumps(value)).isascii():
            return encoded
    except TypeError:
        pass
    return json.dumps(value, separators=(",", ":")).encode()
