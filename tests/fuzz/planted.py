"""Faults that only unusual inputs show, and participants for a matrix."""

import json

from aac_conformance.api import BLOCK_NAME
from aac_conformance.certify.adapters.builtin.reference import Reference
from aac_conformance.support.pointer import leaves
from tests.proof.variants import producer, verifier
from tests.proof.verifier_mutants import refusing, rejecting


def _leaks_short_variables(capsule, block, request):
    attributes = request["span"]["attributes"].items()
    capsule["com.example.variables"] = [
        str(v) for n, v in attributes if n.startswith("gen_ai.prompt.variable.") and len(n) < 26
    ]


def _cuts_long_names(capsule, block, request):
    name = request["span"].get("name", "")
    if request["policy"] == "assessed" and len(name) > 256:
        block["span_name"] = name[:256]


def _checks_the_first_members(result, request):
    if (
        result.otel == "refused"
        and len(result.blocks) == 1
        and isinstance(block := next(iter(result.blocks.values())), dict)
    ):
        early = [f"/{name}" for name in list(block)[:50]]
        if all(path in map("/{}".format, block) and path not in early for path in result.refused_paths):
            return {"otel": "accepted"}
    return None


FAULTS = {
    "long_span_name": refusing(lambda block: len(block.get("span_name", "")) > 300),
    "rare_flags": refusing(lambda block: block.get("trace_flags", "00")[0] in "4567"),
    "many_references": rejecting(lambda result: len(result.capsule.get("references", ())) > 8),
    "long_array": rejecting(lambda result: any(path.endswith("/200") for path, _ in leaves(result.capsule))),
    "foreign_developer": rejecting(lambda result: len(name := result.capsule["developer"]) > 12 and not name.isascii()),
    "separator_in_epoch": rejecting(lambda result: "\u2028" in result.capsule.get("epoch_id", "")),
    "late_member": verifier(_checks_the_first_members),
    "short_variable": producer(_leaks_short_variables),
    "cut_span_name": producer(_cuts_long_names),
}


class Named(Reference):
    def hello(self, request):
        return super().hello(request) | {"name": type(self).__name__, "ops": list(self.ops)}


class Strict(Named):
    """Lawful: it refuses digested ids."""

    ops = ("verify",)

    def verify(self, request):
        reply = super().verify(request)
        digested = (
            reply["ok"]
            and reply["otel"] == "accepted"
            and any(
                path.endswith("_id") and BLOCK_NAME in path and len(str(value)) == 64
                for path, value in leaves(json.loads(request["capsule"]))
            )
        )
        return reply | {"otel": "refused"} if digested else reply


class Fussy(Named):
    """Faulty: it fails every Capsule whose block has a resource."""

    ops = ("verify",)

    def verify(self, request):
        return super().verify(request) | ({"ok": False} if '"resource"' in request["capsule"] else {})


class Sloppy(Named):
    """Faulty: it adds to a Capsule after sealing it."""

    ops = ("produce",)

    def produce(self, request):
        reply = super().produce(request)
        return {"capsule": reply["capsule"].replace("{", '{"note":1,', 1)} if "capsule" in reply else reply
