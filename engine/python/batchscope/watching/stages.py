"""Shares the measured time of all samples among the stages, as the traced samples divide it."""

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

    def add_trace(self, trace: Event) -> None:
        self.traced += trace["count"]
        for name, seconds in trace["stages"].items():
            self.stages[name] += seconds
        for file, line, code, seconds in trace["lines"]:
            self.lines[file, line, code] += seconds

    @property
    def traced_seconds(self) -> float:
        return sum(self.stages.values())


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

    def _weighted(self) -> list[tuple[_Stratum, float]]:
        """Each stratum's part of a mean sample's seconds. Tracing slows a sample, so the others set the level."""
        usual = self._usual if self._usual.traced else self._first
        level = (
            self._usual.seconds / self._usual.count if self._usual.count else usual.traced_seconds / (usual.traced or 1)
        )
        usual_count = self._usual.count + usual.traced
        count = usual_count + self._outliers.count or 1
        return [(usual, level * usual_count / count), (self._outliers, self._outliers.seconds / count)]

    def report(self) -> Event:
        mean = _Stratum()
        for stratum, seconds in self._weighted():
            scale = seconds / (stratum.traced_seconds or 1)
            for name, part in (stratum.stages or {"rest:": 1}).items():
                mean.stages[name] += scale * part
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
