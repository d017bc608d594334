"""Lay out the rules that made a result, with their time and memory."""

from dataclasses import dataclass
from graphlib import TopologicalSorter

from gridmedal.cache.record import Record

BOX_WIDTH, BOX_HEIGHT, STEP_X, STEP_Y = 150, 44, 184, 70


@dataclass
class Node:
    name: str
    jobs: int
    seconds: float
    peak_mb: int
    x: float = 0
    y: float = 0


@dataclass
class Graph:
    nodes: list[Node]
    edges: list[str]
    """SVG paths."""
    width: int
    height: int


def _edge(a: Node, b: Node) -> str:
    if b.y - a.y == STEP_Y:
        return f"M{a.x} {a.y + BOX_HEIGHT} L{b.x + (a.x - b.x) / 4} {b.y}"
    # A longer edge goes round the side, or it would seem to pass through the rules between.
    side = BOX_WIDTH / 2
    return f"M{a.x - side} {a.y + 32} H{a.x - side - 14} V{b.y + 12} H{b.x - side}"


def rule_graph(records: dict[str, Record], task: str) -> Graph:
    """Draw one node for each rule, in rows by depth. An edge that a longer path implies is left out."""
    jobs: dict[str, list[Record]] = {}
    for built in records.values():
        jobs.setdefault(built.rule, []).append(built)
    parents = {
        rule: sorted({records[name].rule for built in own for name in built.after if name in records})
        for rule, own in jobs.items()
    }
    nodes: dict[str, Node] = {}
    depths: dict[str, int] = {}
    ancestors: dict[str, set[str]] = {}
    edges = []
    for rule in TopologicalSorter(parents).static_order():
        indirect = {ancestor for parent in parents[rule] for ancestor in ancestors[parent]}
        ancestors[rule] = indirect | set(parents[rule])
        depths[rule] = max((depths[parent] + 1 for parent in parents[rule]), default=0)
        seconds, peak_mb = sum(job.seconds for job in jobs[rule]), max(job.peak_mb for job in jobs[rule])
        place = list(depths.values()).count(depths[rule]) - 1
        position = (place + 0.5) * STEP_X, depths[rule] * STEP_Y
        nodes[rule] = Node(rule.removeprefix(f"{task}_"), len(jobs[rule]), seconds, peak_mb, *position)
        edges += [_edge(nodes[parent], nodes[rule]) for parent in parents[rule] if parent not in indirect]
    width = max(node.x for node in nodes.values()) + STEP_X / 2
    return Graph(list(nodes.values()), edges, int(width), max(depths.values()) * STEP_Y + BOX_HEIGHT)
