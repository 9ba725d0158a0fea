"""Trains a small network on Fashion-MNIST in plain PyTorch. It knows nothing of Batchscope.

batchscope watch -- python examples/fashion-mnist/plain.py
batchscope adopt examples/fashion-mnist/plain.py:train_loader --out loader.json
"""

import argparse
import gzip
import os
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader
from torchvision import datasets, transforms

PACKED = Path(os.environ.get("BATCHSCOPE_DATASET", "/usr/share/datasets/fashion-mnist"))


def unpacked_root() -> Path:
    """torchvision reads the IDX files unpacked, from ROOT/FashionMNIST/raw."""
    root = Path(tempfile.gettempdir()) / f"fashion-mnist-{os.getuid()}"
    raw = root / "FashionMNIST" / "raw"
    raw.mkdir(parents=True, exist_ok=True)
    for packed in PACKED.glob("*-ubyte.gz"):
        if not (raw / packed.stem).exists():
            draft = raw / f"{os.getpid()}.draft"
            draft.write_bytes(gzip.decompress(packed.read_bytes()))
            draft.replace(raw / packed.stem)
    return root


to_numbers = [transforms.ToTensor(), transforms.Normalize([0.286], [0.353])]
augment = transforms.Compose([transforms.RandomHorizontalFlip(), *to_numbers])
train_set = datasets.FashionMNIST(unpacked_root(), train=True, transform=augment)
test_set = datasets.FashionMNIST(unpacked_root(), train=False, transform=transforms.Compose(to_numbers))
train_loader: DataLoader[Any] = DataLoader(train_set, batch_size=128, shuffle=True)
test_loader: DataLoader[Any] = DataLoader(test_set, batch_size=1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--epochs", type=int, default=1)
    epochs = parser.parse_args().epochs
    torch.manual_seed(0)
    model = nn.Sequential(nn.Flatten(), nn.Linear(28 * 28, 128), nn.ReLU(), nn.Linear(128, 10))
    optimizer, criterion = torch.optim.Adam(model.parameters(), lr=2e-3), nn.CrossEntropyLoss()
    for epoch in range(epochs):
        for images, labels in train_loader:
            optimizer.zero_grad()
            criterion(model(images), labels).backward()
            optimizer.step()
        with torch.no_grad():
            right = sum(int((model(images).argmax(1) == labels).sum()) for images, labels in test_loader)
        print(f"Epoch {epoch}: test accuracy {right / len(test_set):.2%}")


if __name__ == "__main__":
    main()
