"""Draw the DAG in `architecture.md` from the rules: `make picture`."""

import re
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
from pathlib import Path

TARGETS = (
    "report.html cuties/test_dice.txt cuties/ablation.md cuties/features/train cuties/practice_model.safetensors "
    "robots/ablation.md robots/audit.md robots/features/train.parquet robots/rehearsal.json "
    "robots/practice_model.safetensors"
)


def rule_edges(project: Path) -> set[tuple[str, str]]:
    """On practice data. An edge that a longer path implies is left out."""
    with tempfile.TemporaryDirectory() as results:
        command = [sys.executable, "-m", "snakemake", *(f"{results}/{name}" for name in TARGETS.split()), "--rulegraph"]
        command += ["--config", f"results={results}", "cuties_data=practice", "robots_data=practice"]
        dot = subprocess.run(command, cwd=project, check=True, text=True, capture_output=True).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    before: dict[str, set[str]] = {}
    for first, then in re.findall(r"(\d+) -> (\d+)", dot):
        if not names[then].startswith("publish_"):
            before.setdefault(names[then], set()).add(names[first])
    above: dict[str, set[str]] = {}
    for rule in TopologicalSorter(before).static_order():
        above[rule] = {other for parent in before.get(rule, ()) for other in (parent, *above[parent])}
    return {(p, rule) for rule, parents in before.items() for p in parents if not any(p in above[o] for o in parents)}


if __name__ == "__main__":
    page = Path(__file__).resolve().with_name("architecture.md")
    lines = "".join(f"  {first} --> {then}\n" for first, then in sorted(rule_edges(page.parents[1])))
    page.write_text(re.sub(r"(?s)(```mermaid\n).*?```", rf"\1flowchart TD\n{lines}```", page.read_text()))
