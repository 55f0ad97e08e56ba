"""Check 1: validates against the Capsule or block schema, whose `x-requirement` notes name the rule that is broken."""

from functools import cache, lru_cache
from typing import Any

from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import pointer
from aac_conformance.support.schemas import schema, validator

Steps = tuple[str | int, ...]


def check_structure(value: Any, name: str, root: str = "") -> list[Finding]:
    compiled = validator(name)
    if compiled.is_valid(value):
        return []
    findings: dict[Finding, None] = {}
    for error in compiled.iter_errors(value):
        keywords, steps = tuple(error.evaluation_path), tuple(error.instance_path)
        if keywords[-1] == "required":
            steps += (error.kind.property,)  # type: ignore[attr-defined]
        findings[_finding(name, keywords, error.instance is None, root, steps)] = None
    return list(findings)


# Cached, since a faulty producer repeats the same few mistakes in every Capsule.
@lru_cache(maxsize=1024)
def _finding(name: str, keywords: Steps, is_null: bool, root: str, steps: Steps) -> Finding:
    requirement, message = _rule_at(name, keywords, is_null)
    return Finding(requirement, root + pointer(steps), message)


@cache
def _rule_at(name: str, keywords: Steps, is_null: bool) -> tuple[str, str]:
    """The innermost requirement on the way to a keyword, and what breaking that keyword means."""
    root = schema(name)
    node: Any = root
    requirement = root["x-requirement"]
    for keyword in keywords[:-1]:
        if keyword == "$ref":
            node = root["$defs"][node["$ref"].removeprefix("#/$defs/")]
        else:
            node = node[int(keyword) if isinstance(node, list) else keyword]
        if isinstance(node, dict):
            requirement = node.get("x-requirement", requirement)
    broken = keywords[-1]
    if broken == "required":
        return requirement, "is missing"
    if broken == "type" and not is_null:
        requirement = node.get("x-wrong-type", requirement)
    if broken in ("type", "enum"):
        allowed = node[broken] if isinstance(node[broken], list) else [node[broken]]
        return requirement, f"is not {'of type ' if broken == 'type' else ''}{' or '.join(allowed)}"
    return requirement, node["x-breach"]
