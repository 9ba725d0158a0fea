"""Training jobs on the two Python exports in the working folder. trainer_cases.py starts them, and reads their logs."""

import importlib
import json
import os
import sys
from pathlib import Path

import torch

sys.path.insert(0, os.getcwd())

TARGETS = ("python", "pytorch")


def make_loader(target, split=None, **options):
    return importlib.import_module(f"{target}_export.loader").make_loader(split, **options)


def log(name, rank, value):
    with Path(f"{name}-{rank}.log").open("a") as file:
        print(json.dumps(value), file=file)


def indices(batch):
    return batch["__index__"].tolist()


def in_process_group(rank, loaders):
    """For `mp.spawn`, which sets no variables. `loaders` were made in the parent."""
    early = {target: make_loader(target) for target in TARGETS}
    assert [len(loader) for loader in early.values()] == [12, 12]
    torch.distributed.init_process_group("gloo", Path("store").absolute().as_uri(), rank=rank, world_size=2)
    for target in TARGETS:
        for loader in (early[target], loaders[target]):
            sizes = [loader.rank, loader.world_size, len(loader), len(loader.sampler), len(loader.dataset)]
            log(f"spawn-{target}", rank, {"sizes": sizes, "batches": [indices(batch) for batch in loader]})
        log(f"spawn-{target}-alone", rank, len(make_loader(target, "test", world_size=1).sampler))
    torch.distributed.destroy_process_group()


def with_accelerate():
    from accelerate import Accelerator, skip_first_batches

    accelerator = Accelerator(cpu=True, gradient_accumulation_steps=4)
    for target in TARGETS:
        train = make_loader(target, batch_transform=lambda batch: {**batch, "twice": 2 * batch["__index__"]})
        model, train, test = accelerator.prepare(torch.nn.Linear(3, 1), train, make_loader(target, "test"))
        result = {"length": len(train), "batches": [], "twice": [], "synced": [], "gathered": []}
        for _ in range(2):
            for batch in train:
                with accelerator.accumulate(model):
                    accelerator.backward(model(batch["x"]).sum())
                result["batches"].append(indices(batch))
                result["twice"].append(batch["twice"].tolist())
                result["synced"].append(accelerator.sync_gradients)
        for batch in test:
            result["gathered"] += accelerator.gather_for_metrics(batch["__index__"]).tolist()
        try:
            list(skip_first_batches(train, 1))
        except RuntimeError as error:
            result["skipping"] = str(error)
        accelerator.state.device = torch.device("meta")
        result["device"] = next(iter(accelerator.prepare(make_loader(target))))["x"].device.type
        accelerator.state.device = torch.device("cpu")
        log(f"accelerate-{target}", accelerator.process_index, result)
    accelerator.end_training()


if __name__ == "__main__":
    with_accelerate()
