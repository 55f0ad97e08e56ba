"""Large Capsules, long lists, and the bytes of an id."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds
from authoring.kit.capsules import ABSENT, BACKFILL, DATA, PLAIN, Body, chained, changed, sealed, tampered
from authoring.kit.members import CITATION, CONSTRAINT, COORDINATES, WITNESS
from authoring.kit.values import hex_value
from authoring.kit.verify import Passing

_PARENT = hex_value("earlier capsule", 64)
# Each way to break one entry of `references`: the requirement, a path in the entry, and the value to put there.
BROKEN_ENTRIES: dict[str, tuple[str, str, Any]] = {
    "no-object": ("BASE-REFERENCE", "", "sha256"),
    "no-type": ("BASE-REFERENCE", "/type", ABSENT),
    "no-proof": ("BASE-REFERENCE", "/log_coordinates", changed(COORDINATES, "/inclusion_proof", ABSENT)),
    "no-bound": ("BASE-RETENTION", "/retention", {"declarant": "archive.example"}),
    "no-declarant": ("BASE-RETENTION", "/retention", {"not_retained_after": "2033-01-31T12:00:00Z"}),
    "parent": ("BASE-REFERENCE-PARENT", "/digest", _PARENT),
}
BUFFER_SIZES = (*(2**power for power in range(6, 17)), 2000, 4000, 8000, 10_000)
# The length of the list, and the entry that matters.
POSITIONS = {"only": (1, 0), "first": (3, 0), "middle": (3, 1), "last": (3, 2), "of-many": (280, 140)}


def large_capsules() -> Iterator[Vector]:
    """The drafts set no limit of size. The likely bugs are a buffer, and a character split between two reads."""
    # Nine bytes, so that a multi-byte character lies across every power of two.
    text = "\u00e9\u65e5\U0001f600" * 8000
    for name, what, value in (
        ("text", "A text of 72,000 bytes", [f'{text}"\n<', "end"]),
        ("list", "A list of 70,000 items", [*[0] * 70_000, "end"]),
        (
            "object",
            "An object of 11,000 members",
            [{f"{number:x}": 0 for number in range(11_000)}, "end"],
        ),
        ("many-texts", "A Capsule of 300 kB", [*["0123456789" * 100] * 300, "end"]),
    ):
        twin = Passing(
            f"binding/sizes/{name}", "BASE-ID-SCOPE", f"{what} is hashed whole.", PLAIN | {"org.example.data": value}
        )
        yield from binds(twin, path="/org.example.data")
    path = f"/org.example.data/{len(value) - 1}"
    yield twin.fails(
        "changed-at-the-end", "BASE-ID", "The last item was changed.", tampered(twin.sealed, path, "END"), path=path
    )
    shows = "A Capsule of more than 1 MiB may be refused, but accepting it is preferred."
    yield Passing("binding/sizes/mebibyte", "BASE-SIZE", shows, changed(PLAIN, DATA, "x" * 2**20)).vector()


def characters_across_buffers() -> Iterator[Vector]:
    """A character stays whole. The likely bug is to decode, encode or hash a text one buffer at a time."""
    # This member comes first in the text and in the canonical form, so a place in it is the same in both.
    key = "ac.example.text"
    opening = len(f'{{"{key}":"')
    # How long an emoji is, how much of it is before the buffer's end, and the largest buffer.
    for name, units, width, before_the_end, largest in (
        ("bytes", "bytes", 4, 1, 2**16),
        ("utf-16", "UTF-16 code units", 2, 1, 2**14),
        ("escaped", "bytes, between its two escapes", 12, 6, 2**13),
    ):
        text, length = "", 0
        # A buffer may start where the Capsule does, or where the string does.
        for end in sorted(size - start for size in BUFFER_SIZES if size <= largest for start in (opening, 0)):
            gap = end - before_the_end - length
            text, length = f"{text}{'x' * gap}\U0001f600", length + gap + width
        shows = f"An emoji lies across the end of each common size of buffer, counted in {units}."
        twin = Passing(f"binding/buffers/{name}", "BASE-JCS-VALUES", shows, {key: text} | PLAIN)
        written = twin.sealed.text.replace("\U0001f600", "\\ud83d\\ude00") if name == "escaped" else twin.sealed.text
        yield from binds(twin, twin.sealed._replace(text=written), path=f"/{key}")


def every_reference() -> Iterator[Vector]:
    """Each entry is checked. The likely bug is a loop that stops early, or that keeps only its last answer."""
    for position, (length, index) in POSITIONS.items():
        body = chained(_PARENT) | {"references": _references(length)}
        twin = Passing(
            f"edges/lists/{position}",
            "BASE-REFERENCE",
            f"All {length} references are sound.",
            changed(body, f"/references/{index}", CITATION),
        )
        yield from binds(twin)
        for name, (requirement, path, value) in BROKEN_ENTRIES.items():
            shows = f"Reference {index + 1} of {length} is broken ({name})."
            yield twin.breaks(f"{position}-{name}", requirement, shows, f"/references/{index}{path}", value, checks=[1])
        body = changed(BACKFILL, "/provenance_mode/time_rung", "witnessed") | {"references": _references(length)}
        shows = f"Reference {index + 1} of {length} corroborates the time."
        yield Passing(
            f"edges/lists/{position}-witness", "BASE-WITNESSED", shows, changed(body, f"/references/{index}", WITNESS)
        ).vector()


def the_parent_under_any_purpose() -> Iterator[Vector]:
    """No purpose excuses citing the parent. The likely bug is to compare whole entries, or only some of them."""
    body = chained(_PARENT) | {"references": _references(1)}
    twin = Passing("edges/lists/beside-the-parent", "BASE-REFERENCE-PARENT", "The reference is not the parent.", body)
    yield twin.vector()
    entry = body["references"][0]
    for name, members in {
        "corroborating": {"citation_purpose": "corroborates_source_time"},
        "acted-on": {"citation_purpose": "acted_on"},
        "unregistered": {"citation_purpose": "com.example.see_also"},
        "located": {"com.example.locator": "https://example.com/7"},
    }.items():
        shows, repeat = f"A reference repeats the chain parent ({name}).", entry | {"digest": _PARENT} | members
        yield twin.breaks(f"parent-{name}", "BASE-REFERENCE-PARENT", shows, "/references/0", repeat, checks=[1])
    for name, path, value in (
        ("like-the-parent", "/references/0/digest", _PARENT[:-1] + "0"),
        ("parent-as-locator", "/references/0/com.example.locator", _PARENT),
        ("cited-twice", "/references", [entry, entry | {"citation_purpose": "acted_on"}, entry]),
        ("many-constraints", "/constraints", [CONSTRAINT | {"id": f"com.example.rule_{n}"} for n in range(130)]),
        *(
            (f"constraint-{name}", "/constraints", [CONSTRAINT | {"result": result, "blocking": False}])
            for name, result in (("failed", "fail"), ("not-applicable", "n/a"))
        ),
    ):
        yield twin.allows(name, "BASE-VALID", f"{path} breaks none of the nine checks ({name}).", path, value)


def bytes_of_the_id() -> Iterator[Vector]:
    """All 64 digits are written and compared. The likely bugs are a big integer, and a comparison of a part."""
    tests: dict[str, Callable[[str], bool]] = {
        "leading-zero-byte": lambda digits: digits.startswith("00"),
        "trailing-zero-byte": lambda digits: digits.endswith("00"),
    }
    for name, holds in tests.items():
        bodies = (PLAIN | {"epoch_id": f"epoch-{number}"} for number in count())
        body = next(body for body in bodies if holds(sealed(body).capsule_id))
        twin = Passing(f"binding/sizes/id-with-{name}", "BASE-ID", f"The id has a {name.replace('-', ' ')}.", body)
        yield from binds(twin)
        shortened = tampered(twin.sealed, "/capsule_id", twin.sealed.capsule_id.strip("0"))
        yield twin.fails(
            f"id-without-{name}", "BASE-ID", "capsule_id lacks its zeros.", shortened, checks=[1], path="/capsule_id"
        )
    right = twin.sealed.capsule_id
    carried: dict[str, Any] = {
        f"wrong-at-digit-{place + 1}": f"{right[:place]}{int(right[place], 16) ^ 1:x}{right[place + 1 :]}"
        for place in (0, 31, 63)
    }
    carried |= {
        "in-an-array": [right],
        "after-a-space": f" {right}",
        "non-ascii": right[:63] + "\u00e9",
        "number": 0,
        "true": True,
    }
    for name, value in carried.items():
        capsule, shows = tampered(twin.sealed, "/capsule_id", value), f"capsule_id is not the id ({name})."
        yield twin.fails(f"id-{name}", "BASE-ID", shows, capsule, checks=[1], path="/capsule_id")


def any_envelope_members() -> Iterator[Vector]:
    """signature and key_id stay out of the id whatever they hold. The likely bug is a test of truth."""
    value: Any
    for name, value in {"empty": "", "null": None, "objects": {"alg": "EdDSA"}, "long": "d2" * 3000}.items():
        body = {"signature": value, "key_id": value} | PLAIN
        shows = f"The top-level signature and key_id come first, and are {name}."
        yield from binds(Passing(f"binding/sizes/envelope-{name}", "BASE-ID-SCOPE", shows, body))


def _references(length: int) -> list[Body]:
    return [{"type": "agent-action-capsule", "digest_alg": "SHA-256", "digest": f"{n + 1:064x}"} for n in range(length)]
