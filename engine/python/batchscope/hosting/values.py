"""Any sample or batch as JSON and bytes, which `hosted/values.ts` reads. Packing copies, so later edits do not show."""

import dataclasses
import itertools
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch

MOST_DEPTH = 16
MOST_ITEMS = 8
NUMBERS = {"bool", "float16", "float32", "float64", *(f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64))}


def is_pillow(value: Any) -> bool:
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def pixels_of(image: Any) -> np.ndarray:
    """Channels first, as every other picture in Batchscope. A palette's indices stay, since they may be classes."""
    shown = {"1": "L", "LA": "RGBA", "PA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB", "HSV": "RGB"}.get(image.mode)
    return np.atleast_3d(np.asarray(image.convert(shown) if shown else image)).transpose(2, 0, 1)


def pack_array(array: np.ndarray, depth: int, dtype: str | None = None) -> Any:
    if array.dtype.kind == "c":
        return pack_array(np.stack([array.real, array.imag], -1), depth)
    if array.dtype.name not in NUMBERS:
        return pack((array if array.dtype.kind in "OSUV" else array.astype(str)).tolist(), depth + 1)
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"tensor": data, "dtype": dtype or array.dtype.name, "shape": array.shape}


def pack_tensor(tensor: torch.Tensor, depth: int) -> Any:
    if tensor.is_nested:
        return pack(tensor.unbind(), depth + 1)
    plain = (tensor.dequantize() if tensor.is_quantized else tensor).detach().to_dense().cpu().resolve_conj()
    if plain.dtype == torch.bfloat16:
        return pack_array(plain.view(torch.int16).numpy(), depth, "bfloat16")
    return pack_array(plain.numpy(), depth)


def record_of(value: Any) -> Mapping[Any, Any] | None:
    """The named parts of a dict, a dataclass, a pandas row or a graph."""
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if callable(getattr(type(value), "to_dict", None)):
        return dict(value.to_dict())
    return {name: part for name, part in getattr(value, "__dict__", {}).items() if not name.startswith("_")} or None


def pack(value: Any, depth: int = 0) -> Any:
    if depth > MOST_DEPTH:
        return "…"
    if isinstance(value, torch.Tensor):
        return pack_tensor(value, depth)
    if is_pillow(value):
        return pack_array(pixels_of(value), depth)
    if isinstance(value, np.ndarray | np.generic):
        return pack_array(np.asarray(value), depth)
    if value is None or isinstance(value, bool | str | bytes):
        return value
    if isinstance(value, int):
        return {"int": str(int(value))}
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value).replace("inf", "Infinity")}
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list | tuple | range):
        return [pack(item, depth + 1) for item in value]
    record = record_of(value)
    if record is None:
        return repr(value)
    return {"record": [[str(name), pack(part, depth + 1)] for name, part in record.items()]}


def size_of(packed: Any) -> int:
    """Roughly the memory that a packed value takes."""
    parts = packed.values() if isinstance(packed, dict) else packed if isinstance(packed, list) else ()
    return sys.getsizeof(packed) + sum(map(size_of, parts))


def parts_of(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    yield name, value
    if depth < 3 and isinstance(value, Mapping):
        for key, part in value.items():
            yield from parts_of(part, str(key), depth + 1)
    elif depth < 3 and isinstance(value, list | tuple) and len(value) < 8:
        for part in value:
            yield from parts_of(part, "", depth + 1)


def boxes_in(sample: Any) -> list[list[float]]:
    """XYXY in pixels, where that is sure: torchvision's BoundingBoxes, or the "boxes" of its detection models."""
    for name, part in parts_of(sample):
        if not isinstance(part, torch.Tensor) or part.shape[1:] != (4,):
            continue
        boxes = part.detach().as_subclass(torch.Tensor).double()
        if type(part).__name__ == "BoundingBoxes":
            from torchvision.ops import box_convert

            boxes = box_convert(boxes, getattr(part, "format").name.lower(), "xyxy")  # noqa: B009
        elif name != "boxes" or not (boxes[:, 2:] >= boxes[:, :2]).all() or (boxes <= 1).all():
            continue
        return boxes[boxes.isfinite().all(1)].tolist()
    return []


def layout_of(value: Any, name: str = "") -> dict[str, str | None]:
    """What default_collate needs to be alike in all samples, by the name of each part. None is what it cannot batch."""
    own = name or "value"
    if isinstance(value, torch.Tensor | np.ndarray) and value.ndim > 0:
        return {own: f"has the shape {list(value.shape)}"}
    if isinstance(value, torch.Tensor | np.ndarray | np.generic | int | float | str | bytes):
        return {own: "is one value"}
    layout: dict[str, str | None]
    if isinstance(value, Mapping):
        layout, parts = {own: "is a dict"}, list(value.items())
    elif isinstance(value, Sequence):
        layout, parts = {own: f"has the length {len(value)}"}, list(enumerate(itertools.islice(value, MOST_ITEMS)))
    else:
        # A library may teach default_collate its own classes.
        return {own: None} if value is None or is_pillow(value) else {}
    inner = (layout_of(part, f"{name}.{key}" if name else str(key)) for key, part in parts)
    return {key: said for each in (layout, *inner) for key, said in each.items()}
