"""Tells whether a second run of the script holds other samples, as after a split with no seed."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any

from .datasets import Stored

_WITNESSES = 256


def _contents(stored: Stored, indices: Iterable[int]) -> Iterable[str]:
    """What tells samples apart, even where the script shuffled its files or its tensors before it cut them."""
    if stored.listing:
        return (stored.listing[index][0] for index in indices)
    if stored.arrays:
        features = max(stored.arrays.values(), key=lambda tensor: tensor.numel()).numpy()
        return (blake2b(features[index].tobytes(), digest_size=8).hexdigest() for index in indices)
    return map(str, indices)


def witnesses(stored: Stored, indices: Sequence[int]) -> dict[str, list[Any]]:
    spread = list(indices[:: 1 + len(indices) // _WITNESSES])
    return {"indices": spread, "contents": list(_contents(stored, spread))}


def is_redrawn(stored: Stored, indices: Sequence[int], earlier: Mapping[str, list[Any]]) -> bool:
    wanted = set(earlier["contents"])
    found = wanted.intersection(_contents(stored, indices))
    # Tensors with no row in common are made up anew, and so cannot overlap another split.
    made_up = bool(stored.arrays) and not found
    return bool(set(earlier["indices"]).difference(indices)) or (found != wanted and not made_up)
