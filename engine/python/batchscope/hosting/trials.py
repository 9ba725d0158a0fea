"""One short flat-out run of a DataLoader, for the tuner."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .._errors import BatchscopeError
from .usage import Usage, live_workers, memory_bytes


def endless(epoch_sizes: Callable[[], Iterable[int]]) -> Iterator[tuple[int, int]]:
    """Each batch's place in its epoch, and its size."""
    while True:
        place = -1
        for place, size in enumerate(epoch_sizes()):
            yield place, size
        if place < 0:
            raise BatchscopeError(
                "The loader gives no batches.\nLower batch_size, or turn drop_last off.", "DATASET_EMPTY"
            )


def time_trial(epoch_sizes: Callable[[], Iterable[int]], workers: int, seconds: float) -> dict[str, Any]:
    """`epoch_sizes` runs one epoch, and gives each batch's size as it arrives."""
    batches = endless(epoch_sizes)
    # Each worker builds whole batches, so they arrive in rounds. Only whole rounds give a true rate.
    round_size = max(1, workers)
    opened = time.perf_counter()
    *_, (first_place, _) = itertools.islice(batches, round_size)
    usage = Usage()
    start = last = time.perf_counter()
    intervals: list[float] = []
    stalls: list[float] = []
    samples = epoch_batches = 0
    place = first_place

    def is_whole() -> bool:
        """Once an epoch has ended, only whole epochs give a true rate."""
        return place == first_place if stalls else len(intervals) % round_size == 0

    while len(intervals) < max(4, 2 * workers) or last - start < seconds or not is_whole():
        epoch_batches = max(epoch_batches, place + 1)
        place, size = next(batches)
        now = time.perf_counter()
        samples += size
        intervals.append(1000 * (now - last))
        if place == 0:
            stalls.append(intervals[-1])
        last = now
        usage.look(0.01)
        # Epochs of a stream may differ in length.
        if len(stalls) > 1 and place == 0 and last - start > 2 * seconds:
            break
    return {
        "samples": samples,
        "intervalsMs": intervals,
        "startMs": max(0.0, 1000 * (start - opened) - round_size * sum(intervals) / len(intervals)),
        "epoch": {"batches": epoch_batches, "stallMs": sum(stalls) / len(stalls)} if stalls else None,
        **usage.totals(),
        "workerBytes": max(map(memory_bytes, live_workers()), default=0),
    }
