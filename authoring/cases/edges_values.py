"""The edges of texts, times, integers and digests, in every member that holds one."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import cycle

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds
from authoring.kit.blocks import ATTRIBUTES, PATHS
from authoring.kit.capsules import BACKFILL, BLOCK, DATA, PLAIN, acting, changed, reference, with_changes
from authoring.kit.members import COORDINATES, FULL, HOLDERS, WITNESS
from authoring.kit.texts import MALFORMED_TIMES, TEXTS, TIMES, ZONED_TIMES
from authoring.kit.values import any_integer, any_text, hex_value, slug
from authoring.kit.verify import Passing

_SOURCE_TIME, _IMPORT_TIME = "/provenance_mode/source_asserted_at", "/provenance_mode/imported_at"
_RETENTION = "/references/0/retention"
FREE_TEXT = (
    *("/action_id", "/operator", "/developer", "/epoch_id", "/effect/external_ref", "/disposition/authority"),
    *("/cross_party/correlator", "/provenance_mode/import_batch", "/model_attestation/model_id"),
    *(f"{_RETENTION}/declarant", "/references/0/log_coordinates/log_id"),
)
FREE_TEXT_OF_BLOCK = ("/span_name", "/resource/service.name", "/semconv/gen_ai.tool.name", "/com.example.note")
DIGESTS = (
    *("/effect/request_digest", "/effect/response_digest", "/disposition/reason_digest", "/references/0/digest"),
    *("/cross_party/initiator_ref", "/provenance_mode/source_ref/digest"),
)
INTEGERS = {"zero": 0, "31-bits": 2**31, "32-bits": 2**32, "largest": 2**53 - 1}


def texts() -> Iterator[Vector]:
    """The draft limits neither the characters nor the length of a text. The likely bug is a pattern or a limit."""
    for number, (name, (what, text)) in enumerate(TEXTS.items()):
        body = with_changes(FULL, dict.fromkeys(FREE_TEXT, text) | {DATA: {text: [text]}})
        yield from binds(Passing(f"binding/texts/{name}", "BASE-JCS-VALUES", f"Every free text is {what}.", body))
        block = with_changes(ATTRIBUTES, dict.fromkeys(FREE_TEXT_OF_BLOCK, text))
        body = changed(PLAIN, list(PATHS.values())[number % 2], block)
        shows = f"Every free text of the block is {what}."
        yield Passing(f"edges/block-texts/{name}", "OTEL-ACCEPT", shows, body, otel="accepted").vector()


def different_texts() -> Iterator[Vector]:
    """Each member keeps its own text. The likely bug is a sealer that tidies the members that it knows."""
    awkward = (TEXTS[name][1] for name in cycle(("padded", "scripts", "address", "backslashes", "controls")))
    body = with_changes(FULL, dict(zip(FREE_TEXT, awkward, strict=False)))
    body = changed(body, "/references/0/log_coordinates/inclusion_proof/leaf_index", COORDINATES["leaf_index"])
    shows = "The free texts have white space, several scripts, escapes and control characters."
    yield from binds(Passing("binding/texts/different", "BASE-JCS-VALUES", shows, body))


def drawn_values() -> Iterator[Vector]:
    """The fresh form of this one has characters from all of Unicode, and integers of every size."""
    data = {"texts": [any_text(str(n)) for n in range(20)], "integers": [any_integer(str(n)) for n in range(50)]}
    body = with_changes(FULL, {path: any_text(path) for path in FREE_TEXT} | {DATA: data})
    yield from binds(Passing("binding/texts/drawn", "BASE-JCS-VALUES", "Any text and any safe integer is kept.", body))


def valid_times() -> Iterator[Vector]:
    """Every RFC 3339 time is valid, whatever the date today. The likely bug is the range or syntax of a date type."""
    for name, time in (TIMES | ZONED_TIMES).items():
        if name in TIMES:
            body = PLAIN | {"timestamp": time}
            yield from binds(Passing(f"edges/times/timestamp-{name}", "BASE-VALID", f"timestamp is {time}.", body))
        body = with_changes(
            HOLDERS["references"], {f"{_RETENTION}/retained_until": time, f"{_RETENTION}/not_retained_after": time}
        )
        yield Passing(f"edges/times/retention-{name}", "BASE-RETENTION", f"Both bounds are {time}.", body).vector()
        # Whichever keeps the source's time before the import.
        path = _SOURCE_TIME if time < "2020" else _IMPORT_TIME
        body = changed(BACKFILL, path, time)
        yield Passing(f"edges/times/backfill-{name}", "BASE-BACKFILL", f"{path} is {time}.", body).vector()
    last_days = zip(range(1, 13), (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), strict=True)
    for month, day in last_days:
        first, last = f"2017-{month:02}-01T00:00:00Z", f"2017-{month:02}-{day}T{2 * month - 1:02}:59:59Z"
        body = with_changes(BACKFILL, {_SOURCE_TIME: first, _IMPORT_TIME: last, "/timestamp": last})
        shows = f"The times are on the first and last day of month {month}."
        yield Passing(f"edges/times/month-{month}", "BASE-BACKFILL", shows, body).vector()


def malformed_times() -> Iterator[Vector]:
    """A backfill's times are RFC 3339. The likely bug is a parser for all of ISO 8601, or a loose pattern."""
    twin = Passing("edges/times/sound", "BASE-BACKFILL", "Both times are RFC 3339.", HOLDERS["provenance_mode"])
    yield twin.vector()
    for name, time in MALFORMED_TIMES.items():
        for path in (_SOURCE_TIME, _IMPORT_TIME):
            vector_id = f"{slug(path.rpartition('/')[2])}-{name}"
            yield from twin.breaks_each("BASE-BACKFILL", ((vector_id, path, time),), checks=[1])


