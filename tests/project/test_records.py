"""Each typed record is held to its schema, so that neither can change without the other."""

import types
import typing

import pytest
from typing_extensions import get_type_hints, is_typeddict

from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.schemas import schema

JSON_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object", type(None): "null"}


def resolved(node, document):
    """The node with its reference merged in."""
    if "$ref" not in node:
        return node
    target = resolved(document["$defs"][node["$ref"].rpartition("/")[2]], document)
    merged = {**target, **node, "required": [*target.get("required", ()), *node.get("required", ())]}
    if "properties" in target:
        merged["properties"] = target["properties"] | node.get("properties", {})
    del merged["$ref"]
    return merged


def alternatives(hint):
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return [part for argument in typing.get_args(hint) for part in alternatives(argument)]
    return [hint]


def differences(hint, node, document, path=""):
    node = resolved(node, document)
    hints = [part for part in alternatives(hint) if part is not type(None)]
    literals = {value for part in hints if typing.get_origin(part) is typing.Literal for value in typing.get_args(part)}
    values = {*node.get("enum", ()), *([node["const"]] if "const" in node else [])} - {None}
    if literals:
        if values != literals and not ("const" in node and values <= literals):
            yield f"{path}: the values {literals ^ values} are in only one"
        return
    for hint in [part for part in hints if part is not typing.Any]:
        kind = "object" if is_typeddict(hint) else JSON_TYPES[typing.get_origin(hint) or hint]
        if kind not in (node.get("type") or [JSON_TYPES[type(value)] for value in values]):
            yield f"{path}: the schema does not say {kind}"
        elif kind == "array":
            yield from differences(typing.get_args(hint)[0], node["items"], document, f"{path}/*")
        elif is_typeddict(hint) and hint not in (Request, Reply):
            yield from record_differences(hint, node, document, path)
        elif kind == "object" and isinstance(node.get("additionalProperties"), dict):
            yield from differences(typing.get_args(hint)[1], node["additionalProperties"], document, f"{path}/*")


def record_differences(record, node, document, path):
    members = get_type_hints(record)
    properties = node.get("properties") or dict.fromkeys(node["required"], node["additionalProperties"])
    if members.keys() != properties.keys():
        yield f"{path}: the members {members.keys() ^ properties.keys()} are in only one"
    if record.__required_keys__ != set(node.get("required", ())):
        yield f"{path}: {record.__required_keys__ ^ set(node.get('required', ()))} are required in only one"
    for name in members.keys() & properties.keys():
        yield from differences(members[name], properties[name], document, f"{path}/{name}")


def test_a_report_is_what_its_schema_says():
    assert list(differences(Report, schema("report"), schema("report"))) == []


def test_a_vector_is_what_its_schema_says():
    assert list(differences(Vector, schema("vector")["$defs"]["vector"], schema("vector"))) == []


@pytest.mark.parametrize(("record", "suffix"), [(Request, "_request"), (Reply, "_reply")])
def test_a_message_has_the_members_of_every_op(record, suffix):
    document, members, seen, found = schema("protocol"), get_type_hints(record), set(), []
    for name in filter(lambda name: name.endswith(suffix), document["$defs"]):
        for member, node in resolved(document["$defs"][name], document)["properties"].items():
            seen.add(member)
            # Findings are read only with their feature, and so have a definition apart.
            node = document["$defs"]["findings"] if member == "findings" else node
            found += differences(members[member], node, document, f"{name}/{member}")
    assert (found, seen) == ([], members.keys())
