"""A must rests on the drafts' text, and a lawful reading of it fails nothing."""

import json
import re

import pytest

from aac_conformance.api import verify
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.pointer import resolve
from tests.conftest import ROOT
from tests.proof.variants import Variant, verifier
from tests.proof.verifier_mutants import rejecting
from tests.running import bundled, failures, results_of

MUST, MUST_NOT, REQUIRED, ONLY = "MUST", "MUST NOT", "REQUIRED", "exclusive MAY"
# The key words in each section that a must can cite, as read in -05, -06 and the extension's -00.
BASE_SECTIONS = {
    "Conventions and Definitions": {MUST, MUST_NOT},
    "Producer Envelope wire profile": {MUST, MUST_NOT},
    "Issuer Binding": {MUST},
    "Registration and Receipts": {MUST, MUST_NOT},
    "Registries of this profile": {MUST, MUST_NOT},
    "Identity and parties": {MUST, MUST_NOT, REQUIRED},
    "Configuration epochs": {MUST_NOT},
    "Effect Record and the confirmed-effect binding": {MUST, MUST_NOT, REQUIRED},
    "Assurance": {MUST_NOT, REQUIRED},
    "Provenance mode and backfilled records": {MUST, MUST_NOT, REQUIRED},
    "Disposition and the verdict reason-class": {MUST_NOT, REQUIRED},
    "Orthogonality with effect_mode": {MUST_NOT},
    "A Capsule on every verdict": {MUST},
    "Chained Capsules and human-in-the-loop resolution": {MUST, MUST_NOT},
    "Cross-record references": {MUST, MUST_NOT},
    "Retention declarations": {MUST, MUST_NOT, REQUIRED},
    "Class 1 verification": {MUST, MUST_NOT, REQUIRED, "normative check"},
    "Constraint Records": {MUST, MUST_NOT},
    "Class 2 verification": set(),
    "Namespacing convention": {MUST},
    "Selective Disclosure": {MUST_NOT},
    "Security Considerations": {MUST, MUST_NOT},
    "Privacy Considerations": {MUST},
    "Data-Admission Tiers": {MUST, MUST_NOT},
}
# In the order of the text, with the sections between them that no must cites.
EXTENSION_SECTIONS = {
    "Introduction": {MUST, MUST_NOT},
    "Conventions and Definitions": {MUST, MUST_NOT, REQUIRED},
    "The org.agentactioncapsule.otel Block": {MUST, MUST_NOT, REQUIRED},
    "Resource attributes": {ONLY},
    "GenAI semantic conventions": {MUST},
    "Relationship to evidence stores": set(),
    "Capsules produced from exported telemetry": {MUST},
    "The reverse join": {MUST},
    "Verification": {MUST, MUST_NOT},
    "Privacy Considerations": {MUST, ONLY},
    "Security Considerations": {MUST_NOT},
    "Implementation Status": set(),
    "Conformance Vectors": {MUST},
    "IANA Considerations": set(),
}
RFC_SECTIONS = {
    "RFC 8785, Section 3.1": {MUST, MUST_NOT},
    "RFC 8785, Section 3.2.1": {MUST_NOT},
    "RFC 8785, Section 3.2.2": {MUST},
    "RFC 8785, Section 3.2.3": {MUST},
    "RFC 8259, Section 8.1": {MUST, MUST_NOT},
}
MUSTS = [(base, row) for base in REVISIONS for row in requirements_for(base).values() if row.level == "must"]


def key_words_for(requirement):
    """A rule of the extension may rest on the base, but not the other way round."""
    tables = [BASE_SECTIONS, RFC_SECTIONS, *([EXTENSION_SECTIONS] if requirement.draft == "extension" else [])]
    found = [table[name] for table in tables if (name := requirement.stated_in or requirement.section) in table]
    return {"protocol", *(["definition"] if found else [])}.union(*found)


def test_every_must_names_a_key_word_that_its_section_has_or_is_our_protocols():
    assert [(base, row.id, row.keyword) for base, row in MUSTS if row.keyword not in key_words_for(row)] == []


def test_only_a_must_names_a_key_word():
    assert {name for name, row in REQUIREMENTS.items() if row.keyword} - {row.id for _, row in MUSTS} == set()


def test_no_tested_verifier_fails_for_a_definition_without_a_key_word():
    defined = [row for _, row in MUSTS if row.keyword == "definition" and not row.untestable]
    assert [row.id for row in defined if row.verifier == "must"] == []


def test_the_table_of_the_extensions_key_words_is_true_to_its_text():
    draft = ROOT.parent / "shared" / "spec" / "draft-palanisamy-scitt-aac-otel-00.txt"
    if not draft.is_file():
        pytest.skip("the draft (../shared/spec) is not beside this checkout")
    headings = "|".join(map(re.escape, EXTENSION_SECTIONS))
    _, *parts = re.split(rf"^\s*({headings})\b", draft.read_text("utf-8"), flags=re.MULTILINE)
    patterns = {MUST: r"MUST(?! NOT)", MUST_NOT: MUST_NOT, REQUIRED: REQUIRED, ONLY: r"(Only the|no field) [^,]* MAY"}
    found = {
        heading: {keyword for keyword, pattern in patterns.items() if re.search(pattern, " ".join(text.split()))}
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }
    assert found == EXTENSION_SECTIONS


def has_proof_without_index(capsule):
    references = capsule.get("references")
    coordinates = [resolve(entry, "/log_coordinates") for entry in references] if isinstance(references, list) else []
    return any(resolve(each, "/leaf_index") != resolve(each, "/inclusion_proof/leaf_index") for each in coordinates)


def warned_of(results):
    assert failures(results) == {}
    return {problem["requirement"] for result in results for problem in result.get("problems", ())}


def test_a_verifier_that_wants_the_index_in_the_proof_is_only_warned():
    strict = rejecting(lambda result: has_proof_without_index(result.capsule))
    results = list(results_of(strict, [vector for vector in bundled() if "inclusion_proof" in str(vector["input"])]))
    assert warned_of(results) == {"BASE-PROOF-INDEX", "BASE-ANCHORED"}


def test_a_sealer_that_wants_the_index_in_the_proof_is_only_warned():
    def refusing(request, reply):
        return {"refused": "no index"} if has_proof_without_index(json.loads(reply.get("capsule", "{}"))) else reply

    vectors = [vector for vector in bundled() if "inclusion_proof" in str(vector["input"])]
    assert warned_of(list(results_of(Variant("seal", refusing), vectors))) == {"BASE-PROOF-INDEX"}


def test_a_verifier_that_keeps_a_store_for_each_operator_is_only_warned():
    def scoped(result, request):
        operator = result.capsule.get("operator")
        own = [text for text in request.get("store", ()) if verify(text).capsule.get("operator") == operator]
        return "store" in request and {"ok": verify(request["capsule"], own).ok}

    vectors = [vector for vector in bundled() if 0 < len(vector["input"].get("store", ())) < 100]
    assert warned_of(list(results_of(verifier(scoped), vectors))) == {"BASE-CHAIN-OTHER-OPERATOR"}
