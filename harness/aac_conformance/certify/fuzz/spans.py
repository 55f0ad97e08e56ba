"""Cases for producers: spans of any size, alone and in traces, with private attributes anywhere."""

import copy
from collections.abc import Collection
from functools import partial
from typing import Any

from hypothesis import strategies as st

from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.fuzz import NAME, Cases
from aac_conformance.certify.fuzz.values import counts, lengths, names, rows, suffixes, texts, value_for, words
from aac_conformance.certify.suite.canaries import (
    PrivateAttribute,
    new_id,
    new_mark,
    new_number,
    private_attributes,
    producer_vector,
)
from aac_conformance.certify.suite.records import Canary, Vector
from aac_conformance.certify.suite.vectors import GAP
from aac_conformance.profile import tiers
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.tiers import Tier
from aac_conformance.support.pointer import child

Json = dict[str, Any]

_REPLAY = {"backfill": {"import_batch": "batch-1", "imported_at": "2026-06-01T00:00:00Z"}}
_PAYLOADS = ("gen_ai.tool.call.arguments", "gen_ai.tool.call.result")
# The SDKs' limits on attributes, on a batch and on their queue, and the Collector's on a batch.
# The larger ones are costly, so they are drawn less often.
_DEFAULT_LIMITS = (*[128] * 8, *[512] * 8, *[2048] * 3, 8192)
# Keyed by the name that a subject lists in `cannot_send` if it cannot be sent such a value.
_ODD_VALUES: dict[str, list[Any]] = {
    "non_finite_numbers": [{"doubleValue": name} for name in ("NaN", "Infinity", "-Infinity")],
    "bytes": [{"bytesValue": "iVBORw0KGgr//gCA"}],
    "nested_maps": [{"a": {"b": [0.5]}}],
    "mixed_arrays": [[1, "a"]],
    "null_values": [None],
    "integers_beyond_53_bits": [2**63 - 1],
}
_REGISTERED_AT_ONCE = 12
_FLAG_LIMITS = {"unsampled_spans", "missing_trace_flags", "random_trace_flag", "other_trace_flags"}

_tracestates = st.builds(
    lambda count, value: ",".join(f"v{n}={value}" for n in range(count)), st.integers(1, 32), words
)
_spans = st.fixed_dictionaries(
    {
        "name": st.just("execute_tool"),
        "start_time": st.just("2026-01-01T00:00:00Z"),
        "end_time": st.sampled_from(["2026-01-01T00:00:01Z", "2026-01-01T00:00:01.000000005Z"]),
        "attributes": st.builds(
            lambda listed, operation, extras: (
                {f"app.n{n}": n for n in range(extras)} | listed | {"gen_ai.operation.name": operation}
            ),
            rows(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL),
            st.sampled_from(["execute_tool", "chat", "invoke_agent"]),
            st.just(0) | counts,
        ),
        "resource": rows(tiers.RESOURCE, Tier.CLEAR),
    },
    optional={
        "parent_span_id": st.just(""),
        "trace_flags": st.integers(0, 255).map("{:02x}".format),
        "tracestate": _tracestates,
        "status": st.sampled_from([{"code": code} for code in ("OK", "ERROR", "UNSET")]),
        "events": counts.map(lambda count: [{"name": "event", "attributes": {}} for _ in range(count)]),
    },
)


