"""Orders that are not as random as training needs."""

from collections import Counter
from itertools import pairwise
from typing import Any

from ..roles import comparable_epochs
from ..tally import Epoch, Tally
from .finding import Finding

_FEWEST_SAMPLES = 8


def _order(epoch: Epoch, iterable: bool) -> dict[int, list[Any]]:
    """Each worker's first samples: their indices, or in a stream their digests."""
    return {
        worker: [tuple(digests or ()) for _, digests in share.digests[:64]] if iterable else share.keys
        for worker, share in epoch.shares.items()
    }


def _agreeing(ones: dict[int, list[Any]], twos: dict[int, list[Any]]) -> int:
    """How many samples were compared, or 0 if any differed."""
    pairs = [pair for worker in ones for pair in zip(ones[worker], twos.get(worker, []), strict=False)]
    return len(pairs) if len(set(pairs)) >= _FEWEST_SAMPLES and all(one == two for one, two in pairs) else 0


def same_order(tally: Tally, role: str) -> Finding | None:
    about = tally.about
    pairs = [pair for pair in comparable_epochs(tally) if any(_order(pair[1], about["iterable"]).values())]
    if role == "evaluation" or not about["shuffler"] or not pairs:
        return None
    counts = [_agreeing(*(_order(epoch, about["iterable"]) for epoch in pair)) for pair in pairs]
    if not all(counts):
        return None
    if not about["setEpoch"]:
        fix = "Its generator gets the same seed before each epoch. Seed once, at the start of the script."
    elif not about["iterable"]:
        fix = "Call loader.sampler.set_epoch(epoch) before each epoch."
    else:
        fix = "Call dataset.set_epoch(epoch) before each epoch."
        fix += " Persistent workers keep their copy, so hold the epoch in shared memory." * about["persistentWorkers"]
    one, two = pairs[0]
    return Finding(
        "same-order",
        f"Every epoch has the same order, though {about['shuffler']} should shuffle: epochs {one.number} and "
        f"{two.number} agreed in all {counts[0]} samples compared.",
        fix,
    )


def _clumping(runs: list[list[Any]]) -> tuple[int, int, int] | None:
    """The count of labels, how often they change, and how often shuffled ones would, if they are far from shuffled."""
    counts = Counter(label for run in runs for label in run)
    total = counts.total()
    changes = sum(one != two for run in runs for one, two in pairwise(run))
    expected = (total - len(runs)) * (1 - sum((count / total) ** 2 for count in counts.values()))
    return (total, changes, round(expected)) if expected >= 12 and changes <= 0.25 * expected else None


def unshuffled_labels(tally: Tally, role: str) -> Finding | None:
    about = tally.about
    if role != "training" or (about["shuffler"] and not about["iterable"]):
        return None
    epoch = max(list(tally.epochs.values())[:3], key=lambda epoch: epoch.batches)
    shares = list(epoch.shares.values())
    # Any other order is a sampler's design, such as a few of each class for metric learning.
    if not about["iterable"] and not all(share.keys == sorted(share.keys) for share in shares):
        return None
    fields = {name: [share.labels[name] for share in shares] for share in shares for name in list(share.labels)}
    # An id never repeats. Where another field is well mixed, that one is the label, and this may be a length.
    clumps = [_clumping(runs) for runs in fields.values() if any(len(set(run)) < len(run) for run in runs)]
    seen = clumps[0] if clumps and all(clumps) else None
    clump = seen or (_clumping([about["labels"]]) if about["labels"] else None)
    if clump is None:
        return None
    total, changes, expected = clump
    return Finding(
        "unshuffled-labels",
        f"Training gets its samples sorted by label: over {total:,} samples the label changes {changes} times, "
        f"where shuffled ones would change about {expected:,} times.",
        "Shuffle the shards, and mix them in a buffer that spans many classes."
        if about["iterable"]
        else "Pass shuffle=True to the DataLoader, or to its sampler.",
    )
