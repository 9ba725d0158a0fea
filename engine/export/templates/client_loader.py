"""Exported by Batchscope. Its engine builds the batches of loader.json, beside this file.

    from loader import make_loader

    with make_loader() as loader:
        for epoch in range(10):
            loader.sampler.set_epoch(epoch)
            for batch in loader:
                ...

Rank and world size come from RANK and WORLD_SIZE, which torchrun sets.
"""

import argparse
import itertools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent))  # The client was written beside this file.

from batchscope import Batch, BatchscopeError, Loader

CONFIG = Path(__file__).resolve().with_name("loader.json")
# The install that wrote this file and the program that ran it, for when no other install is found.
EXPORTED_BY = ("", "")
# The data's file name or pattern inside its folder, where it is not the whole folder.
WITHIN_ROOT = ""


def make_loader(
    split: str | None = None,
    *,
    root: str | os.PathLike[str] | None = None,
    pin_memory: bool = False,
    batch_transform: Callable[[Batch], Any] | None = None,
) -> Loader:
    """`root`, or else the variable BATCHSCOPE_DATASET, says where the dataset is now."""
    root = root or os.environ.get("BATCHSCOPE_DATASET") or None
    if root and os.path.isdir(root):
        root = Path(root, WITHIN_ROOT)
    return Loader(
        CONFIG, split, root=root, pin_memory=pin_memory, batch_transform=batch_transform, exported_by=EXPORTED_BY
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints the shapes of each batch.")
    parser.add_argument("split", nargs="?")
    parser.add_argument("--batches", type=int, help="stop after this many")
    arguments = parser.parse_args()
    try:
        with make_loader(arguments.split) as loader:
            for number, batch in enumerate(itertools.islice(loader, arguments.batches)):
                print(number, {name: tuple(getattr(value, "shape", ())) or "list" for name, value in batch.items()})
    except BatchscopeError as error:
        sys.exit(str(error))
