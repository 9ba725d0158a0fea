"""Times the plain PyTorch export for the tuner."""

import functools
import importlib
import itertools
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from .channel import Report
from .trials import time_trial
from .usage import memory_bytes

EPOCHS = itertools.count()


@functools.cache
def load_export(folder: str) -> Any:
    # This is for a training run. Here it would time another dataset than the engine's trials do.
    os.environ.pop("BATCHSCOPE_DATASET", None)
    sys.path.insert(0, folder)
    return importlib.import_module("loader")


def describe(export: Any) -> dict[str, Any]:
    """Sizes one batch from one sample, so that none is built before it is known to fit."""
    loader = export.make_loader(world_size=1, num_workers=0)
    # Where the config skips errors, an unreadable sample is its error.
    samples = (loader.dataset[draw] for draw in loader.sampler)
    sample: Mapping[str, Any] = next((each for each in samples if isinstance(each, Mapping)), {})
    return {
        "torch": torch.__version__,
        "sampleBytes": sum(getattr(value, "nbytes", 0) for value in sample.values()),
        "processBytes": memory_bytes(os.getpid()),
    }


def answer(request: Mapping[str, Any], _report: Report) -> dict[str, Any]:
    export = load_export(request["folder"])
    if request["call"] == "describe":
        return describe(export)
    loader = export.make_loader(world_size=1, num_workers=request["workers"], prefetch_factor=request["prefetch"])

    def epoch_sizes() -> Iterator[int]:
        loader.set_epoch(next(EPOCHS))
        return (len(batch["__index__"]) for batch in loader)

    return time_trial(epoch_sizes, request["workers"], request["seconds"])
