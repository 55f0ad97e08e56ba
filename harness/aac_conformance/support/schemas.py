"""The bundled JSON Schemas, compiled on first use."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema_rs

from aac_conformance.support.bundled import SCHEMAS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.pointer import pointer
from aac_conformance.support.text import shorten


@cache
def schema(name: str, definition: str = "") -> dict[str, Any]:
    """schemas/NAME.schema.json, or one of its `$defs` as a schema of its own."""
    whole: dict[str, Any] = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    return {"$defs": whole["$defs"], "$ref": f"#/$defs/{definition}"} if definition else whole


@cache
def validator(name: str, definition: str = "") -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(schema(name, definition), validate_formats=True)


def violation(document: Any, name: str, definition: str = "") -> str | None:
    """How `document` breaks a schema, or None. It may quote the document, so it is not for real Capsules.

    The fast jsonschema-rs decides validity, since documents such as replies come in bulk. The slower jsonschema is used
    only to word the error.
    """
    compiled = validator(name, definition)
    if compiled.is_valid(document):
        return None
    return _best_error(document, name, definition) or shorten(next(compiled.iter_errors(document)).message)


def checked(document: Any, name: str, path: Path, what: str, *, bulky: bool = False) -> Any:
    """Returns a user's document, or raises CannotRun if it breaks the schema or has a newer format than we read.

    `what` names the kind of file in the message. jsonschema validates it, but a `bulky` one, such as a report, is first
    checked by the faster jsonschema-rs.
    """
    newest = schema(name)["properties"]["format"]["const"]
    declared = document.get("format") if isinstance(document, dict) else None
    if type(declared) is int and declared > newest:
        raise CannotRun(f"{path} has format {declared}, which is newer than this release reads ({newest}); upgrade")
    if fault := violation(document, name) if bulky else _best_error(document, name):
        raise CannotRun(f"{path} is damaged or is not {what}: {fault}")
    return document


def _best_error(document: Any, name: str, definition: str = "") -> str | None:
    import jsonschema  # For start-up time: it takes as long to import as a one-vector run takes.

    errors = jsonschema.Draft202012Validator(schema(name, definition)).iter_errors(document)
    error = jsonschema.exceptions.best_match(errors)
    if error is None:
        return None
    message = error.message.replace(repr(error.instance), shorten(repr(error.instance), 60), 1)
    return f"{pointer(error.absolute_path) or 'top level'}: {shorten(message)}"
