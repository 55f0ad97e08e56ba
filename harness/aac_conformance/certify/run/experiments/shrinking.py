"""Delta debugging on JSON: moves a failing input as close to a plain one as it can while it still fails."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from aac_conformance.support.pointer import Steps

Item = TypeVar("Item")
IsWrong = Callable[[Any], bool]

ABSENT: Any = object()
# If more items than this are needed, it is their number that matters, and trying each would take too long.
MANY = 16


def at(tree: Any, steps: Steps) -> Any:
    for step in steps:
        has = step in tree if isinstance(tree, dict) else isinstance(tree, list) and step in range(len(tree))
        if not has:
            return ABSENT
        tree = tree[step]
    return tree


def put(tree: Any, steps: Steps, value: Any) -> Any:
    """A copy with `value` at that place. ABSENT removes what is there."""
    if not steps:
        return value
    changed = tree.copy()
    member = put(at(tree, steps[:1]), steps[1:], value)
    if member is not ABSENT:
        changed[steps[0]] = member
    elif at(tree, steps[:1]) is not ABSENT:
        del changed[steps[0]]
    return changed


def rewritten(tree: Any, change: Callable[[str | int, Any], Any]) -> Any:
    """A copy in which `change(name, value)` has replaced or removed each member, from the leaves up."""
    if isinstance(tree, dict):
        members = {name: change(name, rewritten(value, change)) for name, value in tree.items()}
        return {name: value for name, value in members.items() if value is not ABSENT}
    if isinstance(tree, list):
        items = [change(index, rewritten(value, change)) for index, value in enumerate(tree)]
        return [value for value in items if value is not ABSENT]
    return tree


def is_same(one: Any, other: Any) -> bool:
    """Python takes True for 1; JSON does not."""
    return type(one) is type(other) and one == other


def threshold(right: int, wrong: int, is_wrong: Callable[[int], bool]) -> int:
    """Bisects between `right` and `wrong` for a failing number whose neighbour does not fail."""
    while abs(wrong - right) > 1:
        middle = (right + wrong) // 2
        right, wrong = (right, middle) if is_wrong(middle) else (middle, wrong)
    return wrong


def fewest(items: Sequence[Item], is_wrong: Callable[[list[Item]], bool]) -> list[Item]:
    """Removes as many items as it can while the subject still answers wrongly."""
    kept = list(items)
    if len(kept) > MANY:
        kept = kept[: threshold(0, len(kept), lambda count: is_wrong(list(items[:count])))]
    if len(kept) > MANY and not any(is_wrong(kept[:gap] + kept[gap + 1 :]) for gap in (0, len(kept) // 2)):
        return kept
    size = len(kept)
    while size:
        start = 0
        while start < len(kept):
            rest = kept[:start] + kept[start + size :]
            if is_wrong(rest):
                kept = rest
            else:
                start += size
        if len(kept) > max(MANY, 4 * size):
            break
        size = (size + 1) // 2 if size > 1 else 0
    return kept


def toward(tree: Any, plain: Any, is_wrong: IsWrong, steps: Steps = ()) -> Any:
    """The tree with each member put back to the plain one's, or removed, wherever the answer stays wrong."""
    here, there = at(tree, steps), at(plain, steps)
    inner: Sequence[str | int] = ()
    if isinstance(here, dict):
        there = there if isinstance(there, dict) else {}
        differing = [name for name in here | there if not is_same(at(here, (name,)), at(there, (name,)))]

        def keeping(names: list[str]) -> Any:
            reverted = set(differing) - set(names)
            members = {name: at(there if name in reverted else here, (name,)) for name in here | there}
            return put(tree, steps, {name: value for name, value in members.items() if value is not ABSENT})

        inner = names = fewest(differing, lambda names: is_wrong(keeping(names)))
        tree = keeping(names)
    elif isinstance(here, list):
        if not (isinstance(there, list) and len(there) == len(here)):
            here = fewest(here, lambda items: is_wrong(put(tree, steps, items)))
            tree = put(tree, steps, here)
        inner = range(len(here))
    for step in inner if len(inner) <= MANY else ():
        tree = toward(tree, plain, is_wrong, (*steps, step))
    return tree


def differences(tree: Any, plain: Any, steps: Steps = ()) -> Iterator[Steps]:
    """The deepest places at which the two differ."""
    here, there = at(tree, steps), at(plain, steps)
    if is_same(here, there):
        return
    inner: Sequence[str | int] = ()
    if isinstance(here, dict):
        inner = list(here | there) if isinstance(there, dict) else list(here)
    elif isinstance(here, list) and not (isinstance(there, list) and len(there) > len(here)):
        inner = range(len(here))
    if not 0 < len(inner) <= 4 * MANY or (len(inner) > MANY and there is ABSENT):
        yield steps
        return
    for step in inner:
        yield from differences(tree, plain, (*steps, step))
