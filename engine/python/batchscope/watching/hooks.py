"""The four functions of torch that are wrapped. No loader, dataset or transform of the script is changed."""

import functools
import json
import multiprocessing
import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch.utils.data import dataloader

from .events import clock, harmless, hide_frame
from .probes import origins
from .probes.building import Builder, Order
from .probes.taking import Epoch, Run, note_optimizer

#: The runs that want loaders: the command line's wants all, and a notebook's wants those of one dataset.
runs: list[Run] = []
_epochs: "weakref.WeakKeyDictionary[Any, Epoch]" = weakref.WeakKeyDictionary()
#: Holds `order` while this thread starts an epoch.
_starting = threading.local()


class _Handed:
    """Carries an order into a worker. A spawned one has to unpickle it, which installs the hooks there."""

    def __init__(self, order: Order) -> None:
        self.order = order

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self.order,)


def _receive(order: Order) -> _Handed:
    install()
    return _Handed(order)


def _inherited() -> dict[str, Any]:
    """What multiprocessing copies to each new process, however it is started."""
    config: dict[str, Any] = multiprocessing.current_process()._config  # type: ignore[attr-defined]
    return config


@harmless
def _begin(loader: Any) -> Epoch | None:
    if getattr(_starting, "order", None) or torch.utils.data.get_worker_info() is not None:
        return None
    run = next((run for run in reversed(runs) if run.wants(loader)), None)
    epoch = run.begin(loader) if run else None
    if epoch is None:
        return None
    _starting.order = epoch.order
    _inherited()[__name__] = _Handed(epoch.order)
    return epoch


@harmless
def _begun(epoch: Epoch, iterator: Any) -> None:
    _starting.order = None
    _inherited().pop(__name__, None)
    epoch.started()
    if iterator is not None:
        _epochs[iterator] = epoch


@harmless
def _builder(kind: int, dataset: Any, *_: Any) -> Builder | None:
    """A dataset may run a loader of its own, which must not be taken for the outer one."""
    worker = torch.utils.data.get_worker_info()
    if worker is None:
        order, _starting.order = getattr(_starting, "order", None), None
        return Builder(order, None) if order else None
    handed = _inherited().get(__name__)
    if handed is None or dataset is not worker.dataset:
        return None
    # A persistent worker comes here again for each epoch.
    order, handed.order = handed.order, handed.order._replace(epoch=handed.order.epoch + 1)
    return Builder(order, worker.id)


def _wrap_init(original: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        try:
            original(self, *args, **kwargs)
        except BaseException as error:
            hide_frame(error)
            raise
        origins.remember(self)
        # torchdata's StatefulDataLoader makes its iterators without the base class.
        kind = type(self)
        if {"__iter__", "_get_iterator"} <= vars(kind).keys() and not hasattr(kind.__iter__, "__wrapped__"):
            kind.__iter__ = _wrap_iter(kind.__iter__)

    return __init__


def _wrap_iter(original: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @functools.wraps(original)
    def __iter__(self: Any) -> Any:
        epoch, iterator = _begin(self), None
        try:
            iterator = original(self)
            return iterator
        except BaseException as error:
            hide_frame(error)
            raise
        finally:
            if epoch:
                _begun(epoch, iterator)

    return __iter__


def _wrap_next(original: Callable[[Any], Any]) -> Callable[[Any], Any]:
    find = harmless(_epochs.get)

    @functools.wraps(original)
    def __next__(self: Any) -> Any:
        epoch = find(self)
        if epoch and epoch.ask():
            sys.exit(0)
        try:
            batch = original(self)
        except BaseException as error:
            if epoch:
                epoch.end(clock(), finished=isinstance(error, StopIteration))
            hide_frame(error)
            raise
        if epoch:
            epoch.take(clock())
        return batch

    return __next__


def _wrap_create_fetcher(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def create_fetcher(*args: Any, **kwargs: Any) -> Any:
        builder = _builder(*args)
        try:
            return builder.create(lambda: original(*args, **kwargs)) if builder else original(*args, **kwargs)
        except BaseException as error:
            hide_frame(error)
            raise

    return create_fetcher


@functools.cache
def install() -> None:
    module: Any = dataloader
    module.DataLoader.__init__ = _wrap_init(module.DataLoader.__init__)
    module.DataLoader.__iter__ = _wrap_iter(module.DataLoader.__iter__)
    module._BaseDataLoaderIter.__next__ = _wrap_next(module._BaseDataLoaderIter.__next__)
    module._DatasetKind.create_fetcher = staticmethod(_wrap_create_fetcher(module._DatasetKind.create_fetcher))
    # torch.optim removes this submodule's name from itself.
    sys.modules["torch.optim.optimizer"].register_optimizer_step_post_hook(note_optimizer)


def _announce(folder: str) -> None:
    """The command line runs the reporter with the first interpreter that it hears of, while cores are still idle."""
    draft = os.path.join(folder, f"python.{os.getpid()}")
    with open(draft, "w", encoding="utf-8") as file:
        file.write(sys.executable)
    os.replace(draft, os.path.join(folder, "python"))


def watch_script(folder: str) -> None:
    with open(os.path.join(folder, "settings.json"), encoding="utf-8") as file:
        runs.append(Run(folder, json.load(file).get("batches")))
    install()
    _announce(folder)
