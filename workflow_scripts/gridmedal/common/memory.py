"""Turn a GPU's lack of memory into an error that says what to change."""

from collections.abc import Iterator
from contextlib import contextmanager

from gridmedal.errors import UserError

SIGNS = ("out of memory", "_ALLOC_FAILED")
"""torch has a class for this only where its own CUDA allocator fails. The driver, cuBLAS and MPS just say so."""


def is_out_of_memory(error: BaseException | None) -> bool:
    """Look at the errors behind it too: ending a CUDA graph's capture raises one of its own."""
    if error is None:
        return False
    said_so = isinstance(error, RuntimeError) and any(sign in str(error) for sign in SIGNS)
    return said_so or is_out_of_memory(error.__context__)


@contextmanager
def naming_the_key_to_lower(key: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(
            f"The GPU ran out of memory. Lower the recipe's `{key}`. "
            "If several trainings shared the card, run one at a time, with `-c 1`."
        ) from None
