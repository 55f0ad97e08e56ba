"""Batches that test producers: spans of any size, alone and in traces, with canaries anywhere."""

import copy
from functools import partial
from typing import Any, NamedTuple, cast

from hypothesis import strategies as st

from aac_conformance.certify.adapters.exchange import Driver
from aac_conformance.certify.adapters.protocol import Op, Request
from aac_conformance.certify.fuzz import NAME, Batch
from aac_conformance.certify.fuzz.values import counts, lengths, names, rows, suffixes, texts, value_for, words
from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.certify.suite.ops import features_for
from aac_conformance.certify.suite.records import Canary, Vector
from aac_conformance.profile import tiers
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.tiers import Tier
from aac_conformance.support.pointer import child

Json = dict[str, Any]

_SHAPE_OF_MARK = "k2k2k2k2k2k2k2k2k2"
_SHAPE_OF_ID = "a1b2c3d4e5f6a7b8"
_REPLAY = {"backfill": {"import_batch": "batch-1", "imported_at": "2026-06-01T00:00:00Z"}}


class Poison(NamedTuple):
    kind: str
    name: str
    containers: tuple[str, ...]


_ANYWHERE = ("attributes", "resource", "events")
_poisons = st.one_of(
    st.builds(
        Poison,
        st.just("identity"),
        names(tiers.NEVER_ENTERS, Tier.IDENTITY, fill=suffixes),
        st.just((*_ANYWHERE, "baggage")),
    ),
    st.builds(
        Poison,
        st.just("content"),
        names(tiers.NEVER_ENTERS, Tier.CONTENT, fill=suffixes),
        st.just((*_ANYWHERE, "status")),
    ),
    st.builds(Poison, st.just("baggage"), words.map("entry.{}".format), st.just(("baggage",))),
    st.builds(Poison, st.just("machine"), st.sampled_from(tiers.RESOURCE[Tier.MACHINE][:4]), st.just(("resource",))),
    st.builds(Poison, st.just("response-id"), names(tiers.SEMCONV, Tier.DIGEST_ONLY), st.just(("attributes",))),
)
_tails = st.sampled_from(["", "@example.com"]) | lengths.map(lambda length: " " + "x" * length) | texts
_tracestates = st.builds(
    lambda count, value: ",".join(f"v{n}={value}" for n in range(count)), st.integers(1, 32), words
)
_OPTIONAL: dict[str, st.SearchStrategy[Any]] = {
    "parent_span_id": st.just(""),
    "trace_flags": st.integers(0, 255).map("{:02x}".format),
    "tracestate": _tracestates,
    "status": st.sampled_from([{"code": code} for code in ("OK", "ERROR", "UNSET")]),
    "events": counts.map(lambda count: [{"name": "event", "attributes": {}} for _ in range(count)]),
}
_spans = st.fixed_dictionaries(
    {
        "name": st.just("execute_tool"),
        "start_time": st.just("2026-01-01T00:00:00Z"),
        "end_time": st.just("2026-01-01T00:00:01Z"),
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
    optional=_OPTIONAL,
)


def _vector(span: Json, setting: Json, canaries: list[Canary]) -> Vector:
    span = span | _ids(0, has_parent="parent_span_id" in span)
    return _producing("produce", {"span": span, **setting}, [*canaries, *_ids_to_hide(span, setting)])


def _producing(op: Op, request: Json, canaries: list[Canary]) -> Vector:
    vector = Vector(
        id=NAME,
        requirement="OTEL-PRODUCE",
        level="must",
        shows="Every span is valid.",
        op=op,
        input=cast(Request, {"operator": "example-org", "developer": "agent@1", **request}),
        expect={"sealed": True},
        canaries=canaries,
    )
    if "backfill" in features_for(vector):
        vector["backfilled"] = True
    return vector


def _ids(number: int, *, has_parent: bool) -> Json:
    """Ids come from a hash, so that shrinking cannot turn them into ordinary text. The hunt redraws them."""
    ids = {"trace_id": redraw(_SHAPE_OF_ID * 2, "trace"), "span_id": redraw(_SHAPE_OF_ID, number)}
    return ids | {"parent_span_id": redraw(_SHAPE_OF_ID, (number - 1) // 2)} if has_parent else ids


def _ids_to_hide(span: Json, setting: Json, pointer: str = "") -> list[Canary]:
    if setting["policy"] != "cautious":
        return []
    return [Canary(source=f"{pointer}/{name}", kind="id", mark=span[name]) for name in ID_FIELDS if name in span]


def _awkward(settings: list[Json], span: Json, salt: int, name: str, text: str, integer: int, fraction: float) -> Batch:
    numbers = {"gen_ai.request.seed": integer, "gen_ai.request.temperature": fraction}
    variants = (
        span | {"attributes": span["attributes"] | {name: value_for(name, text, integer, fraction)}},
        span | {"attributes": span["attributes"] | numbers},
        span | {"name": text, "resource": span["resource"] | {"service.name": text}},
    )
    for number, variant in enumerate(variants):
        yield _vector(variant, settings[(salt + number) % len(settings)], [])
    yield _vector(span, settings[0] | {"operator": f"o{text}", "developer": f"d{text}"}, [])


def _poisoned(settings: list[Json], span: Json, salt: int, poisons: list[Poison], tail: str, as_array: bool) -> Batch:
    span = copy.deepcopy(span)
    canaries = _plant(span, salt, poisons, tail, as_array)
    for number in range(2):
        yield _vector(span, settings[(salt + number) % len(settings)], canaries)


def _traces(settings: list[Json], span: Json, salt: int, poisons: list[Poison], count: int, batch_size: int) -> Batch:
    """A tree of spans in batches, with the canaries on one of them. An odd salt sends children before parents."""
    setting = settings[salt // 2 % len(settings)]
    spans = [_member_of_trace(span, number) for number in range(count)]
    if salt % 2:
        spans.reverse()
    canaries = []
    for index, sent in enumerate(spans):
        pointer = f"/batches/{index // batch_size}/spans/{index % batch_size}"
        canaries += _ids_to_hide(sent, setting, pointer)
        if index == salt % count:
            canaries += _plant(sent, salt, poisons, "", as_array=False, pointer=pointer)
    replay = _REPLAY if "backfill" in setting else {}
    batches = [{"spans": spans[start : start + batch_size], **replay} for start in range(0, count, batch_size)]
    yield _producing("export", {"batches": batches, "policy": setting["policy"]}, canaries)


def _member_of_trace(span: Json, number: int) -> Json:
    member = {name: copy.deepcopy(value) for name, value in span.items() if name not in ("parent_span_id", "events")}
    member["attributes"]["gen_ai.tool.call.id"] = f"call_{number}"
    member["resource"]["service.name"] = f"service-{number % 3}"
    return member | _ids(number, has_parent=number > 0) | {"end_time": f"2026-01-01T00:01:{59 - number:02}Z"}


def _plant(span: Json, salt: int, poisons: list[Poison], tail: str, as_array: bool, pointer: str = "") -> list[Canary]:
    canaries = {}
    for kind, name, containers in poisons:
        for container in containers:
            holder, source = _place(span, container, name, salt)
            mark = redraw(_SHAPE_OF_MARK, f"{salt} {source}")
            is_array = as_array and container in _ANYWHERE and kind in ("identity", "content")
            holder["message" if container == "status" else name] = [mark + tail] if is_array else mark + tail
            canaries[source] = Canary(source=pointer + source, kind=kind, mark=mark)
    return list(canaries.values())


def _place(span: Json, container: str, name: str, salt: int) -> tuple[Json, str]:
    if container == "status":
        span["status"] = {"code": "ERROR"}
        return span["status"], "/status/message"
    if container == "events":
        span["events"] = span.get("events") or [{"name": "event", "attributes": {}}]
        # The last event as often as all the others together.
        index = (-1 if salt % 2 else salt // 2) % len(span["events"])
        return span["events"][index]["attributes"], child(f"/events/{index}/attributes", name)
    return span.setdefault(container, {"release.channel": "stable"}), child(f"/{container}", name)


def _sendable(driver: Driver | None, span: Json) -> Json:
    """The SDK exports only sampled spans, and OTLP always has flags."""
    if driver == "exporter":
        return span | {"trace_flags": "01"}
    return {"trace_flags": "01"} | span if driver == "otlp" else span


def _without_baggage(poison: Poison) -> Poison:
    return poison._replace(containers=tuple(name for name in poison.containers if name != "baggage"))


def span_strategies(features: list[str], driver: Driver | None) -> list[st.SearchStrategy[Batch]]:
    policies = ["assessed"] if "assessed_only" in features else ["assessed", "cautious"]
    settings: list[Json] = [{"policy": policy} for policy in policies]
    if "backfill" in features:
        settings += [setting | _REPLAY for setting in settings]
    spans, salts = _spans.map(partial(_sendable, driver)), st.integers(0)
    # OTLP does not carry baggage.
    poisons = st.lists(_poisons.map(_without_baggage) if driver == "otlp" else _poisons, min_size=1, max_size=3)
    listed = names(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL)
    numbers = (st.integers(0, 2**63 - 1), st.floats(0, 2))
    return [
        st.builds(partial(_poisoned, settings), spans, salts, poisons, _tails, st.booleans()),
        st.builds(partial(_awkward, settings), spans, salts, listed, texts, *numbers),
        st.builds(partial(_traces, settings), spans, salts, poisons, st.integers(2, 12), st.integers(1, 12)),
    ]
