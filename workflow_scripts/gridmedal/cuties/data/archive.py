"""The contest's lists, resolved to members of its zip or folder."""

import posixpath
import re
from pathlib import Path

from gridmedal.common.user_files import MARKER
from gridmedal.cuties.data.csv_table import Row, by_id, read_table
from gridmedal.cuties.data.zip_or_folder import Members, normal_name
from gridmedal.errors import UserError


class Archive(Members):
    def _rows(self, file_name: str, columns: tuple[str, str]) -> tuple[str, list[Row]]:
        name = self.find(file_name)
        if name is None:
            raise UserError(f"{self.path} has no {file_name}. Give the contest's whole zip, or its unpacked folder.")
        rows = read_table(self.read(name), self.place(name), columns)
        if not rows:
            raise UserError(f"{self.place(name)} lists no images. Restore the original file.")
        return name, rows

    def _resolve(self, table: str, rows: list[Row], column: int) -> list[str]:
        """Members for a column of paths. They may lie under another prefix than the table."""
        paths = []
        for row in rows:
            path = posixpath.normpath(normal_name(row.values[column]))
            if re.match(r"/|\.\.(/|$)|[A-Za-z]:/", path):
                raise UserError(f"{row.place}: '{row.values[column]}' leaves the data folder. Use a path inside it.")
            paths.append(path)
        beside = table[: table.rfind("/") + 1]
        prefixes = {name.removesuffix(paths[0]) for name in self.names if f"/{name}".endswith(f"/{paths[0]}")}
        found = {prefix: sum(prefix + path in self.names for path in paths) for prefix in sorted(prefixes)}
        best = [prefix for prefix, count in found.items() if count == max(found.values())] or [beside]
        if beside not in best and len(best) > 1:
            raise UserError(
                f"{rows[0].place}: '{paths[0]}' could lie in {best[0]} or in {best[1]}. Put its folder in the path."
            )
        prefix = beside if beside in best else best[0]
        for row, path in zip(rows, paths, strict=True):
            if prefix + path not in self.names:
                raise UserError(f"{row.place}: '{path}' is missing from {self.path}. Restore it, or correct the row.")
        return [prefix + path for path in paths]

    def train(self) -> list[tuple[str, str, str]]:
        """For each row of `train.csv`: `img` as written, the image's member and the mask's."""
        table, rows = self._rows("train.csv", ("img", "label"))
        listed = [normal_name(row.values[0]) for row in rows]
        return list(zip(listed, self._resolve(table, rows, 0), self._resolve(table, rows, 1), strict=True))

    def _by_id(self, file_name: str, column: str) -> dict[str, str]:
        table, rows = self._rows(file_name, ("id", column))
        return dict(zip(by_id(rows), self._resolve(table, rows, 1), strict=True))

    def marker(self) -> str | None:
        """Find the file that marks generated data. One elsewhere in the folder is another data set's."""
        listing = self.find("test.csv") or ""
        beside = listing[: listing.rfind("/") + 1] + MARKER
        return beside if beside in self.names else None

    def files_read(self) -> list[Path]:
        """List the files of an unpacked folder that are its data. Any others may come and go."""
        members = [self.find(name) for name in ("train.csv", "test.csv", "test_labels.csv")]
        members += [self.marker(), *(member for _, *pair in self.train() for member in pair), *self.test().values()]
        members += self.test_masks().values() if self.find("test_labels.csv") else ()
        return [self.path / self.names[member] for member in dict.fromkeys(members) if member]

    def is_key(self) -> bool:
        """Whether it is only the answers to a class's contest."""
        return not self.find("train.csv") and bool(self.find("test_labels.csv"))

    def test(self) -> dict[str, str]:
        """The image's member for each id of `test.csv`, in order."""
        return self._by_id("test.csv", "img")

    def test_masks(self) -> dict[str, str]:
        """The mask's member for each test id. Generated data has them; the contest's does not."""
        masks, ids = self._by_id("test_labels.csv", "label"), self.test()
        if odd := sorted(masks.keys() ^ ids.keys()):
            raise UserError(f"{self.path}: '{odd[0]}' is in only one of test.csv and test_labels.csv. List it in both.")
        return {name: masks[name] for name in ids}
