"""Measure how far apart two runs are, in settings and in code."""

import ast
import difflib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gridmedal.common.nested import differing_keys, flatten
from gridmedal.errors import UserError
from gridmedal.experiments.history import Run
from gridmedal.experiments.sources import Sources, files_of_module


class Distance(NamedTuple):
    lines: int
    """How many settings, and how many lines of code, differ."""
    words: int
    """The same by the words of those lines, which tells apart two edits to one line."""


@cache
def _code_lines(results: Path, stored: str) -> tuple[str, ...]:
    """Give a stored file's lines without comments, docstrings or layout."""
    tree = ast.parse(Sources(results).get(stored))
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ...
    return tuple(line.strip() for line in ast.unparse(tree).splitlines() if line.strip() not in ("", "..."))


def _edits(old: Sequence[str], new: Sequence[str]) -> list[tuple[Sequence[str], Sequence[str]]]:
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(old[a:b], new[c:d]) for kind, a, b, c, d in opcodes if kind != "equal"]


def _of_a_file(one: Run, other: Run, names: Sequence[str]) -> Distance:
    """A file that only one run has, or that is no code, counts as one line."""
    try:
        listings = [Sources(run.results).listing(run.facts.source) for run in (one, other)]
        name = next(name for name in names if name.endswith(".py") and all(name in listing for listing in listings))
        old, new = (_code_lines(one.results, listing[name]) for listing in listings)
    except (StopIteration, UserError, SyntaxError):
        return Distance(1, 1)
    lines = words = 0
    for removed, added in _edits(old, new):
        lines += max(len(removed), len(added))
        old_words, new_words = (re.findall(r"[\w.]+|\S", " ".join(side)) for side in (removed, added))
        words += sum(max(map(len, edit)) for edit in _edits(old_words, new_words))
    return Distance(max(lines, 1), max(words, 1))


def least_distance(run: Run, settings: dict[str, object], other: Run) -> int:
    """Count each file that differs as one line. This opens no file."""
    keys = differing_keys(flatten(settings), flatten(other.facts.settings))
    files = differing_keys(run.facts.code | run.facts.read, other.facts.code | other.facts.read)
    return len(keys) + len(files)


def distance(run: Run, settings: dict[str, object], other: Run) -> Distance:
    """Measure from `run`, with `settings` in place of its own, to `other`."""
    keys = len(differing_keys(flatten(settings), flatten(other.facts.settings)))
    files = [files_of_module(module) for module in differing_keys(run.facts.code, other.facts.code)]
    files += [[name] for name in differing_keys(run.facts.read, other.facts.read)]
    parts = [_of_a_file(run, other, names) for names in files]
    return Distance(keys + sum(part.lines for part in parts), keys + sum(part.words for part in parts))
