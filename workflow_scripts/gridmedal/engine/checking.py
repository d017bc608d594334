"""Check a recipe against the code that will use it, before any job starts."""

import json
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gridmedal.cache import launch, listening, memo, reads
from gridmedal.cache.code import code_hashes
from gridmedal.common import own_files
from gridmedal.errors import UserError


def check_with_code(checker: str, modules: Sequence[str], place: str, *arguments: Any) -> Any:
    """Return `checked(place, *arguments)` of the module `checker`, which loads `modules`.

    That imports the model's libraries, which is slow. So the answer is remembered until the code changes.
    """
    return json.loads(_check(checker, tuple(modules), place, json.dumps(arguments)))


@cache
def _check(checker: str, modules: tuple[str, ...], place: str, arguments: str) -> str:
    try:
        code = code_hashes([checker, *modules])
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    question = ["check", code, arguments]
    remembered = memo.recall(question, lambda: None, keep=False)
    if remembered and not reads.changed(remembered["read"]):
        return json.dumps(remembered["answer"])
    launch.compile_from_source()
    # A default in the user's code may come from a file or a variable. A module is imported only once in this
    # process, so the log is shared by all its checks.
    log = Path(_scratch().name, "reads.jsonl")
    try:
        with listening.Listener(code, [], log):
            answer = own_files.function(checker, "checked")(place, *json.loads(arguments))
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{place}: {own_files.blame(error)}. Correct that code, or the recipe.") from None
    memo.remember(question, {"answer": answer, "read": listening.read_log(log)})
    return json.dumps(answer)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
