"""Turns one rank's events for one loader into figures, and keeps the evidence that the findings weigh."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

from .events import Event
from .pace import Chart, Pace
from .stages import Stages

_SPANS = 120
_EPOCHS = 240
_MEMORY_READINGS = 400


@dataclass
class Share:
    """One worker's part in one epoch."""

    ready_at: float = 0
    #: Finished and not yet taken: when, and the batch's samples and CPU time.
    finished: deque[tuple[float, int, float]] = field(default_factory=deque)
    #: How much longer its process's first sample took than the others, as when it opens a file.
    warm_up: float = 0
    samples: int = 0
    keys: list[int] = field(default_factory=list)
    digests: list[list[Any]] = field(default_factory=list)
    draws: list[list[Any]] = field(default_factory=list)
    labels: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Epoch:
    number: int
    began: float
    until: float
    #: Its keys mean the same samples only in the epochs that agree in this.
    rebuilt: int
    shares: defaultdict[int, Share] = field(default_factory=lambda: defaultdict(Share))
    batches: int = 0
    steps: int = 0
    #: Whether the script asked past its end. Trainers and loops that count their steps do not.
    finished: bool = False
    #: The time inside the loader and the steps, without whatever the script did before it first asked.
    seconds: float = 0
    stall: float = 0
    #: What starting and stopping the workers cost.
    restart: float = 0
    first_start: bool = False
    new_workers: bool = False
    without_grad: int = 0
    graphs: int = 0
    optimizer: int | None = None
    turn: int = 0

    @property
    def is_peek(self) -> bool:
        return not self.finished and self.batches <= 1


