"""Fill a template. Every value is escaped, so users' text stays text."""

import base64
import io
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def png(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return data_uri(buffer.getvalue(), "image/png")


@cache
def _environment(folder: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(folder)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["duration"] = duration
    return environment


def render(module_file: str, **values: Any) -> str:
    """The template is the `.html` file named like the module, which makes it part of that module's identity."""
    path = Path(module_file)
    return _environment(path.parent).get_template(path.with_suffix(".html").name).render(values)


@dataclass
class Headline:
    """What the top of the page says about a task."""

    task: str
    title: str
    metric: str
    data: str
    recipe: str
    score: str
    interval: str
    note: str = ""
    """What the data is, if its kind is one of the task's own."""


def write_section(out: Path, html: str, headline: Headline) -> None:
    (out / "section.json").write_text(json.dumps({"html": html, **vars(headline)}))
