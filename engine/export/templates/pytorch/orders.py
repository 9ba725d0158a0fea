import contextlib
import functools
from collections import Counter

import numpy as np
import torch

from .media import decode_wav, open_image


def sequential(sampler, generator):
    return torch.arange(len(sampler.samples))


def shuffled(sampler, generator):
    return torch.randperm(len(sampler.samples), generator=generator)


@functools.lru_cache(maxsize=8)
def measure(samples, field, convert):
    """One value for each kept sample, read once."""
    return [convert(samples.data.read(index, field)) for index in samples.kept]


def as_scalar(value):
    return np.asarray(value).item() if np.size(value) == 1 else value


def weighted(sampler, generator, weights, replacement):
    """`weights` names a field, or gives one weight for each sample of the split."""
    samples = sampler.samples
    values = measure(samples, weights, as_scalar) if isinstance(weights, str) else [weights[at] for at in samples.kept]
    chances = torch.tensor(values, dtype=torch.float64)
    return torch.multinomial(chances, sampler.split.draws or len(samples), replacement, generator=generator)


def class_balanced(sampler, generator, field):
    labels = measure(sampler.samples, field, as_scalar)
    counts = Counter(labels)
    chances = torch.tensor([1 / counts[label] for label in labels], dtype=torch.float64)
    return torch.multinomial(chances, sampler.split.draws or len(chances), replacement=True, generator=generator)


def block_shuffled(sampler, generator, window, size=1024, starts=None):
    """Shuffles the blocks, of one `size` or beginning at `starts`, then the samples in each `window` of them."""
    kept = torch.tensor(sampler.samples.kept)
    starts = starts or range(0, sampler.samples.kept[-1] + 1, size)
    blocks = torch.arange(len(kept)).tensor_split(torch.searchsorted(kept, torch.tensor(starts))[1:])
    windows = torch.randperm(len(blocks), generator=generator).split(window)
    members = [torch.cat([blocks[block] for block in chosen]) for chosen in windows]
    return torch.cat([each[torch.randperm(len(each), generator=generator)] for each in members])


def image_length(data):
    width, height = open_image(data).size
    return width * height


def audio_length(data):
    return decode_wav(data).numel()


def tensor_length(value):
    return value.numel() if torch.is_tensor(value) else np.size(value)


@functools.lru_cache(maxsize=8)
def measure_lengths(samples, field, length):
    lengths = torch.zeros(len(samples), dtype=torch.float64)
    for position, index in enumerate(samples.kept):
        with contextlib.suppress(Exception):  # An unreadable sample fails, or is skipped, when its batch comes.
            value = samples.data.read(index, field)
            lengths[position] = 0 if value is None else length(value)
    return lengths


def bucketed(sampler, generator, field, length, pool_batches):
    """Shuffles, sorts each pool by length, and shuffles the steps. A step is one batch on every rank."""
    step, lengths = sampler.split.batch_size * sampler.world_size, measure_lengths(sampler.samples, field, length)
    order = torch.randperm(len(lengths), generator=generator)
    whole = len(order) // step * step
    pools = [pool[lengths[pool].argsort(stable=True)] for pool in order[:whole].split(step * pool_batches)]
    steps = torch.cat(pools).view(-1, step)
    return torch.cat([steps[torch.randperm(len(steps), generator=generator)].flatten(), order[whole:]])
