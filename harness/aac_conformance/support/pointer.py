"""JSON Pointers (RFC 6901)."""

from collections.abc import Iterable, Iterator
from typing import Any

Steps = tuple[str | int, ...]


def pointer(steps: Iterable[str | int]) -> str:
    return "".join([child("", step) for step in steps])


def child(path: str, step: str | int) -> str:
    return f"{path}/{str(step).replace('~', '~0').replace('/', '~1')}"


def steps_of(path: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[1:]]


def is_within(path: str, ancestor: str) -> bool:
    return path == ancestor or path.startswith(ancestor + "/")


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar and every empty container in `value`, with its pointer."""
    if not value or not isinstance(value, (dict, list)):
        yield path, value
        return
    for step, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(member, child(path, step))


def resolve(value: Any, path: str) -> Any:
    """What `path` points at, or None."""
    for step in steps_of(path):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
