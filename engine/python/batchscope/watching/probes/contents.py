"""Looks into samples and batches. `Tensor.numpy` is avoided, since it would stop the tensor from being resized."""

import marshal
import math
import re
import sys
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from ..events import Event, harmless

_MOST_FIELDS = 12
_VALUES_DIGESTED = 256
_MOST_CLASSES = 1000
_LABEL = re.compile(r"label|target|class|categor|^(y|cls|\d+)$", re.IGNORECASE)
_NOT_A_PICTURE = re.compile(r"mask|depth|label|target|seg|flow|disp|heat|spec|mel|bias|weight", re.IGNORECASE)
_MAY_BE_INFINITE = re.compile(r"mask|bias", re.IGNORECASE)


def fields_of(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """A tuple's fields are 0, 1 and so on. A long list, or one of plain values inside another, is one field."""
    items: list[tuple[Any, Any]] | None = None
    if depth < 3 and isinstance(value, Mapping):
        # The lazy rows of `datasets` would decode on being read.
        stored = getattr(value, "data", None)
        items = list((stored if isinstance(stored, dict) else value).items())
    elif depth < 3 and isinstance(value, list | tuple) and 0 < len(value) <= _MOST_FIELDS:
        items = None if depth and isinstance(value[0], int | float | str) else list(enumerate(value))
    if items is None:
        yield path or "0", value
    for key, item in (items or [])[:_MOST_FIELDS]:
        yield from fields_of(item, f"{path}.{key}" if path else str(key), depth + 1)


def _dense(value: Any) -> Any:
    """A plain tensor on the CPU over the same memory, or None."""
    if not isinstance(value, torch.Tensor) or value.device.type != "cpu" or value.layout != torch.strided:
        return None
    if value.is_nested or value.is_quantized:
        return None
    return value.detach().as_subclass(torch.Tensor) if value.requires_grad or type(value) is not torch.Tensor else value


def _digest(value: Any) -> int | None:
    numpy: Any = sys.modules.get("numpy")
    array = _dense(value)
    if array is None and numpy and isinstance(value, numpy.ndarray | numpy.generic) and value.dtype.kind in "biufSU":
        array = value
    if array is not None:
        flat = array.reshape(-1)
        value = flat[:: flat.shape[0] // _VALUES_DIGESTED | 1].tolist()
    elif type(value).__module__.startswith("PIL.") and getattr(value, "tile", None) in (None, []):
        value = value.tobytes()
    try:
        return zlib.crc32(marshal.dumps(value, 0))
    except ValueError:
        return None


@harmless
def digests_of(sample: Any) -> list[int | None]:
    """One for each field, or None for a field that cannot be read."""
    return [_digest(value) for _, value in fields_of(sample)]


def _is_one_hot(tensor: Any) -> bool:
    fits = tensor.ndim == 2 and 1 < tensor.shape[1] <= _MOST_CLASSES and len(tensor) > 0
    return bool(fits and tensor[0].count_nonzero() == 1 and (tensor.count_nonzero(1) == 1).all())


@harmless
def labels_of(batch: Any) -> dict[str, list[Any]]:
    """The fields that could be class labels: one whole number, string or one-hot row for each sample."""
    found = {}
    for name, value in fields_of(batch):
        tensor = _dense(value)
        if name == "0" or not _LABEL.search(name.split(".")[-1]):
            continue
        if tensor is not None and _is_one_hot(tensor):
            found[name] = tensor.nonzero()[:, 1].tolist()
        elif tensor is not None and tensor.ndim > 0 and tensor.numel() == len(tensor) and not tensor.is_complex():
            value = tensor.reshape(-1).tolist()
            if all(number % 1 == 0 for number in value):
                found[name] = [int(number) for number in value]
        elif isinstance(value, list | tuple) and all(type(label) in (int, str) for label in value):
            found[name] = list(value)
    return found


def _floats(batch: Any) -> Iterator[tuple[str, Any]]:
    for name, value in fields_of(batch):
        tensor = _dense(value)
        if tensor is not None and tensor.is_floating_point() and tensor.element_size() > 1 and tensor.numel() > 0:
            yield name, tensor


@harmless
def first_not_finite(batch: Any) -> Event | None:
    for name, tensor in _floats(batch):
        # One fast pass. A sum may overflow where its terms do not, so the slow one confirms.
        if math.isfinite(tensor.sum().item()):
            continue
        bad = ~tensor.isfinite()
        # Adding minus infinity is how attention is masked.
        if not bad.any() or _MAY_BE_INFINITE.search(name) or (tensor == -math.inf).logical_or(tensor == 0).all():
            continue
        row = int(bad.reshape(len(bad), -1).any(1).nonzero()[0]) if bad.ndim else 0
        what = "NaN" if tensor.isnan().any() else "infinity"
        return {"field": name, "what": what, "count": int(bad.sum()), "row": row, "rows": len(bad) if bad.ndim else 1}
    return None


def _as_pictures(tensor: Any) -> Any:
    """As [N, C, H, W], if that is what its shape suggests."""
    shape = tensor.shape
    if tensor.ndim == 4 and shape[1] in (1, 3, 4) and min(shape[2:]) >= 4:
        return tensor
    if tensor.ndim == 4 and shape[3] in (1, 3, 4) and min(shape[1:3]) >= 4:
        return tensor.permute(0, 3, 1, 2)
    if tensor.ndim == 3 and min(shape[1:]) >= 8:
        return tensor[None] if shape[0] == 3 and shape[1] != shape[2] else tensor[:, None]
    side = math.isqrt(shape[-1]) if tensor.ndim == 2 else 0
    return tensor.reshape(-1, 1, side, side) if side >= 16 and side * side == shape[1] else None


@harmless
def picture_range(batch: Any) -> Event | None:
    """Of the first field that looks like pictures, from a thinned copy."""
    for name, tensor in _floats(batch):
        pictures = None if _NOT_A_PICTURE.search(name) else _as_pictures(tensor)
        if pictures is None:
            continue
        step = max(1, pictures.shape[-1] // 16)
        values = pictures[:32, :, ::step, ::step].transpose(0, 1).flatten(1).float()
        if not values.isfinite().all():
            return None
        return {
            "field": name,
            "low": values.amin(1).tolist(),
            "high": values.amax(1).tolist(),
            "spread": values.std(correction=0).item(),
            "whole": bool((values == values.round()).all()),
            "levels": len(set(values[0, :: values.shape[1] // 512 | 1].tolist())),
        }
    return None
