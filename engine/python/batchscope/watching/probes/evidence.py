"""What one worker notes in one epoch for the findings. All of it is bounded, by a count or by a share of the time."""

import contextlib
from collections.abc import Iterator
from time import thread_time
from typing import Any

from ..events import Event, clock, harmless
from . import contents, usage
from .describe import count_objects
from .generators import Read, find_generators

_EPOCHS_COMPARED = 5
_FIRST_SAMPLES = 8
_EARLY_SAMPLES = 256
_FIRST_BATCHES = 3
_FIRST_KEYS = 64
#: The same samples are looked at in every epoch and on every rank, wherever they come in the order.
_FIXED_SAMPLES = 16
_STREAMED_SAMPLES = 1024
_LABELLED_SAMPLES = 32_768


class Allowance:
    """Lets a check take its first seconds of CPU time freely, and then a share of the time."""

    def __init__(self, seconds: float, share: float) -> None:
        self._free, self._share = seconds, share
        self._next = 0.0

    def is_left(self) -> bool:
        return clock() >= self._next

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        began, cpu = clock(), thread_time()
        yield
        self._free -= thread_time() - cpu
        if self._free < 0:
            self._next = max(self._next, began) + (clock() - began) / self._share


class Allowances:
    """Outlive the epoch. A worker that starts late in a run has nothing free."""

    def __init__(self, samples_before: int) -> None:
        early = samples_before < _EARLY_SAMPLES
        self.values = Allowance(0.03 * early, 0.002)
        self.digests = Allowance(0.05 * early, 0.002)
        self.pages = Allowance(0.01 * early, 0.001)
        self.ranges = 2 * early


class Evidence:
    def __init__(self, epoch: int, samples_before: int, in_worker: bool, allowed: Allowances) -> None:
        self._late = samples_before >= 4 * _EARLY_SAMPLES
        self._epoch, self._in_worker, self._allowed = epoch, in_worker, allowed
        self._generators: dict[str, Read] = {}
        self._unexplored: tuple[Any, Any] | None = None
        #: After the first samples, only these are read.
        self._drawn: set[str] = set()
        self._stride = 1
        self._samples = self._batches = 0
        self._iterable = False
        self._found: Event = {}
        self._allocated_at = self._owned_at = 0.0

    @harmless
    def prepare(self, dataset: Any, collate: Any, iterable: bool) -> None:
        self._iterable = iterable
        # A worker that may copy a large list is worth a closer look.
        if self._epoch == 0 and count_objects(dataset) > 100_000:
            self._allowed.pages = Allowance(0.3, 0.001)
        if self._epoch < _EPOCHS_COMPARED:
            self._generators = find_generators(dataset, collate) or {}
            # Only a worker: in the script's process, the dataset and its generator live on from epoch to epoch.
            self._unexplored = (dataset, collate) if self._in_worker and not iterable else None
            if not iterable and hasattr(type(dataset), "__len__"):
                self._stride = max(1, len(dataset) // _FIXED_SAMPLES)

    def wants(self, key: Any, position: int) -> bool:
        if self._epoch >= _EPOCHS_COMPARED:
            return False
        if self._iterable:
            return position < _STREAMED_SAMPLES and (position < _FIRST_KEYS or self._allowed.digests.is_left())
        return position < _FIRST_SAMPLES or (type(key) is int and key % self._stride == 0)

    @harmless
    def states(self, position: int) -> dict[str, int] | None:
        if self._iterable and position >= _FIRST_SAMPLES:
            return None
        early = position < _FIRST_SAMPLES
        return {name: read() for name, read in self._generators.items() if early or name in self._drawn}

    def states_for_collate(self) -> dict[str, int] | None:
        return self.states(0) if self._batches < _FIRST_BATCHES else None

    @harmless
    def note_draws(self, before: dict[str, int], position: int | None, key: Any = None) -> None:
        """Collation has no position."""
        after = {name: self._generators[name]() for name in before}
        changed = {name: [state, after[name]] for name, state in before.items() if after[name] != state}
        self._drawn.update(changed)
        place = f"collate {self._batches}" if position is None else position
        self._found.setdefault("draws", []).append([place, key if type(key) is int else None, changed])
        # A dataset may make its generator as it reads its first sample.
        if self._unexplored:
            self._generators = {**(find_generators(*self._unexplored) or {}), **self._generators}
            self._unexplored = None

    @harmless
    def note_sample(self, key: Any, sample: Any) -> None:
        # A stream's order is known only by its digests. Otherwise, two long epochs are enough to compare.
        if not self._iterable and self._epoch >= 2 and self._late:
            return
        with self._allowed.digests.spending():
            digests = contents.digests_of(sample)
        self._found.setdefault("digests", []).append([key if type(key) is int else None, digests])

    @harmless
    def note_batch(self, keys: list[Any], batch: Any) -> None:
        found = self._found
        if self._epoch < _EPOCHS_COMPARED and self._samples < _FIRST_KEYS and not self._iterable:
            found["keys"] = [int(key) for key in keys[: _FIRST_KEYS - self._samples] if hasattr(key, "__index__")]
        if self._epoch < 3 and self._samples < _LABELLED_SAMPLES:
            found["labels"] = contents.labels_of(batch)
        if self._allowed.ranges:
            self._allowed.ranges -= 1
            found["range"] = contents.picture_range(batch)
        if self._allowed.values.is_left():
            with self._allowed.values.spending():
                found["notFinite"] = contents.first_not_finite(batch)
            found["checked"] = True
        self._note_memory()
        self._samples += len(keys)
        self._batches += 1

    def _note_memory(self) -> None:
        now = clock()
        if now >= self._allocated_at:
            self._found["allocated"], self._allocated_at = usage.allocated(), now + 0.01
        if self._in_worker and now >= self._owned_at and self._allowed.pages.is_left():
            with self._allowed.pages.spending():
                self._found["owned"], self._owned_at = usage.owned(), now + 0.25

    def take(self) -> Event:
        found, self._found = self._found, {}
        return {name: value for name, value in found.items() if value}
