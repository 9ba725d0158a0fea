"""Adds up the times of one process's samples, and chooses which of them to trace."""

import heapq
from typing import Any

from ..events import Event

_SLOWEST = 5
#: Python rewrites its code whenever tracing is turned on or off, so samples are traced in bursts.
_BURST = 5
_LONGEST_GAP = 1500
_OUTLIERS_WANTED = 6
_MOST_HUNTED = 200
#: A process's first sample also pays for imports and for opening files, so it counts only if it is slower than this.
_FIRST_SAMPLE_SECONDS = 0.25


class Timing:
    """Outlives the epoch, as a persistent worker does."""

    def __init__(self, samples_before: int) -> None:
        self.samples = samples_before
        self._fresh = True
        self.until_trace = min(_LONGEST_GAP, samples_before) // 4
        self._hunts_left = _MOST_HUNTED if samples_before == 0 else 0
        self._in_burst = 0
        self._typical: float | None = None
        self._first: tuple[float, int] | None = None
        self._slowest: list[float] = []
        self._excess = self._total = 0.0
        self._outliers_seen = self._outliers_traced = 0
        self._batch = self._empty()

    @staticmethod
    def _empty() -> Event:
        """`usual` is the count and seconds of the samples that were neither traced nor outliers."""
        return {"usual": [0, 0.0], "outliers": [0, 0.0], "traces": [], "slow": []}

    def add(self, key: Any, count: int, seconds: float, trace: Event | None) -> None:
        each, fresh, self._fresh = seconds / count, self._fresh, False
        self.samples += count
        self.until_trace -= 1
        self._total += seconds
        self._in_burst = self._in_burst + count if trace else 0
        # A burst's first sample pays for that rewriting.
        cold = fresh or self._in_burst == 1
        outlier = self._typical is not None and each > 4 * self._typical + (0.02 if cold else 0.002)
        outlier = outlier or (fresh and each > _FIRST_SAMPLE_SECONDS)
        if fresh and outlier:
            self._first = each, count
        if cold and not outlier:
            if trace:
                self._batch["traces"].append({**trace, "first": count})
            return
        if outlier or not trace:
            sums = self._batch["outliers" if outlier else "usual"]
            sums[0] += count
            sums[1] += seconds
        if outlier:
            self._excess += seconds
            self._outliers_seen += 1
            self._outliers_traced += trace is not None
        elif not trace or self._typical is None:
            self._typical = each if self._typical is None else 0.9 * self._typical + 0.1 * each
        if trace:
            self._batch["traces"].append({**trace, "outlier": outlier, "count": count})
            self.until_trace = self._gap(count)
        if len(self._slowest) < _SLOWEST or each > self._slowest[0]:
            (heapq.heappush if len(self._slowest) < _SLOWEST else heapq.heapreplace)(self._slowest, each)
            self._batch["slow"].append((each, count, key))

    def _gap(self, count: int) -> int:
        """Ever longer, and uneven so as not to keep step with the data. Costly outliers are hunted down first."""
        unexplained = self._outliers_traced < min(_OUTLIERS_WANTED, self._outliers_seen - 1)
        if self._in_burst < _BURST:
            return 0
        if unexplained and self._hunts_left and self._excess > 0.3 * self._total:
            self._hunts_left -= 1
            return 0
        gap = min(_LONGEST_GAP, 4 + 2 * self.samples // (3 * count))
        return gap // 2 + (self.samples * 2654435761 >> 16) % (gap + 1)

    def take_batch(self) -> Event:
        batch, self._batch = self._batch, self._empty()
        batch["slow"] = sorted(batch["slow"], key=lambda entry: entry[0])[-_SLOWEST:]
        first, self._first = self._first, None
        if first and self._typical is not None and first[0] > 4 * self._typical:
            batch["warmUp"] = (first[0] - self._typical) * first[1]
        return batch
