"""Makes the report that `engine/watch/report.ts` describes."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from .events import Event
from .findings import find
from .roles import role_of
from .stages import Stages
from .tally import Tally
from .verdict import judge, stragglers

_FROM_THE_LOADER = ("dataset", "source", "target", "batchSize", "numWorkers", "prefetchFactor", "persistentWorkers")
_SUMMED = ("samplesPerSecond", "cpuCores", "memoryBytes")


class _Loader:
    """The same loader on every rank."""

    def __init__(self, about: Event) -> None:
        self.likeness = [about["name"], about["dataset"], about["source"]]
        self.stages = Stages()
        self.ranks: dict[int, Tally] = {}


def _pace(tally: Tally) -> Event:
    pace = tally.pace
    begun = [epoch for epoch in tally.epochs.values() if epoch.batches]
    stalls = [epoch.stall for epoch in begun if not epoch.first_start] or [epoch.stall for epoch in begun]
    return {
        "batches": tally.batches,
        "samplesPerSecond": pace.batch / pace.cycle,
        "stepMs": 1000 * pace.step,
        "waitMs": 1000 * pace.wait,
        "waitShare": pace.wait / pace.cycle,
        "queueDepth": pace.depth / (pace.takes or 1),
        "epochStallMs": 1000 * fmean(stalls or [0]),
        "cpuCores": pace.cores,
        "memoryBytes": tally.memory,
    }


class Report:
    def __init__(self, started: float) -> None:
        self._started = started
        self._loaders: list[_Loader] = []
        self._tallies: dict[str, Tally] = {}
        self._faults: dict[str, None] = {}
        self.python: str | None = None

    def add(self, event: Event) -> None:
        if "fault" in event:
            self._faults[event["fault"]] = None
        if event["type"] == "loader":
            self.python = self.python or event["python"]
            new = _Loader(event)
            alike = (old for old in self._loaders if old.likeness == new.likeness and event["rank"] not in old.ranks)
            loader = next(alike, new)
            if loader is new:
                self._loaders.append(new)
            loader.ranks[event["rank"]] = self._tallies[event["series"]] = Tally(event, loader.stages, self._started)
        elif tally := self._tallies.get(event["series"]):
            tally.add(event)

    def loaders(self) -> list[Event]:
        names: Counter[str] = Counter()
        reports = []
        for loader in self._loaders:
            ranks = [tally for _, tally in sorted(loader.ranks.items()) if tally.batches]
            if ranks:
                name = ranks[0].about["name"]
                names[name] += 1
                reports.append(self._loader(name if names[name] == 1 else f"{name} ({names[name]})", loader, ranks))
        return reports

    def _loader(self, name: str, loader: _Loader, ranks: list[Tally]) -> Event:
        first, worst = ranks[0], max(ranks, key=lambda tally: tally.pace.wait)
        role, costs, late = role_of(first, list(self._tallies.values())), loader.stages.report(), stragglers(ranks)
        rows = [self._rank(tally, tally in late) for tally in ranks]
        verdict = judge(ranks, worst, role, costs)
        verdict["notes"] += [f"Something could not be measured ({fault})." for fault in self._faults]
        return {
            "name": name,
            "role": role,
            **{key: first.about[key] for key in _FROM_THE_LOADER},
            **_pace(worst),
            **{key: sum(row[key] for row in rows) for key in _SUMMED},
            "clock": "cuda" if worst.on_gpu else "host",
            **costs,
            "findings": [finding._asdict() for finding in find(ranks, role)],
            "verdict": verdict,
            "epochs": [
                {
                    "epoch": epoch.number,
                    "seconds": epoch.began - self._started,
                    "stallMs": 1000 * epoch.stall,
                    "batches": epoch.batches,
                }
                for epoch in worst.epochs.values()
            ],
            "ranks": rows,
            "points": first.chart.report(),
        }

    def _rank(self, tally: Tally, straggler: bool) -> Event:
        workers = sorted(tally.workers.items())
        cpu, cores = sum(worker.cpu for _, worker in workers) or 1, tally.pace.cores
        # The timeline begins where every row of it is known.
        rows = [tally.waits, *(worker.spans for _, worker in workers)]
        start = max((row[0][0] for row in rows if len(row) == row.maxlen), default=0.0)

        def spans(row: Iterable[tuple[float, float]]) -> list[list[float]]:
            return [[since - self._started, 1000 * (until - since)] for since, until in row if since >= start]

        return {
            "rank": tally.about["rank"],
            "straggler": straggler,
            **_pace(tally),
            "workers": [
                {
                    "worker": number,
                    "cpuCores": cores * worker.cpu / cpu,
                    "memoryBytes": worker.memory,
                    "spans": spans(worker.spans),
                }
                for number, worker in workers
            ],
            "waits": spans(tally.waits),
        }
