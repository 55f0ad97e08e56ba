"""schemas/block.schema.json, written from the table of the block's members."""

import json
from typing import Any

from aac_conformance.profile.tiers import MEMBERS, SEMCONV_MEMBER, SOURCE, Member

_DIGEST_DIGITS = 64
_DESCRIPTION = (
    "The shape of the block. Which names it may hold is in vectors/tiers.json. x-requirement names the requirement "
    "that a subschema states, and x-breach says what breaking it means. Generated from profile/tiers.py."
)
_DEFINITIONS = {
    "hex": {
        "x-requirement": "OTEL-HEX-DIGITS",
        "x-breach": "holds something other than hex digits",
        "type": "string",
        "not": {"type": "string", "pattern": "[^0-9a-fA-F]"},
        "allOf": [
            {
                "x-requirement": "OTEL-HEX-CASE",
                "x-breach": "has upper-case digits",
                "not": {"type": "string", "pattern": "[A-F]"},
            }
        ],
    },
    "id": {
        "x-requirement": "OTEL-ZERO-ID",
        "x-breach": "is all zeros",
        "$ref": "#/$defs/hex",
        "not": {"type": "string", "pattern": "^0+$"},
    },
    "attributes": {
        "x-requirement": "OTEL-MEMBER-TYPES",
        "type": "object",
        "additionalProperties": {
            "type": ["string", "number", "boolean", "array"],
            "items": {"type": ["string", "number", "boolean", "null"]},
        },
    },
}


def block_schema_text() -> str:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The org.agentactioncapsule.otel block",
        "description": _DESCRIPTION,
        "x-requirement": "OTEL-SHAPE",
        "type": "object",
        "required": [member.name for member in MEMBERS if member.is_required],
        "properties": {member.name: _schema_of(member) for member in MEMBERS},
        "$defs": _DEFINITIONS,
    }
    return json.dumps(schema, indent=2) + "\n"


def _schema_of(member: Member) -> dict[str, Any]:
    if member.form == "id":
        return {
            "x-requirement": "OTEL-HEX-LENGTH",
            "x-breach": f"has neither {member.digits} digits nor the {_DIGEST_DIGITS} of a digest",
            "$ref": "#/$defs/id",
            "anyOf": [_length(member.digits), _length(_DIGEST_DIGITS)],
        }
    if member.form == "hex":
        breach = f"does not have {member.digits} digits"
        return {"x-requirement": "OTEL-HEX-LENGTH", "x-breach": breach, "$ref": "#/$defs/hex", **_length(member.digits)}
    if member.form == "text":
        return {"x-requirement": "OTEL-MEMBER-TYPES", "type": "string"}
    attributes = {"$ref": "#/$defs/attributes"}
    if member is SEMCONV_MEMBER:
        with_source = {"required": [SOURCE], "properties": {SOURCE: {"type": "string"}}}
        return {"x-requirement": "OTEL-SEMCONV-SOURCE", **attributes, **with_source}
    return attributes


def _length(digits: int) -> dict[str, int]:
    return {"minLength": digits, "maxLength": digits}
