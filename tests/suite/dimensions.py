"""What the pinned inputs of each op are measured by."""

import json
from collections import defaultdict
from functools import cache

from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.support.schemas import schema
from tests.running import bundled

# The members of a request that hold the text of a Capsule.
_CAPSULE_TEXTS = ("capsule", "body")


def declared_members(name, node, path=""):
    """The path of every member that a schema names, with * for an item of an array."""
    if "$ref" in node:
        yield from declared_members(name, schema(name)["$defs"][node["$ref"].rpartition("/")[2]], path)
    for branch in (*node.get("allOf", ()), *([node["then"]] if "then" in node else ())):
        yield from declared_members(name, branch, path)
    if "items" in node:
        yield from declared_members(name, node["items"], f"{path}/*")
    for member, described in node.get("properties", {}).items():
        yield f"{path}/{member}"
        yield from declared_members(name, described, f"{path}/{member}")


def in_one_span(path):
    """A span of a batch has the same paths as a span that is sent alone."""
    return "/span" + path.removeprefix("/batches/*/spans/*") if path.startswith("/batches/*/spans/*") else path


class Measures:
    """By path, the values that it takes; and over all paths, the extremes."""

    def __init__(self):
        self.values = defaultdict(set)
        self.sizes = defaultdict(set)
        self.extremes = defaultdict(int)

    def add(self, value, path="", depth=1):
        if isinstance(value, dict):
            self._note("members", len(value), "depth", depth)
            for name, member in value.items():
                self.add(member, "/block" if name == BLOCK_NAME else f"{path}/{name}", depth + 1)
        elif isinstance(value, list):
            self._note("items", len(value), "depth", depth)
            for item in value:
                self.add(item, in_one_span(f"{path}/*"), depth + 1)
        elif isinstance(value, str):
            self._note("characters", len(value), "code point", ord(max(value, default="\0")))
        elif isinstance(value, int):
            self._note("integer", value, "negative integer", -value)
        if isinstance(value, (dict, list)):
            self.sizes[path].add(len(value))
        # Far down, a container is told apart by its size alone, which keeps this quick.
        self.values[path].add(repr(value) if depth < 6 or not isinstance(value, (dict, list)) else len(value))

    def _note(self, first, first_value, second, second_value):
        self.extremes[first] = max(self.extremes[first], first_value)
        self.extremes[second] = max(self.extremes[second], second_value)


@cache
def requests_of(*ops):
    measures = Measures()
    for vector in bundled():
        if vector["op"] in ops:
            measures.add(vector["input"])
            measures.extremes["bytes"] = max(measures.extremes["bytes"], len(json.dumps(vector["input"])))
    return measures


@cache
def sound_capsules_of(op):
    """Only those that must be accepted, since a refusal shows nothing of what a verifier can take."""
    measures = Measures()
    for vector in bundled():
        if vector["op"] == op and vector["level"] == "must" and "capsule_id" in vector["expect"]:
            [text] = [vector["input"][name] for name in _CAPSULE_TEXTS if name in vector["input"]]
            measures.add(json.loads(text))
    return measures
