"""What `gate` knows of a Capsule. It stands apart from the verifier, which takes long to import."""

from typing import NamedTuple


class ValidCapsule(NamedTuple):
    capsule_id: str
    span_keys: tuple[str, ...]  # As `span_key` makes them. A refused block names no span.
    verdict_class: str  # Empty if the Capsule has none; so is `effect_status`.
    effect_status: str
    is_signed: bool
