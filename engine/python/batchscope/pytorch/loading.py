import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import distributed
from torch.utils.data import DataLoader, Dataset, Sampler


def sample_seed(*numbers: int) -> int:
    """Batchscope's 32-bit hash of seed, epoch, index and repeat."""
    value = 0
    for number in numbers:
        value = (value + number + 0x9E3779B9) & 0xFFFFFFFF
        value = (value ^ value >> 16) * 0x85EBCA6B & 0xFFFFFFFF
        value = (value ^ value >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
        value ^= value >> 16
    return value


class Samples(Dataset[Any]):
    """Takes (index, seed) pairs, so a sample's random crop is the same in whichever worker it is made."""

    def __init__(self, split: "Split", root: Path, exclude: set[str]) -> None:
        self.split, self.data = split, split.open(root)
        if len(self.data) != split.length:
            warnings.warn(f"{root} has {len(self.data)} samples, and had {split.length} when exported.", stacklevel=3)
        self.kept = [index for index in range(len(self.data)) if not exclude or self.data.key(index) not in exclude]

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, draw: int | tuple[int, int]) -> Any:
        index, seed = draw if isinstance(draw, tuple) else (self.kept[draw], self.split.seed)
        with torch.random.fork_rng(devices=[]):  # Leaves the training script's generator as it was.
            torch.default_generator.manual_seed(seed)
            sample = {field: self.load(index, field, steps) for field, steps in self.split.fields.items()}
        return {**sample, "__index__": torch.tensor(index)}

    def load(self, index: int, field: str, steps: list[Callable[..., Any]]) -> Any:
        try:
            value = self.data.read(index, field)
            for step in steps:
                value = step(value)
        except Exception as error:
            raise ValueError(f"Cannot load {field!r} of sample {index} ({self.data.key(index)}): {error}") from error
        return value


class EpochSampler(Sampler[tuple[int, int]]):
    """Shards as DistributedSampler does. It runs in the main process, so persistent workers follow its epoch."""

    def __init__(self, samples: Samples) -> None:
        self.samples, self.split = samples, samples.split
        self.rank, self.world_size = int(os.environ.get("RANK") or 0), int(os.environ.get("WORLD_SIZE") or 1)
        if not 0 <= self.rank < self.world_size:
            raise ValueError(f"RANK is {self.rank}, and must be below WORLD_SIZE, which is {self.world_size}.")
        grouped = distributed.is_available() and distributed.is_initialized() and distributed.get_world_size() > 1
        if grouped and "WORLD_SIZE" not in os.environ:
            warnings.warn("RANK and WORLD_SIZE are not set, so every process gets the same batches.", stacklevel=3)
        draws = self.split.draws or len(samples)
        spare = {"pad": -draws % self.world_size, "drop": -(draws % self.world_size), "exact": 0}[self.split.shard]
        self.turns = range(self.rank, draws + spare, self.world_size)
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = self.next_epoch = int(epoch)

    def __len__(self) -> int:
        return len(self.turns)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        seed, epoch, repeats = self.split.seed, self.epoch, Counter[int]()
        order = self.split.order(self, torch.Generator().manual_seed(seed + epoch)).tolist()
        for turn in range(self.turns.stop):
            index = self.samples.kept[order[turn % len(order)]]
            if turn in self.turns:
                yield index, sample_seed(seed, epoch, index, repeats[index])
            repeats[index] += 1


class Loader(DataLoader[Any]):
    """Each iteration is the next epoch, unless `loader.sampler.set_epoch(n)` chose one."""

    dataset: Samples
    sampler: EpochSampler
    batch_transform: Callable[..., Any] | None = None

    def __iter__(self) -> Any:
        self.sampler.epoch, self.sampler.next_epoch = self.sampler.next_epoch, self.sampler.next_epoch + 1
        for batch in self.batches():
            yield batch if self.batch_transform is None else self.batch_transform(batch)

    def batches(self) -> Iterator[Any]:
        return super().__iter__()


