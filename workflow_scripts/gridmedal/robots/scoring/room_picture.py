"""Draw a snapshot as HTML: its room, its shortest path, and what was predicted."""

from typing import Any

from gridmedal.report.markup import render

LEGEND = (
    "The arrow is the robot, the framed cell its target, and the dashed line a shortest path. "
    "Circles are balls, squares boxes and stars tokens. The green bar is what the robot did."
)


def as_html(scene: dict[str, Any]) -> str:
    """`scene` is from `drawing.scene`, and may also have a `label` and a `remark`."""
    return render(__file__, shown={"label": None, "remark": ""} | scene)
