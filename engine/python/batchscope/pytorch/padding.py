from typing import Any

import torch

from .loading import stack_samples


def pad_samples(samples: list[dict[str, Any]], axes: dict[str, list[int]], value: Any) -> dict[str, Any]:
    """Pads each field along its `axes`, and adds FIELD__lengths and FIELD__mask, which is true on real values."""
    batch = stack_samples([{name: sample[name] for name in sample if name not in axes} for sample in samples])
    for field, padded in axes.items():
        shapes = torch.tensor([sample[field].shape for sample in samples])
        common, lengths = shapes.amax(0), shapes[:, padded]
        if (shapes != common)[:, [axis for axis in range(len(common)) if axis not in padded]].any():
            raise ValueError(f"The samples of {field!r} differ along an axis that is not padded: {shapes.tolist()}.")
        values = samples[0][field].new_full((len(samples), *common), value)
        mask = torch.zeros(len(samples), *common[padded], dtype=torch.bool)
        for row, sample in enumerate(samples):
            values[row][tuple(map(slice, sample[field].shape))] = sample[field]
            mask[row][tuple(map(slice, lengths[row].tolist()))] = True
        batch |= {field: values, f"{field}__lengths": lengths.squeeze(1), f"{field}__mask": mask}
    return batch
