"""Each sampler's order: an epoch's draws over all ranks, as positions among the kept samples."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, cast

import numpy as np
import torch

from .faults import is_sample_fault


class Population(Protocol):
    """A split's reader, and the indices that exclusions leave."""

    @property
    def data(self) -> Any: ...

    @property
    def kept(self) -> Sequence[int]: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class Draw:
    samples: Population
    count: int
    step_size: int  # The samples in one batch on every rank.


def sequential(draw: Draw, generator: torch.Generator) -> torch.Tensor:
    return torch.arange(draw.count)


def shuffled(draw: Draw, generator: torch.Generator) -> torch.Tensor:
    return torch.randperm(draw.count, generator=generator)


@functools.lru_cache(maxsize=8)
def measure(samples: Population, field: str, convert: Callable[..., Any]) -> list[Any]:
    """One value for each kept sample, read once."""
    return [convert(samples.data.read(index, field)) for index in samples.kept]


def as_scalar(value: Any) -> Any:
    return np.asarray(value).item() if np.size(value) == 1 else value


def weighted(draw: Draw, generator: torch.Generator, weights: str | list[float], replacement: bool) -> torch.Tensor:
    """`weights` names a field, or gives one weight for each sample of the split."""
    samples = draw.samples
    values = measure(samples, weights, as_scalar) if isinstance(weights, str) else [weights[at] for at in samples.kept]
    chances = torch.tensor(values, dtype=torch.float64)
    return torch.multinomial(chances, draw.count, replacement, generator=generator)


def class_balanced(draw: Draw, generator: torch.Generator, field: str) -> torch.Tensor:
    labels = measure(draw.samples, field, as_scalar)
    counts = Counter(labels)
    chances = torch.tensor([1 / counts[label] for label in labels], dtype=torch.float64)
    return torch.multinomial(chances, draw.count, replacement=True, generator=generator)


def block_shuffled(
    draw: Draw,
    generator: torch.Generator,
    window: int,
    size: int = 1024,
    starts: Sequence[int] | None = None,
) -> torch.Tensor:
    """Shuffles the blocks, of one `size` or beginning at `starts`, then the samples in each `window` of them."""
    kept = torch.tensor(draw.samples.kept)
    starts = starts or range(0, draw.samples.kept[-1] + 1, size)
    blocks = torch.arange(len(kept)).tensor_split(torch.searchsorted(kept, torch.tensor(starts))[1:])
    windows = torch.split(torch.randperm(len(blocks), generator=generator), window)
    members = [torch.cat([blocks[block] for block in chosen]) for chosen in windows]
    return torch.cat([each[torch.randperm(len(each), generator=generator)] for each in members])


def image_length(data: bytes) -> int:
    from .media import open_image  # Here, so that a table's export needs no Pillow.

    width, height = open_image(data).size
    return width * height


def audio_length(data: bytes) -> int:
    from .clips import decode

    return decode(data).samples.numel()


def tensor_length(value: Any) -> int:
    return value.numel() if torch.is_tensor(value) else np.size(value)


@functools.lru_cache(maxsize=8)
def measure_lengths(samples: Population, field: str, length: Callable[..., Any]) -> torch.Tensor:
    lengths = torch.zeros(len(samples.kept), dtype=torch.float64)
    for position, index in enumerate(samples.kept):
        try:
            value = samples.data.read(index, field)
            lengths[position] = 0 if value is None else length(value)
        except Exception as error:  # An unreadable sample fails, or is skipped, when its batch comes.
            if not is_sample_fault(error):
                raise
    return lengths


def bucketed(
    draw: Draw,
    generator: torch.Generator,
    pool_batches: int,
    field: str | None = None,
    length: Callable[..., Any] = len,
) -> torch.Tensor:
    """Shuffles, sorts each pool by length, and shuffles the steps. A step is one batch on every rank.

    With no `field`, the lengths are the samples' counts of tokens.
    """
    step, samples = draw.step_size, cast(Any, draw.samples)
    lengths = torch.tensor(samples.token_counts) if field is None else measure_lengths(samples, field, length)
    order = torch.randperm(len(lengths), generator=generator)
    whole = len(order) // step * step
    pools = [pool[lengths[pool].argsort(stable=True)] for pool in torch.split(order[:whole], step * pool_batches)]
    steps = torch.cat(pools).view(whole // step, step)
    return torch.cat([steps[torch.randperm(len(steps), generator=generator)].flatten(), order[whole:]])
