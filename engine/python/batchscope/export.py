"""What the loader.py of a `python` export runs on."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._base import Batch
from ._loader import Loader
from ._script import main

__all__ = ["Export", "main"]


@dataclass
class Export:
    config: Path
    default_split: str
    #: The install that wrote the export and the program that ran it, for when no other install is found.
    exported_by: Sequence[str]
    #: The data's file name or pattern inside its folder, where it is not the whole folder.
    within_root: str = ""

    def make_loader(
        self,
        split: str | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        pin_memory: bool = False,
        batch_transform: Callable[[Batch], Any] | None = None,
    ) -> Loader:
        """`root`, or else the variable BATCHSCOPE_DATASET, says where the dataset is now."""
        root = root or os.environ.get("BATCHSCOPE_DATASET") or None
        if root and os.path.isdir(root):
            root = Path(root, self.within_root)
        elif isinstance(root, str) and "://" in root and root.endswith("/"):
            root += self.within_root
        return Loader(
            self.config,
            split or self.default_split,
            root=root,
            rank=rank,
            world_size=world_size,
            pin_memory=pin_memory,
            batch_transform=batch_transform,
            exported_by=self.exported_by,
        )
