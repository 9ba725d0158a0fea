"""Trains on a GPU, and prints its pace, and that of the same steps on a batch that is already there."""

import json
import sys
import time
from collections.abc import Iterable

import torch
from pytorch_peer import photo_dataset
from torch import nn
from torch.utils.data import DataLoader

EPOCHS = 3


def main() -> None:
    photos, depth = sys.argv[1], int(sys.argv[2])
    # Few and long kernels let the host run far ahead of the GPU.
    layers = [nn.Conv2d(512, 512, 1) for _ in range(depth)]
    model = nn.Sequential(nn.Conv2d(3, 512, 4, 4), *layers, nn.AdaptiveAvgPool2d(1), nn.Flatten()).cuda()
    optimizer = torch.optim.SGD(model.parameters(), 1e-4)

    def seconds_a_step(batches: Iterable[list[torch.Tensor]]) -> float:
        steps, started = 0, time.perf_counter()
        for batch in batches:
            images, labels = (tensor.cuda(non_blocking=True) for tensor in batch)
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images), labels).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            steps += 1
        torch.cuda.synchronize()
        return (time.perf_counter() - started) / steps

    ready = [torch.randn(64, 3, 224, 224).pin_memory(), torch.zeros(64, dtype=torch.long).pin_memory()]
    seconds_a_step([ready] * 3)
    alone = seconds_a_step([ready] * 10)
    dataset = photo_dataset("folder", photos, "pillow")
    loader = DataLoader(dataset, 64, True, num_workers=2, persistent_workers=True, pin_memory=True, drop_last=True)
    loaded = seconds_a_step(batch for _ in range(EPOCHS) for batch in loader)
    print(json.dumps({"aloneMs": 1000 * alone, "loadedMs": 1000 * loaded}))


if __name__ == "__main__":
    main()
