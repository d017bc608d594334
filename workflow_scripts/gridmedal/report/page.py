"""Stage: the tasks' sections → one self-contained page."""

import json
from pathlib import Path

from gridmedal.cache import record
from gridmedal.report import graph
from gridmedal.report.markup import render

DATA_NOTES = {
    "practice": "Generated for trying the workflow. These scores say nothing about the contest.",
    "official": "The contest's own data.",
    "user-supplied": "Not recognised as the contest's data.",
}


def run(out: Path, sections: list[Path]) -> dict[str, str]:
    shown = [json.loads((folder / "section.json").read_bytes()) for folder in sections]
    for section, folder in zip(shown, sections, strict=True):
        records = record.read_lineage(folder.parents[1], [f"{folder.parent.name}/{folder.name}"])
        section |= {"graph": graph.rule_graph(records, section["task"])}
        section["note"] = section["note"] or DATA_NOTES.get(section["data"], "")
    html = render(__file__, sections=shown, box_width=graph.BOX_WIDTH, box_height=graph.BOX_HEIGHT)
    (out / "report.html").write_text(html, "utf-8")
    return {"headline": "report"}