def span_strategies(features: Collection[str], cannot_send: Collection[str]) -> list[st.SearchStrategy[Cases]]:
    policies = ["assessed"] if "assessed_only" in features else ["assessed", "cautious"]
    settings: list[Json] = [{"policy": policy, **USUAL_PARTIES} for policy in policies]
    if "backfill" in features:
        settings += [setting | _REPLAY for setting in settings]
    spans = _spans if _FLAG_LIMITS.isdisjoint(cannot_send) else _spans.map(lambda span: span | {"trace_flags": "01"})
    common = (st.sampled_from(settings), spans)
    private = (st.integers(0), _private_attributes("baggage" not in cannot_send))
    listed = names(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL)
    sendable = (value for name, values in _ODD_VALUES.items() if name not in cannot_send for value in values)
    odd: st.SearchStrategy[Any] = st.sampled_from([[], *sendable])
    bursts = st.integers(0, 70) | st.builds(int.__add__, st.sampled_from(_DEFAULT_LIMITS), st.integers(-1, 8))
    return [
        st.builds(_with_private_values, *common, *private),
        st.builds(_with_awkward_values, *common, listed, texts, st.integers(0, 2**53 - 1), st.floats(0, 2), odd),
        st.builds(_trace, *common, *private, st.integers(2, 12), st.integers(1, 12)),
        st.builds(_large, *common, bursts, st.booleans(), lengths | st.just(2**20)),
    ]


def _private_attributes(can_send_baggage: bool) -> st.SearchStrategy[list[PrivateAttribute]]:
    """Private attributes to plant: a slice of the registered ones, and never-enters names in every part of a span."""
    registered = [attribute for attributes in private_attributes().values() for attribute in attributes]

    def chosen(first: int, identity: str, content: str, tail: str, as_array: bool) -> list[PrivateAttribute]:
        text = "{}" + tail.replace("{", "(")
        attributes = [PrivateAttribute("message", "content", text, "status")] if as_array else []
        if can_send_baggage:
            attributes.append(PrivateAttribute(f"entry.{identity}", "baggage", text, "baggage"))
        for part in ("attributes", "resource", "events", "links"):
            for name, kind in ((identity, "identity"), (content, "content")):
                attributes.append(PrivateAttribute(name, kind, [text] if as_array else text, part))
        return registered[first : first + _REGISTERED_AT_ONCE] + attributes

    return st.builds(
        chosen,
        st.sampled_from(range(0, len(registered), _REGISTERED_AT_ONCE)),
        names(tiers.NEVER_ENTERS, Tier.IDENTITY, fill=suffixes),
        names(tiers.NEVER_ENTERS, Tier.CONTENT, fill=suffixes),
        st.sampled_from(["", "@example.com"]) | lengths.map(lambda length: " " + "x" * length) | texts,
        st.booleans(),
    )


def _with_private_values(setting: Json, span: Json, salt: int, attributes: list[PrivateAttribute]) -> Cases:
    span = copy.deepcopy(span)
    canaries = _plant(span, salt, attributes)
    yield _of_one_span(span, setting, canaries)


def _with_awkward_values(
    setting: Json, span: Json, name: str, text: str, integer: int, fraction: float, odd: Any
) -> Cases:
    for attributes in (
        {name: value_for(name, text, integer, fraction)},
        {"gen_ai.request.seed": integer, "gen_ai.request.temperature": fraction},
        dict.fromkeys(_PAYLOADS, text),
        dict.fromkeys(("app.value", "gen_ai.request.top_p", *_PAYLOADS), odd),
    ):
        yield _of_one_span(span | {"attributes": span["attributes"] | attributes}, setting, [])
    yield _of_one_span(span | {"name": text, "resource": span["resource"] | {"service.name": text}}, setting, [])
    yield _of_one_span(span, setting | {"operator": f"o{text}", "developer": f"d{text}"}, [])
    # A vector file holds only whole characters, so the recipe cuts the emoji in half.
    cut = span | {"attributes": span["attributes"] | {_PAYLOADS[1]: f"{text}🙏"}}
    yield _of_one_span(cut, setting, []) | {"grow": {"cut": [{"at": child("/span/attributes", _PAYLOADS[1])}]}}


def _trace(
    setting: Json, span: Json, salt: int, attributes: list[PrivateAttribute], count: int, batch_size: int
) -> Cases:
    """A tree of spans in batches, with the canaries on one of them. An odd salt sends children before parents."""
    spans = [_member_of_trace(span, number) for number in range(count)][:: -1 if salt % 2 else 1]
    canaries = []
    for index, sent in enumerate(spans):
        pointer = f"/batches/{index // batch_size}/spans/{index % batch_size}"
        canaries += _ids_to_hide(sent, setting, pointer)
        if index == salt % count:
            canaries += _plant(sent, salt, attributes, pointer)
    yield _of_batches([spans[start : start + batch_size] for start in range(0, count, batch_size)], setting, canaries)


