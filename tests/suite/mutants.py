"""Every faulty implementation that the tests have. As a program, it prints lines to add to authoring/core.txt."""

import json
from contextlib import suppress

from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import matches, requirements_of
from tests.proof import pipeline_mutants
from tests.proof.test_proof import MUTANTS, blind_classes
from tests.running import bundled, results_of
from tests.suite import edge_mutants

LISTED = {f"{about}: {name}": mutant for about, name, mutant in (*MUTANTS, *edge_mutants.MUTANTS)}
PIPELINES = {faulty.__name__: faulty for faulty in pipeline_mutants.FAULTY}
BLIND = {f"blind: {each.id}": each.values[0] for each in blind_classes("faults")}
LARGEST = 12_000


def size(vector):
    return len(json.dumps(vector, indent=1))


def first_failure(name, mutant, vectors):
    """The id of a vector that fails the mutant. Those about its fault go first, and other large ones are left out."""
    about = name.partition(":")[0]
    is_producer = name in PIPELINES or getattr(mutant, "op", "") == "produce"
    is_producer |= mutant.__module__.endswith(("faults_leaks", "faults_truth"))

    def is_about_it(vector):
        if name in PIPELINES:
            return vector["id"].startswith(f"producer/{mutant.shown_by}")
        return about in requirements_of(vector) or matches(vector["id"], about)

    relevant = [vector for vector in vectors if vector["id"].startswith("producer/") == is_producer]
    for vector in sorted(relevant, key=lambda vector: not is_about_it(vector)):
        if "grow" in vector and not is_about_it(vector):
            continue
        # A mutant may crash on an input that it was not written for, which does not show its fault.
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if any(result["outcome"] == "fail" for result in results_of(mutant, [vector])):
                return vector["id"]
    return None


def print_additions(mutants, core):
    candidates = sorted((vector for vector in bundled() if size(vector) <= LARGEST), key=size)
    for name, mutant in mutants.items():
        if not first_failure(name, mutant, core):
            shown_by = f"producer/{mutant.shown_by}" if name in PIPELINES else ""
            found = first_failure(name, mutant, [vector for vector in candidates if vector["id"].startswith(shown_by)])
            print(f"{found}  # {name}" if found else f"# No small vector catches {name}.", flush=True)
            core += [vector for vector in candidates if vector["id"] == found]


if __name__ == "__main__":
    print_additions(LISTED | PIPELINES | BLIND, sorted(load_vectors(core=True), key=size))
