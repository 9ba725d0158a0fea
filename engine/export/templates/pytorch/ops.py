import numpy as np
import torch
from tokenizers import Tokenizer


def to_tensor(value, dtype):
    if value is None and not dtype.is_floating_point:
        raise ValueError('The value is missing. Set "dataset.fill" for it in loader.json, and export again.')
    if isinstance(value, np.ndarray | np.generic):
        return torch.from_numpy(np.array(value, value.dtype.newbyteorder("="), order="C")).to(dtype)
    return torch.as_tensor(float("nan") if value is None else value, dtype=dtype)


def cast(tensor, dtype):
    return tensor.to(dtype)


def add_channel(tensor):
    return tensor[None]


def drop_channel(tensor):
    return tensor[0]


def standardise(tensor, mean, std):
    """Normalises along the first axis, with no division by 255."""
    shape = (-1, *[1] * (tensor.ndim - 1)) if tensor.ndim else ()
    mean, std = (torch.tensor(values, dtype=torch.float32).view(shape) for values in (mean, std))
    return (tensor.float() - mean) / std


def pad_or_trim(tensor, length, axis, value):
    shape = list(tensor.shape)
    kept, shape[axis] = min(shape[axis], length), length
    result = tensor.new_full(shape, value)
    result.narrow(axis, 0, kept).copy_(tensor.narrow(axis, 0, kept))
    return result


class Tokenize:
    def __init__(self, file, max_length=None, add_special_tokens=True):
        self.tokenizer, self.add_special_tokens = Tokenizer.from_file(str(file)), add_special_tokens
        self.tokenizer.no_padding()
        if max_length is not None:
            self.tokenizer.enable_truncation(max_length)

    def __call__(self, text):
        ids = self.tokenizer.encode(text, add_special_tokens=self.add_special_tokens).ids
        return torch.tensor(ids, dtype=torch.int64)


GENERATOR_STATES = {}


def lead(image, op, step):
    """Applies a random op, and lets `follow` make the same draws for another field of this sample."""
    GENERATOR_STATES[step] = torch.get_rng_state()
    return op(image)


def follow(image, op, step):
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(GENERATOR_STATES[step])
        return op(image)
