import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from .files import read_file


def as_whole(value: Any, dtype: str) -> int:
    number, limits = Decimal(value), np.iinfo(dtype)
    if number != int(number) or not limits.min <= number <= limits.max:
        raise ValueError(f"{value!r} cannot be read as {dtype}.")
    return int(number)


def as_text(value: Any) -> str:
    """Numbers are spelled as JavaScript spells them, which is how the classes were named."""
    if isinstance(value, float) and np.isfinite(value):
        if value == 0 or 1e-6 <= abs(value) < 1e21:
            return np.format_float_positional(value or 0.0, trim="-")
        return np.format_float_scientific(value, trim="-", exp_digits=1)
    if isinstance(value, bool | float):
        return json.dumps(value)
    return value.decode() if isinstance(value, bytes) else str(value)


def as_bool(value: Any) -> bool:
    words = ["false", "f", "no", "n", "0", "true", "t", "yes", "y", "1"]
    return words.index(as_text(value).strip().lower()) >= 5


def as_json(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str | bytes) else value


def each_element(value: Any, convert: Callable[..., Any]) -> Any:
    return [each_element(item, convert) for item in value] if isinstance(value, list) else convert(value)


def as_shape(value: list[Any], shape: list[Any]) -> Any:
    """A tensor extension type stores each value flat, and an empty list says nothing of the axes below it."""
    if None not in shape:
        return np.reshape(value, shape)
    sizes = np.shape(value)
    return value if len(sizes) == len(shape) else np.zeros([*sizes, *(size or 0 for size in shape[len(sizes) :])])


def as_label(value: Any, labels: dict[str, int | None] | None = None) -> int | None:
    """Hugging Face writes -1 where a sample has no label."""
    if labels is not None:
        return labels[value]
    return None if int(value) == -1 else int(value)


def media_bytes(value: Any, folders: Sequence[Path]) -> Any:
    """A cell holds a file's bytes, its path from one of `folders`, or Hugging Face's {bytes, path}."""
    value = (value.get("bytes") or value.get("path")) if isinstance(value, dict) else value
    if not isinstance(value, str):
        return value
    places = [folder / name for name in (value, value.replace("\\", "/")) for folder in folders]
    return read_file(next((place for place in places if place.is_file()), places[0]), folders[0])
