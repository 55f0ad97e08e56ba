import json
import math

import pytest

from aac_conformance.adapters.builtin.reference import Reference
from aac_conformance.adapters.session import ObjectSession
from aac_conformance.adapters.target import Target
from aac_conformance.adapters.transports import open_session
from aac_conformance.fuzz.hunt import Hunt
from aac_conformance.suite.selection import load_vectors
from tests.conftest import ROOT
from tests.fuzz.planted import FAULTS
from tests.proof.lawful import LAWFUL
from tests.running import failures, results_of


class Counted(Hunt):
    """Stops at a number of cases or at its first catch, so that the tests do not depend on the clock."""

    def _is_late(self):
        return self.cases >= self.budget or bool(self.catches)


def hunt(adapter, out, budget, seed=1):
    with ObjectSession(adapter) as session:
        search = Counted(session, seed, out, math.inf)
        search.budget = budget
        search.run()
    return search


@pytest.mark.parametrize("name", FAULTS)
def test_finds_a_fault_that_no_pinned_vector_catches_and_writes_a_vector_for_it(tmp_path, name):
    assert failures(results_of(FAULTS[name])) == {}
    assert hunt(FAULTS[name], tmp_path, 100_000).catches
    found = load_vectors(["fuzz"], [tmp_path])
    assert list(failures(results_of(FAULTS[name], found))) == [vector["id"] for vector in found]
    assert failures(results_of(Reference, found)) == {}


def test_shrinks_to_the_edge_of_the_fault_and_a_seed_repeats_it(tmp_path):
    first, second = (hunt(FAULTS["many_references"], tmp_path / name, 100_000).catches[0].path for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    [vector] = load_vectors(["fuzz"], [first])
    assert len(json.loads(vector["input"]["capsule"])["references"]) == 9


@pytest.mark.parametrize(
    "adapter",
    [
        Reference,
        *(
            LAWFUL[name]
            for name in (
                "the most lenient verifier",
                "the strictest verifier",
                "keyed ids",
                "digests wherever they are allowed",
                "each span sealed once",
            )
        ),
    ],
)
def test_finds_nothing_in_a_lawful_implementation(tmp_path, adapter):
    search = hunt(adapter, tmp_path, 4000 if adapter is Reference else 1500)
    assert [catch.result["problems"] for catch in search.catches] == []


def test_the_command_prints_how_to_repeat_a_catch_and_leaves_nothing_else(cli, tmp_path):
    (tmp_path / "a.py").write_text(
        f"import sys; sys.path.append({str(ROOT)!r})\n"
        "from tests.proof.variants import Variant\n"
        "A = Variant('seal', lambda request, reply: {'refused': 'no'})"
    )
    done = cli("fuzz", "--import", "a:A", "--seconds", 1, "--out", "found")
    again = done.stdout.split("again     aac-conformance ")[1].split("\n")[0].split()
    assert (done.returncode, cli(*again).returncode) == (1, 1)
    assert {path.name for path in tmp_path.iterdir()} - {"__pycache__"} == {"a.py", "found"}


def test_a_failure_that_needs_earlier_requests_is_called_so(tmp_path):
    (tmp_path / "a.py").write_text(
        "import os\nfrom aac_conformance.adapters.builtin.reference import Reference\n"
        "class A(Reference):\n def verify(self, r): return os._exit(1) if r['id'] == 9 else super().verify(r)"
    )
    with open_session(Target(import_name="a:A", folder=tmp_path)) as session:
        search = Counted(session, 1, tmp_path, math.inf)
        search.budget = 100
        search.run()
    assert [catch.needs_history for catch in search.catches] == [True]
