"""Shares the measured time of all samples among the stages, as the traced samples divide it."""

from collections import Counter

from .events import Event

_KINDS = ("read", "transform", "rest")
_HOT_LINES = 5
_SLOWEST = 5


class _Stratum:
    """Usual samples and outliers are shared out apart, so that one stuck read is not spread over every transform."""

    def __init__(self) -> None:
        self.count = self.traced = 0
        self.seconds = 0.0
        self.stages: Counter[str] = Counter()
        self.lines: Counter[tuple[str, int, str]] = Counter()

    def add_trace(self, trace: Event) -> None:
        self.traced += trace["count"]
        self.stages.update(trace["stages"])
        self.lines.update({(file, line, code): seconds for file, line, code, seconds in trace["lines"]})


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
            self._usual.seconds / self._usual.count if self._usual.count else usual.stages.total() / (usual.traced or 1)
        )
        usual_count = self._usual.count + usual.traced
        count = usual_count + self._outliers.count or 1
        return [(usual, level * usual_count / count), (self._outliers, self._outliers.seconds / count)]

    def report(self) -> Event:
        stages: Counter[str] = Counter()
        lines: Counter[tuple[str, int, str]] = Counter()
        for stratum, seconds in self._weighted():
            traced = stratum.stages.total()
            stages.update({name: seconds * part / traced for name, part in stratum.stages.items() if traced})
            stages.update({} if traced else {"rest:": seconds})
            lines.update({line: seconds * part / traced for line, part in stratum.lines.items() if traced})
        names = {"read": "read and decode", "rest": "rest of __getitem__"}
        rows = [
            (name or names[kind], kind, seconds)
            for wanted in _KINDS
            for key, seconds in stages.items()
            for kind, name in [key.split(":", 1)]
            if kind == wanted
        ]
        rows.append(("collate", "collate", self._collate / (self._samples or 1)))
        rows.append(("hand-over", "hand-over", self._hand_over / (self._handed or 1)))
        return {
            "stages": [{"name": name, "kind": kind, "msPerSample": 1000 * seconds} for name, kind, seconds in rows],
            "hotLines": [
                {"file": file, "line": line, "code": code, "msPerSample": 1000 * seconds}
                for (file, line, code), seconds in lines.most_common(_HOT_LINES)
            ],
            "slowestSamples": [{"sample": name, "ms": 1000 * seconds} for name, seconds in self._slowest.items()],
        }
