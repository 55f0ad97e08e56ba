"""Makes a vector's fresh form: the same case with other values, so that remembered answers do not pass.

Values are replaced as text, in the input and in the pinned canonical form alike. The fresh id is then the hash of
that form, so the expected answer does not depend on our canonicaliser.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from functools import cache, lru_cache
from hashlib import sha256, shake_128
from itertools import cycle, islice
from operator import getitem
from random import Random
from typing import Any, TypeVar
from zlib import crc32

import jiter
import orjson

from aac_conformance.certify.suite.records import Draw, DrawKind, Signing, Vector

CONSONANTS = "ghjkmnpqrstvwxz"

_ALPHABETS = ("123456789", "abcdef", "ABCDEF", CONSONANTS, CONSONANTS.upper())
# Members that are never changed, since they hold only fixed words and numbers from the drafts.
_NEVER_REDRAWN = frozenset(("ok", "sealed", "otel", "derived", "failed_checks", "policy"))

_YEAR = 365 * 24 * 3600
_ADJECTIVES = (
    *("amber", "brisk", "calm", "daily", "east", "final", "green", "high", "inner", "joint", "keen", "late"),
    *("minor", "north", "outer", "prime", "quiet", "rapid", "south", "tidy", "upper", "vivid", "west", "young"),
)
_NOUNS = ("audit", "billing", "cargo", "desk", "estate", "freight", "grid", "harbour", "lab", "orders", "quotes")
# Printable ASCII without the quote and the backslash, then the rest of Unicode without surrogates and noncharacters.
_CHARACTER_RANGES = (
    range(0x23, 0x5C),
    range(0x5D, 0x800),
    range(0x800, 0xD800),
    range(0xE000, 0xFDD0),
    range(0x10000, 0x1FFFE),
    range(0x20000, 0x2FFFE),
)

Replacements = list[tuple[str, str]]
Json = TypeVar("Json")


@lru_cache(maxsize=4096)
def redraw(value: str, seed: object) -> str:
    """Another value of the same shape: zeros, other digits, hex letters and letter case all stay where they are."""
    # An id in upper case gets the same new digits as that id in lower case.
    noise = shake_128(f"{seed} {value.lower()}".encode()).digest(len(value))
    return "".join(map(getitem, map(_stand_ins, value), noise))


@cache
def _stand_ins(character: str) -> str:
    """For each byte of noise, the character that takes this one's place."""
    alphabet = next((alphabet for alphabet in _ALPHABETS if character in alphabet), character)
    return (alphabet * 256)[:256]


def substituted(value: Json, replacements: Iterable[tuple[str, str]]) -> Json:
    result: Json
    try:
        result = jiter.from_json(_replace(orjson.dumps(value).decode(), replacements).encode(), cache_mode="keys")
    except TypeError:
        # orjson is five times as fast, but has no lone surrogates and no integers beyond 64 bits.
        result = json.loads(_replace(json.dumps(value, ensure_ascii=False, separators=(",", ":")), replacements))
    return result


def freshen(vector: Vector, seed: int) -> Vector | None:
    """None for a vector that has no fresh form."""
    recipe = vector.get("fresh")
    if not recipe:
        return None
    own_seed = f"{seed} {vector['id']}"
    replacements = [(value, redraw(value, seed)) for value in recipe.get("values", ())]
    if "draws" in recipe:
        replacements += drawn(recipe["draws"], own_seed)
    for preimage in recipe.get("preimages", ()):
        replacements += _new_id(preimage, _replace(preimage, replacements))
    fresh = vector.copy()
    if "canonical" in vector:
        fresh["canonical"] = _replace(vector["canonical"], replacements)
        replacements += _new_id(vector["canonical"], fresh["canonical"])
    if "signing" in recipe:
        replacements = _signed_again(recipe["signing"], replacements, own_seed)
    fresh["input"] = _in_members(vector["input"], replacements)
    # Most refusals expect nothing that could be redrawn.
    if not _NEVER_REDRAWN.issuperset(vector["expect"]):
        fresh["expect"] = _in_members(vector["expect"], replacements)
    if "before" in vector:
        fresh["before"] = _in_members(vector["before"], replacements)
    if "mirror" in vector:
        fresh["mirror"] = _in_members(vector["mirror"], replacements)
    if "canaries" in vector:
        fresh["canaries"] = substituted(vector["canaries"], replacements)
    return fresh


