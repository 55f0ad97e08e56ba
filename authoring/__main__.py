"""`python -m authoring` writes vectors/, docs/coverage.md and the readings in CONFORMANCE.md."""

import argparse

from authoring.build import ROOT, all_vectors, generated_files
from authoring.released import release

parser = argparse.ArgumentParser(prog="python -m authoring", description=__doc__)
parser.add_argument("--release", action="store_true", help="also freeze the ids and pinned values of the new vectors")
args = parser.parse_args()

files = generated_files()
for stale in {*ROOT.glob("vectors/*/*.json")} - files.keys():
    stale.unlink()
for path, text in files.items():
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
if args.release:
    release(all_vectors())
