"""Workers that start too often, or that grow."""

from itertools import pairwise
from statistics import median

from ..tally import Epoch, Tally
from ..wording import duration, percent, size
from .finding import Finding

_LEAST_GROWTH = 32 * 2**20
_MANY_OBJECTS = 500_000

Readings = list[tuple[int, int, int]]


def _restarted(tally: Tally) -> list[Epoch]:
    """The past epochs that started new workers. Peeks count only where the script does nothing but peek."""
    epochs = list(tally.epochs.values())
    only_peeks = len(epochs) > 5 and all(epoch.is_peek for epoch in epochs)
    past = [epoch for epoch in epochs if epoch.finished or epoch is not epochs[-1] or _is_as_long(epoch, epochs)]
    return [epoch for epoch in past if epoch.new_workers and (only_peeks or not epoch.is_peek)]


def _is_as_long(last: Epoch, epochs: list[Epoch]) -> bool:
    return len(epochs) > 1 and last.batches >= epochs[-2].batches


def restart_cost(tally: Tally) -> tuple[int, float, float]:
    """How many epochs started new workers, and the usual seconds of a restart and of such an epoch."""
    epochs = _restarted(tally)
    if not epochs:
        return 0, 0.0, 1.0
    pace = tally.pace
    idle = pace.waiting / (pace.waiting + max(0.0, pace.covered) or 1)
    # The last step of an epoch that was left early has no end to time.
    seconds = median(epoch.seconds + (epoch.batches - epoch.steps) * pace.step for epoch in epochs)
    return len(epochs), idle * median(epoch.restart for epoch in epochs), seconds


def worker_restart(tally: Tally, role: str) -> Finding | None:
    count, restart, seconds = restart_cost(tally)
    if count < 3 or restart < 0.25 * seconds or (count < 5 and count * restart < 0.5):
        return None
    # A short validation pass is no loss beside a long training epoch.
    starts = [epoch.began for epoch in _restarted(tally)]
    if restart < 0.1 * median(two - one for one, two in pairwise(starts)):
        return None
    fix = "Pass persistent_workers=True, and make the DataLoader once, outside the epoch loop."
    if _restarted(tally)[0].is_peek:
        fix = "Each iter(loader) begins an epoch. Call it once, keep the iterator, and call next on that."
    return Finding(
        "worker-restart",
        f"The workers are started again for each epoch, which took {duration(restart)} of an epoch's "
        f"{duration(seconds)} ({percent(restart / seconds)}), in {count} epochs.",
        fix,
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
