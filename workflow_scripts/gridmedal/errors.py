"""The error that users see as one message, without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Something the user can put right. The text names the place and says what to do."""


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")


def require_count(count: int | None, what: str, least: int, most: int) -> None:
    if count is not None and not least <= count <= most:
        raise UserError(f"{count} {what} were asked for. Give a number from {least} to {most}.")
