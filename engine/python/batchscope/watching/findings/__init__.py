"""The silent bugs. Each check is given one loader's ranks and its role, and stays silent when in doubt."""

from ..tally import Tally
from .duplicates import duplicated_samples
from .finding import Finding
from .order import same_order, unshuffled_labels
from .randomness import random_evaluation, repeated_randomness
from .values import not_finite, wrong_scale
from .workers import memory_growth, worker_restart

_OF_ONE_RANK = (
    repeated_randomness,
    same_order,
    unshuffled_labels,
    random_evaluation,
    wrong_scale,
    not_finite,
    worker_restart,
    memory_growth,
)


def find(ranks: list[Tally], role: str) -> list[Finding]:
    found = [next(filter(None, (check(tally, role) for tally in ranks)), None) for check in _OF_ONE_RANK]
    return [finding for finding in (duplicated_samples(ranks, role), *found) if finding]
