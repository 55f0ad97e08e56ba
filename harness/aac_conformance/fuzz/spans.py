"""Batches that test producers: spans of any size, with canaries anywhere."""

import copy
from functools import partial
from typing import Any, NamedTuple

from hypothesis import strategies as st

from aac_conformance.fuzz import NAME, Batch
from aac_conformance.fuzz.values import counts, lengths, names, rows, suffixes, texts, value_for, words
from aac_conformance.profile import tiers
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.tiers import Tier
from aac_conformance.suite.fresh import redraw
from aac_conformance.suite.records import Vector
from aac_conformance.support.pointer import child

Json = dict[str, Any]

_SHAPE_OF_MARK = "k2k2k2k2k2k2k2k2k2"
_SHAPE_OF_ID = "a1b2c3d4e5f6a7b8"
# The hunt redraws these for each case.
_IDS = {name: redraw(_SHAPE_OF_ID * (2 if name == "trace_id" else 1), name) for name in ID_FIELDS}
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


def _vector(span: Json, setting: Json, canaries: list[Json]) -> Vector:
    """Ids and marks come from a hash, so that shrinking cannot turn them into ordinary text."""
    ids = dict(_IDS)
    if "parent_span_id" not in span:
        del ids["parent_span_id"]
    if setting["policy"] == "cautious":
        canaries = [*canaries, *({"source": f"/{name}", "kind": "id", "mark": value} for name, value in ids.items())]
    return {
        "id": NAME,
        "requirement": "OTEL-PRODUCE",
        "level": "must",
        "shows": "The span is valid.",
        **({"backfilled": True} if "backfill" in setting else {}),
        "op": "produce",
        "input": {"span": span | ids, "operator": "example-org", "developer": "agent@1", **setting},
        "expect": {"sealed": True},
        "canaries": canaries,
    }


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
    span, canaries = copy.deepcopy(span), {}
    for kind, name, containers in poisons:
        for container in containers:
            holder, source = _place(span, container, name, salt)
            mark = redraw(_SHAPE_OF_MARK, f"{salt} {source}")
            is_array = as_array and container in _ANYWHERE and kind in ("identity", "content")
            holder["message" if container == "status" else name] = [mark + tail] if is_array else mark + tail
            canaries[source] = {"source": source, "kind": kind, "mark": mark}
    for number in range(2):
        yield _vector(span, settings[(salt + number) % len(settings)], list(canaries.values()))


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


def strategies(features: list[str]) -> list[st.SearchStrategy[Batch]]:
    policies = ["assessed"] if "assessed_only" in features else ["assessed", "cautious"]
    settings: list[Json] = [{"policy": policy} for policy in policies]
    settings += [setting | _REPLAY for setting in settings if "backfill" in features]
    salts, listed = st.integers(0), names(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL)
    return [
        st.builds(
            partial(_poisoned, settings),
            _spans,
            salts,
            st.lists(_poisons, min_size=1, max_size=3),
            _tails,
            st.booleans(),
        ),
        st.builds(
            partial(_awkward, settings), _spans, salts, listed, texts, st.integers(0, 2**63 - 1), st.floats(0, 2)
        ),
    ]
