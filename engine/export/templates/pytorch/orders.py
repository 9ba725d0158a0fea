import functools

import torch


def sequential(sampler, generator):
    return torch.arange(len(sampler.samples))


def shuffled(sampler, generator):
    return torch.randperm(len(sampler.samples), generator=generator)


@functools.lru_cache(maxsize=8)
def measure(samples, field, convert):
    """One number for each kept sample, read once."""
    return torch.tensor([convert(samples.data.read(index, field)) for index in samples.kept], dtype=torch.float64)


def weighted(sampler, generator, weights, replacement):
    """`weights` names a field, or gives one weight for each sample of the split."""
    samples = sampler.samples
    if isinstance(weights, str):
        chances = measure(samples, weights, float)
    else:
        chances = torch.tensor(weights, dtype=torch.float64)[samples.kept]
    return torch.multinomial(chances, sampler.split.draws or len(samples), replacement, generator=generator)


def class_balanced(sampler, generator, field):
    _, classes, counts = measure(sampler.samples, field, float).unique(return_inverse=True, return_counts=True)
    chances = 1 / counts[classes].double()
    return torch.multinomial(chances, sampler.split.draws or len(chances), replacement=True, generator=generator)


def block_shuffled(sampler, generator, window, size=1024, starts=None):
    """Shuffles the blocks, which have one `size` or begin at `starts`, then the samples within each `window` of blocks."""
    kept = torch.tensor(sampler.samples.kept)
    starts = starts or range(0, sampler.samples.kept[-1] + 1, size)
    blocks = torch.arange(len(kept)).tensor_split(torch.searchsorted(kept, torch.tensor(starts))[1:])
    windows = torch.randperm(len(blocks), generator=generator).split(window)
    members = [torch.cat([blocks[block] for block in chosen]) for chosen in windows]
    return torch.cat([each[torch.randperm(len(each), generator=generator)] for each in members])


def bucketed(sampler, generator, lengths_of, pool_batches):
    """Shuffles, sorts each pool by length, and shuffles the steps. A step is one batch on every rank."""
    step, lengths = sampler.split.batch_size * sampler.world_size, lengths_of(sampler.samples)
    order = torch.randperm(len(lengths), generator=generator)
    whole = len(order) // step * step
    pools = [pool[lengths[pool].argsort(stable=True)] for pool in order[:whole].split(step * pool_batches)]
    steps = torch.cat(pools).view(-1, step)
    return torch.cat([steps[torch.randperm(len(steps), generator=generator)].flatten(), order[whole:]])
