"""Implementations that mix up the revisions of the base in one thing, by the requirement that must catch it."""

from aac_conformance.api import verify
from aac_conformance.profile.chains import Chains, step_of
from aac_conformance.profile.findings import decisive
from tests.proof.variants import Variant, producer


class Under06(Variant):
    def hello(self, request):
        return super().hello({**request, "base": "06"})


def verifier(answer, features=("otel", "store", "findings")):
    """`answer(result, request, reply)` gives the members of the reply that differ."""

    def changed_reply(request, reply):
        result = verify(request["capsule"], request.get("store"), base="06")
        return reply | (answer(result, request, reply) or {})

    return Under06("verify", changed_reply, features)


def overlooking(requirement):
    def answer(result, request, reply):
        remaining = [finding for finding in decisive(result.findings) if finding.requirement != requirement]
        carried = result.capsule.get("capsule_id")
        return not result.ok and not remaining and isinstance(carried, str) and {"ok": True, "capsule_id": carried}

    return verifier(answer)


def failing_as_05(requirement):
    def answer(result, request, reply):
        earlier = verify(request["capsule"], request.get("store"), base="05")
        return any(finding.requirement == requirement for finding in earlier.findings) and {"ok": False}

    return verifier(answer)


def indexing(edit):
    """A verifier whose index of the store has `edit(record)` in place of each record, under the id that it carries."""

    def answer(result, request, reply):
        if result.relation != "supersedes" or "store" not in request or not verify(request["capsule"], base="06"):
            return None
        stored = [verify(text).capsule for text in request["store"]]
        records = {str(record.get("capsule_id")): edit(record) for record in stored}
        steps = {capsule_id: step for capsule_id, record in records.items() if (step := step_of(record))}
        link = Chains(records, steps, "06").check_link(result.parent, step_of(result.capsule))
        return {"ok": not decisive(link)}

    return verifier(answer)


def without_expiries(record):
    return {} if record.get("disposition", {}).get("verdict_class") == "expired" else record


def comparing_digits_alone(result, request, reply):
    cited = [reference["digest"] for reference in result.capsule.get("references", ())] if result.ok else []
    return result.parent in cited and {"ok": False}


def claims_less(result):
    claimed = result.capsule["assurance"]
    return claimed["effect_mode"] != result.derived["effect_mode"]


def dropping_finding(requirement):
    return verifier(lambda _, __, reply: {"findings": [f for f in reply["findings"] if f["code"] != requirement]})


def reporting_any_difference(result, request, reply):
    return result.ok and claims_less(result) and {"findings": [*reply["findings"], {"check": 7}]}


def stopping_at_the_declarations(result, request, reply):
    return result.capsule_id is None and {"findings": [{"check": 1}]}


def failing_the_unresolved(result, request, reply):
    return any(finding.requirement == "BASE-DEFERRAL-UNRESOLVED" for finding in result.findings) and {"ok": False}


def lax_cbor(request, reply):
    return reply | {"ok": True} if request["envelope"].startswith("d29f") else reply


def digesting_at_any_depth(request, reply):
    return {"digest": "0" * 64} if "deeper" in reply.get("refused", "") else reply


def planning_with_a_request(capsule, block, request):
    capsule["effect"] = {"status": "planned", "request_digest": "0" * 64}
    capsule["assurance"]["effect_mode"] = "not_applicable"


MUTANTS = [
    ("BASE-PLANNED-NO-REQUEST", "follows -06 under -05", producer(planning_with_a_request)),
    *(
        (name, "leaves the check out", overlooking(name))
        for name in ("BASE-DEPTH", "BASE-MEMBER-TYPE", "BASE-DEFERRAL-ACTION", "BASE-DEFERRAL-EFFECT")
    ),
    (
        "BASE-DEPTH",
        "stops at 100 levels",
        verifier(lambda _, request, __: "[" * 100 in request["capsule"] and {"ok": False}),
    ),
    ("BASE-DEPTH", "digests payloads of any depth", Under06("digest", digesting_at_any_depth)),
    ("BASE-DECLARATIONS-FIRST", "hashes first", verifier(lambda r, *_: not r.capsule_id and {"capsule_id": "0" * 64})),
    ("BASE-PLANNED-REQUEST", "keeps the rule of -05", failing_as_05("BASE-PLANNED-NO-REQUEST")),
    ("BASE-REFERENCE-PARENT", "ignores a reference's type", failing_as_05("BASE-REFERENCE-IDENTITY")),
    ("BASE-REFERENCE-ALGORITHM", "compares the digits alone", verifier(comparing_digits_alone)),
    ("BASE-UNDERCLAIM", "demands equal modes", verifier(lambda r, *_: r.ok and claims_less(r) and {"ok": False})),
    ("BASE-DEFERRAL-ACTION", "forgets expired items", indexing(without_expiries)),
    ("BASE-DEFERRAL-EFFECT", "looks only at the parent", indexing(lambda record: record | {"chain": {}})),
    ("BASE-DEFERRAL-EFFECT", "trusts the carried ids", indexing(lambda record: record)),
    ("BASE-DEFERRAL-UNRESOLVED", "fails what it cannot check", verifier(failing_the_unresolved)),
    ("BASE-ENVELOPE-STRICT", "takes indefinite lengths", Under06("verify_envelope", lax_cbor)),
    ("BASE-FINDINGS-NOT-RUN", "is silent without a store", dropping_finding("BASE-FINDINGS-NOT-RUN")),
    ("BASE-FINDINGS-UNRESOLVED", "is silent on unknown types", dropping_finding("BASE-FINDINGS-UNRESOLVED")),
    ("BASE-FINDINGS-UNDERCLAIM", "reports any difference", verifier(reporting_any_difference)),
    ("BASE-FINDINGS-OTHER-FORMAT", "stops at the declarations", verifier(stopping_at_the_declarations)),
]
