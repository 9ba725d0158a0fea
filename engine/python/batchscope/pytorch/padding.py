from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import torch

from .loading import stack_samples

#: What the loss leaves out.
IGNORED = -100


class Padded(NamedTuple):
    values: torch.Tensor
    real_shape: list[int]


def keeping_lengths(tensor: torch.Tensor, steps: list[Callable[..., torch.Tensor]]) -> Padded:
    """Runs steps that pad or trim, and notes how much of the result is real."""
    real_shape = list(tensor.shape)
    for step in steps:
        tensor = step(tensor)
        if hasattr(step, "real_shape"):  # It changes the time scale.
            real_shape = step.real_shape(real_shape)
        if torch.is_tensor(tensor) and tensor.ndim == len(real_shape):
            real_shape = list(map(min, real_shape, tensor.shape))
    return Padded(tensor, real_shape)


def pad_samples(
    rows: list[dict[str, Any]],
    axes: dict[str, list[int]],
    values: dict[str, Any],
    objects: Collection[str] = (),
    masks: bool = True,
    left: Collection[str] = (),
    attention_masks: dict[str, str] | None = None,
) -> dict[str, Any]:
    """Pads each field along its `axes` with its value, or 0. Adds FIELD__lengths, and with `masks` FIELD__mask, which
    is true on real values. For a field of `objects`, both count only the objects. Fields in `left` are padded at
    their start. Those in `attention_masks` get an int64 mask of that name.
    """
    samples = [{name: one.values if isinstance(one, Padded) else one for name, one in row.items()} for row in rows]
    batch = stack_samples([{name: sample[name] for name in sample if name not in axes} for sample in samples])
    for field, padded in axes.items():
        shapes = torch.tensor([sample[field].shape for sample in samples])
        real = [row[field].real_shape if isinstance(row[field], Padded) else row[field].shape for row in rows]
        counted = [0] if field in objects else padded
        common, lengths = shapes.amax(0), torch.tensor(real)[:, counted]
        if (shapes != common)[:, [axis for axis in range(len(common)) if axis not in padded]].any():
            raise ValueError(f"The samples of {field!r} differ along an axis that is not padded: {shapes.tolist()}.")
        stacked = samples[0][field].new_full((len(samples), *common), values.get(field, 0))
        mask = torch.zeros(len(samples), *common[counted], dtype=torch.bool)
        for row, sample in enumerate(samples):
            stacked[row][tuple(map(slice, sample[field].shape))] = sample[field]
            mask[row][tuple(map(slice, lengths[row].tolist()))] = True
            if field in left:
                shift = int(mask.shape[1] - lengths[row, 0])
                stacked[row], mask[row] = stacked[row].roll(shift, padded[0]), mask[row].roll(shift)
        batch[field] = stacked
        if attention_masks and field in attention_masks:
            batch[attention_masks[field]] = mask.long()
        if masks or field in objects:
            batch |= {f"{field}__lengths": lengths.squeeze(1)} | ({f"{field}__mask": mask} if masks else {})
    return batch