def times_compared() -> Iterator[Vector]:
    """The two times are compared as bytes. The likely bug is to compare parsed, rounded or reformatted times."""
    for name, source, imported in (
        ("a-nanosecond", "2019-05-06T07:08:09.000000001Z", "2019-05-06T07:08:09.000000002Z"),
        ("a-zone", "2019-05-06T07:08:09+02:00", "2019-05-06T07:08:09-02:00"),
        ("a-day", "2019-05-06T07:08:09Z", "2019-05-07T07:08:09Z"),
        ("order", "2019-05-06T07:08:10Z", "2019-05-06T07:08:09Z"),
    ):
        body = with_changes(BACKFILL, {_SOURCE_TIME: source, _IMPORT_TIME: imported})
        shows = f"The source's time {source} is not the import's {imported}, and check 9 asks no more."
        twin = Passing(f"edges/times/apart-by-{name}", "BASE-LAUNDERING", shows, body)
        yield twin.vector()
        yield twin.breaks(
            f"{twin.name}-laundered", "BASE-LAUNDERING", f"Both times are {source}.", _IMPORT_TIME, source
        )
    twin = Passing("edges/times/sealed-at-import", "BASE-LAUNDERING", "timestamp may equal imported_at.", BACKFILL)
    yield twin.vector()
    shows = "All three times are equal."
    yield twin.breaks("all-equal", "BASE-LAUNDERING", shows, _SOURCE_TIME, BACKFILL["timestamp"])


def integers() -> Iterator[Vector]:
    """An integer member takes every safe integer. The likely bugs are 32 bits, and 0 taken for missing."""
    body = HOLDERS["disposition"] | {"references": HOLDERS["references"]["references"], BLOCK: ATTRIBUTES}
    paths = (
        "/disposition/expiry_policy/ttl_seconds",
        "/references/0/log_coordinates/leaf_index",
        f"/{BLOCK}/semconv/gen_ai.usage.input_tokens",
        f"/{BLOCK}/semconv/gen_ai.request.max_tokens",
    )
    for name, integer in INTEGERS.items():
        shows, changes = f"Every integer member is {integer}.", dict.fromkeys(paths, integer)
        yield from binds(
            Passing(f"edges/values/{name}", "BASE-VALID", shows, with_changes(body, changes), otel="accepted")
        )


