"""Read Oxford-IIIT Pet's two archives."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gridmedal.common.user_files import as_text, check_file, refuse_oversize
from gridmedal.errors import UserError

PHOTOS = "images.tar.gz"
ANNOTATIONS = "annotations.tar.gz"
LISTS = {"train": "annotations/trainval.txt", "test": "annotations/test.txt"}
MAX_ARCHIVE_BYTES = 50 * 2**30
MAX_MEMBER_BYTES = 256 * 2**20


def members(archive: Path) -> Iterator[tuple[str, bytes]]:
    """Stream the files of a tar archive. Nothing is unpacked to disk."""
    check_file(archive, MAX_ARCHIVE_BYTES)
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                if member.isfile() and (file := tar.extractfile(member)):
                    refuse_oversize(member.size, MAX_MEMBER_BYTES, f"{archive}: {member.name}")
                    yield PurePosixPath(member.name).as_posix(), file.read()
            stream.read()  # The checksum is at the very end.
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{archive} is truncated or damaged ({error}). Download it again.") from None


class Annotations:
    """The names in each part's list, and their trimaps as PNG bytes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files = {name: content for name, content in members(folder / ANNOTATIONS) if not name.endswith(".xml")}
        self.names = {part: self._listed(name) for part, name in LISTS.items()}

    def _read(self, name: str) -> bytes:
        if name not in self._files:
            raise UserError(f"{self.folder / ANNOTATIONS} lacks {name}. Download it again.")
        return self._files[name]

    def _listed(self, name: str) -> list[str]:
        lines = as_text(self._read(name), name).splitlines()
        return [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]

    def trimap(self, name: str) -> bytes:
        return self._read(f"annotations/trimaps/{name}.png")

    def photos(self) -> Iterator[tuple[str, bytes]]:
        """Name and bytes of each listed photo, in the archive's order."""
        wanted = {f"images/{name}.jpg": name for names in self.names.values() for name in names}
        for member, content in members(self.folder / PHOTOS):
            if member in wanted:
                yield wanted.pop(member), content
        if wanted:
            raise UserError(f"{self.folder / PHOTOS} lacks {next(iter(wanted))}. Download it again.")
