"""How `matrix` grows, how long a page of thousands of failures takes, and how many cases `fuzz` tries."""

import json
import re
import subprocess
from pathlib import Path

from benchmarks.measure import COMMAND, show, timed
from benchmarks.suite import SERVE

FEW, MANY = 5, 20
FUZZ_SECONDS = 15
ALWAYS_WRONG = """\
from aac_conformance import api


class Adapter:
    def hello(self, request):
        return {"protocol": 1, "name": "always wrong", "version": "1", "ops": ["verify"]}

    def verify(self, request):
        return {"ok": not api.verify(request["capsule"]).ok}
"""


def main(scratch: Path) -> bool:
    few, many = (_matrix(scratch, count) for count in (FEW, MANY))
    allowed = (MANY / FEW) ** 2
    met = show(
        f"matrix, {MANY} against {FEW}", f"{many / few:.1f}x as long", target=f"{allowed:g}x", met=many / few <= allowed
    )
    by_file = timed([COMMAND, "matrix", scratch / f"site-{MANY}" / "reports", "--out", scratch / "by-file"], repeat=1)
    show(f"matrix, from {MANY} reports", f"{by_file.seconds:.1f} s, {by_file.peak_megabytes:.0f} MB")
    _page_of_failures(scratch)
    argv = [COMMAND, "fuzz", *SERVE, "--seconds", str(FUZZ_SECONDS), "--out", str(scratch / "found")]
    cases = re.search(r"in ([\d,]+) cases", subprocess.run(argv, capture_output=True, text=True, check=True).stdout)
    show(f"fuzz through `serve reference`, {FUZZ_SECONDS} s", f"{cases[1] if cases else 'no'} cases")
    return met


def _page_of_failures(scratch: Path) -> None:
    adapter, report, page = (scratch / f"wrong.{suffix}" for suffix in ("py", "json", "html"))
    adapter.write_text(ALWAYS_WRONG)
    timed([COMMAND, "run", "--import", f"{adapter}:Adapter", "--json", report], expect=1, repeat=1)
    failures = sum(result["outcome"] == "fail" for result in json.loads(report.read_bytes())["results"])
    timing = timed([COMMAND, "report", "render", report, "--html", page])
    show(f"a page of {failures:,} failures", f"{timing.seconds:.1f} s, a file of {page.stat().st_size >> 20} MB")


def _matrix(scratch: Path, count: int) -> float:
    """Every participant is both a producer and a verifier."""
    config = scratch / f"matrix-{count}.toml"
    config.write_text(
        "".join(f'[[implementation]]\nname = "p{n}"\ncmd = {json.dumps(SERVE[1])}\n' for n in range(count))
    )
    timing = timed([COMMAND, "matrix", config, "--out", scratch / f"site-{count}"], repeat=1)
    show(f"matrix, {count} participants, {count**2} pairs", f"{timing.seconds:.1f} s, {timing.peak_megabytes:.0f} MB")
    return timing.seconds
