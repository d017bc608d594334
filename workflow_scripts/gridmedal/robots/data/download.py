"""Fetch the official data set at its pinned revision: `python -m gridmedal.robots.data.download FOLDER`."""

import shutil
import sys
import time
from pathlib import Path

from huggingface_hub import hf_hub_download, list_repo_files

from gridmedal.errors import UserError, exit_on_user_error

REPOSITORY = "IOAI-official/ioai-2026-robot-chasing"
ATTEMPTS = 3
LITTER = ("thumbs.db", "desktop.ini", "__macosx", "lost+found")
REVISION = "8a82acbdfda387269649d4bcf580fbdab1ed3cc6"


def _fetch(staging: Path) -> None:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            # Not snapshot_download: when the hub cannot be reached, that returns a half-filled folder as a success.
            for name in list_repo_files(REPOSITORY, revision=REVISION, repo_type="dataset"):
                hf_hub_download(REPOSITORY, name, revision=REVISION, repo_type="dataset", local_dir=staging)
            return
        except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
            if attempt == ATTEMPTS:
                raise UserError(
                    f"Could not download {REPOSITORY}: {error}. Run the same target again to carry on."
                ) from None
            time.sleep(attempt)


def download(folder: Path) -> None:
    """The data appears only when it is whole. After an interruption, the files that were finished are kept."""
    if folder.is_symlink() and not folder.exists():
        raise UserError(f"{folder} is a link to {folder.readlink()}, which is not there. Mount or make that folder.")
    # A folder that is there may be a link to another disk, so the download goes inside it.
    staging = folder / ".partial" if folder.is_dir() else folder.with_name(f".{folder.name}.partial")
    present = [entry for entry in folder.glob("[!.]*") if entry.name.lower() not in LITTER]
    if present and not staging.exists():
        print(f"{folder} is already there, and is left as it is. Move it away to download afresh.")
        return
    _fetch(staging)
    shutil.rmtree(staging / ".cache", ignore_errors=True)
    if staging.parent != folder:
        staging.rename(folder)
        return
    for entry in staging.iterdir():
        if not (folder / entry.name).exists():
            entry.rename(folder / entry.name)
    shutil.rmtree(staging)


if __name__ == "__main__":
    with exit_on_user_error():
        download(Path(sys.argv[1]))
