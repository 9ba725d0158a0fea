from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer


def to_tensor(value: Any, dtype: torch.dtype, missing_as_nan: bool = False) -> torch.Tensor:
    if value is None and missing_as_nan:
        return torch.tensor(torch.nan, dtype=dtype if dtype.is_floating_point else None)
    if value is None:
        raise ValueError('The value is missing. Set "dataset.fill" for it in loader.json, and export again.')
    if isinstance(value, np.ndarray | np.generic):
        return torch.from_numpy(np.array(value, value.dtype.newbyteorder("="), order="C")).to(dtype)
    return torch.as_tensor(value, dtype=dtype)


def cast(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    return tensor.to(dtype)


def add_channel(tensor: torch.Tensor) -> torch.Tensor:
    return tensor[None]


def drop_channel(tensor: torch.Tensor) -> torch.Tensor:
    return tensor[0]


def standardise(tensor: torch.Tensor, mean: list[float], std: list[float]) -> torch.Tensor:
    """Normalises along the first axis, with no division by 255."""
    shape = (-1, *[1] * (tensor.ndim - 1)) if tensor.ndim else ()
    centre, spread = (torch.tensor(values, dtype=torch.float32).view(shape) for values in (mean, std))
    return (tensor.float() - centre) / spread


def pad_or_trim(tensor: torch.Tensor, length: int, axis: int, value: Any) -> torch.Tensor:
    shape = list(tensor.shape)
    kept, shape[axis] = min(shape[axis], length), length
    result = tensor.new_full(shape, value)
    result.narrow(axis, 0, kept).copy_(tensor.narrow(axis, 0, kept))
    return result


class Tokenize:
    def __init__(self, file: Path, max_length: int | None = None, add_special_tokens: bool = True) -> None:
        self.tokenizer, self.add_special_tokens = Tokenizer.from_file(str(file)), add_special_tokens
        self.tokenizer.no_padding()
        if max_length is not None:
            self.tokenizer.enable_truncation(max_length)

    def __call__(self, text: str) -> torch.Tensor:
        ids = self.tokenizer.encode(text, add_special_tokens=self.add_special_tokens).ids
        return torch.tensor(ids, dtype=torch.int64)


GENERATOR_STATES: dict[str, torch.Tensor] = {}


def lead(image: Any, op: Callable[..., Any], step: str) -> Any:
    """Applies a random op, and lets `follow` make the same draws for another field of this sample."""
    GENERATOR_STATES[step] = torch.get_rng_state()
    return op(image)


def follow(image: Any, op: Callable[..., Any], step: str) -> Any:
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(GENERATOR_STATES[step])
        return op(image)
