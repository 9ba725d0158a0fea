"""What can be told of a loader before its first batch."""

import os
import re
import sys
from typing import Any

import torch

from ..events import Event, harmless
from .code import users_callers
from .origins import Origin, name_and_target, role_in

_LABELS_READ = 1024


def _chain(start: Any, *links: str) -> list[Any]:
    """An object and those that it wraps. Only plain attributes are read, since a property is the user's code."""
    chain = [start]
    for item in chain:
        attributes = getattr(item, "__dict__", {})
        if len(chain) < 16:
            chain += [attributes[link] for link in links if attributes.get(link) is not None]
    return chain


def _shuffler(loader: Any) -> Any:
    """The part that is meant to give each epoch a new order."""
    if isinstance(loader.dataset, torch.utils.data.IterableDataset):
        parts = _chain(loader.dataset, "dataset", "_ex_iterable", "ex_iterable")
    else:
        parts = _chain(loader._index_sampler, "sampler", "batch_sampler")
    for part in parts:
        kind, attributes = type(part), getattr(part, "__dict__", {})
        if "shuffle" in attributes and not callable(attributes["shuffle"]):
            if attributes["shuffle"]:
                return part
        elif re.search("Random|Shuffl", kind.__name__) or (
            # Libraries' wrappers have `set_epoch` whether or not anything is shuffled.
            hasattr(kind, "set_epoch") and not kind.__module__.startswith(("datasets.", "accelerate."))
        ):
            return part
    return None


def _rank() -> int:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank()
    named = (os.environ.get(name, "") for name in ("RANK", "LOCAL_RANK", "OMPI_COMM_WORLD_RANK"))
    return next((int(text) for text in named if text.isdecimal()), 0)


@harmless
def _length(sized: Any) -> int | None:
    return len(sized) if hasattr(type(sized), "__len__") else None


def count_batches(loader: Any) -> int | None:
    """Only from torch's own samplers: another's `__len__` may shuffle."""
    samplers = _chain(loader._index_sampler, "sampler")
    return _length(samplers[0]) if all(type(one).__module__.startswith("torch.") for one in samplers) else None


@harmless
def _labels(dataset: Any) -> list[int] | None:
    """Evenly spaced, where the dataset lists them. A short watch may see only the first class."""
    attributes = getattr(dataset, "__dict__", {})
    labels: Any = attributes.get("targets", attributes.get("labels"))
    if type(dataset) is torch.utils.data.TensorDataset:
        labels = attributes["tensors"][-1]
    if not isinstance(labels, list) and getattr(labels, "ndim", None) != 1:
        return None
    if isinstance(labels, torch.Tensor) and labels.device.type != "cpu":
        return None
    spaced: Any = labels[:: max(1, len(labels) // _LABELS_READ)]
    spaced = spaced if isinstance(spaced, list) else spaced.tolist()
    return spaced if all(type(label) is int for label in spaced) else None


def count_objects(dataset: Any) -> int:
    """The length of its longest Python list, whose pages a forked worker copies as it reads them."""
    held = (value for part in _chain(dataset, "dataset") for value in [part, *getattr(part, "__dict__", {}).values()])
    return max((len(value) for value in held if type(value) in (list, tuple, dict)), default=0)


def _split_role(dataset: Any) -> str | None:
    for part in _chain(dataset, "dataset"):
        attributes = getattr(part, "__dict__", {})
        split = attributes.get("split", attributes.get("_split"))
        if attributes.get("train") is False or role_in(str(split)) == "evaluation":
            return "evaluation"
    return None


def describe(loader: Any, origin: Origin) -> Event:
    dataset, shuffler, frames = loader.dataset, _shuffler(loader), users_callers()
    iterable = isinstance(dataset, torch.utils.data.IterableDataset)
    name, target = name_and_target(origin)
    sampler = loader._index_sampler
    covering = (torch.utils.data.RandomSampler, torch.utils.data.SequentialSampler)
    innermost = _chain(sampler, "sampler")[-1]
    wrapped = type(sampler) is not torch.utils.data.BatchSampler and sampler is not innermost
    return {
        "name": name or type(dataset).__name__,
        "target": target,
        "source": {"file": os.path.abspath(origin.lines[0][0]), "line": origin.lines[0][1]} if origin.lines else None,
        "dataset": type(dataset).__name__,
        "datasetId": id(dataset),
        "iterable": iterable,
        "length": None if iterable else _length(dataset),
        "takesAll": type(innermost) in covering and innermost is loader.sampler and not wrapped,
        "objects": count_objects(dataset),
        "labels": None if shuffler or iterable else _labels(dataset),
        "batchSize": loader.batch_size or _whole(getattr(sampler, "batch_size", None)),
        "numWorkers": int(loader.num_workers),
        "prefetchFactor": loader.prefetch_factor,
        "persistentWorkers": bool(loader.persistent_workers),
        "workerInit": loader.worker_init_fn is not None,
        "shuffler": None if shuffler is None else type(shuffler).__name__,
        "setEpoch": hasattr(type(dataset if iterable else shuffler), "set_epoch"),
        "namedRole": role_in(name or ""),
        "placedRole": _split_role(dataset) or (role_in(frames[0].f_code.co_name) if frames else None),
        "callsBackward": any("backward" in frame.f_code.co_names for frame in frames[:1]),
        "rank": _rank(),
        "pid": os.getpid(),
        "python": sys.executable,
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
    }


def _whole(value: Any) -> int | None:
    return value if type(value) is int else None
