"""Times the user's own DataLoader, for `run` and for the tuner."""

import copy
import itertools
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from .channel import PACKAGE, Report
from .loaders import (
    Loader,
    act_as_worker,
    is_iterable,
    layers_of,
    open_loader,
    seed_all,
    set_epoch,
    stop_acting,
    transforms_of,
    variant,
)
from .steps import each_step
from .trials import time_trial
from .usage import Usage, live_workers, memory_bytes
from .values import pack, size_of
from .vigil import PATIENCE_SECONDS, advanced, vigil

STAGE_SECONDS = 0.5
# A stream's first batch may wait for a shuffle buffer to fill.
STREAM_PATIENCE = 2.5
SLOW_FIX = 'If it is only slow, raise "timeoutMs" in a config whose "dataset.path" is this FILE.py:NAME.'


class Counted:
    """A collate_fn that says how many samples it was given, which its batch need not show."""

    def __init__(self, loader: Loader) -> None:
        self.collate: Callable[[Any], Any] = loader.collate_fn
        self.batched = loader.batch_sampler is not None

    def __call__(self, samples: Any) -> tuple[int, Any]:
        return len(samples) if self.batched else 1, self.collate(samples)


def own_copy(dataset: Any) -> Any:
    """A file that `__getitem__` opens on first use then stays out of the dataset that later workers inherit."""
    if isinstance(dataset, list) or type(dataset).__module__.startswith("datasets."):
        return dataset
    copied = object.__new__(type(dataset)) if hasattr(dataset, "__dict__") else copy.copy(dataset)
    for name, part in getattr(dataset, "__dict__", {}).items():
        vars(copied)[name] = own_copy(part) if isinstance(part, torch.utils.data.Dataset) else part
    return copied


