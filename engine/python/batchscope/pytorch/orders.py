import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from .loading import EpochSampler, Samples
from .media import decode_wav, open_image


def sequential(sampler: "EpochSampler", generator: torch.Generator) -> torch.Tensor:
    return torch.arange(len(sampler.samples))


def shuffled(sampler: "EpochSampler", generator: torch.Generator) -> torch.Tensor:
    return torch.randperm(len(sampler.samples), generator=generator)


@functools.lru_cache(maxsize=8)
def measure(samples: "Samples", field: str, convert: Callable[..., Any]) -> list[Any]:
    """One value for each kept sample, read once."""
    return [convert(samples.data.read(index, field)) for index in samples.kept]


def as_scalar(value: Any) -> Any:
    return np.asarray(value).item() if np.size(value) == 1 else value


def weighted(
    sampler: "EpochSampler", generator: torch.Generator, weights: str | list[float], replacement: bool
) -> torch.Tensor:
    """`weights` names a field, or gives one weight for each sample of the split."""
    samples = sampler.samples
    values = measure(samples, weights, as_scalar) if isinstance(weights, str) else [weights[at] for at in samples.kept]
    chances = torch.tensor(values, dtype=torch.float64)
    return torch.multinomial(chances, sampler.split.draws or len(samples), replacement, generator=generator)


def class_balanced(sampler: "EpochSampler", generator: torch.Generator, field: str) -> torch.Tensor:
    labels = measure(sampler.samples, field, as_scalar)
    counts = Counter(labels)
    chances = torch.tensor([1 / counts[label] for label in labels], dtype=torch.float64)
    return torch.multinomial(chances, sampler.split.draws or len(chances), replacement=True, generator=generator)


def block_shuffled(
    sampler: "EpochSampler",
    generator: torch.Generator,
    window: int,
    size: int = 1024,
    starts: Sequence[int] | None = None,
) -> torch.Tensor:
    """Shuffles the blocks, of one `size` or beginning at `starts`, then the samples in each `window` of them."""
    kept = torch.tensor(sampler.samples.kept)
    starts = starts or range(0, sampler.samples.kept[-1] + 1, size)
    blocks = torch.arange(len(kept)).tensor_split(torch.searchsorted(kept, torch.tensor(starts))[1:])
    windows = torch.split(torch.randperm(len(blocks), generator=generator), window)
    members = [torch.cat([blocks[block] for block in chosen]) for chosen in windows]
    return torch.cat([each[torch.randperm(len(each), generator=generator)] for each in members])


def image_length(data: bytes) -> int:
    width, height = open_image(data).size
    return width * height


def audio_length(data: bytes) -> int:
    return decode_wav(data).numel()


def tensor_length(value: Any) -> int:
    return value.numel() if torch.is_tensor(value) else np.size(value)


@functools.lru_cache(maxsize=8)
def measure_lengths(samples: "Samples", field: str, length: Callable[..., Any]) -> torch.Tensor:
    lengths = torch.zeros(len(samples), dtype=torch.float64)
    for position, index in enumerate(samples.kept):
        with contextlib.suppress(Exception):  # An unreadable sample fails, or is skipped, when its batch comes.
            value = samples.data.read(index, field)
            lengths[position] = 0 if value is None else length(value)
    return lengths


def bucketed(
    sampler: "EpochSampler", generator: torch.Generator, field: str, length: Callable[..., Any], pool_batches: int
) -> torch.Tensor:
    """Shuffles, sorts each pool by length, and shuffles the steps. A step is one batch on every rank."""
    step, lengths = sampler.split.batch_size * sampler.world_size, measure_lengths(sampler.samples, field, length)
    order = torch.randperm(len(lengths), generator=generator)
    whole = len(order) // step * step
    pools = [pool[lengths[pool].argsort(stable=True)] for pool in torch.split(order[:whole], step * pool_batches)]
    steps = torch.cat(pools).view(-1, step)
    return torch.cat([steps[torch.randperm(len(steps), generator=generator)].flatten(), order[whole:]])
