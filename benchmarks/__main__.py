"""`python -m benchmarks [NAME...]` times every command as a whole process. It exits 1 if a target is missed."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = ("suite", "drivers", "interop", "audit", "gate")

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; by default all")
parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the inputs and peers here, for the next run")
args = parser.parse_args()
if unknown := set(args.names) - set(NAMES):
    parser.error(f"there is no benchmark {unknown.pop()}")

print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.system()} on {platform.machine()}")
with tempfile.TemporaryDirectory() as temporary:
    scratch = (args.keep or Path(temporary)).absolute()
    scratch.mkdir(parents=True, exist_ok=True)
    met = [import_module(f"benchmarks.{name}").main(scratch) for name in args.names or NAMES]
raise SystemExit(not all(met))
