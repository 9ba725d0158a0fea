"""Whole samples in rows of one length, as the engine packs them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np
import torch

from .._errors import BatchscopeError
from .loading import stack_samples
from .padding import IGNORED


@dataclass(frozen=True, eq=False)
class Packs:
    """The indices of each row's samples. The sampler draws rows as it would samples."""

    rows: list[list[int]]
    data: Any = None

    @property
    def kept(self) -> range:
        return range(len(self.rows))

    @cached_property
    def digest(self) -> str:
        numbers = [*chain.from_iterable(self.rows), *accumulate(map(len, self.rows), initial=0)]
        return hashlib.sha256(np.array(numbers, "<u4").tobytes()).hexdigest()[:16]


def pack_rows(kept: Sequence[int], lengths: Sequence[int], row_length: int) -> Packs:
    """Best fit, longest first: each sample goes to the fullest row that has room."""
    if (longest := max(lengths, default=0)) > row_length:
        raise BatchscopeError(
            f"Sample {kept[lengths.index(longest)]} has {longest} tokens, and a row has {row_length}.\n"
            'Raise "collate.length", or cut the samples to it with "maxLength", and export again.',
            "CONFIG_INVALID",
        )
    rows_with: dict[int, list[list[int]]] = {}
    has_rows = bytearray(row_length + 1)
    for position in sorted(range(len(kept)), key=lambda at: -lengths[at]):
        room = has_rows.find(1, lengths[position])
        row = [] if room < 0 else rows_with[room].pop()
        if room >= 0 and not rows_with[room]:
            has_rows[room] = 0
        row.append(kept[position])
        left = (row_length if room < 0 else room) - lengths[position]
        rows_with.setdefault(left, []).append(row)
        has_rows[left] = 1
    return Packs(sorted(sorted(row) for rows in rows_with.values() for row in rows))


def pack_samples(
    samples: list[dict[str, Any]],
    length: int,
    values: Mapping[str, Any],
    labels: Sequence[str] = (),
    others: Any = None,
) -> dict[str, Any]:
    """`values` has the padding of each packed field, the one that fills the rows first. `others` collates the rest."""
    lead = next(iter(values))
    planned = torch.tensor([sample.pop("__row__", at) for at, sample in enumerate(samples)])
    rows = torch.unique_consecutive(planned, return_inverse=True)[1]
    lengths = torch.tensor([len(sample[lead]) for sample in samples])
    used = torch.zeros(int(rows[-1]) + 1, dtype=torch.int64).index_add_(0, rows, lengths)
    if used.max() > length:
        raise ValueError(f"The samples do not fit in rows of {length}. Packing needs the same lengths in every epoch.")
    mask = torch.arange(length) < used[:, None]
    positions = torch.cat([torch.arange(size) for size in lengths.tolist()])

    def laid_out(flat: torch.Tensor, value: Any) -> torch.Tensor:
        return flat.new_full(mask.shape, value).masked_scatter_(mask, flat)

    batch = (others or stack_samples)([{name: one[name] for name in one if name not in values} for one in samples])
    for name, value in values.items():
        if [sample[name].shape for sample in samples] != [(size,) for size in lengths.tolist()]:
            raise ValueError(f"Cannot pack {name!r}: it does not have one value for each token.")
        flat = torch.cat([sample[name] for sample in samples])
        if name in labels:  # A sample's first label would be predicted from the sample before it.
            flat[positions == 0] = value if value < 0 else IGNORED
        if name != "attention_mask":  # Given one, a model would attend across the boundaries.
            batch[name] = laid_out(flat, value)
        elif not flat.all():
            raise ValueError("Cannot pack samples that are padded already. Tokenise them with no padding.")
    record = {f"{lead}__mask": mask, f"{lead}__lengths": lengths, "__row__": rows}
    return batch | {"position_ids": laid_out(positions, 0)} | record
