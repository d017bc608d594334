"""Fetch the official data set at its pinned revision: `python -m gridmedal.robots.data.download FOLDER`."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, list_repo_files

from gridmedal.errors import UserError, exit_on_user_error

REPOSITORY = "IOAI-official/ioai-2026-robot-chasing"
REVISION = "8a82acbdfda387269649d4bcf580fbdab1ed3cc6"


def download(folder: Path) -> None:
    """`folder` appears only when it is whole. After an interruption, the files that were finished are kept."""
    if folder.is_dir() and any(folder.iterdir()):
        print(f"{folder} is already there, and is left as it is. Move it away to download afresh.")
        return
    staging = folder.with_name(f".{folder.name}.partial")
    try:
        # Not snapshot_download: when the hub cannot be reached, that returns a half-filled folder as a success.
        for name in list_repo_files(REPOSITORY, revision=REVISION, repo_type="dataset"):
            hf_hub_download(REPOSITORY, name, revision=REVISION, repo_type="dataset", local_dir=staging)
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
        raise UserError(f"Could not download {REPOSITORY}: {error}. Run the same target again to carry on.") from None
    shutil.rmtree(staging / ".cache", ignore_errors=True)
    staging.rename(folder)


if __name__ == "__main__":
    with exit_on_user_error():
        download(Path(sys.argv[1]))