def digests() -> Iterator[Vector]:
    """Any 64 lower-case hex digits are a digest. The likely bug is to read them as a number, or to want a letter."""
    for name, value in (
        ("digits-only", "1234567890" * 6 + "1234"),
        ("letters-only", "abcdef" * 10 + "abcd"),
        ("leading-zeros", "0" * 63 + "1"),
        ("all-f", "f" * 64),
        ("of-an-empty-object", sha256(b"{}").hexdigest()),
    ):
        body = with_changes(FULL, {path: value for path in DIGESTS if "reason" not in path or "empty" not in name})
        yield Passing(f"edges/values/digests-{name}", "BASE-VALID", f"The digests are all {value}.", body).vector()
    good = hex_value("observed", 64)
    body = with_changes(acting("confirmed"), {"/effect/response_digest": good, "/effect/request_digest": good})
    twin = Passing("edges/values/confirmed", "BASE-CONFIRMED", "A response may have its request's digest.", body)
    yield twin.vector()
    for name, value in (
        ("one-upper-case", good[:30] + "F" + good[31:]),
        ("not-hex-first", "g" + good[1:]),
        ("newline-for-a-digit", good[:63] + "\n"),
        ("leading-space", f" {good}"),
        ("spaces-inside", f"{good[:4]}  {good[6:]}"),
        ("0x", f"0x{good[2:]}"),
        ("signed", f"+{good[1:]}"),
        ("underscore", f"{good[:9]}_{good[10:]}"),
        ("unicode-digit", good[:63] + "\u0663"),
        *((f"{digits}-digits", (good * 2)[:digits]) for digits in (32, 40, 62, 66, 128)),
    ):
        shows, path = f"The response_digest of a confirmed effect is malformed ({name}).", "/effect/response_digest"
        derived = {"effect_mode": "dispatched_unconfirmed"}
        yield twin.breaks(f"confirmed-{name}", "BASE-CONFIRMED", shows, path, value, checks=[1, 7], derived=derived)


def witnesses() -> Iterator[Vector]:
    """Only a well-formed reference with exactly that purpose witnesses a time. The likely bug is a looser search."""
    body = changed(BACKFILL, "/provenance_mode/time_rung", "witnessed") | {"references": [WITNESS], "epoch_id": "e-2"}
    twin = Passing("edges/values/witnessed", "BASE-WITNESSED", "The only reference corroborates the time.", body)
    yield twin.vector()
    purpose = WITNESS["citation_purpose"]
    for name, entry in (
        *((slug(other), WITNESS | {"citation_purpose": other}) for other in ("ran_under", "counterparty_inclusion")),
        ("purpose-in-upper-case", WITNESS | {"citation_purpose": purpose.upper()}),
        ("purpose-longer", WITNESS | {"citation_purpose": f"{purpose}_claimed"}),
        ("purpose-namespaced", WITNESS | {"citation_purpose": f"com.example.{purpose}"}),
        ("purpose-cut-short", WITNESS | {"citation_purpose": "corroborates"}),
        ("purpose-of-the-digest", reference("witness", purpose=purpose)),
        ("purpose-as-type", reference("witness", type=purpose)),
        ("coordinates-alone", reference("witness", log_coordinates=FULL["references"][0]["log_coordinates"])),
    ):
        shows, derived = f"The reference is no witness ({name}).", {"provenance_time_rung": "self_attested"}
        yield twin.breaks(
            f"witnessed-{name}", "BASE-WITNESSED", shows, "/references/0", entry, checks=[7], derived=derived
        )
    body = changed(body, "/provenance_mode/source_ref/citation_purpose", purpose)
    twin = Passing("edges/values/witnessed-twice", "BASE-WITNESSED", "source_ref may have further members.", body)
    yield twin.vector()
    shows = "The purpose is on source_ref, and no reference has it."
    yield twin.breaks("witnessed-by-the-source", "BASE-WITNESSED", shows, "/references", [], checks=[7])
