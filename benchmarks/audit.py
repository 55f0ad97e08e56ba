"""`audit` beside upstream's `verify --store`, beside bare Ed25519, on a million records, and with traces."""

import subprocess
import sys
from pathlib import Path

from aac_conformance.support.workers import default_jobs
from benchmarks.audit_inputs import as_json_dumps_writes, beyond_ascii, ledger, with_own_members
from benchmarks.audit_traces import with_traces
from benchmarks.measure import COMMAND, peer_environment, show, timed
from benchmarks.memory import watched

UPSTREAM = "agent-action-capsule==0.12.0"
BARE_CHECKS = {"cryptography": "loaded.verify(one[:64], one[64:])", "libsodium": "crypto_sign_open(one, public)"}
RECORDS, SIGNED_RECORDS = 200_000, 200_000


def main(scratch: Path) -> bool:
    upstream = _upstream_rate(scratch)
    show("upstream verify --store, unchained, at its best size", f"{upstream:,.0f} records/s")
    met = []
    escaped = ledger(scratch / "escaped.jsonl", RECORDS, change=beyond_ascii, dumps=as_json_dumps_writes)
    for name, path, exit_code in (
        ("chained", ledger(scratch / "chained.jsonl", RECORDS), 0),
        ("chained, non-ASCII", ledger(scratch / "non-ascii.jsonl", RECORDS, change=beyond_ascii), 0),
        ("chained, non-ASCII by json.dumps", escaped, 0),
        ("chained, with a mailbox and URLs", ledger(scratch / "urls.jsonl", RECORDS, change=with_own_members), 0),
        ("chained, 9 in 10 faulty", ledger(scratch / "faulty.jsonl", RECORDS, faulty=True), 1),
    ):
        rate = RECORDS / _seconds(path, scratch, expect=exit_code)
        figure = f"{rate:,.0f} records/s, {rate / upstream:.1f}x"
        met.append(show(f"audit, {RECORDS:,} {name}", figure, target="30x", met=rate >= 30 * upstream))
    met += [_signed(scratch), _small_files(scratch), *_a_million(scratch), *with_traces(scratch)]
    return all(met)


def _seconds(path: Path, scratch: Path, *, expect: int = 0, repeat: int = 3) -> float:
    return timed([COMMAND, "audit", path, "--json", scratch / "audit.json"], expect=expect, repeat=repeat).seconds


def _upstream_rate(scratch: Path) -> float:
    program = peer_environment(scratch / "upstream", UPSTREAM) / "agent-action-capsule"
    ledgers = {count: ledger(scratch / f"unchained-{count}.jsonl", count, chained=False) for count in (5_000, 20_000)}
    return max(count / timed([program, "verify", "--store", path], repeat=2).seconds for count, path in ledgers.items())


def _signed(scratch: Path) -> bool:
    path = ledger(scratch / "signed.jsonl", SIGNED_RECORDS, signed=True)
    rate = SIGNED_RECORDS / _seconds(path, scratch, repeat=2)
    show(f"audit, {SIGNED_RECORDS:,} chained and signed", f"{rate:,.0f} records/s")
    met = []
    for library, check in BARE_CHECKS.items():
        bare = max(_bare_ed25519_rate(check) for _ in range(3))
        name = f"  against bare Ed25519 in {library}, {default_jobs()} cores"
        met.append(show(name, f"{bare:,.0f} checks/s, {rate / bare:.0%}", target="70%", met=rate >= 0.7 * bare))
    return all(met)


def _bare_ed25519_rate(check: str) -> float:
    program = (
        "import time; from nacl.signing import SigningKey; from nacl.bindings import crypto_sign_open\n"
        "from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey\n"
        "key = SigningKey.generate(); public = bytes(key.verify_key)\n"
        "loaded = Ed25519PublicKey.from_public_bytes(public)\n"
        "signed = [bytes(key.sign(number.to_bytes(124, 'big'))) for number in range(20_000)]\n"
        f"start = time.perf_counter(); [{check} for one in signed]\n"
        "print(len(signed) / (time.perf_counter() - start))"
    )
    processes = [
        subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) for _ in range(default_jobs())
    ]
    return sum(float(process.communicate()[0]) for process in processes)


def _small_files(scratch: Path) -> bool:
    seconds = []
    for count in (2_000, 20_000):
        folder = scratch / f"files-{count}"
        folder.mkdir(exist_ok=True)
        for number, line in enumerate(ledger(scratch / f"files-{count}.jsonl", count).read_bytes().splitlines()):
            (folder / f"{number}.json").write_bytes(line)
        seconds.append(_seconds(folder, scratch))
    growth = seconds[1] / seconds[0]
    return show("audit, 20,000 small files against 2,000", f"{growth:.1f}x as long", target="11x", met=growth <= 11)


def _a_million(scratch: Path) -> list[bool]:
    tenth = _seconds(ledger(scratch / "tenth.jsonl", 100_000), scratch)
    sound = watched([COMMAND, "audit", ledger(scratch / "million.jsonl", 1_000_000)])
    faulty = watched([COMMAND, "audit", ledger(scratch / "million-faulty.jsonl", 1_000_000, faulty=True)], expect=1)
    growth = sound.seconds / tenth
    met = [show("audit, 1,000,000 records against 100,000", f"{growth:.1f}x as long", target="11x", met=growth <= 11)]
    for name, (_, peak) in (("records", sound), ("records, 9 in 10 faulty", faulty)):
        met.append(show(f"audit, 1,000,000 {name}", f"{peak:.0f} MB in all processes", target="400 MB", met=peak < 400))
    return met
