"""What the loader.py of a `pytorch` export is written in."""

import json
import os
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch

from .._base import Batch
from .._errors import BatchscopeError
from .._script import main
from .contents import check_excluded_rows, checksum
from .loading import Loader, PlannedBatches, ScheduleSampler, collate_readable, stack_samples
from .packing import Packs, pack_rows
from .samples import Samples, Steps
from .schedule import Schedule
from .views import View

__all__ = ["Export", "Split", "main"]


@dataclass(kw_only=True)
class Split:
    #: From the dataset's folder to the split's reader.
    open: Callable[[Path], Any]
    #: Each field's steps, in the order in which they draw random numbers.
    fields: Mapping[str, Steps]
    #: For each image whose ops need its boxes, the field that holds them.
    boxes: Mapping[str, str] = field(default_factory=dict)
    #: The fields that are read only for the sake of others.
    left_out: Collection[str] = ()
    #: The field whose tokens are counted, for buckets or to pack them into rows of `row_length`.
    counted: str = ""
    row_length: int | None = None
    order: Callable[..., torch.Tensor]
    #: The samples in an epoch, where that is not each one once.
    draws: int | None = None
    shard: str = "pad"
    seed: int = 0
    batch_size: int
    drop_last: bool = False
    collate: Callable[..., Batch] = stack_samples
    #: Takes a collated batch and its seed.
    batch_transforms: Callable[[Batch, int], Batch] | None = None
    #: How many unreadable samples an epoch may leave out. With None, the first is an error.
    max_skipped: int | None = None
    num_workers: int
    prefetch_factor: int


@dataclass(kw_only=True)
class Export:
    splits: Mapping[str, Split]
    default_split: str
    root: Path
    #: What the data was when it was exported.
    contents: Path
    #: The data's file name or pattern inside its folder, where it is not the whole folder.
    within_root: str = ""
    classes: Mapping[str, int] = field(default_factory=dict)
    exclude: Collection[str] = ()

    def make_loader(
        self,
        split: str | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        pin_memory: bool = False,
        batch_transform: Callable[[Batch], Any] | None = None,
        num_workers: int | None = None,
        prefetch_factor: int | None = None,
    ) -> Loader:
        """`root`, or else the variable BATCHSCOPE_DATASET, says where the dataset is now."""
        if (name := split or self.default_split) not in self.splits:
            raise ValueError(f"There is no split {name!r}. Use one of {list(self.splits)}.")
        settings, folder = self.splits[name], self._find(root)
        contents = json.loads(self.contents.read_text("utf-8"))
        exported = contents["splits"][name]
        check_excluded_rows(folder, exported["filesWithExcludedRows"])
        data = settings.open(folder)
        data = View(data, folder, exported) if "view" in exported else data
        _check_length(settings, folder, len(data), exported["length"])
        samples = Samples(data, settings.fields, self.exclude, settings.seed, skips=settings.max_skipped is not None)
        added = [key for key, label in self.classes.items() if label >= len(contents["classes"])]
        samples.classes, samples.sample_rates = contents["classes"] + added, exported["sampleRates"]
        samples.boxes, samples.left_out, samples.counted = settings.boxes, settings.left_out, settings.counted
        packs = pack_rows(samples.kept, samples.token_counts, settings.row_length) if settings.row_length else None
        schedule = Schedule(
            packs or samples,
            settings.order,
            settings.draws,
            settings.shard,
            settings.seed,
            settings.batch_size,
            settings.drop_last,
            rows=packs.rows if packs else None,
        )
        sampler = ScheduleSampler(
            schedule, partial(_digests, settings, folder, samples, exported, packs), rank, world_size
        )
        num_workers = settings.num_workers if num_workers is None else num_workers
        return Loader(
            samples,
            batch_sampler=PlannedBatches(sampler, settings.batch_size, settings.drop_last),
            max_skipped=settings.max_skipped or 0,
            batch_transform=batch_transform,
            collate_fn=partial(collate_readable, collate=settings.collate, transform=settings.batch_transforms),
            num_workers=num_workers,
            prefetch_factor=(prefetch_factor or settings.prefetch_factor) if num_workers else None,
            persistent_workers=num_workers > 0,
            pin_memory=pin_memory,
            generator=torch.Generator(),  # Without one, each epoch takes a number from the global generator.
        )

    def _find(self, given: str | os.PathLike[str] | None) -> Path:
        root = Path(given or os.environ.get("BATCHSCOPE_DATASET") or self.root).absolute()
        root = root if root.is_dir() else Path(root.as_posix().removesuffix(f"/{self.within_root}"))
        if not root.exists():
            raise FileNotFoundError(f"Cannot find {root}. Give the dataset's place as root, or in BATCHSCOPE_DATASET.")
        return root


def _check_length(split: Split, root: Path, length: int, exported: int) -> None:
    if length == exported:
        return
    change = f"{root} has {length} samples, and had {exported} when it was exported."
    if any(isinstance(value, list) for value in getattr(split.order, "keywords", {}).values()):
        raise BatchscopeError(
            f"{change} The sampler's weights or blocks were listed for those.\nExport it again.", "SOURCE_CHANGED"
        )
    warnings.warn(f"{change} All {length} are used.", stacklevel=3)


def _digests(
    split: Split, root: Path, samples: Samples, exported: Mapping[str, Any], packs: Packs | None
) -> Mapping[str, str]:
    """The engine's while the data and its order are as exported, so that a state resumes in either loader."""
    order = getattr(getattr(split.order, "func", split.order), "__name__", None)
    own = checksum(
        root, exported["files"], samples.data, samples.kept, [order, split.draws, split.shard, split.drop_last]
    )
    digests: dict[str, str] = (
        exported["digests"] if own == exported["checksum"] else dict.fromkeys(exported["digests"], own)
    )
    return digests | ({"rows": packs.digest} if packs else {})
