"""A dataset that is given whole to every worker, or to every rank."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from ..tally import Epoch, Tally
from ..wording import plural
from .finding import Finding

#: Fewer shared samples than this may be chance, unless they are all that there are.
_CONVINCING = 12

Digests = tuple[int | None, ...]


def _stream(epoch: Epoch, workers: Sequence[int]) -> list[Digests]:
    return [tuple(digests or ()) for worker in workers for _, digests in epoch.shares[worker].digests]


def _shared(ones: list[Digests], twos: list[Digests]) -> int:
    """How many samples two streams share, or 0 if the data's own repeats could explain that."""
    ones, twos = ([digests for digests in stream if digests and None not in digests] for stream in (ones, twos))
    shared = len(set(ones) & set(twos))
    repeats = len(ones) - len(set(ones)) + len(twos) - len(set(twos))
    return shared if shared > 4 * repeats and shared >= max(2, min(_CONVINCING, len(ones), len(twos))) else 0


def _in_step(ones: list[Digests], twos: list[Digests]) -> int:
    """How many samples agree in order in one field that varies, as a label does beside an augmented picture."""
    count = min(len(ones), len(twos), 64)
    for one, two in zip(zip(*ones[:count], strict=False), zip(*twos[:count], strict=False), strict=False):
        if count >= 8 and one == two and len(set(one)) > 1:
            return count
    return 0


def _between_workers(tally: Tally) -> Finding | None:
    about = tally.about
    blind = not (tally.signs["asksWorker"] or tally.signs["cut"] or about["workerInit"])
    for epoch in list(tally.epochs.values())[:2] if about["iterable"] else []:
        for one, two in combinations(sorted(epoch.shares)[:4], 2):
            ones, twos = _stream(epoch, [one]), _stream(epoch, [two])
            if count := _shared(ones, twos) or (blind and _in_step(ones, twos)):
                return Finding(
                    "duplicated-samples",
                    f"Each of the {about['numWorkers']} workers reads the whole of {about['dataset']}, so an epoch "
                    f"repeats its samples: workers {one} and {two} gave {count} of the same among their first "
                    f"{min(len(ones), len(twos))}.",
                    "In __iter__, take only this worker's part, by the id and num_workers of "
                    "torch.utils.data.get_worker_info().",
                )
    return None


def _first_epoch(tally: Tally) -> Epoch | None:
    return max(list(tally.epochs.values())[:2], key=lambda epoch: epoch.batches, default=None)


def _by_key(epoch: Epoch) -> dict[int, Any]:
    entries = (entry for share in epoch.shares.values() for entry in share.digests)
    return {key: tuple(digests) for key, digests in entries if key is not None and digests}


def _keys(epoch: Epoch) -> list[int]:
    return epoch.shares[0].keys[:16] if 0 in epoch.shares else []


def _between_ranks(one: Tally, two: Tally) -> Finding | None:
    first, second, about = _first_epoch(one), _first_epoch(two), one.about
    if first is None or second is None:
        return None
    # Labels alone may agree by design, so the rest must be known to differ through augmentation.
    augmented = bool(one.random_transforms)
    if about["iterable"]:
        ones, twos = (_stream(epoch, sorted(epoch.shares)) for epoch in (first, second))
        count = _shared(ones, twos) or (augmented and _in_step(ones, twos))
        fix = "In __iter__, take only this rank's part, or use datasets.distributed.split_dataset_by_node."
    elif about["length"] == two.about["length"] and (about["takesAll"] or _keys(first) == _keys(second)):
        keyed, others = _by_key(first), _by_key(second)
        keys = sorted(keyed.keys() & others.keys())
        ones, twos = [keyed[key] for key in keys], [others[key] for key in keys]
        same = len(keys) >= 4 and ones == twos and len(set(ones)) > 1
        count = len(keys) if same else augmented and _in_step(ones, twos)
        fix = "Give the loader sampler=DistributedSampler(dataset), and call its set_epoch before each epoch."
    else:
        return None
    if not count:
        return None
    return Finding(
        "duplicated-samples",
        f"Every rank reads the whole of {about['dataset']}: ranks {about['rank']} and {two.about['rank']} "
        f"shared {plural(count, 'sample')} of those compared in one epoch.",
        fix,
    )


def duplicated_samples(ranks: list[Tally], role: str) -> Finding | None:
    # To evaluate everything on every rank is slow, but right.
    pairs = combinations(ranks[:4], 2) if role != "evaluation" else []
    return _between_workers(ranks[0]) or next(filter(None, (_between_ranks(*pair) for pair in pairs)), None)
