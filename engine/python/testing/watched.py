"""Watches the rest of a test as the command line would."""

import contextlib
import os
import tempfile
import time

import torch
from batchscope.watching import events, hooks
from batchscope.watching.probes import building, taking, tracing, usage
from batchscope.watching.probes.taking import Run
from batchscope.watching.reporter import Reporter


@contextlib.contextmanager
def watched():
    """Gives a list, which holds the loaders' reports afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        hooks.install()
        hooks.runs.append(Run(folder))
        reporter, loaders = Reporter(folder, [], os.getpid(), time.time()), []
        try:
            yield loaders
        finally:
            hooks.runs.pop()
            events.close(folder)
        loaders += reporter.update("finished")["loaders"]
    assert not [note for loader in loaders for note in loader["verdict"]["notes"] if "could not be" in note]


class Clock:
    """Moves when a test sleeps on it, and by a hair when it is read, so that no figure depends on the machine."""

    def __init__(self):
        self.now, self.slept = time.perf_counter(), []
        # Written in C, like the real one, so the time falls on the line that calls it.
        self.sleep = self.slept.append

    def read(self):
        self.now += 1e-7 + sum(self.slept)
        self.slept.clear()
        return self.now

    def install(self, monkeypatch, workers=0):
        """Each worker has a copy, which can time its samples but cannot order the events."""
        for module in (building, tracing) if workers else (building, tracing, taking, hooks, events):
            monkeypatch.setattr(module, "clock", self.read)
        monkeypatch.setattr(building, "thread_time", float)
        monkeypatch.setattr(taking, "process_time", float)
        monkeypatch.setattr(usage, "starved", float)


class Made(torch.utils.data.Dataset):
    def __init__(self, make, length=32):
        self.make, self.length = make, length

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        return self.make(index)


def train(loader, epochs=1, before=lambda epoch: None, after=lambda: None):
    weight = torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.SGD([weight], 0.1)
    for epoch in range(epochs):
        before(epoch)
        for _ in loader:
            weight.sum().backward()
            optimizer.step()
        after()


@torch.no_grad()
def measure(loader, epochs=1):
    for _ in range(epochs):
        list(loader)
