"""Trains a small network on Fashion-MNIST with DistributedDataParallel, fed by the Batchscope client.

    pip install engine/python
    torchrun --nproc-per-node 2 examples/fashion-mnist/train.py --checkpoint run.pt

Stop it at any point and run it again: it goes on from its last checkpoint, with the samples that it would have seen.
"""

import argparse
import os
from pathlib import Path

import torch
import torch.distributed as distributed
from batchscope import Loader
from torch import nn
from torch.nn.parallel import DistributedDataParallel

CONFIG = Path(__file__).with_name("loader.json")
STEPS_BETWEEN_CHECKPOINTS = 50


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", default=os.environ.get("BATCHSCOPE_DATASET"), help="the folder of the IDX files")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--checkpoint", type=Path, help="a file to save to, and to resume from if it exists")
    parser.add_argument("--stop-after", type=int, help="save and stop after this many steps")
    parser.add_argument("--sample-log", type=Path, help="a folder in which each rank lists the samples that it saw")
    return parser.parse_args()


def save_checkpoint(file: Path | None, model: nn.Module, optimizer: torch.optim.Optimizer, loader: Loader) -> None:
    # Every rank is at the same step, so one rank's state serves them all.
    if file is not None and distributed.get_rank() == 0:
        state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "loader": loader.state_dict()}
        draft = file.with_name(f"{file.name}.draft")
        torch.save(state, draft)
        draft.replace(file)


def log_samples(folder: Path, indices: torch.Tensor) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"rank-{distributed.get_rank()}.txt").open("a") as log:
        print(*indices.tolist(), file=log)


def train(model: nn.Module, loader: Loader, arguments: argparse.Namespace) -> bool:
    """Returns whether it reached the end."""
    optimizer = torch.optim.Adam(model.parameters(), lr=2e-3)
    if arguments.checkpoint is not None and arguments.checkpoint.exists():
        saved = torch.load(arguments.checkpoint)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        loader.load_state_dict(saved["loader"])
    parallel, criterion = DistributedDataParallel(model), nn.CrossEntropyLoss()
    steps = 0
    for epoch in range(loader.state_dict()["epoch"], arguments.epochs):
        loader.sampler.set_epoch(epoch)
        for batch in loader:
            optimizer.zero_grad()
            criterion(parallel(batch["image"]), batch["label"]).backward()
            optimizer.step()
            steps += 1
            if arguments.sample_log is not None:
                log_samples(arguments.sample_log, batch["__index__"])
            if steps % STEPS_BETWEEN_CHECKPOINTS == 0 or steps == arguments.stop_after:
                save_checkpoint(arguments.checkpoint, model, optimizer, loader)
            if steps == arguments.stop_after:
                return False
    save_checkpoint(arguments.checkpoint, model, optimizer, loader)
    return True


@torch.no_grad()
def evaluate(model: nn.Module, loader: Loader) -> tuple[int, int]:
    """Right answers and samples over all ranks. The test split shards in exact mode, so each sample counts once."""
    counts = torch.zeros(2, dtype=torch.int64)
    for batch in loader:
        counts[0] += (model(batch["image"]).argmax(1) == batch["label"]).sum()
        counts[1] += len(batch["label"])
    distributed.all_reduce(counts)
    return int(counts[0]), int(counts[1])


def main() -> None:
    arguments = parse_arguments()
    distributed.init_process_group("gloo")
    torch.manual_seed(0)
    model = nn.Sequential(nn.Flatten(), nn.Linear(28 * 28, 128), nn.ReLU(), nn.Linear(128, 10))
    with Loader(CONFIG, "train", root=arguments.root) as loader:
        finished = train(model, loader, arguments)
    if finished:
        with Loader(CONFIG, "test", root=arguments.root) as loader:
            right, seen = evaluate(model, loader)
        if distributed.get_rank() == 0:
            print(f"Test accuracy: {right / seen:.2%} of {seen} images")
    distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
