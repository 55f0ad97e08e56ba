import argparse
from pathlib import Path

from .scenarios import play
from .variants import VARIANTS

parser = argparse.ArgumentParser(prog="python -m examples.agent_workflow", description="Run the refund agent.")
parser.add_argument("folder", type=Path, help="where to write traces.jsonl and ledger.jsonl")
parser.add_argument("--break", dest="check", choices=VARIANTS, help="make one change that fails this check")
args = parser.parse_args()

export = play()
if args.check:
    VARIANTS[args.check](export)
export.write(args.folder)
print(f"Wrote {len(export.spans)} spans and {len(export.capsules)} Capsules to {args.folder}")
