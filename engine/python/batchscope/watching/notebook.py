"""Watches one loader from inside the program, with no thread and no other process."""

import os
import shutil
import sys
import tempfile
import time
import weakref
from collections.abc import Iterator
from typing import Any

from torch.utils.data import DataLoader

from . import events, hooks
from .probes.describe import count_batches
from .probes.origins import origin_of
from .probes.taking import Epoch, Run
from .reporter import Reporter
from .text import as_text


def _remove(folder: str, pid: int) -> None:
    if os.getpid() == pid:
        events.close(folder)
        shutil.rmtree(folder, ignore_errors=True)


class _NotebookRun(Run):
    def __init__(self, loader: Any) -> None:
        super().__init__(tempfile.mkdtemp(prefix="batchscope-watch-"))
        self._pid = os.getpid()
        self._origin = origin_of(loader)
        self._reporter = Reporter(self.folder, [], self._pid, time.time())
        self._said: Any = None
        #: The batches since the last verdict, and those of a whole epoch.
        self._untold = 0
        self._length: int | None = None
        self._final: events.Event | None = None
        self._remove = weakref.finalize(self, _remove, self.folder, self._pid)
        # The hooks would otherwise hold the run for ever.
        weakref.finalize(loader, self.close)

    def wants(self, loader: Any) -> bool:
        """A trainer's rebuilt copy has the same origin."""
        return origin_of(loader) is self._origin

    def begin(self, loader: Any) -> Epoch | None:
        """A trainer, or a loop that counts its steps, never asks past an epoch's end."""
        if self._untold > 1:
            self.progressed(finished=True)
        self._untold, self._length = 0, count_batches(loader)
        return super().begin(loader)

    @events.harmless
    def progressed(self, finished: bool) -> None:
        if self._final is None and os.getpid() == self._pid:
            self._untold += not finished
            if self._untold and (finished or self._untold == self._length):
                self._untold = 0
                self._say(self.report())
            elif not self._reporter.seconds_until_due():
                self._reporter.update("running")

    def _say(self, report: events.Event) -> None:
        """After the first epoch, and then only when there is news."""
        gist = [(one["verdict"]["waiting"], [found["kind"] for found in one["findings"]]) for one in report["loaders"]]
        if gist and gist != self._said:
            self._said = gist
            print(as_text(report), file=sys.stderr)

    def report(self) -> events.Event:
        return self._final or self._reporter.update("finished")

    @events.harmless
    def close(self, say: bool = True) -> None:
        if self._final is None and os.getpid() == self._pid:
            hooks.runs.remove(self)
            self._final = self.report()
            self._remove()
            if say:
                self._say(self._final)


class Watch:
    """Iterate this or the loader itself. Printing it gives the verdict so far."""

    def __init__(self, loader: Any) -> None:
        if not isinstance(loader, DataLoader):
            raise TypeError(f"Cannot watch a {type(loader).__name__}.\nGive a torch.utils.data.DataLoader.")
        hooks.install()
        self.loader = loader
        # Accelerate's loader iterates the one that it holds.
        inner = vars(loader).get("base_dataloader", loader)
        for run in list(hooks.runs):
            if isinstance(run, _NotebookRun) and run.wants(inner):
                run.close(say=False)
        self._run = _NotebookRun(inner)
        hooks.runs.append(self._run)

    def report(self) -> dict[str, Any]:
        """What `batchscope watch --out` saves."""
        return self._run.report()

    def close(self) -> None:
        """Stops watching, and prints the verdict if it is news."""
        self._run.close()

    def __iter__(self) -> Iterator[Any]:
        return self._follow(iter(self.loader))

    def _follow(self, batches: Iterator[Any]) -> Iterator[Any]:
        """Keeps the loader alive, which torch's iterator does not, and gives a loop that is left early its verdict."""
        try:
            yield from batches
        finally:
            self._run.progressed(finished=True)

    def __len__(self) -> int:
        return len(self.loader)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "loader"), name)

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return as_text(self.report())
