"""Fetch Oxford-IIIT Pet's two archives: `python -m gridmedal.cuties.data.download URL FOLDER`."""

import sys
from collections.abc import Mapping
from pathlib import Path

import pooch

from gridmedal.cuties.data.oxford import ANNOTATIONS, PHOTOS
from gridmedal.errors import UserError, exit_on_user_error

RETRIES = 3
CHECKSUMS = {ANNOTATIONS: "md5:95a8c909bbe2e81eed6a22bccdf3f68f", PHOTOS: "md5:5c4f3ee8e5d25df40f4fd59a7f44e54c"}


def download(url: str, folder: Path, checksums: Mapping[str, str] = CHECKSUMS) -> None:
    """The archives appear only once both have the right checksum. A file already there is never replaced."""
    staging, missing = folder / ".pets.partial", []
    for name, checksum in checksums.items():
        if not (folder / name).exists():
            missing.append(name)
        elif f"md5:{pooch.file_hash(str(folder / name), 'md5')}" != checksum:
            raise UserError(f"{folder / name} is not the official file. Move it away, then download again.")
    staging.mkdir(parents=True, exist_ok=True)
    server = pooch.create(staging, f"{url.rstrip('/')}/", registry=dict(checksums), retry_if_failed=RETRIES)
    for name in missing:
        try:
            server.fetch(name, progressbar=True)
        except (OSError, ValueError) as error:
            raise UserError(f"Could not download {name}: {error} Try again, or set pets_url to a mirror.") from None
    for name in missing:
        (staging / name).rename(folder / name)


if __name__ == "__main__":
    with exit_on_user_error():
        download(sys.argv[1], Path(sys.argv[2]))
