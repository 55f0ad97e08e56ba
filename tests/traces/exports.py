"""Small exports, and the shortest way to read them."""

import json

from aac_conformance.traces import Gap, Span, records_in

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


def span_id(number):
    return f"{number:016x}"


def pairs(attributes):
    return [{"key": name, "value": {"stringValue": value}} for name, value in attributes.items()]


def span(number=1, **members):
    return {"traceId": TRACE, "spanId": span_id(number), "name": "chat", **members}


def request(*spans):
    resource = {"attributes": pairs({"service.name": "desk"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"scope": {"name": "lib"}, "spans": spans}]}]}


def json_lines(*documents):
    """A document that is given as text is written as it is."""
    return "".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in documents)


def length_prefixed(messages):
    return b"".join(len(message).to_bytes(4, "big") + message for message in messages)


def write(folder, content, name="export"):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


def read(folder, content):
    return list(records_in([write(folder, content)]))


def outline(records):
    """Each span as its number and line, and each gap as its line."""
    return [
        ("gap", one.line) if isinstance(one, Gap) else (int(one.span_id, 16), one.line)
        for one in records
        if isinstance(one, Span | Gap)
    ]
