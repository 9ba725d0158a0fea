"""Whether a loader trains or evaluates. What the script does with its batches counts for more than its name."""

from itertools import pairwise

from .tally import Epoch, Tally


def _updates(tally: Tally) -> bool:
    return any(epoch.optimizer for epoch in tally.epochs.values())


def _learns(tally: Tally) -> bool:
    """Some scripts update their weights by hand."""
    return _updates(tally) or (tally.about["callsBackward"] and any(epoch.graphs for epoch in tally.epochs.values()))


def role_of(tally: Tally, everyone: list[Tally]) -> str:
    about, epochs = tally.about, tally.epochs.values()
    others = [other for other in everyone if other is not tally and other.about["pid"] == about["pid"]]
    trainers = [other for other in others if _updates(other) and other.about["namedRole"] != "evaluation"]
    if about["namedRole"] == "evaluation":
        return "training" if _updates(tally) and not trainers else "evaluation"
    if _updates(tally) or (_learns(tally) and not trainers):
        return "training"
    without_grad = 2 * sum(epoch.without_grad for epoch in epochs) > tally.batches
    # A pass over the training data, such as for its mean, is neither.
    if about["namedRole"] == "training" or any(other.about["datasetId"] == about["datasetId"] for other in trainers):
        return "unknown" if without_grad or any(_learns(other) for other in others) else "training"
    if without_grad or about["placedRole"] == "evaluation" or (trainers and tally.batches > 1):
        return "evaluation"
    again = sum(not epoch.is_peek for epoch in epochs) > 1
    return "training" if (again or about["placedRole"] == "training") and not trainers else "unknown"


def comparable_epochs(tally: Tally) -> list[tuple[Epoch, Epoch]]:
    """Each epoch with the next, where the two should differ: no peek, new dataset or new run from one seed."""
    trained = _updates(tally)
    epochs = [epoch for epoch in tally.epochs.values() if not epoch.is_peek and (epoch.optimizer or not trained)]
    return [(one, two) for one, two in pairwise(epochs) if (one.optimizer, one.rebuilt) == (two.optimizer, two.rebuilt)]