class SkippingSamples(Samples):
    def __getitem__(self, draw: int | tuple[int, int]) -> Any:
        try:
            return super().__getitem__(draw)
        except ValueError as error:
            return str(error)


def collate_readable(samples: list[Any], collate: Callable[..., Any]) -> tuple[Any, list[str]]:
    readable = [sample for sample in samples if isinstance(sample, dict)]
    if not readable:
        raise ValueError(f"No sample of this batch is readable. {samples[0]}")
    return collate(readable), [problem for problem in samples if isinstance(problem, str)]


class SkippingLoader(Loader):
    """Leaves unreadable samples out of their batch, with a warning, up to a budget for each epoch."""

    def batches(self) -> Iterator[Any]:
        skipped = 0
        for batch, problems in super().batches():
            for problem in problems:
                warnings.warn(f"Skipped a sample. {problem}", stacklevel=3)
            skipped += len(problems)
            if skipped > self.dataset.split.max_skipped:
                raise ValueError(f"{skipped} samples were unreadable in this epoch. Fix or exclude them.")
            yield batch


def stack_samples(samples: list[dict[str, Any]]) -> dict[str, Any]:
    columns = {field: [sample[field] for sample in samples] for field in samples[0]}
    for field, values in columns.items():
        if len(dtypes := {getattr(value, "dtype", None) for value in values}) > 1:  # torch.stack would promote them.
            raise ValueError(f"The samples of {field!r} differ in dtype: {dtypes}. Add a cast, and export again.")
    return {field: torch.stack(values) if torch.is_tensor(values[0]) else values for field, values in columns.items()}


@dataclass
class Split:
    open: Callable[..., Any]
    length: int
    fields: dict[str, list[Callable[..., Any]]]  # Each field's steps, in the order in which they draw random numbers.
    order: Callable[..., torch.Tensor]
    shard: str
    seed: int
    batch_size: int
    drop_last: bool
    num_workers: int
    prefetch_factor: int
    collate: Callable[..., Any]
    draws: int | None = None
    max_skipped: int = 0
    dataset: type = Samples
    loader: type = Loader


@dataclass
class Export:
    root: Path
    within_root: str
    default_split: str
    exclude: set[str]
    splits: dict[str, Split]

    def make_loader(
        self,
        split: str | None = None,
        *,
        root: str | Path | None = None,
        pin_memory: bool = False,
        batch_transform: Callable[..., Any] | None = None,
        num_workers: int | None = None,
        prefetch_factor: int | None = None,
    ) -> Loader:
        """`root`, or else the variable BATCHSCOPE_DATASET, says where the dataset is now."""
        if (split or self.default_split) not in self.splits:
            raise ValueError(f"There is no split {split!r}. Use one of {list(self.splits)}.")
        settings = self.splits[split or self.default_split]
        root = Path(root or os.environ.get("BATCHSCOPE_DATASET") or self.root).absolute()
        root = root if root.is_dir() else Path(root.as_posix().removesuffix(f"/{self.within_root}"))
        if not root.exists():
            raise FileNotFoundError(f"Cannot find {root}. Give the dataset's place as root, or in BATCHSCOPE_DATASET.")
        samples = settings.dataset(settings, root, self.exclude)
        num_workers = settings.num_workers if num_workers is None else num_workers
        loader: Loader = settings.loader(
            samples,
            batch_size=settings.batch_size,
            sampler=EpochSampler(samples),
            drop_last=settings.drop_last,
            collate_fn=settings.collate,
            num_workers=num_workers,
            prefetch_factor=(prefetch_factor or settings.prefetch_factor) if num_workers else None,
            persistent_workers=num_workers > 0,
            pin_memory=pin_memory,
            generator=torch.Generator(),  # Without one, each epoch takes a number from the global generator.
        )
        loader.batch_transform = batch_transform
        return loader
