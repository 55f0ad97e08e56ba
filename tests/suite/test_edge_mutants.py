import pytest

from aac_conformance.certify.suite.vectors import matches
from tests.running import bundled, results_of
from tests.suite.edge_mutants import MUTANTS


@pytest.mark.parametrize(("group", "mutant"), [pytest.param(g, m, id=f"{g}: {name}") for g, name, m in MUTANTS])
def test_a_mutant_fails_some_vectors_of_its_group_and_passes_others(group, mutant):
    results = results_of(mutant, [vector for vector in bundled() if matches(vector["id"], group)])
    assert {result["outcome"] for result in results} >= {"pass", "fail"}
