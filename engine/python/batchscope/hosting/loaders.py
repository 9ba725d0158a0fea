"""What can be told of the user's DataLoader and Dataset, and variants of that loader."""

import os
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.utils.data import BatchSampler, DataLoader, IterableDataset, Subset
from torch.utils.data._utils import worker

from .script import resolve

Loader = DataLoader[Any]


def seed_all(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)


def open_loader(file: str, name: str, batch_size: int) -> tuple[Loader, dict[str, Any]]:
    """The user's loader, or the plainest one over their Dataset, and its settings."""
    # An unseeded random_split is then the same in each process that shows or times it.
    seed_all(0)
    value = resolve(file, name)
    is_loader = isinstance(value, DataLoader)
    loader = getattr(value, "base_dataloader", value) if is_loader else DataLoader(value, batch_size=batch_size)
    own_iteration = is_loader and type(value).__iter__ is not DataLoader.__iter__
    return loader, {
        "isLoader": is_loader,
        "iterable": is_iterable(loader),
        "batchSize": loader.batch_size,
        "batches": batch_count(loader),
        "dropLast": loader.drop_last,
        "workers": loader.num_workers,
        "prefetch": loader.prefetch_factor or 2,
        "persistent": loader.persistent_workers,
        "subclass": type(value).__name__ if own_iteration else None,
    }


def is_iterable(loader: Loader) -> bool:
    return isinstance(loader.dataset, IterableDataset)


def batch_count(loader: Loader) -> int | None:
    try:
        return len(loader)
    except (TypeError, NotImplementedError):
        return None


def variant(loader: Loader, **changes: Any) -> Loader:
    """A copy with other settings. DataLoader refuses to have them set, and its arguments differ between versions."""
    copy: Loader = object.__new__(DataLoader)
    vars(copy).update(vars(loader), _iterator=None, **changes)
    if copy.batch_size and copy.batch_size != loader.batch_size:
        vars(copy).update(batch_sampler=BatchSampler(copy.sampler, copy.batch_size, copy.drop_last))
    if copy.num_workers == 0:
        vars(copy).update(prefetch_factor=None, persistent_workers=False, timeout=0)
    return copy


def set_epoch(loader: Any, epoch: int) -> None:
    for part in (loader.sampler, loader.batch_sampler, loader.dataset):
        if hasattr(part, "set_epoch"):
            part.set_epoch(epoch)


def act_as_worker(loader: Loader, number: int = 0, count: int = 1) -> None:
    """A dataset that is only ever read in workers may rely on `get_worker_info()` and on `worker_init_fn`."""
    worker._worker_info = worker.WorkerInfo(id=number, num_workers=count, seed=0, dataset=loader.dataset)
    if loader.worker_init_fn:
        loader.worker_init_fn(number)


def stop_acting() -> None:
    worker._worker_info = None


def layers_of(dataset: Any) -> Iterator[Any]:
    """The dataset, and what each Subset around it wraps."""
    yield dataset
    if isinstance(dataset, Subset):
        yield from layers_of(dataset.dataset)


def transforms_of(dataset: Any) -> list[Any]:
    parts = [item for layer in layers_of(dataset) for item in getattr(layer, "__dict__", {}).items()]
    return [
        part for name, part in parts if callable(part) and any(word in name for word in ("transform", "aug", "tfm"))
    ]


def classes_of(dataset: Any) -> dict[str, list[str]]:
    """Class names by field. Those that name no field, as torchvision's, are under ""."""
    *_, base = layers_of(dataset)
    if type(base).__module__.startswith("datasets."):
        return {name: kind.names for name, kind in (base.features or {}).items() if hasattr(kind, "names")}
    classes = getattr(base, "classes", None)
    named = isinstance(classes, list | tuple) and not getattr(base, "target_transform", None)
    return {"": [str(name) for name in classes or ()]} if named else {}


def files_of(dataset: Any) -> dict[str, Any] | None:
    """Each sample's file, for torchvision's ImageFolder and DatasetFolder."""
    *subsets, base = layers_of(dataset)
    if not any(kind.__name__ == "DatasetFolder" for kind in type(base).__mro__) or len(base) != len(base.samples):
        return None
    root = os.path.join(base.root, "")
    keys = [os.fspath(path).removeprefix(root).replace(os.sep, "/") for path, *_ in base.samples]
    for subset in reversed(subsets):
        keys = [keys[index] for index in subset.indices]
    return {"root": os.path.abspath(root), "keys": keys}
