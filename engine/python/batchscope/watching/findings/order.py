"""Orders that are not as random as training needs."""

from collections import Counter
from itertools import pairwise
from typing import Any

from ..roles import comparable_epochs
from ..tally import Epoch, Tally
from .finding import Finding

_FEWEST_SAMPLES = 8


def _order(tally: Tally, epoch: Epoch) -> list[Any]:
    shares = [share for _, share in sorted(epoch.shares.items())]
    if tally.about["iterable"]:
        return [digests for share in shares[:1] for _, digests in share.digests[:64]]
    # A worker's count of keys depends on how far ahead it got, so only whole epochs are joined.
    return [key for share in (shares if epoch.finished else shares[:1]) for key in share.keys]


def _begin_alike(tally: Tally, one: Epoch, two: Epoch) -> int:
    ones, twos = _order(tally, one), _order(tally, two)
    if not (one.finished and two.finished) and 0 in one.shares and 0 in two.shares and not tally.about["iterable"]:
        ones, twos = one.shares[0].keys, two.shares[0].keys
    count = min(len(ones), len(twos))
    return count if count >= _FEWEST_SAMPLES and ones[:count] == twos[:count] and len(set(map(str, ones))) > 4 else 0


def same_order(tally: Tally, role: str) -> Finding | None:
    about = tally.about
    pairs = [pair for pair in comparable_epochs(tally) if all(_order(tally, epoch) for epoch in pair)]
    if role == "evaluation" or not about["shuffler"] or not pairs:
        return None
    counts = [_begin_alike(tally, one, two) for one, two in pairs]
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
