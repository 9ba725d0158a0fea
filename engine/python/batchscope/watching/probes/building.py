"""The workers' side of a loader: times each sample as torch's own fetcher asks for it."""

import heapq
import os
import weakref
from collections.abc import Callable, Iterator
from time import process_time, thread_time
from typing import Any, NamedTuple

from torch.utils.data import Subset

from ..events import Event, clock, emit, harmless, hide_frame
from . import usage
from .evidence import Evidence
from .tracing import Tracer

_SLOWEST = 5
_LONGEST_GAP = 200
_BATCHES_FOR_A_READING = 4


class Order(NamedTuple):
    """What the script's process tells those that build an epoch."""

    folder: str
    series: str
    epoch: int
    samples_before: int


class _History:
    """Outlives the epoch, as a persistent worker does."""

    def __init__(self, samples: int) -> None:
        self.samples = samples
        self.fresh = True
        self.until_trace = 0
        self.typical: float | None = None
        self.slowest: list[float] = []


_histories: dict[tuple[int, str, str], _History] = {}


def _reads_singly(dataset: Any) -> bool:
    """A Subset's `__getitems__` only loops, unless what it wraps has one too."""
    return _reads_singly(dataset.dataset) if type(dataset) is Subset else not getattr(dataset, "__getitems__", None)


@harmless
def _file_of(dataset: Any, key: Any) -> str | None:
    while type(dataset) is Subset:
        dataset, key = dataset.dataset, dataset.indices[key]
    attributes = getattr(dataset, "__dict__", {})
    for name in ("samples", "files", "paths", "image_paths", "images", "_images", "_image_files"):
        listed = attributes.get(name)
        if type(listed) is list and hasattr(key, "__index__") and 0 <= key < len(listed):
            entry = listed[key][0] if type(listed[key]) is tuple else listed[key]
            if isinstance(entry, str | os.PathLike):
                return "/".join(str(entry).split(os.sep)[-2:])[-80:]
    return None


class _Samples:
    """Stands in for the dataset, or for its iterator, inside the fetcher alone."""

    def __init__(self, builder: "Builder", source: Any, batched: bool) -> None:
        self._measure, self._source = builder.measure, source
        if batched:
            self.__getitems__ = lambda keys: self._measure(source.__getitems__, keys, len(keys))

    def __getitem__(self, key: Any) -> Any:
        try:
            return self._measure(self._source.__getitem__, key, None)
        except BaseException as error:
            hide_frame(error)
            raise

    def __next__(self) -> Any:
        try:
            return self._measure(next, self._source, None)
        except BaseException as error:
            hide_frame(error)
            raise