class Timing:
    def __init__(self, request: dict[str, Any], report: Report) -> None:
        self.patience: float = request.get("timeoutMs", 1000 * PATIENCE_SECONDS) / 1000
        with vigil(report, self.patience):
            self.loader, self.settings = open_loader(request["file"], request["name"], request["batchSize"])
        if is_iterable(self.loader):
            self.patience *= STREAM_PATIENCE
        self.epochs = itertools.count()
        self.needs_worker = self.loader.num_workers > 0 and bool(self.loader.worker_init_fn or is_iterable(self.loader))
        warnings.filterwarnings("ignore", "This DataLoader will create")
        # Spawned workers import Counted, and an export beside the script has a package of our name without it.
        sys.path.insert(0, str(Path(PACKAGE).parent))

    def counted(self, **changes: Any) -> Loader:
        loader = variant(self.loader, collate_fn=Counted(self.loader), **changes)
        return loader if loader.num_workers else variant(loader, dataset=own_copy(loader.dataset))

    def sizes(self, loader: Loader) -> Iterator[int]:
        set_epoch(loader, next(self.epochs))
        for size, _ in loader:
            advanced()
            yield size

    def here(self, collate: Callable[[Any], Any], worker: int = 0, workers: int = 1, **changes: Any) -> Iterator[Any]:
        """Batches built in this process, as that worker would build them."""
        dataset = own_copy(self.loader.dataset)
        loader = variant(self.loader, dataset=dataset, num_workers=0, pin_memory=False, collate_fn=collate, **changes)
        seed_all(0)
        try:
            if self.needs_worker or workers > 1:
                act_as_worker(loader, worker, workers)
            for batch in loader:
                advanced()
                yield batch
        finally:
            stop_acting()

    def is_shared_out(self) -> bool:
        """Whether two workers of an iterable give different samples."""
        first, second = (list(itertools.islice(self.here(pack, worker, 2), 1)) for worker in (0, 1))
        return first != second

    def describe(self) -> dict[str, Any]:
        resizable = bool(self.loader.batch_size)
        samples: Any = next(self.here(lambda each: each, **({"batch_size": 1} if resizable else {})), [])
        *_, base = layers_of(self.loader.dataset)
        return {
            "loader": self.settings,
            "torch": torch.__version__,
            "sampleBytes": size_of(pack(samples)),
            "processBytes": memory_bytes(os.getpid()),
            "needsWorker": self.needs_worker,
            "repeatsInWorkers": is_iterable(self.loader) and not self.is_shared_out(),
            "changesByEpoch": hasattr(base, "set_epoch") and not type(base).__module__.startswith("datasets."),
        }

    def trial(self, request: dict[str, Any]) -> dict[str, Any]:
        loader = self.counted(
            num_workers=request["workers"],
            prefetch_factor=request["prefetch"],
            persistent_workers=request["persistent"],
            batch_size=self.loader.batch_size and request["batchSize"],
        )
        # A batch sampler's batches have no one size, and the tuner's goal is then in batches.
        most = loader.batch_size or 1
        return time_trial(
            lambda: (min(most, size) for size in self.sizes(loader)), loader.num_workers, request["seconds"]
        )

    def stages(self) -> dict[str, float]:
        """A sample's time in the transforms, in collate_fn and in the rest, from a few batches built here."""
        spent = {"transform": 0.0, "collate": 0.0}
        running = False

        def timed(stage: str, call: Callable[..., Any]) -> Callable[..., Any]:
            def wrapper(*args: Any, **kwargs: Any) -> Any:
                nonlocal running
                if running:
                    return call(*args, **kwargs)
                running, start = True, time.perf_counter()
                try:
                    return call(*args, **kwargs)
                finally:
                    running = False
                    spent[stage] += time.perf_counter() - start

            return wrapper

        kinds: set[Any] = set()
        with each_step(transforms_of(self.loader.dataset), lambda transform, _: kinds.add(type(transform))):
            next(self.here(lambda each: each), None)
        with ExitStack() as patches:
            for kind in kinds:
                if kind.__module__ not in ("builtins", "functools"):
                    patches.enter_context(mock.patch.object(kind, "__call__", timed("transform", kind.__call__)))
            samples, start = 0, time.perf_counter()
            for size, _ in self.here(timed("collate", Counted(self.loader))):
                samples += size
                if time.perf_counter() - start > STAGE_SECONDS:
                    break
        spent["read"] = time.perf_counter() - start - sum(spent.values())
        return {stage: 1000 * seconds / max(1, samples) for stage, seconds in spent.items()}

    def run(self, request: dict[str, Any], report: Report) -> dict[str, Any]:
        """Whole epochs, with a sleep for each training step."""
        loader, epochs, memory = self.counted(), [], 0
        for epoch in range(request["epochs"]):
            usage, sizes, waits = Usage(), [], []
            start = asked = told = time.perf_counter()
            for size in self.sizes(loader):
                arrived = time.perf_counter()
                waits.append(1000 * (arrived - asked))
                sizes.append(size)
                if arrived - told > 0.5 or len(sizes) == 1:
                    told = arrived
                    memory = max(memory, sum(map(memory_bytes, [os.getpid(), *live_workers()])))
                    label = f"Epoch {epoch + 1} of {request['epochs']}"
                    report({"label": label, "done": len(sizes), "total": self.settings["batches"] or 0})
                usage.look(0.05)
                time.sleep(max(0, arrived + request["stepMs"] / 1000 - time.perf_counter()))
                asked = time.perf_counter()
            epochs.append({"sizes": sizes, "waitsMs": waits, "ms": 1000 * (asked - start), **usage.totals()})
        del loader
        return {"loader": self.settings, "epochs": epochs, "memoryBytes": memory, "stageMs": self.stages()}


timings: list[Timing] = []


def answer(request: dict[str, Any], report: Report) -> dict[str, Any]:
    if request["call"] != "trial":
        timings.append(Timing(request, report))
    timing = timings[0]
    with vigil(report, timing.patience + request.get("stepMs", 0) / 1000, SLOW_FIX):
        if request["call"] == "trial":
            return timing.trial(request)
        return timing.run(request, report) if request["call"] == "run" else timing.describe()
