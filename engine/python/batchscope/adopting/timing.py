"""Times loaders flat out. They take turns, so that a busy spell on the machine strikes both."""

import statistics
import time
from collections.abc import Iterator, Sequence
from typing import Any

from ..hosting.vigil import advanced

_ROUNDS = 3


def _batch_sizes(loader: Any) -> Iterator[int]:
    while True:
        for batch in loader:
            advanced()
            yield len(batch["__index__"] if isinstance(batch, dict) else batch[0])


def _rate(loader: Any, seconds: float, least_batches: int) -> float:
    sizes = _batch_sizes(loader)
    next(sizes)  # Starting the workers is not timed, unless the next epoch starts them again.
    start, samples, batches = time.perf_counter(), 0, 0
    while batches < least_batches or time.perf_counter() - start < seconds:
        samples += next(sizes)
        batches += 1
    return samples / (time.perf_counter() - start)


def samples_per_second(loaders: Sequence[Any], seconds: float, least_batches: int) -> list[float]:
    """Each loader's median over its turns, which last `seconds` each."""
    rounds = [[_rate(loader, seconds, least_batches) for loader in loaders] for _ in range(_ROUNDS)]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]
