"""The script's side of a loader: when it asks, when it gets, and what it does in between."""

import os
import weakref
from collections.abc import Callable
from time import process_time, sleep
from typing import Any

import torch

from ..events import Event, clock, emit, harmless
from .building import Order
from .describe import describe
from .gpu import IdleTimer
from .origins import origin_of
from .threads import is_background, script_is_blocked

#: Loaders that are zipped take turns. More batches than this within one step are a pass of their own.
_MOST_ZIPPED = 3
_MOST_LOADERS = 100


class _Script:
    """What this process has done, over all its loaders."""

    def __init__(self) -> None:
        self.takes = 0
        self.waited = 0.0
        self.optimizer: weakref.ref[Any] | None = None
        #: A new optimizer may get a dead one's id, but not that of its reference, which is kept here.
        self.optimizers: dict[int, Any] = {}
        self.updates = 0
        self.updated = False


_script = _Script()
_graph_nodes = getattr(torch.autograd, "_get_sequence_nr", int)


def note_optimizer(optimizer: Any, *_: Any) -> None:
    # No counting here: torch.compile would compile the step again for each value.
    _script.optimizer, _script.updated = weakref.ref(optimizer), True


def _reference(dataset: Any) -> Callable[[], int | None]:
    """Gives its id until it is gone. A list or a range cannot be referred to weakly, so it never is."""
    key = id(dataset)
    alive = weakref.ref(dataset) if type(dataset).__weakrefoffset__ else lambda: True
    return lambda: None if alive() is None else key


class _Series:
    """The epochs of one loader, or of those that one line makes again and again."""

    def __init__(self, key: str, loader: Any) -> None:
        self.key = key
        self.loader = weakref.ref(loader)
        self.dataset = _reference(loader.dataset)
        #: How many times the script has built the dataset again.
        self.rebuilt = 0
        self.latest: Epoch | None = None
        self.batch_size = loader.batch_size
        self.epochs = 0
        self.batches = 0
        self.gpu = IdleTimer(torch)

    def is_succeeded_by(self, loader: Any) -> bool:
        return self.loader() is None and self.dataset() in (None, id(loader.dataset))

    def follow(self, loader: Any) -> None:
        self.rebuilt += self.dataset() is None
        self.loader, self.dataset = weakref.ref(loader), _reference(loader.dataset)


class Run:
    def __init__(self, folder: str, most_batches: int | None = None) -> None:
        self.folder = folder
        self.most_batches = most_batches
        self.enough = False
        self._series: dict[tuple[Any, ...], list[_Series]] = {}
        self._count = 0

    def wants(self, loader: Any) -> bool:
        return True

    def progressed(self, finished: bool) -> None:
        """After each batch, and at an epoch's end."""

    def begin(self, loader: Any) -> "Epoch | None":
        origin = origin_of(loader)
        likeness = (os.getpid(), origin.lines, type(loader.dataset), loader.num_workers, loader.batch_size)
        alike = self._series.setdefault(likeness, [])
        series = next((series for series in alike if series.loader() is loader), None)
        series = series or next((series for series in alike if series.is_succeeded_by(loader)), None)
        if series is None:
            if self._count == _MOST_LOADERS:
                return None
            self._count += 1
            series = _Series(f"{os.getpid()}.{self._count}", loader)
            emit(self.folder, {"type": "loader", "series": series.key, **describe(loader, origin)})
            alike.append(series)
        series.follow(loader)
        return Epoch(self, series)


class Epoch:
    def __init__(self, run: Run, series: _Series) -> None:
        self._run, self._series = run, series
        self.order = Order(run.folder, series.key, series.epochs, series.batches * (series.batch_size or 1))
        series.epochs += 1
        self._event: Event = {}
        self._asked = 0.0
        self._batches = 0
        self._trains_here = False
        self._taken: tuple[float, float, int, float, int, int] | None = None
        self._ended = False
        # A script may call `next(iter(loader))` for each step.
        earlier, series.latest = series.latest, self
        lone = earlier._step(clock()) if earlier and earlier._batches == 1 else {}
        self._send({"type": "epoch", "rebuilt": series.rebuilt, **(lone if lone.get("alone") else {})})
        series.gpu.begin()
        self._began = clock()

    def _send(self, event: Event) -> None:
        emit(self._run.folder, {**event, "series": self._series.key, "epoch": self.order.epoch})

    @harmless
    def _waited(self, kind: str, since: float, until: float) -> None:
        """The first start of the workers happens once, so it is no part of the pace."""
        series, event, self._event = self._series, self._event, {}
        counted = series.batches > 1 or (series.batches == 1 and self._taken is not None)
        _script.waited += until - since
        event.update(type=kind, since=since, until=until, counted=counted)
        if series.gpu.end(counted):
            event["idle"] = series.gpu.finished() or 0.0
        if not self._trains_here and is_background():
            event["blocked"] = script_is_blocked()
        self._send(event)

    def started(self) -> None:
        self._waited("start", self._began, clock())

    def _step(self, now: float) -> Event:
        """What the script has done since it took a batch, unless that included a pass over another loader."""
        if _script.updated:
            _script.updates += 1
            _script.updated = False
            _script.optimizers[id(_script.optimizer)] = _script.optimizer
        if self._taken is None:
            return {}
        at, cpu, takes, waited, updates, nodes = self._taken
        if _script.takes - takes > _MOST_ZIPPED:
            return {}
        return {
            "step": max(0.0, now - at - (_script.waited - waited)),
            "cpu": process_time() - cpu,
            "optimizer": id(_script.optimizer) if _script.updates > updates else None,
            "graph": _graph_nodes() != nodes,
            "alone": _script.takes == takes,
        }

    @harmless
    def ask(self) -> bool:
        """Returns whether the script has had the batches that were asked for, and must end."""
        now = clock()
        self._event = {"grad": torch.is_grad_enabled(), **self._step(now)}
        self._trains_here |= self._event.get("graph", False)
        if self._run.enough:
            self._stop(now)
        self._series.gpu.begin()
        self._asked = clock()
        return self._run.enough

    @harmless
    def _stop(self, now: float) -> None:
        self._series.gpu.begin()
        self._waited("stop", now, now)
        os.makedirs(os.path.join(self._run.folder, "enough"), exist_ok=True)
        # The command line first has to stop any shell around the script.
        while clock() < now + 3 and not os.path.exists(os.path.join(self._run.folder, "leave")):
            sleep(0.02)

    @harmless
    def take(self, now: float) -> None:
        _script.takes += 1
        self._run.enough |= self._series.batches + 1 == self._run.most_batches
        self._waited("take", self._asked, now)
        self._series.batches += 1
        self._batches += 1
        self._run.progressed(finished=False)
        self._taken = (clock(), process_time(), _script.takes, _script.waited, _script.updates, _graph_nodes())

    @harmless
    def end(self, now: float, finished: bool) -> None:
        if finished and not self._ended:
            self._ended = True
            self._waited("end", self._asked, now)
            self._run.progressed(finished=True)
        self._taken = None