class Builder:
    def __init__(self, order: Order, worker: int | None) -> None:
        self._order, self._worker = order, worker
        self._history = _histories.setdefault((os.getpid(), order.folder, order.series), _History(order.samples_before))
        self._evidence = Evidence(order.epoch, worker is not None)
        self._cpu_clock = thread_time if worker is None else process_time
        self._cpu = self._cpu_clock()
        self._position = self._batches = 0
        self._starved: float | None = None
        self._iterable = False
        self._event: Event = {}
        self._slow: list[tuple[float, int, Any]] = []
        #: Of this batch's samples: the count and seconds of usual ones that were not traced, and of outliers.
        self._usual = self._outliers = 0
        self._usual_seconds = self._outlier_seconds = 0.0

    def create(self, make: Callable[[], Any]) -> Any:
        """Making the fetcher runs an iterable dataset's `__iter__`, which may ask which worker this is."""
        self._send({"type": "ready"})
        tracer = Tracer()
        traced = self._order.epoch == 0 and tracer.start()
        try:
            fetcher = make()
        finally:
            tracer.stop()
        if traced:
            self._event["traces"] = [tracer.summary()]
        self._attach(fetcher)
        return fetcher

    @harmless
    def _attach(self, fetcher: Any) -> None:
        self._iterable = hasattr(fetcher, "dataset_iter")
        self._evidence.prepare(fetcher.dataset, fetcher.collate_fn, self._iterable)
        # A cycle would keep the dataset's iterator, and its files, open until the next collection.
        reference, name = weakref.ref(fetcher), "dataset_iter" if self._iterable else "dataset"
        batched = not self._iterable and not _reads_singly(fetcher.dataset)

        def fetch(keys: Any) -> Any:
            owner: Any = reference()
            source, collate, began = getattr(owner, name), owner.collate_fn, clock()
            setattr(owner, name, _Samples(self, source, batched))
            owner.collate_fn = lambda samples: self._collate(collate, samples)
            position = self._position
            self._begin_batch()
            try:
                batch = type(owner).fetch(owner, keys)
            except BaseException as error:
                hide_frame(error)
                raise
            finally:
                setattr(owner, name, source)
                owner.collate_fn = collate
            self._finish(owner, range(position, self._position) if self._iterable else keys, batch, began)
            return batch

        fetcher.fetch = fetch

    @harmless
    def _begin_batch(self) -> None:
        if self._worker is None:
            self._cpu = self._cpu_clock()
        self._starved = usage.starved() if self._batches % _BATCHES_FOR_A_READING == 0 else None
        self._batches += 1

    def measure(self, read: Callable[[Any], Any], key: Any, count: int | None) -> Any:
        """One sample, or `count` of them where the dataset reads a batch at once."""
        history, evidence, position = self._history, self._evidence, self._position
        wanted = evidence.wants(key, position)
        states = evidence.states(position) if wanted else None
        tracer = Tracer() if history.until_trace <= 0 and not (history.fresh and self._order.epoch > 0) else None
        traced = tracer is not None and tracer.start()
        began = clock()
        try:
            sample = read(key)
        except BaseException as error:
            hide_frame(error)
            raise
        finally:
            seconds = clock() - began
            if tracer and traced:
                tracer.stop()
        self._position += count or 1
        if states is not None:
            evidence.note_draws(states, position, key)
        if wanted and count is None:
            evidence.note_sample(key, sample)
        elif count and type(sample) is list:
            for at, (one_key, one) in enumerate(zip(key, sample, strict=False)):
                if evidence.wants(one_key, position + at):
                    evidence.note_sample(one_key, one)
        self._count(position if self._iterable else key, count or 1, seconds, tracer if traced else None)
        return sample

    def _count(self, key: Any, count: int, seconds: float, tracer: Tracer | None) -> None:
        history = self._history
        trace = tracer.summary() if tracer else None
        seconds = sum(trace["stages"].values()) if trace else seconds
        each, fresh, history.fresh = seconds / count, history.fresh, False
        history.samples += count
        history.until_trace -= 1
        # A process's first sample also pays for imports and for opening files.
        if fresh and each < 0.25:
            trace = trace and {**trace, "first": count}
        elif fresh or (history.typical is not None and each > 4 * history.typical + 0.002):
            self._outliers += count
            self._outlier_seconds += seconds
            trace = trace and {**trace, "outlier": True, "count": count}
        elif trace:
            trace["count"] = count
        else:
            self._usual += count
            self._usual_seconds += seconds
            history.typical = each if history.typical is None else 0.9 * history.typical + 0.1 * each
        if trace:
            self._event.setdefault("traces", []).append(trace)
            # Ever more rarely, and unevenly, so as not to keep step with the data.
            gap = min(_LONGEST_GAP, 2 + history.samples // (12 * count))
            history.until_trace = 0 if fresh else gap // 2 + (history.samples * 2654435761 >> 16) % (gap + 1)
        if (each >= 0.25 or not fresh) and (len(history.slowest) < _SLOWEST or each > history.slowest[0]):
            (heapq.heappush if len(history.slowest) < _SLOWEST else heapq.heapreplace)(history.slowest, each)
            self._slow.append((each, count, key))

    def _collate(self, collate: Callable[[Any], Any], samples: Any) -> Any:
        states = self._evidence.states_for_collate()
        began = clock()
        try:
            batch = collate(samples)
        except BaseException as error:
            hide_frame(error)
            raise
        self._event["collate"] = clock() - began
        if states:
            self._evidence.note_draws(states, None)
        return batch

    def _names(self, dataset: Any, keys: Any) -> Iterator[str]:
        for key in keys:
            if self._iterable:
                yield f"item {key}" + ("" if self._worker is None else f" of worker {self._worker}")
            else:
                file = _file_of(dataset, key)
                yield f"{int(key) if hasattr(key, '__index__') else str(key)[:40]}" + (f" ({file})" if file else "")

    @harmless
    def _finish(self, fetcher: Any, keys: Any, batch: Any, began: float) -> None:
        event, slow, self._event, self._slow = self._event, self._slow, {}, []
        event["usual"], event["outliers"] = [self._usual, self._usual_seconds], [self._outliers, self._outlier_seconds]
        self._usual = self._outliers = 0
        self._usual_seconds = self._outlier_seconds = 0.0
        keys = list(keys) if self._iterable or fetcher.auto_collation else [keys]
        self._evidence.note_batch(keys, batch)
        event.update(self._evidence.take())
        if (bad := event.get("notFinite")) and bad["rows"] == len(keys):
            [bad["sample"]] = self._names(fetcher.dataset, [keys[bad["row"]]])
        for each, count, key in sorted(slow, key=lambda entry: entry[0])[-_SLOWEST:]:
            [name] = self._names(fetcher.dataset, key[:1] if isinstance(key, list) and key else [key])
            event.setdefault("slow", []).append([name if count == 1 else f"{name} and {count - 1} more", each])
        if self._starved is not None:
            event["starved"] = usage.starved() - self._starved
        cpu, self._cpu = self._cpu, self._cpu_clock()
        event.update(type="batch", since=began, samples=len(keys), cpu=self._cpu - cpu)
        self._send(event)

    @harmless
    def _send(self, event: Event) -> None:
        event.update(series=self._order.series, epoch=self._order.epoch, worker=self._worker or 0, pid=os.getpid())
        emit(self._order.folder, event)
