"""Reads a dataset's files. None stays open, so any number of shards fits the limit on descriptors."""

import os
from pathlib import Path

from .._errors import BatchscopeError


def data_file(root: Path, name: str) -> Path:
    """A dataset of one file may be given as that file, under any name."""
    return root if root.is_file() else root / name


def _is_lost(folder: Path) -> bool:
    """A drive that is unmounted takes its folders with it, or leaves an empty one where it was."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except (FileNotFoundError, NotADirectoryError):
        return True


def check_mounted(file: Path, root: Path) -> None:
    """Call it before blaming a sample for a missing file."""
    inner = [folder for folder in file.parents if root in folder.parents]
    # Deleting the only file of a folder empties it too, and a folder that is simply gone may have been deleted.
    mounts = [folder for folder in inner if folder.is_symlink() or (folder != file.parent and folder.is_dir())]
    target = [(file.parent / file.readlink()).parent] if file.is_symlink() else []
    for folder in [root, *target, *mounts]:
        if _is_lost(folder):
            raise BatchscopeError(
                f"Cannot read {file}: {folder} is gone or empty, as when a drive is lost.\n"
                "Check that its drive is mounted. If the data was moved, open it where it is now.",
                "MACHINE_FAULT",
            )


def read_file(file: Path, root: Path) -> bytes:
    """A file that is one value, such as a photo."""
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        check_mounted(file, root)
        raise


def read_range(file: Path, offset: int, size: int) -> bytes:
    """Part of a file that holds many samples. If it is gone or cut short, no one sample is to blame."""
    try:
        with file.open("rb") as stream:
            stream.seek(offset)
            data = stream.read(size)
        if len(data) == size:
            return data
    except (FileNotFoundError, NotADirectoryError):
        check_mounted(file, file.parent)
    message = f"{file} changed after the dataset was opened.\nOpen the dataset again."
    raise BatchscopeError(message, "SOURCE_CHANGED")
