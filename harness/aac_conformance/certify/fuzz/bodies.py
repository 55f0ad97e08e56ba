"""Strategies for valid Capsule bodies and blocks, and the ways of sealing and corrupting them."""

import copy
import json
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

import rfc8785
from hypothesis import strategies as st

from aac_conformance.certify.fuzz.values import characters, counts, hex_digits, rows, scalars, words
from aac_conformance.producer.block import SEMCONV_SOURCE
from aac_conformance.profile import BASE_DRAFT, tiers
from aac_conformance.profile.assurance import derive
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.class1 import CITATION_PURPOSES, REGISTRIES
from aac_conformance.profile.tiers import Tier
from aac_conformance.support.pointer import leaves, resolve, steps_of

Json = dict[str, Any]
Corruption = Callable[[Any], Any]

REMOVED = object()

_DIGEST = "5d" * 32
_times = st.datetimes().map(lambda time: f"{time.replace(year=1972 + time.year % 32 * 4).isoformat()}Z")


def _registered(block: str, name: str) -> st.SearchStrategy[str]:
    return st.sampled_from([*REGISTRIES[block][name], "something_new"])


def _effect(status: str, kind: str, grade: str) -> Json:
    digest = {"response_digest": _DIGEST} if status == "confirmed" else {}
    return {"status": status, "type": kind, **digest, **({} if status == "planned" else {"effect_attestation": grade})}


def _reference(number: int) -> Json:
    return {"type": "com.example.record", "digest_alg": "SHA-256", "digest": f"{number + 1:064x}"}


def _body(optional: Json) -> Json:
    body = {
        "spec_version": BASE_DRAFT,
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": "act-1",
        "action_type": "fyi",
        "operator": "example-org",
        "developer": "agent@1",
        "timestamp": "2026-01-01T00:00:00Z",
        **{name: block for name, block in optional.items() if block},
    }
    derived = derive(body)
    return body | {"assurance": {name: derived[name] for name in ("attestation_mode", "effect_mode", "ledger_mode")}}


_OPTIONAL: dict[str, st.SearchStrategy[Any]] = {
    "effect": st.builds(
        _effect,
        st.sampled_from(["planned", "dispatched", "confirmed", "failed", "reverted"]),
        _registered("effect", "type"),
        _registered("effect", "effect_attestation"),
    ),
    "disposition": st.fixed_dictionaries(
        {
            "decision": _registered("disposition", "decision"),
            "approver": st.sampled_from(["policy", "human", "counterparty"]),
            "human_disposed": st.just(False),
            "verdict_class": _registered("disposition", "verdict_class"),
        }
    ),
    "references": st.builds(
        lambda count, purpose: [*map(_reference, range(count)), _reference(count) | {"citation_purpose": purpose}],
        st.integers(0, 20),
        st.sampled_from(CITATION_PURPOSES),
    ),
    "provenance_mode": st.fixed_dictionaries(
        {
            "mode": st.just("backfilled"),
            "source_ref": st.just(_reference(0)),
            "source_asserted_at": _times,
            "import_batch": words,
            "imported_at": st.just("2026-06-01T00:00:00Z"),
        },
        optional={"time_rung": st.sampled_from(["self_attested", "witnessed"])},
    ),
    "chain": st.fixed_dictionaries(
        {"parent_capsule_id": st.just(_DIGEST), "relation": _registered("chain", "relation")}
    ),
    "timestamp": _times,
}
PLAIN = _body({})
bodies = st.fixed_dictionaries({name: st.none() | block for name, block in _OPTIONAL.items()}).map(_body)
mostly_plain_bodies = st.just(PLAIN) | bodies

_HEX_FIELDS = {
    "parent_span_id": hex_digits(16),
    "trace_flags": st.integers(0, 255).map("{:02x}".format),
    "tracestate_digest": hex_digits(64),
}
hex_fields = st.fixed_dictionaries({"trace_id": hex_digits(32), "span_id": hex_digits(16)}, optional=_HEX_FIELDS)
blocks = st.builds(
    lambda fields, resource, semconv, extras: {
        **fields,
        **({"resource": resource} if resource else {}),
        **({"semconv": {"source": SEMCONV_SOURCE, **semconv}} if semconv else {}),
        **{f"com.example.m{index}": index for index in range(extras)},
    },
    hex_fields,
    rows(tiers.RESOURCE, Tier.CLEAR),
    rows(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL),
    st.just(0) | counts,
)


def _text_edit(place: int, removed: int, added: str) -> Corruption:
    def edit(old: Any) -> Any:
        if not isinstance(old, str):
            return added
        start = place % (len(old) + 1)
        return old[:start] + added + old[start + removed :]

    return edit


text_edits = st.builds(
    _text_edit, st.integers(0, 64), st.integers(0, 1), st.sampled_from(["A", "F", "g", " ", ""]) | characters
)
corruptions = text_edits | (st.sampled_from([REMOVED, [], {}]) | scalars).map(lambda new: lambda old: new)


def corrupted(value: Json, corrupt: Corruption) -> Iterator[Json]:
    """A copy for each member, with that one corrupted. Of a long array, only the last item is taken."""
    paths = {path.rsplit("/", cut)[0] for path, _ in leaves(value) for cut in (0, 1)}
    last = f"/references/{len(value.get('references', ())) - 1}"
    for path in sorted(
        path for path in paths if path and (path.startswith(last) or not path.startswith("/references/"))
    ):
        variant = copy.deepcopy(value)
        holder, key = resolve(variant, path.rpartition("/")[0]), steps_of(path)[-1]
        step = int(key) if isinstance(holder, list) else key
        holder[step] = corrupt(holder[step])
        if holder[step] is REMOVED:
            del holder[step]
        yield variant


def at_either_path(body: Json, block: Json) -> tuple[Json, Json]:
    return body | {BLOCK_NAME: block}, body | {"model_attestation": {"compute_attestation": {BLOCK_NAME: block}}}


def id_of(body: Json) -> str:
    """The id, computed with rfc8785 to be independent of the reference.

    For a body that has no canonical form, returns the id that a lax implementation would compute.
    """
    try:
        return sha256(rfc8785.dumps(body)).hexdigest()
    except rfc8785.CanonicalizationError:
        return sha256(json.dumps(body, sort_keys=True, ensure_ascii=False, separators=(",", ":")).encode()).hexdigest()


def text_of(value: Json, escaped: bool = False) -> str:
    return json.dumps(value, ensure_ascii=escaped, separators=(",", ":"))


def sealed(body: Json, escaped: bool = False) -> str:
    return text_of(body | {"capsule_id": id_of(body)}, escaped)
