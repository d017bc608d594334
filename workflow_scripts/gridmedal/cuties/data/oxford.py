"""Read Oxford-IIIT Pet: its two archives, or the folders that they unpack to."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gridmedal.common.user_files import as_text, check_file, read_file, refuse_oversize
from gridmedal.errors import UserError

PHOTOS = "images.tar.gz"
ANNOTATIONS = "annotations.tar.gz"
LISTS = {"train": "annotations/trainval.txt", "test": "annotations/test.txt"}
TORCHVISION_FOLDER = "oxford-iiit-pet"
MAX_ARCHIVE_BYTES = 50 * 2**30
MAX_MEMBER_BYTES = 256 * 2**20


def _unpacked(root: Path, name: str) -> Path:
    """Find a file by its name in the archives. Kaggle unpacks each archive into a further folder of the same name."""
    top = name.partition("/")[0]
    return root / top / name if (root / top / top).is_dir() else root / name


def _is_unpacked(root: Path) -> bool:
    has_both_archives = (root / PHOTOS).exists() and (root / ANNOTATIONS).exists()
    return not has_both_archives and (root / "images").is_dir() and _unpacked(root, LISTS["train"]).exists()


def find_root(folder: Path) -> Path | None:
    """Return the folder that holds the data set, if this is that one or torchvision's folder above it."""
    for root in (folder, folder / TORCHVISION_FOLDER):
        if (root / PHOTOS).exists() or (root / ANNOTATIONS).exists() or _is_unpacked(root):
            return root
    return None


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


def photo_file(name: str) -> str:
    return f"images/{name}.jpg"


def trimap_file(name: str) -> str:
    return f"annotations/trimaps/{name}.png"


class Oxford:
    """The names in each part's list, and their photos and trimaps as bytes."""

    def __init__(self, folder: Path) -> None:
        self._root = find_root(folder) or folder
        self._is_unpacked = _is_unpacked(self._root)
        packed = () if self._is_unpacked else members(self._root / ANNOTATIONS)
        self._annotations = {name: content for name, content in packed if not name.endswith(".xml")}
        self.names = {part: self._listed(file) for part, file in LISTS.items()}
        self.all_names = list(dict.fromkeys([*self.names["train"], *self.names["test"]]))

    def place(self, file: str) -> str:
        if self._is_unpacked:
            return str(_unpacked(self._root, file))
        return f"{self._root / (PHOTOS if file.startswith('images/') else ANNOTATIONS)}: {file}"

    def read(self, file: str) -> bytes:
        """Read a list or a trimap."""
        if self._is_unpacked:
            return read_file(_unpacked(self._root, file), MAX_MEMBER_BYTES)
        if file not in self._annotations:
            raise UserError(f"{self._root / ANNOTATIONS} lacks {file}. Download it again.")
        return self._annotations[file]

    def _listed(self, file: str) -> list[str]:
        lines = as_text(self.read(file), self.place(file)).splitlines()
        names = [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]
        if paths := [name for name in names if "/" in name]:
            raise UserError(f"{self.place(file)} lists '{paths[0]}', which is no photo's name. Restore the original.")
        return names

    def photos(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and the bytes of each listed photo, in the order in which they are quickest to read."""
        if self._is_unpacked:
            yield from ((name, self.read(photo_file(name))) for name in self.all_names)
            return
        wanted = {photo_file(name): name for name in self.all_names}
        for member, content in members(self._root / PHOTOS):
            if member in wanted:
                yield wanted.pop(member), content
        if wanted:
            raise UserError(f"{self._root / PHOTOS} lacks {next(iter(wanted))}. Download it again.")


def files_read(folder: Path) -> list[Path]:
    root = find_root(folder) or folder
    if not _is_unpacked(root):
        return [root / PHOTOS, root / ANNOTATIONS]
    names = Oxford(root).all_names
    return [_unpacked(root, file) for file in (*LISTS.values(), *map(photo_file, names), *map(trimap_file, names))]