@dataclass
class Worker:
    pid: int = 0
    batches: int = 0
    busy: float = 0
    cpu: float = 0
    memory: int = 0
    spans: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=_SPANS))
    #: By kind of reading, for its latest process: its count of batches, the epoch, and the bytes.
    readings: defaultdict[str, list[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    #: The same, for the process before.
    earlier: dict[str, list[tuple[int, int, int]]] = field(default_factory=dict)

    def read(self, kind: str, epoch: int, count: int) -> None:
        readings = self.readings[kind]
        if len(readings) >= _MEMORY_READINGS:
            del readings[1::2]
        if len(readings) < 2 or self.batches - readings[-1][0] >= (self.batches - readings[0][0]) // _MEMORY_READINGS:
            readings.append((self.batches, epoch, count))


class Tally:
    def __init__(self, about: Event, stages: Stages, started: float) -> None:
        self.about, self._stages, self._started = about, stages, started
        self.epochs: dict[int, Epoch] = {}
        self.workers: defaultdict[int, Worker] = defaultdict(Worker)
        self.chart = Chart()
        self.waits: deque[tuple[float, float]] = deque(maxlen=_SPANS * max(1, about["numWorkers"]))
        self.batches = self.built = self.checked = 0
        self.on_gpu = self.prefetched = False
        #: Of the batches that tell: the seconds without a core, and the seconds in all.
        self._starved = self._timed = 0.0
        self.signs: defaultdict[str, int] = defaultdict(int)
        self.random_transforms: dict[str, None] = {}
        self.ranges: list[Event] = []
        self.not_finite: list[Event] = []
        self._steady, self._start = Pace(), Pace()
        #: The steps between one peek and the next.
        self._lone = Pace()

    @property
    def pace(self) -> Pace:
        """Without the first start and the first step, unless they are all that there is."""
        pace = Pace()
        pace.add(self._steady if self._steady.takes else self._start)
        if not pace.steps:
            steps = self._start if self._start.steps else self._lone
            pace.steps, pace.stepping = steps.steps, steps.stepping
        return pace

    @property
    def starved_share(self) -> float:
        return min(1.0, self._starved / (self._timed or 1))

    @property
    def memory(self) -> int:
        return sum(worker.memory for worker in self.workers.values())

    def add(self, event: Event) -> None:
        if event["type"] == "epoch":
            if "step" in event and (peek := self.epochs.get(event["epoch"] - 1)):
                self._lone.add(Pace(steps=1, stepping=event["step"]))
                peek.optimizer = event["optimizer"] if peek.without_grad == 0 else None
            self.epochs[event["epoch"]] = Epoch(event["epoch"], event["at"], event["at"], event["rebuilt"])
            # The first epochs hold the evidence.
            if len(self.epochs) > _EPOCHS:
                del self.epochs[list(self.epochs)[8]]
        elif epoch := self.epochs.get(event["epoch"]):
            if event["type"] == "ready":
                epoch.shares[event["worker"]].ready_at = event["at"]
            elif event["type"] == "batch":
                self._add_batch(epoch, event)
            else:
                self._add_wait(epoch, event)

    def _add_batch(self, epoch: Epoch, event: Event) -> None:
        self._stages.add_batch(event)
        share, worker = epoch.shares[event["worker"]], self.workers[event["worker"]]
        share.finished.append((event["at"], event["samples"], event["cpu"]))
        share.samples += event["samples"]
        share.warm_up += event.get("warmUp", 0)
        share.keys += event.get("keys", [])
        share.digests += event.get("digests", [])
        share.draws += event.get("draws", [])
        for name, labels in event.get("labels", {}).items():
            share.labels[name] += labels
        for trace in event["traces"]:
            self.random_transforms.update(dict.fromkeys(trace["random"]))
            for sign in trace["signs"]:
                self.signs[sign] += 1
        self.ranges += [event["range"]] if "range" in event else []
        self.not_finite += [event["notFinite"]] if "notFinite" in event and len(self.not_finite) < 100 else []
        if "starved" in event:
            self._starved += event["starved"]
            self._timed += event["at"] - event["since"]
        self.built += 1
        self.checked += "checked" in event
        if worker.pid != event["pid"]:
            epoch.new_workers = event["pid"] != self.about["pid"]
            worker.pid, worker.earlier, worker.readings = event["pid"], worker.readings, defaultdict(list)
        worker.batches += 1
        worker.busy += event["at"] - event["since"]
        worker.cpu += event["cpu"]
        worker.spans.append((event["since"], event["at"]))
        for kind in ("allocated", "owned"):
            if kind in event:
                worker.read(kind, epoch.number, event[kind])
                if kind == "owned" or not worker.readings.get("owned"):
                    worker.memory = event[kind]

    def _add_wait(self, epoch: Epoch, event: Event) -> None:
        since, until, counted = event["since"], event["until"], event["counted"]
        wait, pace = until - since, Pace()
        epoch.until = until
        epoch.seconds += wait + event.get("step", 0)
        epoch.stall += wait if epoch.batches == 0 else 0
        self.waits.append((since, until))
        if event["type"] == "start":
            epoch.first_start, epoch.restart = not counted, wait
        elif event["type"] == "end":
            epoch.finished = True
            epoch.restart += wait
        if "step" in event:
            step = Pace(steps=1, stepping=event["step"], script_cpu=event["cpu"])
            # The first step compiles and allocates.
            (pace if self._start.steps else self._start).add(step)
            epoch.steps += 1
            epoch.graphs += event["graph"]
            # A batch that is fetched without gradients may be a sample to look at, beside another loader's training.
            if event["grad"] or (event["alone"] and self.about["namedRole"] != "evaluation"):
                epoch.optimizer = event["optimizer"] or epoch.optimizer
        if event["type"] == "take":
            wait -= self._take(epoch, event, pace)
        self.prefetched |= "blocked" in event
        if event.get("blocked") is False:
            pace.covered = wait
        elif "idle" in event:
            self.on_gpu = True
            pace.waiting, pace.covered = event["idle"], (until - since if counted else 0) - event["idle"]
        else:
            pace.waiting = wait
        (self._steady if counted else self._start).add(pace)
        if counted:
            self.chart.add(until - self._started, pace, self.memory)

    def _take(self, epoch: Epoch, event: Event, pace: Pace) -> float:
        """Pairs it with its batch, as torch goes round its workers. Returns the wait for a worker's first start."""
        since, count = event["since"], max(1, self.about["numWorkers"])
        pace.takes = 1
        pace.depth = sum(at <= since for share in epoch.shares.values() for at, _, _ in share.finished)
        self.batches += 1
        epoch.batches += 1
        epoch.without_grad += not event.get("grad", True)
        turns = ((epoch.turn + ahead) % count for ahead in range(count))
        worker = next((turn for turn in turns if turn in epoch.shares and epoch.shares[turn].finished), None)
        if worker is None:
            pace.samples = self.about["batchSize"] or 1
            return 0.0
        epoch.turn, share = worker + 1, epoch.shares[worker]
        finished_at, samples, pace.worker_cpu = share.finished.popleft()
        pace.samples = samples
        if event["counted"]:
            self._stages.add_hand_over(max(0.0, event["until"] - max(since, finished_at)), samples)
        starting: float = max(0.0, share.ready_at - since)
        epoch.restart += min(starting + share.warm_up, max(starting, event["until"] - since))
        share.warm_up = 0
        return starting if epoch.first_start and event["counted"] else 0.0
