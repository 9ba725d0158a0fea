"""The workers' side of a loader: times each sample as torch's own fetcher asks for it."""

import gc
import os
import weakref
from collections.abc import Callable, Iterator
from time import process_time, thread_time
from typing import Any, NamedTuple

from torch.utils.data import Subset

from ..events import Event, clock, emit, harmless, hide_frame
from . import usage
from .evidence import Allowances, Evidence
from .timing import Timing
from .tracing import Tracer

_BATCHES_FOR_A_READING = 4


class Order(NamedTuple):
    """What the script's process tells those that build an epoch."""

    folder: str
    series: str
    epoch: int
    samples_before: int


_lasting: dict[tuple[int, str, str], tuple[Timing, Allowances]] = {}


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
            self.__getitems__ = lambda keys: builder.measure(source.__getitems__, keys, True)

    def __getitem__(self, key: Any) -> Any:
        try:
            return self._measure(self._source.__getitem__, key, False)
        except BaseException as error:
            hide_frame(error)
            raise

    def __next__(self) -> Any:
        try:
            return self._measure(next, self._source, False)
        except BaseException as error:
            hide_frame(error)
            raise


class Builder:
    def __init__(self, order: Order, worker: int | None) -> None:
        self._order, self._worker = order, worker
        new = Timing(order.samples_before), Allowances(order.samples_before)
        self._timing, allowed = _lasting.setdefault((os.getpid(), order.folder, order.series), new)
        if worker is not None and self._timing is new[0]:
            # What we allocate would set off the worker's first collections, which walk all that torch has imported.
            gc.freeze()
        self._evidence = Evidence(order.epoch, self._timing.samples, worker is not None, allowed)
        self._cpu_clock = thread_time if worker is None else process_time
        self._cpu = self._cpu_clock()
        self._position = self._batches = 0
        self._starved: float | None = None
        self._iterable = False
        self._event: Event = {}
        #: The samples that were only timed. They are added up together, since each one leaves the CPU's caches cold.
        self._plain: list[tuple[Any, float]] = []
        self._opening: list[Event] = []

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
            self._opening = list(filter(None, [tracer.summary()]))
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

    def measure(self, read: Callable[[Any], Any], key: Any, batched: bool) -> Any:
        """One sample, or a whole batch where the dataset reads one at once."""
        plain = not batched and len(self._plain) < self._timing.until_trace
        plain = plain and not self._evidence.wants(key, self._position)
        states, tracer = (None if plain else self._before(key)) or (None, None)
        began = clock()
        try:
            sample = read(key)
        except BaseException as error:
            hide_frame(error)
            raise
        finally:
            seconds = clock() - began
            if tracer:
                tracer.stop()
        if plain:
            self._plain.append((self._position if self._iterable else key, seconds))
            self._position += 1
        else:
            self._after(key, sample, batched, seconds, states, tracer)
        return sample

    def _add_plain(self) -> None:
        plain, self._plain = self._plain, []
        for key, seconds in plain:
            self._timing.add(key, 1, seconds, None)

    @harmless
    def _before(self, key: Any) -> tuple[dict[str, int] | None, Tracer | None]:
        self._add_plain()
        evidence = self._evidence
        states = evidence.states(self._position) if evidence.wants(key, self._position) else None
        tracer = Tracer() if self._timing.until_trace <= 0 else None
        return states, tracer if tracer and tracer.start() else None

    @harmless
    def _after(
        self, key: Any, sample: Any, batched: bool, seconds: float, states: dict[str, int] | None, tracer: Tracer | None
    ) -> None:
        evidence, position, count = self._evidence, self._position, (len(key) or 1) if batched else 1
        self._position += count
        if states is not None:
            evidence.note_draws(states, position, key)
        if not batched:
            if evidence.wants(key, position):
                evidence.note_sample(key, sample)
        elif type(sample) is list:
            for at, (one_key, one) in enumerate(zip(key, sample, strict=False)):
                if evidence.wants(one_key, position + at):
                    evidence.note_sample(one_key, one)
        trace = tracer.summary() if tracer else None
        seconds = sum(trace["stages"].values()) if trace else seconds
        self._timing.add(position if self._iterable else key, count, seconds, trace)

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
        self._add_plain()
        event, self._event = {**self._event, **self._timing.take_batch()}, {}
        event["traces"] += self._opening
        slow, event["slow"], self._opening = event["slow"], [], []
        keys = list(keys) if self._iterable or fetcher.auto_collation else [keys]
        self._evidence.note_batch(keys, batch)
        event.update(self._evidence.take())
        if (bad := event.get("notFinite")) and bad["rows"] == len(keys):
            [bad["sample"]] = self._names(fetcher.dataset, [keys[bad["row"]]])
        for each, count, key in slow:
            [name] = self._names(fetcher.dataset, key[:1] if isinstance(key, list) and key else [key])
            event["slow"].append([name if count == 1 else f"{name} and {count - 1} more", each])
        if self._starved is not None:
            event["starved"] = usage.starved() - self._starved
        cpu, self._cpu = self._cpu, self._cpu_clock()
        event.update(type="batch", since=began, samples=len(keys), cpu=self._cpu - cpu)
        self._send(event)

    @harmless
    def _send(self, event: Event) -> None:
        event.update(series=self._order.series, epoch=self._order.epoch, worker=self._worker or 0, pid=os.getpid())
        emit(self._order.folder, event)