def _new_id(old_preimage: str, new_preimage: str) -> Replacements:
    old, new = sha256(old_preimage.encode()).hexdigest(), sha256(new_preimage.encode()).hexdigest()
    # Some vectors carry the id in upper case or cut short.
    return [(old, new), (old.upper(), new.upper()), (old[:32], new[:32])]


def _signed_again(signing: Signing, replacements: Replacements, seed: str) -> Replacements:
    # On demand, for start-up time.
    from nacl.bindings import crypto_sign, crypto_sign_seed_keypair

    public, secret = crypto_sign_seed_keypair(sha256(f"{seed} {signing['public_key']}".encode()).digest())
    replacements = [*replacements, (signing["public_key"], public.hex())]
    signature = crypto_sign(bytes.fromhex(_replace(signing["message"], replacements)), secret)[:64].hex()
    # Some vectors carry the signature less its last byte.
    return [*replacements, (signing["signature"], signature), (signing["signature"][:-2], signature[:-2])]


def _in_members(record: Mapping[str, Any], replacements: Replacements) -> Any:
    """As `substituted`, but most records hold only texts, which need no trip through JSON."""
    result = dict(record)
    for name, value in record.items():
        if name not in _NEVER_REDRAWN:
            result[name] = _replace(value, replacements) if type(value) is str else substituted(value, replacements)
    return result


def _replace(text: str, replacements: Iterable[tuple[str, str]]) -> str:
    for old, new in replacements:
        text = text.replace(old, new)
    return text


def drawn(draws: list[Draw], seed: str) -> Replacements:
    """New times, names, texts and integers. None needs an escape in JSON, so each can replace text as it is.

    Times and names stay ordinary, so that a vector fails for its own reason whatever the seed.
    """
    noise = crc32(seed.encode())
    replacements = []
    for draw in draws:
        replacements += _DRAW_OF_KIND[draw["kind"]](draw["values"], noise)
    return replacements


def _times(values: list[str], noise: int) -> Replacements:
    """All move back by the same whole minutes, up to twenty years, which keeps their gaps and a time like :59.9996."""
    shift = timedelta(minutes=(_YEAR + noise % (19 * _YEAR)) // 60)
    return [(value, (datetime.fromisoformat(value) - shift).isoformat()) for value in values]


def _names(values: list[str], noise: int) -> Replacements:
    """Consecutive adjectives keep different names different. A tool keeps its words, which say what it does."""
    noun = _NOUNS[noise % len(_NOUNS)]
    return [
        (value, f"{value}_{adjective}" if "_" in value else f"{adjective}-{noun}")
        for value, adjective in zip(values, islice(cycle(_ADJECTIVES), noise % len(_ADJECTIVES), None), strict=False)
    ]


def _texts(values: list[str], noise: int) -> Replacements:
    random = Random(noise)

    def text() -> str:
        ranges = random.choices(_CHARACTER_RANGES, k=random.randint(1, 80))
        return "".join(chr(random.choice(characters)) for characters in ranges)

    return [(value, text()) for value in values]


def _integers(values: list[str], noise: int) -> Replacements:
    """From 1 to 2^53-1, each number of bits as likely as any other."""
    random = Random(noise)
    return [(value, str(random.randrange(1, 2 ** random.randint(1, 53)))) for value in values]


_DRAW_OF_KIND: dict[DrawKind, Callable[[list[str], int], Replacements]] = {
    "time": _times,
    "name": _names,
    "text": _texts,
    "integer": _integers,
}
