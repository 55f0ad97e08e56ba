"""A vector redrawn from a seed, so that remembered answers do not pass.

Values are replaced as text, in the input and in the pinned canonical form alike. The fresh id is then the hash of
that form, so no canonicaliser of ours has a say in the expected answer.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256, shake_128
from typing import Any, TypeVar

from aac_conformance.suite.records import Vector

CONSONANTS = "ghjkmnpqrstvwxz"

_ALPHABETS = ("123456789", "abcdef", "ABCDEF", CONSONANTS, CONSONANTS.upper())
_ALPHABET_OF = {character: alphabet for alphabet in _ALPHABETS for character in alphabet}
_REDRAWN = ("input", "before", "mirror", "expect", "canaries")

Json = TypeVar("Json")


@lru_cache(maxsize=4096)
def redraw(value: str, seed: object) -> str:
    """Another value of the same shape: zeros, other digits, hex letters and letter case all stay where they are."""
    # Two spellings of one id stay two spellings of one id.
    noise = shake_128(f"{seed} {value.lower()}".encode()).digest(len(value))
    alphabets = [_ALPHABET_OF.get(character, character) for character in value]
    return "".join([alphabet[byte % len(alphabet)] for alphabet, byte in zip(alphabets, noise, strict=True)])


def substituted(value: Json, replacements: Iterable[tuple[str, str]]) -> Json:
    result: Json = json.loads(_replace(json.dumps(value), replacements))
    return result


def freshen(vector: Vector, seed: int) -> Vector | None:
    """None for the few vectors that hold nothing to redraw."""
    recipe = vector.get("fresh")
    if not recipe:
        return None
    replacements = [(value, redraw(value, seed)) for value in recipe.get("values", ())]
    for preimage in (*recipe.get("preimages", ()), vector.get("canonical")):
        if preimage:
            old, new = (sha256(text.encode()).hexdigest() for text in (preimage, _replace(preimage, replacements)))
            # Some vectors carry the id in upper case or cut short.
            replacements += [(old, new), (old.upper(), new.upper()), (old[:32], new[:32])]
    if "signing" in recipe:
        replacements = _signed_again(recipe["signing"], replacements, seed)
    fresh = vector | substituted({name: vector[name] for name in _REDRAWN if name in vector}, replacements)
    return fresh | {"canonical": _replace(vector["canonical"], replacements)} if "canonical" in vector else fresh


def _signed_again(signing: dict[str, Any], replacements: list[tuple[str, str]], seed: int) -> list[tuple[str, str]]:
    from nacl.bindings import crypto_sign, crypto_sign_seed_keypair

    public, secret = crypto_sign_seed_keypair(sha256(f"{seed} {signing['public_key']}".encode()).digest())
    replacements = [*replacements, (signing["public_key"], public.hex())]
    signature = crypto_sign(bytes.fromhex(_replace(signing["message"], replacements)), secret)[:64].hex()
    # Some vectors carry the signature less its last byte.
    return [*replacements, (signing["signature"], signature), (signing["signature"][:-2], signature[:-2])]


def _replace(text: str, replacements: Iterable[tuple[str, str]]) -> str:
    for old, new in replacements:
        text = text.replace(old, new)
    return text
