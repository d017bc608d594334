"""Cut a smaller Oxford-IIIT Pet out of the whole one."""

import io
import tarfile
from collections.abc import Sequence
from pathlib import Path

from gridmedal.cuties.data import oxford


class WholeOxford:
    def __init__(self, root: Path) -> None:
        self._source = oxford.Oxford(root)
        self.photos, self.names = dict(self._source.photos()), self._source.names

    def write_part(self, folder: Path, train: Sequence[str], test: Sequence[str]) -> Path:
        names = dict.fromkeys([*train, *test])
        lists = {oxford.LISTS["train"]: "\n".join(train).encode(), oxford.LISTS["test"]: "\n".join(test).encode()}
        archives = {
            oxford.PHOTOS: {oxford.photo_file(name): self.photos[name] for name in names},
            oxford.ANNOTATIONS: lists | {file: self._source.read(file) for file in map(oxford.trimap_file, names)},
        }
        folder.mkdir()
        for archive, files in archives.items():
            with tarfile.open(folder / archive, "w:gz", compresslevel=1) as tar:
                for file, content in files.items():
                    member = tarfile.TarInfo(file)
                    member.size = len(content)
                    tar.addfile(member, io.BytesIO(content))
        return folder
