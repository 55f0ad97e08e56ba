"""Installs each released implementation from PyPI, in an environment that holds nothing of ours."""

from pathlib import Path

from benchmarks.measure import peer_environment

FOLDER = Path(__file__).parent.parent.parent / ".tox" / "released"
RELEASES = {
    **{f"agent-action-capsule-{v}": [f"agent-action-capsule[envelope]=={v}"] for v in ("0.3.0", "0.6.0", "0.12.0")},
    # Only a file of its is read, so nothing that it depends on is needed.
    "capsule-engine-0.2.0": ["--no-deps", "capsule-engine==0.2.0"],
    "capsule-emit-0.9.0": ["capsule-emit[otel]==0.9.0", "agent-action-capsule==0.8.1"],
    "capsule-emit-0.13.0": ["capsule-emit[otel]==0.13.0", "agent-action-capsule==0.12.0"],
}


def python_of(release: str) -> Path:
    return peer_environment(FOLDER / release, *RELEASES[release]) / "python"


if __name__ == "__main__":
    for name in RELEASES:
        print(python_of(name))