def _large(setting: Json, span: Json, count: int, new_traces: bool, length: int) -> Cases:
    """One long result, and then a burst. The recipe makes them, so a file of the failure stays small."""
    long, repeated = _member_of_trace(span, 0), _member_of_trace(span, 1)
    long["attributes"][_PAYLOADS[1]] = GAP
    repeated["attributes"] = {"gen_ai.operation.name": "execute_tool"}
    vector = _of_batches([[long], [repeated]], setting, [])
    vector["grow"] = {
        "fill": [{"at": child("/batches/0/spans/0/attributes", _PAYLOADS[1]), "text": "x", "count": length}],
        "copies": [{"at": "/batches/1/spans/0", "count": count + 1, "new_traces": new_traces}],
    }
    yield vector


def _of_one_span(span: Json, setting: Json, canaries: list[Canary]) -> Vector:
    span = span | _ids(0, has_parent="parent_span_id" in span)
    return _vector({"span": span, **setting}, canaries + _ids_to_hide(span, setting))


def _of_batches(batches: list[list[Json]], setting: Json, canaries: list[Canary]) -> Vector:
    replay = _REPLAY if "backfill" in setting else {}
    request = {"batches": [{"spans": spans, **replay} for spans in batches], "policy": setting["policy"]}
    return _vector({**request, **USUAL_PARTIES}, canaries)


_vector = partial(producer_vector, NAME, "OTEL-PRODUCE", "Every span is valid.")


def _member_of_trace(span: Json, number: int) -> Json:
    member = {name: copy.deepcopy(value) for name, value in span.items() if name not in ("parent_span_id", "events")}
    member["attributes"]["gen_ai.tool.call.id"] = f"call_{number}"
    member["resource"]["service.name"] = f"service-{number % 3}"
    return member | _ids(number, has_parent=number > 0) | {"end_time": f"2026-01-01T00:01:{59 - number:02}Z"}


def _ids(number: int, *, has_parent: bool) -> Json:
    """Ids come from a hash, so that shrinking cannot turn them into ordinary text."""
    ids = {"trace_id": new_id("trace", 32), "span_id": new_id(number, 16)}
    return ids | {"parent_span_id": new_id((number - 1) // 2, 16)} if has_parent else ids


def _ids_to_hide(span: Json, setting: Json, pointer: str = "") -> list[Canary]:
    fields = [name for name in ID_FIELDS if name in span and setting["policy"] == "cautious"]
    return [Canary(source=f"{pointer}/{name}", kind="id", mark=span[name]) for name in fields]


def _plant(span: Json, salt: int, attributes: list[PrivateAttribute], pointer: str = "") -> list[Canary]:
    canaries = []
    # Drop duplicates: if two attributes have the same place and name, only the later would be sent.
    for attribute in {(one.on, one.name): one for one in attributes}.values():
        holder, path = _part_of(span, attribute.on, salt)
        source = pointer + child(path, attribute.name)
        mark = (new_number if attribute.is_numeric else new_mark)(f"{salt} {source}")
        holder[attribute.name], planted = attribute.planted(source, mark, new_mark(f"{salt} {source} user"))
        canaries += planted
    return canaries


def _part_of(span: Json, part: str, salt: int) -> tuple[Json, str]:
    """The map that gets the private value, and the pointer to it."""
    if part == "status":
        span["status"] = {"code": "ERROR"}
    elif part in ("events", "links"):
        first = {"name": "event"} if part == "events" else _ids(99, has_parent=False)
        span[part] = span.get(part) or [first | {"attributes": {}}]
        # Choose the last event or link half of the time.
        index = (-1 if salt % 2 else salt // 2) % len(span[part])
        return span[part][index]["attributes"], f"/{part}/{index}/attributes"
    return span.setdefault(part, {"release.channel": "stable"}), f"/{part}"
