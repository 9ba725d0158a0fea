"""Compares a dataset with what it was when it was exported. The engine's `contents.ts` makes the same sums."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._errors import BatchscopeError
from .files import data_file

_BYTES_FOR_A_SPLIT = 1 << 26
_PIECE_BYTES = 1 << 16


def check_excluded_rows(root: Path, digests: Mapping[str, str]) -> None:
    """A row is excluded by its number, which names another row once one above it is added or removed."""
    for name, digest in digests.items():
        whole = hashlib.sha256()
        with data_file(root, name).open("rb") as file:
            while piece := file.read(1 << 20):
                whole.update(piece)
        if whole.hexdigest() != digest:
            raise BatchscopeError(
                f"{name} has changed since it was exported, so its excluded rows may have moved.\n"
                'Export loader.json again, which finds the rows of "dataset.exclude" where they are now.',
                "SOURCE_CHANGED",
            )


def checksum(root: Path, files: Sequence[str], data: Any, indices: Iterable[int], settings: Sequence[Any]) -> str:
    """Of the samples and the settings that order them. Photos count by their names.

    The smallest files, which hold the labels, count whole. Once they have used the budget, the rest count by pieces.
    """
    kept = set(indices)
    excluded = [index for index in range(len(data)) if index not in kept]
    total = hashlib.sha256(json.dumps([len(data), excluded, *settings], separators=(",", ":")).encode())
    if len(data) > 0 and not re.search(r"#\d+$", data.key(0)):
        for index in range(len(data)):
            total.update(f"{data.key(index)}\n".encode(errors="replace"))
    most_pieces = max(1, _BYTES_FOR_A_SPLIT // _PIECE_BYTES // max(1, len(files)))
    sizes, summed = {name: data_file(root, name).stat().st_size for name in files}, 0
    for name, size in sorted(sizes.items(), key=lambda entry: entry[1]):
        stride = 0 if (summed := summed + size) <= _BYTES_FOR_A_SPLIT else -(-size // most_pieces)
        total.update(f"{size}\n".encode())
        with data_file(root, name).open("rb") as file:
            for offset in range(0, size, max(_PIECE_BYTES, stride)):
                file.seek(offset)
                total.update(file.read(_PIECE_BYTES))
    return total.hexdigest()[:16]
