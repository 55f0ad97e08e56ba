"""Every faulty implementation that the tests have, by name."""

from tests.proof import pipeline_mutants
from tests.proof.test_proof import MUTANTS, blind_classes
from tests.running import results_of
from tests.suite import edge_mutants


def all_mutants():
    listed = {f"{about}: {name}": mutant for about, name, mutant in (*MUTANTS, *edge_mutants.MUTANTS)}
    pipelines = {faulty.__name__: faulty for faulty in pipeline_mutants.FAULTY}
    return listed | pipelines | {f"blind: {each.id}": each.values[0] for each in blind_classes("faults")}


def is_caught(mutant, vectors):
    return any(result["outcome"] == "fail" for result in results_of(mutant, vectors))
