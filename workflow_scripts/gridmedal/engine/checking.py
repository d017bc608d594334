"""Check a recipe against the code that will use it, before any job starts."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from gridmedal.cache import launch, memo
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
    def check() -> Any:
        launch.compile_from_source()
        try:
            return own_files.function(checker, "checked")(place, *json.loads(arguments))
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{place}: {own_files.blame(error)}. Correct that code, or the recipe.") from None

    try:
        code = code_hashes([checker, *modules])
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    return json.dumps(memo.recall([code, arguments], check))
