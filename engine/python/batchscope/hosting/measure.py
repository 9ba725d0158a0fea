"""Times the plain PyTorch export for the tuner."""

import functools
import importlib
import itertools
import multiprocessing
import os
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .channel import Report

Process = int | None
EPOCHS = itertools.count(1000, 1000)


def read_proc(process: Process, name: str) -> str:
    try:
        return Path(f"/proc/{process}/{name}").read_text()
    except OSError:
        return ""


def memory_bytes(process: Process) -> int:
    """The proportional set size, which counts pages that forked workers share only once. 0 where unknown."""
    sizes = [line.split()[1] for line in read_proc(process, "smaps_rollup").splitlines() if line.startswith("Pss:")]
    return 1024 * int(sizes[0]) if sizes else 0


def cpu_times(workers: list[Process]) -> tuple[float, float] | None:
    """The milliseconds that the workers ran and waited for a core, where the system tells."""
    stats = [read_proc(process, "schedstat").split() for process in workers]
    if not all(stats):
        return None
    return sum(int(stat[0]) for stat in stats) / 1e6, sum(int(stat[1]) for stat in stats) / 1e6


def batch_bytes(batch: Mapping[str, Any]) -> int:
    return sum(getattr(value, "nbytes", 0) for value in batch.values())


def endless(loader: Any, first_epoch: int) -> Iterator[Mapping[str, Any]]:
    epoch = first_epoch
    while True:
        loader.set_epoch(epoch)
        if len(loader) == 0:
            raise ValueError("the loader has no batches")
        yield from loader
        epoch += 1


def measure(export: Any, request: Mapping[str, Any], epoch: int) -> dict[str, Any]:
    count = request["workers"]
    loader = export.make_loader(world_size=1, num_workers=count, prefetch_factor=request["prefetch"])
    batches = endless(loader, epoch)
    # Each worker builds whole batches, so they arrive in rounds. Only whole rounds give a true rate.
    round_size = max(1, count)
    for _ in range(round_size):
        next(batches)
    workers = [child.pid for child in multiprocessing.active_children()]
    before, own_before = cpu_times(workers), time.process_time()
    start = last = time.perf_counter()
    intervals: list[float] = []
    samples = 0
    while len(intervals) < max(4, 2 * count) or len(intervals) % round_size or last - start < request["seconds"]:
        samples += len(next(batches)["__index__"])
        now = time.perf_counter()
        intervals.append(1000 * (now - last))
        last = now
    after, own_ms = cpu_times(workers), 1000 * (time.process_time() - own_before)
    known = before is not None and after is not None
    ran, starved = (after[0] - before[0], after[1] - before[1]) if before and after else (0.0, 0.0)
    return {
        "samples": samples,
        "intervalsMs": intervals,
        "cpuMs": own_ms + ran if known else None,
        "starvedMs": starved,
        "workerBytes": max((memory_bytes(process) for process in workers), default=0),
    }


def describe(export: Any) -> dict[str, Any]:
    """Sizes one batch from one sample, so that none is built before it is known to fit."""
    loader = export.make_loader(world_size=1, num_workers=0)
    # Where the config skips errors, an unreadable sample is its error.
    samples = (loader.dataset[draw] for draw in loader.sampler)
    sample: Mapping[str, Any] = next((each for each in samples if isinstance(each, Mapping)), {})
    return {
        "torch": importlib.import_module("torch").__version__,
        "sampleBytes": batch_bytes(sample),
        "processBytes": memory_bytes(os.getpid()),
    }


@functools.cache
def load_export(folder: str) -> Any:
    # This is for a training run. Here it would time another dataset than the engine's trials do.
    os.environ.pop("BATCHSCOPE_DATASET", None)
    sys.path.insert(0, folder)
    return importlib.import_module("loader")


def answer(request: Mapping[str, Any], _report: Report) -> dict[str, Any]:
    export = load_export(request["folder"])
    return measure(export, request, next(EPOCHS)) if "workers" in request else describe(export)
