"""The path of a result, which shows its score when it is displayed."""

from html import escape
from pathlib import Path, PosixPath


class BuiltPath(PosixPath):
    headline = ""

    @classmethod
    def described(cls, path: Path, console: str) -> "BuiltPath":
        """`console` is what the workflow printed. Its closing line for this path says what the result is."""
        built = cls(path)
        lines = [line.rpartition(": ") for line in console.splitlines()]
        built.headline = next((about for about, _, shown in reversed(lines) if shown == str(path)), "")
        return built

    def __repr__(self) -> str:
        return f"<{self.headline}: {self}>" if self.headline else repr(Path(self))

    def _repr_html_(self) -> str:
        about = f"<b>{escape(self.headline)}</b><br>" if self.headline else ""
        return f"<p>{about}<code>{escape(str(self))}</code></p>"
