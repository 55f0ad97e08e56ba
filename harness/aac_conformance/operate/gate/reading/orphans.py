"""Mends a trace that lacks a span in its middle, so that one agent run does not count as two."""

from aac_conformance.operate.gate.model import Node
from aac_conformance.traces.conventions import RUN_KINDS
from aac_conformance.traces.conventions.counting import parents_first

Tree = dict[Node, Node | None]


def with_orphans_adopted(tree: Tree) -> Tree:
    """A span whose parent is missing goes under its trace's longest run, if it began and ended within that run."""
    orphans = [node for node, parent in tree.items() if parent is None and node.parent_id]
    if not orphans:
        return tree
    roots: dict[Node, Node] = {}
    longest_runs: dict[str, Node] = {}
    for node, parent in tree.items():
        roots[node] = roots[parent] if parent else node
        if node.operation and node.operation.kind in RUN_KINDS:
            longest_runs[node.trace_id] = max(longest_runs.get(node.trace_id, node), node, key=_duration)
    for orphan in orphans:
        run = longest_runs.get(orphan.trace_id)
        # Spans that lack the same parent are siblings.
        is_apart = run and roots[run].parent_id != orphan.parent_id
        if run and is_apart and run.start_ns <= orphan.start_ns and orphan.end_ns <= run.end_ns:
            tree[orphan] = run
    return parents_first(tree)


def _duration(node: Node) -> int:
    return node.end_ns - node.start_ns
