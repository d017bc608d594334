"""The files of a zip, read in place, or of its unpacked folder."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gridmedal.common.user_files import check_file, read_file, refuse_oversize
from gridmedal.errors import UserError

MAX_ZIP_BYTES = 500 * 2**30
MAX_MEMBER_BYTES = 256 * 2**20


def normal_name(name: str) -> str:
    """One spelling for a path written on Linux, Windows or macOS."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).as_posix()


def is_clutter(name: str) -> bool:
    return any(part == "__MACOSX" or part.startswith("._") for part in name.split("/"))


def _walk(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder, followlinks=True):
        yield from (Path(parent, name) for name in names)


class Members:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._zip: zipfile.ZipFile | None = None
        self._opened_by = os.getpid()
        if path.is_dir():
            stored = [str(file.relative_to(path)) for file in _walk(path)]
        else:
            check_file(path, MAX_ZIP_BYTES)
            try:
                self._zip = zipfile.ZipFile(path)
            except zipfile.BadZipFile:
                raise UserError(f"{path} is truncated, or not a zip. Download it again.") from None
            stored = [name for name in self._zip.namelist() if not name.endswith(("/", "\\"))]
        self.names: dict[str, str] = {}
        for name in stored:
            normal = normal_name(name)
            if normal in self.names:
                raise UserError(f"{path} holds {normal} twice. Pack it again with one.")
            if not is_clutter(normal):
                self.names[normal] = name

    def place(self, name: str) -> str:
        return f"{self.path}: {name}" if self._zip else str(self.path / name)

    def read(self, name: str) -> bytes:
        if self._zip is None:
            return read_file(self.path / self.names[name], MAX_MEMBER_BYTES)
        if self._opened_by != os.getpid():  # A forked worker would share the position in the file.
            self._zip, self._opened_by = zipfile.ZipFile(self.path), os.getpid()
        refuse_oversize(self._zip.getinfo(self.names[name]).file_size, MAX_MEMBER_BYTES, self.place(name))
        try:
            return self._zip.read(self.names[name])
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise UserError(f"{self.place(name)} cannot be unpacked ({error}). Download the zip again.") from None

    def find(self, file_name: str) -> str | None:
        """The one member called `file_name`, in whatever folder."""
        found = sorted(name for name in self.names if name.rpartition("/")[2].lower() == file_name)
        if len(found) > 1:
            raise UserError(f"{self.path} holds both {found[0]} and {found[1]}. Keep one data set in it.")
        return found[0] if found else None
