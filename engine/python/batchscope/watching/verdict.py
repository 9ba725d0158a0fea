"""Says whether a loader holds its script back, what to change, and what that should gain."""

import math
import os
from statistics import median

from .events import Event
from .findings.workers import restart_cost
from .tally import Tally
from .wording import duration, figure, percent, plural

#: Below this share of waiting, the loader counts as keeping up.
_WAITING = 0.05
_STARVED = 0.25
_WORTH_SAYING = 1.06
_MOST_WORKERS = 32
_SUBJECTS = {"training": "Training", "evaluation": "Evaluation", "unknown": "The script"}


def stragglers(ranks: list[Tally]) -> list[Tally]:
    """The other ranks wait for a straggler inside their steps, where gradients are exchanged."""

    def lags(tally: Tally) -> bool:
        wait, usual = tally.pace.wait, median(other.pace.wait for other in ranks if other is not tally)
        return wait - usual > max(0.001, 0.5 * usual, 0.15 * tally.pace.cycle)

    return [tally for tally in ranks if len(ranks) > 1 and lags(tally)]


class _Model:
    """The time of one turn of the loop: the step, the workers or the cores, whichever is slowest."""

    def __init__(self, tally: Tally, stages: list[Event], ranks: int) -> None:
        self.pace = pace = tally.pace
        self.workers: int = tally.about["numWorkers"]
        self.cores: float = max(1, tally.about["cores"] / ranks)
        self.build: float = sum(worker.busy for worker in tally.workers.values()) / (tally.built or 1) or 1e-9
        self.starved_share = tally.starved_share
        # Time without a core counts as CPU time, unless the workers themselves are too many for the cores.
        starved = tally.starved_share * self.build * (self.workers <= self.cores)
        self.build_cpu: float = min(self.build, pace.worker_cpu / (pace.takes or 1) + starved) or 1e-9
        self.script_cpu: float = min(pace.script_cpu / (pace.steps or 1), pace.step * self.cores)
        self.hand_over: float = stages[-1]["msPerSample"] / 1000 * pace.batch

    def cycle(self, workers: int, saved: float = 0.0) -> float:
        """`saved` is the share of a batch's building that is no longer done."""
        build, cpu = self.build * (1 - saved), self.build_cpu * (1 - saved)
        if workers == 0:
            return self.pace.step + build
        return max(self.pace.step + self.hand_over, build / workers, (cpu + self.script_cpu) / self.cores)

    def gain(self, workers: int, saved: float = 0.0) -> float:
        """What the model leaves unexplained of the measured time, such as stalls, is taken to stay."""
        unexplained = max(0.0, self.pace.cycle - self.cycle(self.workers))
        return self.pace.cycle / max(self.pace.step, self.cycle(workers, saved) + unexplained, 1e-9)

    def best_workers(self) -> int:
        crowded = self.workers > self.cores and self.starved_share > _STARVED
        counts = range(self.workers, self.workers + 1 if crowded else max(_MOST_WORKERS, self.workers) + 1)
        best = min(map(self.cycle, counts))
        return next(count for count in counts if self.cycle(count) <= 1.05 * best)


def _cheaper(stage: Event, hot_lines: list[Event]) -> str:
    if stage["kind"] == "read":
        return "Halve reading and decoding: store the data smaller or decoded, or on a faster disk."
    if stage["kind"] == "transform":
        return f"Halve the time of {stage['name']}: run it on smaller inputs, once beforehand, or on the GPU."
    if stage["kind"] == "collate":
        return "Halve collation: keep samples as uint8 tensors, and convert them on the GPU."
    where = "".join(f", starting at {os.path.basename(line['file'])}:{line['line']}" for line in hot_lines[:1])
    return f"Halve the rest of __getitem__{where}."


