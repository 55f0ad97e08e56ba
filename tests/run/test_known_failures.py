import os

import pytest

from tests.conftest import ROOT
from tests.running import read

ONLY = ["--only", "producer/poisoned/plain*"]


@pytest.fixture
def run(cli):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])}
    return lambda name, *options: cli("run", "--import", f"tests.run.producers:{name}", *ONLY, *options, env=env)


@pytest.mark.parametrize("recorded", ["untidy", "crashing"])
def test_an_entry_excuses_only_what_it_was_written_for(run, recorded):
    run(recorded, "--write-known-failures", "known.toml")
    assert run(recorded, "--known-failures", "known.toml").returncode == 0
    done = run("leaky_and_untidy", "--known-failures", "known.toml")
    assert (done.returncode, "OTEL-NO-" in done.stdout) == (1, True)


def test_an_entry_that_names_no_requirement_excuses_all_but_a_leak(run, tmp_path):
    (tmp_path / "known.toml").write_text('[[failure]]\npattern = "producer/poisoned/plain*"\nreason = "ticket 7"\n')
    assert run("untidy", "--known-failures", "known.toml").returncode == 0
    assert run("leaky_and_untidy", "--known-failures", "known.toml", "--json", "r.json").returncode == 1
    leaks = [
        result for result in read(tmp_path / "r.json")["results"] if "OTEL-NO-IDENTITY" in str(result.get("problems"))
    ]
    assert {"known" in result for result in leaks} == {False}


def test_requirements_may_be_in_any_case_but_must_exist(run, tmp_path):
    entry = '[[failure]]\npattern = "producer/poisoned/plain*"\nreason = "r"\nrequirements = ["{}"]\n'
    (tmp_path / "known.toml").write_text(entry.format("base-timestamp"))
    assert run("untidy", "--known-failures", "known.toml").returncode == 0
    (tmp_path / "known.toml").write_text(entry.format("BASE-TIMESTAMPS"))
    done = run("untidy", "--known-failures", "known.toml")
    assert (done.returncode, "BASE-TIMESTAMPS is neither" in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_leak_of_one_bit_gets_the_same_ci_result_whatever_the_seed(run, cli):
    identity = ["--only", "producer/identity/user-*"]
    run("one_bit", *identity, "--seed", 1, "--write-known-failures", "known.toml", "--json", "1.json")
    for seed in (2, 3):
        done = run("one_bit", *identity, "--seed", seed, "--known-failures", "known.toml", "--json", f"{seed}.json")
        assert (done.returncode, "`user.id` leaks" in done.stdout) == (0, True), done.stdout
        assert cli("report", "diff", "1.json", f"{seed}.json").returncode == 0
