"""The script's side of a loader: when it asks, when it gets, and what it does in between."""

import os
import sys
import weakref
from time import process_time, sleep
from typing import Any

import torch

from ..events import Event, clock, emit, harmless
from .building import Order
from .describe import describe
from .gpu import IdleTimer
from .origins import origin_of

#: Loaders that are zipped take turns. More batches than this within one step are a pass of their own.
_MOST_ZIPPED = 3
_MOST_LOADERS = 100


class _Script:
    """What this process has done, over all its loaders."""

    def __init__(self) -> None:
        self.takes = 0
        self.waited = 0.0
        self.optimizer = 0
        self.updates = 0
        self.updated = False


_script = _Script()
_graph_nodes = getattr(torch.autograd, "_get_sequence_nr", int)


def note_optimizer(optimizer: Any, *_: Any) -> None:
    # No counting here: torch.compile would compile the step again for each value.
    _script.optimizer, _script.updated = id(optimizer), True


class _Series:
    """The epochs of one loader, or of those that one line makes again and again."""

    def __init__(self, key: str, loader: Any) -> None:
        self.key = key
        self.loader = weakref.ref(loader)
        self.batch_size = loader.batch_size
        self.epochs = 0
        self.batches = 0
        self.gpu = IdleTimer(torch)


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
        likeness = (os.getpid(), origin.lines, id(loader.dataset), loader.num_workers, loader.batch_size)
        alike = self._series.setdefault(likeness, [])
        series = next((series for series in alike if series.loader() is loader), None)
        series = series or next((series for series in alike if series.loader() is None), None)
        if series is None:
            if self._count == _MOST_LOADERS:
                return None
            self._count += 1
            series = _Series(f"{os.getpid()}.{self._count}", loader)
            emit(self.folder, {"type": "loader", "series": series.key, **describe(loader, origin)})
            alike.append(series)
            self._announce()
        series.loader = weakref.ref(loader)
        return Epoch(self, series)

    def _announce(self) -> None:
        """The command line runs the reporter with the first interpreter that it hears of."""
        draft = os.path.join(self.folder, f"python.{os.getpid()}")
        with open(draft, "w", encoding="utf-8") as file:
            file.write(sys.executable)
        os.replace(draft, os.path.join(self.folder, "python"))


class Epoch:
    def __init__(self, run: Run, series: _Series) -> None:
        self._run, self._series = run, series
        self.order = Order(run.folder, series.key, series.epochs, series.batches * (series.batch_size or 1))
        series.epochs += 1
        self._event: Event = {}
        self._asked = 0.0
        self._taken: tuple[float, float, int, float, int, int] | None = None
        self._ended = False
        self._send({"type": "epoch"})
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
        self._send(event)

    def started(self) -> None:
        self._waited("start", self._began, clock())

    @harmless
    def ask(self) -> bool:
        """Returns whether the script has had the batches that were asked for, and must end."""
        now = clock()
        _script.updates += _script.updated
        _script.updated = False
        self._event = {"grad": torch.is_grad_enabled()}
        if self._taken is not None:
            at, cpu, takes, waited, updates, nodes = self._taken
            if _script.takes - takes <= _MOST_ZIPPED:
                self._event["step"] = max(0.0, now - at - (_script.waited - waited))
                self._event["cpu"] = process_time() - cpu
                self._event["optimizer"] = _script.optimizer if _script.updates > updates else None
                self._event["graph"] = _graph_nodes() != nodes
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
        self._run.progressed(finished=False)
        self._taken = (clock(), process_time(), _script.takes, _script.waited, _script.updates, _graph_nodes())

    @harmless
    def end(self, now: float, finished: bool) -> None:
        if finished and not self._ended:
            self._ended = True
            self._waited("end", self._asked, now)
            self._run.progressed(finished=True)
        self._taken = None
