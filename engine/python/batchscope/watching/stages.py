"""Shares the measured time of all samples among the stages, as the traced samples divide it."""

import math
from collections import defaultdict

from .events import Event

_KINDS = ("read", "transform", "rest")
_HOT_LINES = 5
_SLOWEST = 5


class _Stratum:
    """Usual samples and outliers are shared out apart, so that one stuck read is not spread over every transform."""

    def __init__(self) -> None:
        self.count = self.traced = 0
        self.seconds = 0.0
        self.stages: defaultdict[str, float] = defaultdict(float)
        self.lines: defaultdict[tuple[str, int, str], float] = defaultdict(float)
        #: For each stage, the sum of its time multiplied by the whole sample's.
        self._products: defaultdict[str, float] = defaultdict(float)

    def add_trace(self, trace: Event) -> None:
        self.traced += trace["count"]
        whole = sum(trace["stages"].values()) / trace["count"]
        for name, seconds in trace["stages"].items():
            self.stages[name] += seconds
            self._products[name] += seconds * whole
        for file, line, code, seconds in trace["lines"]:
            self.lines[file, line, code] += seconds

    @property
    def traced_seconds(self) -> float:
        return sum(self.stages.values())

    def _covariances(self) -> dict[str, float]:
        """Of each stage with the whole sample. They add up to the whole's variance."""
        whole = self.traced_seconds / (self.traced or 1)
        return {name: (self._products[name] - seconds * whole) / self.traced for name, seconds in self.stages.items()}

    def chance(self, difference: float) -> float:
        """As much of a difference from the traced samples' mean as their choice could explain."""
        error = 2 * math.sqrt(max(0.0, sum(self._covariances().values())) / (self.traced or 1))
        return max(-error, min(error, difference))

    def divide(self, level: float) -> dict[str, float]:
        """Each stage's share of a mean sample of `level` seconds. Chance falls on the stages that vary."""
        covariances = self._covariances()
        slope = self.chance(level - self.traced_seconds / (self.traced or 1)) / max(1e-14, sum(covariances.values()))
        means = {name: max(0.0, self.stages[name] / self.traced + slope * part) for name, part in covariances.items()}
        total = sum(means.values())
        return {name: mean / total for name, mean in means.items()} if total else {"rest:": 1.0}


class Stages:
    def __init__(self) -> None:
        self._usual, self._outliers, self._first = _Stratum(), _Stratum(), _Stratum()
        self._slowest: dict[str, float] = {}
        self._samples = self._handed = 0
        self._collate = self._hand_over = 0.0

    def add_batch(self, event: Event) -> None:
        for stratum, (count, seconds) in ((self._usual, event["usual"]), (self._outliers, event["outliers"])):
            stratum.count += count
            stratum.seconds += seconds
        for trace in event["traces"]:
            if "count" in trace:
                (self._outliers if trace["outlier"] else self._usual).add_trace(trace)
            elif "first" in trace:
                self._first.add_trace({**trace, "count": trace["first"]})
        self._samples += event["samples"]
        self._collate += event.get("collate", 0)
        for name, seconds in event["slow"]:
            self._slowest[name] = max(seconds, self._slowest.get(name, 0))
            self._slowest = dict(sorted(self._slowest.items(), key=lambda entry: -entry[1])[:_SLOWEST])

    def add_hand_over(self, seconds: float, samples: int) -> None:
        self._hand_over += seconds
        self._handed += samples

    def _weighted(self) -> list[tuple[_Stratum, float, float]]:
        """Each stratum's mean seconds and share of the samples. Tracing slows a sample, so that part is left out."""
        usual = self._usual if self._usual.traced else self._first
        traced, untraced = usual.traced_seconds / (usual.traced or 1), self._usual.seconds / (self._usual.count or 1)
        usual_count = self._usual.count + usual.traced
        excess = min(traced - untraced, max(0.0, usual.chance(traced - untraced)))
        level = untraced + excess * usual.traced / usual_count if self._usual.count else traced
        count = usual_count + self._outliers.count or 1
        outliers = self._outliers
        return [
            (usual, level, usual_count / count),
            (outliers, outliers.seconds / (outliers.count or 1), outliers.count / count),
        ]

    def report(self) -> Event:
        mean = _Stratum()
        for stratum, level, weight in self._weighted():
            shares = stratum.divide(level)
            for name, share in shares.items():
                mean.stages[name] += weight * level * share
            scale = weight * level * shares.get("rest:", 0) / (stratum.stages.get("rest:") or 1)
            for place, part in stratum.lines.items():
                mean.lines[place] += scale * part
        names = {"read": "read and decode", "rest": "rest of __getitem__"}
        rows = [
            (name or names[kind], kind, seconds)
            for wanted in _KINDS
            for key, seconds in mean.stages.items()
            for kind, name in [key.split(":", 1)]
            if kind == wanted
        ]
        rows.append(("collate", "collate", self._collate / (self._samples or 1)))
        rows.append(("hand-over", "hand-over", self._hand_over / (self._handed or 1)))
        return {
            "stages": [{"name": name, "kind": kind, "msPerSample": 1000 * seconds} for name, kind, seconds in rows],
            "hotLines": [
                {"file": file, "line": line, "code": code, "msPerSample": 1000 * seconds}
                for (file, line, code), seconds in sorted(mean.lines.items(), key=lambda entry: -entry[1])[:_HOT_LINES]
            ],
            "slowestSamples": [{"sample": name, "ms": 1000 * seconds} for name, seconds in self._slowest.items()],
        }
