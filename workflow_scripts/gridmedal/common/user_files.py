"""Refusals that apply to any file a user brings."""

from pathlib import Path

from gridmedal.errors import UserError

File = str | Path
LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def refuse_lfs_pointer(start: bytes, name: str | Path) -> None:
    if start.startswith(LFS_POINTER):
        raise UserError(f"{name} is a Git LFS pointer, not the data. Run `git lfs pull`, or download the file itself.")


def refuse_oversize(size: int, limit: int, name: str | Path) -> None:
    if size > limit:
        raise UserError(f"{name} has {size:,} bytes, past the limit of {limit:,}. Check that it is the right file.")


def check_file(path: Path, limit: int) -> None:
    if not path.is_file():
        raise UserError(f"{path} is missing. Check the path, or restore the file.")
    refuse_oversize(path.stat().st_size, limit, path)
    with path.open("rb") as file:
        refuse_lfs_pointer(file.read(len(LFS_POINTER)), path)


def read_file(path: Path, limit: int) -> bytes:
    check_file(path, limit)
    return path.read_bytes()


def as_text(content: bytes, name: str | Path) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{name} is not UTF-8 text (byte {error.start}). Save it again as UTF-8.") from None
