import pytest


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ('name = "a"', "exactly one of"),
        ('cmd = "a"\nreport = "b"', "exactly one of"),
        ('command = "a"', "'command' is not a key of an implementation; it may have name,"),
        ('report = "a"\nbuild = "b"', "'build' does not go with a report"),
        ('ledger = "a"\nattest = "b"', "'attest' does not go with a ledger"),
        ('cmd = "a"\nledger = "b"', "ledger goes with --otlp"),
        ('otlp = "http://127.0.0.1:9"', "needs --ledger"),
        ('cmd = "a"\nbase = "6"', "base is '05' or '06'"),
        ('cmd = "a"\nenv = {N = 1}', "is not of type 'string'"),
        ('cmd = "a"\ncwd = "nowhere"', "there is no such folder"),
        ('ledger = "m.toml"\ncwd = "nowhere"', "no participant gave a report"),
        ('cmd = "no-such-program"', "cannot start no-such-program"),
    ],
)
def test_a_configuration_that_cannot_work_says_why(cli, tmp_path, entry, said):
    (tmp_path / "m.toml").write_text(f"[[implementation]]\n{entry}")
    done = cli("matrix", "m.toml", "--out", "site")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
