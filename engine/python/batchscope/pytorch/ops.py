from typing import Any, Literal

import numpy as np
import torch

from .._errors import BatchscopeError


def to_tensor(value: Any, dtype: torch.dtype, missing_as_nan: bool = False) -> torch.Tensor:
    if value is None and missing_as_nan:
        return torch.tensor(torch.nan, dtype=dtype if dtype.is_floating_point else None)
    if value is None:
        raise ValueError('The value is missing. Set "dataset.fill" for it in loader.json, and export again.')
    if isinstance(value, np.ndarray | np.generic):
        return torch.from_numpy(np.array(value, value.dtype.newbyteorder("="), order="C")).to(dtype)
    return torch.as_tensor(value, dtype=dtype)


def cast(tensor: torch.Tensor, dtype: torch.dtype, lossy: bool = False) -> torch.Tensor:
    """Unless `lossy`, refuses values that would wrap around, overflow or all drop to 0."""
    result = tensor.to(dtype)
    if dtype in (torch.bool, tensor.dtype) or not tensor.numel():
        return result
    if dtype.is_floating_point:
        kept = bool(result.isfinite().sum() == tensor.double().isfinite().sum())
    else:
        values = tensor.double().numpy() if tensor.is_floating_point() else tensor.numpy()
        if not np.isfinite(values).all():
            raise ValueError(f"{dtype} cannot hold NaN or infinity.")
        low, high, limits = values.min().item(), values.max().item(), torch.iinfo(dtype)
        wiped = tensor.is_floating_point() and tensor.ndim and max(-low, high) <= 1 and (values % 1).any()
        kept = limits.min <= int(low) and int(high) <= limits.max and not wiped
    if kept or lossy:
        return result
    raise ValueError(f'{dtype} cannot hold these values. Choose another "dtype", or set "lossy", and export again.')


def to_pcm(sound: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Sound from -1 to 1 as the integers of a PCM file."""
    limits = torch.iinfo(dtype)
    return cast((sound.double() * -limits.min).round().clamp(limits.min, limits.max), dtype)


def add_channel(tensor: torch.Tensor) -> torch.Tensor:
    return tensor[None]


def drop_channel(tensor: torch.Tensor) -> torch.Tensor:
    return tensor[0]


def misfits(tensor: torch.Tensor, expected: Literal["unit", "levels"]) -> bool:
    """Whether the values are plainly not in the range that the statistics were measured on."""
    values = tensor.double()
    if not tensor.ndim or not tensor.numel() or (tensor.is_floating_point() and values.min() < 0):
        return False
    if expected == "unit":
        return bool(values.abs().mean() > 8)
    return bool(values.abs().mean() > 8 * 255 or (values.max() <= 1 and ((values > 0) & (values < 1)).any()))


def standardise(
    tensor: torch.Tensor,
    mean: list[float],
    std: list[float],
    divisor: float = 1,
    expected: Literal["unit", "levels"] | None = None,
) -> torch.Tensor:
    """Divides, and then normalises along the first axis."""
    # A table's columns each have their own scale, so one row's values prove nothing.
    columns = tensor.ndim == 1 and (len(mean) + len(std) > 2 or (len(tensor) < 64 and tensor.dtype.is_signed))
    if expected and not columns and misfits(tensor, expected):
        message = '"mean" and "std" do not fit these values. Set "scale" on normalize, and export again.'
        raise BatchscopeError(message, "CONFIG_INVALID")
    shape = (-1, *[1] * (tensor.ndim - 1)) if tensor.ndim else ()
    centre, spread = (torch.tensor(values, dtype=torch.float32).view(shape) for values in (mean, std))
    return (tensor.float() / divisor - centre) / spread


def pad_or_trim(tensor: torch.Tensor, length: int, axis: int, value: Any) -> torch.Tensor:
    shape = list(tensor.shape)
    kept, shape[axis] = min(shape[axis], length), length
    result = tensor.new_full(shape, value)
    result.narrow(axis, 0, kept).copy_(tensor.narrow(axis, 0, kept))
    return result
