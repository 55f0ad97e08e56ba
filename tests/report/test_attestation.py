import pytest

from aac_conformance.certify.report.attestation import blank_attestation
from tests.running import read

RUN = ["run", "--only", "otel/accept/minimal", "--attest", "a.toml"]


def test_answers_and_disputes_reach_the_report_and_change_no_outcome(cli, tmp_path):
    filled = blank_attestation().replace('by = ""', 'by = "Example Org"')
    filled = filled.replace('[requirement.BASE-CLASS-2]\nanswer = ""', '[requirement.BASE-CLASS-2]\nanswer = "No"')
    filled += '[requirement.OTEL-ACCEPT]\nanswer = "no"\n[[dispute]]\nreading = "v4"\nnote = "64 digits are no id."\n'
    (tmp_path / "a.toml").write_text(filled)
    done = cli(*RUN, "--json", "r.json", "--markdown", "r.md")
    report = read(tmp_path / "r.json")
    assert report["attestation"]["answers"][0] == {"requirement": "BASE-CLASS-2", "answer": "no", "note": ""}
    outcomes = {row["id"]: row["outcome"] for row in report["requirements"]}
    assert (done.returncode, outcomes["BASE-CLASS-2"], outcomes["OTEL-ACCEPT"]) == (0, "attest", "pass")
    assert "Answered by Example Org: 1 no," in done.stdout
    assert "| V4 | 64 digits are no id. |" in (tmp_path / "r.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[requirement.BASE-CLASS-3]\nanswer = "yes"', "BASE-CLASS-3 is not a requirement"),
        ('[requirement.BASE-CLASS-2]\nanswer = "maybe"', '"yes", "no" or "not applicable"'),
        ('[[dispute]]\nreading = "V999"\nnote = "n"', "V999 is not a reading"),
    ],
)
def test_a_mistake_in_the_file_is_named(cli, tmp_path, content, said):
    (tmp_path / "a.toml").write_text(content)
    done = cli(*RUN)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
