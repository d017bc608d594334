"""Split a JSON file's top-level list into its items, each still undecoded."""

from pathlib import Path

import msgspec

from gridmedal.common.user_files import as_text, read_file
from gridmedal.errors import UserError
from gridmedal.robots.data.layout import MAX_BYTES

MAX_ROWS = 2_000_000


def read_items(path: Path, what: str, limit: int = MAX_BYTES) -> list[msgspec.Raw]:
    try:
        items = msgspec.json.decode(as_text(read_file(path, limit), path), type=list[msgspec.Raw])
    except msgspec.ValidationError as error:
        raise UserError(f"{path}: {error}. It must hold a list of {what}.") from None
    except msgspec.DecodeError as error:
        raise UserError(f"{path}: {error}. Save or download the file again, as one JSON list.") from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply. It must hold a list of {what}.") from None
    if len(items) > MAX_ROWS:
        raise UserError(f"{path} has {len(items):,} rows, past the limit of {MAX_ROWS:,}. Split it.")
    return items