def _changes(tally: Tally, model: _Model, top: Event, share: float, hot_lines: list[Event]) -> list[Event]:
    pace, workers = model.pace, model.best_workers()
    changes = [(_cheaper(top, hot_lines), model.gain(model.workers, share / 2))]
    # Handing over a batch costs about a millisecond.
    if workers > model.workers and model.build > 0.002:
        extra = ", with persistent_workers=True" * (model.workers == 0)
        split = " Each worker must then take its own part of the dataset." * (tally.about["iterable"] and workers > 1)
        changes.append((f"Set num_workers={workers}{extra}.{split}", model.gain(workers)))
    count, restart, seconds = restart_cost(tally)
    if count > 1:
        changes.append(("Set persistent_workers=True.", seconds / max(seconds - restart, 0.1 * seconds)))
    if model.workers:
        without = pace.cycle / max(pace.step, pace.cycle - model.hand_over / 2, model.build / model.workers)
        changes.append(("Halve the hand-over: send fewer and smaller tensors, such as uint8 pictures.", without))
        stalls = sum(epoch.stall for epoch in tally.epochs.values() if not epoch.first_start) / (pace.takes or 1)
        if model.build / model.workers < 0.8 * pace.step:
            uneven = max(0.0, pace.wait - stalls - model.hand_over)
            text = f"Set prefetch_factor={4 * (tally.about['prefetchFactor'] or 2)}, to ride out the slow samples."
            changes.append((text, pace.cycle / (pace.cycle - uneven)))
    changes.sort(key=lambda change: -change[1])
    return [
        {"text": f"{text} Expect {gain:.1f}× the speed.", "speedUp": gain}
        for text, gain in changes
        if _WORTH_SAYING <= gain < math.inf
    ]


def _notes(ranks: list[Tally], tally: Tally) -> list[str]:
    notes = [
        "A wait was timed with CUDA events, and counts only while the GPU had nothing left to do."
        if tally.on_gpu
        else "The script did not use CUDA, so steps and waits are by the host's clock."
    ]
    if tally.batches < 10:
        notes.append(
            f"{tally.about['name']} gave only {plural(tally.batches, 'batch', 'batches')}: its figures are rough."
        )
    if tally.starved_share > _STARVED:
        notes.append("Loading often had to wait for a core, and the stages include that time.")
    if tally.prefetched:
        notes.append(
            f"A thread fetches from {tally.about['name']}. Its wait counts only when it ends with the script waiting "
            "too, and then in full, though the step may have run through part of it."
        )
    if not tally.built:
        notes.append("The workers were running before the watch began, so their stages are unknown. Make a new loader.")
    notes += [
        f"Rank {late.about['rank']} is a straggler: the others' steps include waiting for its {late.about['name']}."
        for late in stragglers(ranks)
    ]
    return notes


def judge(ranks: list[Tally], tally: Tally, role: str, costs: Event) -> Event:
    """`tally` is the rank that waits most, and `costs` the report of the stages."""
    pace, stages = tally.pace, costs["stages"]
    model = _Model(tally, stages, len(ranks))
    waits = f"{_SUBJECTS[role]} waits for data {percent(pace.wait / pace.cycle)} of the time."
    timing = f"A step takes {duration(pace.step)} and the wait for a batch {duration(pace.wait)}."
    if pace.wait < _WAITING * pace.cycle:
        headline = f"The loader keeps up. {waits}"
        return {
            "waiting": False,
            "headline": headline,
            "evidence": timing,
            "changes": [],
            "notes": _notes(ranks, tally),
        }
    top = max(stages[:-1], key=lambda stage: stage["msPerSample"])
    total = sum(stage["msPerSample"] for stage in stages[:-1]) or 1e-9
    share = top["msPerSample"] / total
    builders = f"{plural(model.workers, 'worker')} used" if model.workers else "With no workers, loading used"
    return {
        "waiting": True,
        "headline": waits,
        "evidence": f"{timing} A sample takes {figure(total)} ms to build, {percent(share)} of it in {top['name']}. "
        f"{builders} {figure(round(pace.cores, 1))} of {plural(round(model.cores), 'core')}.",
        "changes": _changes(tally, model, top, share, costs["hotLines"]),
        "notes": _notes(ranks, tally),
    }
