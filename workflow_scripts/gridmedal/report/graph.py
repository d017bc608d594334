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


def rule_graph(records: dict[str, Record]) -> Graph:
    """One node a rule, in rows by depth. An edge that a longer path implies is left out."""
    jobs: dict[str, list[Record]] = {}
    for name, facts in records.items():
        jobs.setdefault(name.partition("/")[0], []).append(facts)
    before = {
        rule: sorted({name.partition("/")[0] for facts in own for name in facts["after"]} & jobs.keys())
        for rule, own in jobs.items()
    }
    nodes: dict[str, Node] = {}
    edges = []
    rows: list[list[Node]] = []
    above: dict[str, set[str]] = {}
    for rule in TopologicalSorter(before).static_order():
        own, indirect = jobs[rule], {ancestor for parent in before[rule] for ancestor in above[parent]}
        above[rule] = indirect | set(before[rule])
        node = Node(rule.partition("_")[2], len(own), sum(r["seconds"] for r in own), max(r["peak_mb"] for r in own))
        depth = max((round(nodes[parent].y / STEP_Y) + 1 for parent in before[rule]), default=0)
        rows += [[]] if depth == len(rows) else []
        node.y, nodes[rule] = depth * STEP_Y, node
        rows[depth].append(node)
        edges += [(nodes[parent], node) for parent in before[rule] if parent not in indirect]
    width = max(map(len, rows)) * STEP_X
    for row in rows:
        for place, node in enumerate(row):
            node.x = (place + 0.5) * STEP_X
    return Graph(list(nodes.values()), [_edge(*edge) for edge in edges], width, (len(rows) - 1) * STEP_Y + BOX_HEIGHT)
