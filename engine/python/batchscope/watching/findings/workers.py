"""Workers that start too often, or that grow."""

from itertools import pairwise
from statistics import median

from ..tally import Tally
from ..wording import duration, percent, size
from .finding import Finding

_LEAST_GROWTH = 32 * 2**20
_MANY_OBJECTS = 500_000

Readings = list[tuple[int, int, int]]


def restart_cost(tally: Tally) -> tuple[int, float, float]:
    """How many whole epochs started new workers, and the usual seconds of a restart and of such an epoch."""
    epochs = [epoch for epoch in tally.epochs.values() if epoch.finished and epoch.new_workers]
    if not epochs:
        return 0, 0.0, 1.0
    pace = tally.pace
    idle = pace.waiting / (pace.waiting + max(0.0, pace.covered) or 1)
    return len(epochs), idle * median(epoch.restart for epoch in epochs), median(epoch.seconds for epoch in epochs)


def worker_restart(tally: Tally, role: str) -> Finding | None:
    count, restart, seconds = restart_cost(tally)
    if count < 3 or restart < 0.25 * seconds or (count < 5 and count * restart < 0.5):
        return None
    # A short validation pass is no loss beside a long training epoch.
    starts = [epoch.began for epoch in tally.epochs.values() if epoch.finished][-count:]
    if restart < 0.1 * median(two - one for one, two in pairwise(starts)):
        return None
    return Finding(
        "worker-restart",
        f"The workers are started again for each epoch, which took {duration(restart)} of an epoch's "
        f"{duration(seconds)} ({percent(restart / seconds)}), in {count} epochs.",
        "Pass persistent_workers=True, and make the DataLoader once, outside the epoch loop.",
    )


def _rate(readings: Readings) -> float:
    """Bytes for each batch."""
    (first, _, low), (last, _, high) = readings[0], readings[-1]
    return (high - low) / (last - first or 1)


def _growth(readings: Readings) -> tuple[int, int] | None:
    """Bytes and batches, if it grows as fast at the end as before. A cache that fills slows down, or stops."""
    settled = readings[len(readings) // 5 :]
    if len(settled) < 6 or settled[-1][2] - settled[0][2] < _LEAST_GROWTH:
        return None
    third = (len(settled) - 1) / 3
    rates = [_rate(settled[round(part * third) : round((part + 1) * third) + 1]) for part in range(3)]
    if min(rates) < 0.5 * _rate(settled):
        return None
    first, last = (
        [reading for reading in readings if reading[1] == epoch] for epoch in (readings[0][1], readings[-1][1])
    )
    later = readings[len(first) - 1 :]
    if first != last and len(first) > 2 and _rate(later) < 0.8 * _rate(first[len(first) // 3 :]):
        return None
    return settled[-1][2] - settled[0][2], settled[-1][0] - settled[0][0]


def _copied(readings: dict[str, Readings]) -> int:
    """What a worker came to own without allocating it."""
    owned, allocated = (readings.get(kind) or [(0, 0, 0)] for kind in ("owned", "allocated"))
    return owned[-1][2] - owned[0][2] - max(0, allocated[-1][2] - allocated[0][2])


def memory_growth(tally: Tally, role: str) -> Finding | None:
    about = tally.about
    for number, worker in tally.workers.items() if about["numWorkers"] else []:
        for readings in (worker.readings, worker.earlier):
            # The script's own writes also leave a worker with pages to itself, so that alone proves nothing.
            if about["objects"] >= _MANY_OBJECTS and _copied(readings) >= _LEAST_GROWTH:
                return Finding(
                    "memory-growth",
                    f"Worker {number} grew by {size(_copied(readings))} that it did not allocate. The dataset holds "
                    f"{about['objects']:,} Python objects in one list, and a forked worker copies those that it reads.",
                    "Keep them in a NumPy array, a tensor or an Arrow table.",
                )
            if grown := next(filter(None, map(_growth, readings.values())), None):
                return Finding(
                    "memory-growth",
                    f"Worker {number} grew steadily by {size(grown[0])} over {grown[1]:,} batches, with no sign of "
                    "levelling off.",
                    "Look for a list or a cache that the dataset or a transform adds to, and bound it.",
                )
    return None
