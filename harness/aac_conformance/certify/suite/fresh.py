"""A vector redrawn from a seed, so that remembered answers do not pass.

Values are replaced as text, in the input and in the pinned canonical form alike. The fresh id is then the hash of
that form, so no canonicaliser of ours has a say in the expected answer.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from hashlib import sha256, shake_128
from operator import getitem
from typing import Any, TypeVar

import jiter
import orjson

from aac_conformance.certify.suite.draws import Replacements, drawn
from aac_conformance.certify.suite.records import Signing, Vector

CONSONANTS = "ghjkmnpqrstvwxz"

_ALPHABETS = ("123456789", "abcdef", "ABCDEF", CONSONANTS, CONSONANTS.upper())
# These hold only the drafts' own words and numbers.
_NEVER_REDRAWN = frozenset(("ok", "sealed", "otel", "derived", "failed_checks", "policy"))

Json = TypeVar("Json")


@lru_cache(maxsize=4096)
def redraw(value: str, seed: object) -> str:
    """Another value of the same shape: zeros, other digits, hex letters and letter case all stay where they are."""
    # Two spellings of one id stay two spellings of one id.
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
