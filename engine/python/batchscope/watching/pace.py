"""Sums of one rank's steps and waits, over a whole run or over one point of its charts."""

from collections import deque
from dataclasses import dataclass, field, fields

from .events import Event

_MOST_POINTS = 240
_FIRST_WIDTH = 0.5


@dataclass
class Pace:
    takes: float = 0
    samples: float = 0
    depth: float = 0
    steps: float = 0
    stepping: float = 0
    waiting: float = 0
    #: The host's waiting while the GPU or another thread was still at work, which is part of the step.
    covered: float = 0
    script_cpu: float = 0
    worker_cpu: float = 0

    def add(self, other: "Pace") -> None:
        for name in _SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    @property
    def wait(self) -> float:
        return self.waiting / (self.takes or 1)

    @property
    def step(self) -> float:
        return max(0.0, self.stepping / (self.steps or 1) + self.covered / (self.takes or 1))

    @property
    def cycle(self) -> float:
        return self.step + self.wait or 1e-9

    @property
    def batch(self) -> float:
        return self.samples / (self.takes or 1)

    @property
    def cores(self) -> float:
        return self.worker_cpu / (self.takes or 1) / self.cycle


_SUMS = [each.name for each in fields(Pace)]


@dataclass
class _Point:
    pace: Pace = field(default_factory=Pace)
    waits: deque[float] = field(default_factory=lambda: deque(maxlen=100))
    seconds: float = 0
    memory: int = 0


class Chart:
    def __init__(self) -> None:
        self._width = _FIRST_WIDTH
        self._points: dict[int, _Point] = {}

    def add(self, seconds: float, pace: Pace, memory: int) -> None:
        self._merge(_Point(pace, deque([pace.waiting] if pace.takes else []), seconds, memory))
        while len(self._points) > _MOST_POINTS:
            points, self._points, self._width = self._points, {}, 2 * self._width
            for point in points.values():
                self._merge(point)

    def _merge(self, point: _Point) -> None:
        into = self._points.setdefault(int(point.seconds / self._width), _Point())
        into.pace.add(point.pace)
        into.waits.extend(point.waits)
        into.seconds, into.memory = point.seconds, point.memory

    def report(self) -> list[Event]:
        return [
            {
                "seconds": point.seconds,
                "samplesPerSecond": pace.batch / pace.cycle,
                "needed": pace.batch / pace.step if pace.step > 0 else None,
                "queueDepth": pace.depth / pace.takes,
                "waitMedianMs": 1000 * waits[len(waits) // 2],
                "waitP95Ms": 1000 * waits[int(0.95 * len(waits))],
                "cpuCores": pace.cores,
                "memoryBytes": point.memory,
            }
            for point in self._points.values()
            for pace, waits in [(point.pace, sorted(point.waits))]
            if pace.takes and pace.steps
        ]
