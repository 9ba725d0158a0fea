"""Says how a DataLoader orders and batches its samples, in the words of a config."""

from dataclasses import dataclass, field
from typing import Any

from torch.utils import data

from .remarks import Remarks, name_of

_SAMPLERS = (
    data.SequentialSampler,
    data.RandomSampler,
    data.SubsetRandomSampler,
    data.WeightedRandomSampler,
    data.DistributedSampler,
)


@dataclass
class Batching:
    settings: dict[str, Any] = field(default_factory=dict)
    #: The dataset's samples that the sampler draws from.
    chosen: list[int] | None = None
    #: Whether the order owes nothing to torch's global generator, so that ours must be the same.
    same_order: bool = True
    rank: int = 0
    world_size: int = 1


def _random(sampler: data.RandomSampler) -> dict[str, Any]:
    count = len(sampler.data_source)
    if not sampler.replacement and sampler.num_samples == count:
        return {"kind": "shuffle"}
    return _weighted([1] * count, sampler)


def _weighted(weights: list[float], sampler: Any) -> dict[str, Any]:
    draws = {"replacement": sampler.replacement, "numSamples": sampler.num_samples}
    return {"kind": "weighted", "weights": weights} | draws


def _distributed(sampler: Any, remarks: Remarks) -> Batching:
    order = {"kind": "shuffle" if sampler.shuffle else "sequential", "shard": "drop" if sampler.drop_last else "pad"}
    remarks.notes.append("The rank and world size come from the process group or the launcher, not from the config.")
    if sampler.shuffle:
        remarks.notes.append("Call set_epoch on the new loader or its sampler. The old sampler no longer reaches it.")
    settings = {"sampler": order, "seed": sampler.seed % 2**32}
    return Batching(settings, list(range(len(sampler.dataset))), True, sampler.rank, sampler.num_replicas)


def _order(sampler: Any, remarks: Remarks) -> Batching:
    if isinstance(sampler, list | tuple | range):
        return Batching(chosen=[int(index) for index in sampler])
    base = next((kind for kind in _SAMPLERS if isinstance(sampler, kind)), None)
    if base is None:
        remarks.refuse(name_of(sampler), "It is not one of PyTorch's own samplers.")
        return Batching()
    if remarks.refuse_overrides(sampler, base, ("__iter__", "__len__")):
        return Batching()
    if base is data.SequentialSampler:
        return Batching(chosen=list(range(len(sampler))))
    if base is data.DistributedSampler:
        return _distributed(sampler, remarks)
    if base is data.SubsetRandomSampler:
        order, chosen = {"kind": "shuffle"}, [int(index) for index in sampler.indices]
    elif base is data.RandomSampler:
        order, chosen = _random(sampler), list(range(len(sampler.data_source)))
        if not sampler.replacement and sampler.num_samples > len(chosen):
            remarks.refuse("RandomSampler.num_samples", "Without replacement, an epoch takes each sample at most once.")
    else:
        order, chosen = _weighted(sampler.weights.tolist(), sampler), list(range(len(sampler.weights)))
    remarks.notes.append(
        'The samples are drawn with the same chances but in another order, set by the config\'s "seed".'
    )
    seed = sampler.generator.initial_seed() % 2**32 if sampler.generator else 0
    return Batching({"sampler": order, "seed": seed}, chosen, same_order=False)


def read_batching(loader: Any, remarks: Remarks) -> Batching:
    remarks.refuse_overrides(loader, data.DataLoader, ("__iter__", "__len__", "_get_iterator"))
    if loader.worker_init_fn is not None:
        remarks.refuse("worker_init_fn", f"{name_of(loader.worker_init_fn)} is Python, which our workers do not run.")
    if (batches := loader.batch_sampler) is None:
        remarks.refuse("batch_size", "It is None, and a Batchscope loader always makes batches.")
        return Batching()
    if loader.collate_fn is not data.default_collate:
        remarks.refuse("collate_fn", f"Batches are made by {name_of(loader.collate_fn)}, not by default_collate.")
    if isinstance(loader.dataset, data.IterableDataset):
        return Batching()
    if not isinstance(batches, data.BatchSampler):
        remarks.refuse(name_of(batches), "The batch_sampler is not PyTorch's own BatchSampler.")
        return Batching()
    remarks.refuse_overrides(batches, data.BatchSampler, ("__iter__", "__len__"))
    batching = _order(batches.sampler, remarks)
    if not isinstance(batches.sampler, data.DistributedSampler):
        remarks.notes.append("Under several ranks, each gets its own share. Pass world_size=1 to give one rank all.")
    batching.settings |= {"batchSize": batches.batch_size, "dropLast": batches.drop_last}
    if batching.chosen is not None and len(batching.chosen) != len(loader.dataset):
        remarks.notes.append(
            f"loader.dataset holds only the {len(batching.chosen)} samples that the sampler draws from."
        )
    return batching
