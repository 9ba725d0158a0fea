"""Random numbers that repeat where they should not, and that are drawn where they should not be."""

from collections import defaultdict
from itertools import combinations
from typing import Any, NamedTuple

from ..roles import comparable_epochs
from ..tally import Epoch, Share, Tally
from .finding import Finding

_SHARED = ("random", "np.random", "torch")
_SEED_EACH_WORKER = "torch.utils.data.get_worker_info().seed, which differs for each worker and each start"


class _Draw(NamedTuple):
    #: A sample's position, or the name of a collation.
    place: int | str
    key: int | None
    before: int
    after: int


def _draws(share: Share) -> dict[str, list[_Draw]]:
    found = defaultdict(list)
    for place, key, changed in share.draws:
        for name, (before, after) in changed.items():
            found[name].append(_Draw(place, key, before, after))
    return found


def _alike(tally: Tally, ones: list[_Draw], twos: list[_Draw]) -> bool:
    """Whether two runs of draws gave the same numbers."""
    afters = {(draw.place, draw.after) for draw in ones}
    if sum((draw.place, draw.after) in afters for draw in twos) >= 2:
        return True
    # Samples may take different counts of numbers from the same stream. But a dataset may seed itself as it begins,
    # and a stream's workers must shuffle alike before each takes its part.
    trusted = not tally.signs["seeds"] and not tally.about["iterable"]
    return trusted and min(len(ones), len(twos)) >= 2 and ones[0].before == twos[0].before


def _between_workers(tally: Tally) -> Finding | None:
    for epoch in tally.epochs.values():
        drawn = [(worker, _draws(share)) for worker, share in sorted(epoch.shares.items())]
        for (one, ones), (two, twos) in combinations(drawn[:4], 2):
            for name in ones:
                if _alike(tally, ones[name], twos.get(name, [])):
                    cause = "Something gives them one seed." if name in _SHARED else "Each worker has a copy of it."
                    return Finding(
                        "repeated-randomness",
                        f"Workers {one} and {two} draw the same random numbers: {name} had the same state in both "
                        f"in epoch {epoch.number}. {cause}",
                        _fix(name),
                    )
    return None


def _repeats(tally: Tally, name: str, one: Epoch, two: Epoch) -> bool:
    ones, twos = ({worker: _draws(share)[name] for worker, share in epoch.shares.items()} for epoch in (one, two))
    if any(_alike(tally, draws, twos.get(worker, [])) for worker, draws in ones.items()):
        return True
    seeded = {(draw.key, draw.after) for draws in ones.values() for draw in draws if draw.key is not None}
    return sum((draw.key, draw.after) in seeded for draws in twos.values() for draw in draws) >= 4


def _between_epochs(tally: Tally) -> Finding | None:
    pairs = [pair for pair in comparable_epochs(tally) if all(_has_draws(epoch) for epoch in pair)]
    for name in {name: None for one, _ in pairs[:1] for share in one.shares.values() for name in _draws(share)}:
        if all(_repeats(tally, name, one, two) for one, two in pairs):
            one, two = pairs[0]
            return Finding(
                "repeated-randomness",
                f"Every epoch draws the same random numbers: {name} went through the same states "
                f"in epochs {one.number} and {two.number}.",
                _fix(name),
            )
    return None


def _has_draws(epoch: Epoch) -> bool:
    return any(share.draws for share in epoch.shares.values())


def _between_samples(tally: Tally) -> Finding | None:
    """A constant seed in `__getitem__` leaves the generator in one state after every sample."""
    shares = [share for epoch in tally.epochs.values() for share in epoch.shares.values()]
    for share in (
        shares[:1] if tally.signs["seeds"] >= 3 and tally.signs["draws"] + len(tally.random_transforms) else []
    ):
        for name, draws in _draws(share).items():
            first_batch = [entry for entry in share.draws if isinstance(entry[0], int)][: tally.about["batchSize"]]
            places = {entry[0] for entry in first_batch}
            if len(places) >= 4 and [draw.place for draw in draws if draw.place in places] == [0]:
                return Finding(
                    "repeated-randomness",
                    f"Every sample draws the same random numbers: {name} is seeded again for each, and was in one "
                    f"state after each of the first {len(places)}.",
                    "Seed once, at the start of the script, and not for each sample.",
                )
    return None


def _fix(name: str) -> str:
    if name in _SHARED:
        return (
            "Seed once, at the start of the script: torch then seeds torch, random and np.random anew in each worker. "
            "Remove the fixed seed from worker_init_fn, the dataset or the epoch loop."
        )
    return f"Draw from torch, random or np.random instead, or seed it in worker_init_fn from {_SEED_EACH_WORKER}."


def repeated_randomness(tally: Tally, role: str) -> Finding | None:
    if role == "evaluation":
        return None
    return _between_samples(tally) or _between_workers(tally) or _between_epochs(tally)


def _compare_passes(tally: Tally) -> tuple[int, int]:
    """Of the samples that were seen in more than one epoch: how many there were, and how many changed."""
    seen: defaultdict[tuple[int, int], list[Any]] = defaultdict(list)
    for epoch in tally.epochs.values():
        for share in epoch.shares.values():
            for key, digests in share.digests:
                if key is not None and digests:
                    seen[epoch.rebuilt, key].append(tuple(digests))
    again = [versions for versions in seen.values() if len(versions) > 1]
    return len(again), sum(len(set(versions)) > 1 for versions in again)


def random_evaluation(tally: Tally, role: str) -> Finding | None:
    if role != "evaluation":
        return None
    compared, changed = _compare_passes(tally)
    drawn = [
        name
        for epoch in tally.epochs.values()
        for share in epoch.shares.values()
        for name, draws in _draws(share).items()
        if sum(isinstance(draw.place, int) for draw in draws) >= 2
    ]
    # The user's own draws are harmless if they are seeded for each sample, or prove to give the same samples.
    unseeded = drawn and not compared and not tally.signs["seeds"] and not tally.about["iterable"]
    if tally.random_transforms:
        cause = f"its samples go through {', '.join(tally.random_transforms)}"
    elif tally.signs["draws"] and (changed or unseeded):
        cause = f"its samples draw from {drawn[0] if drawn else 'a random generator'}"
    else:
        return None
    proof = f" {changed} of {compared} samples changed between passes." if changed else ""
    return Finding(
        "random-evaluation",
        f"Evaluation is random: {cause}.{proof}",
        "Give evaluation a dataset of its own, with fixed transforms such as Resize and CenterCrop. "
        "The parts of a random_split share one dataset, and so its transform.",
    )
