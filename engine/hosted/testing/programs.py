"""Datasets and loaders as people write them."""

import os
import signal
import time

import numpy as np
import torch
from PIL import Image
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset, IterableDataset

print("importing")


def picture(index):
    return Image.fromarray(np.random.default_rng(index).integers(0, 256, (24, 32, 3), dtype=np.uint8))


class Mixed(Dataset):
    def __len__(self):
        return 20

    def __getitem__(self, index):
        if index == 3:
            raise KeyError("no such row")
        if index == 5:
            os.kill(os.getpid(), signal.SIGSEGV)
        if index == 7:
            time.sleep(600)
        array = np.asarray(picture(index))
        return {
            "pillow": picture(index),
            "array": array,
            "mask": (array[..., 0] > 128).astype(np.int64),
            "features": torch.full((2,), float("nan") if index == 9 else index, dtype=torch.bfloat16),
            "caption": f"né {index}",
            "id": 2**60 + index,
        }


class Uneven(Dataset):
    def __len__(self):
        return 20

    def __getitem__(self, index):
        target = {} if index == 7 else {"boxes": torch.full((2 if index == 5 else 1, 4), index)}
        return torch.rand(1 if index == 0 else 3, 8, 8), target


uneven_loader = DataLoader(Uneven(), batch_size=2)


class Lines(IterableDataset):
    def __iter__(self):
        for index in range(12):
            yield torch.arange(1 + index), f"line {index}"


def pad(batch):
    return {"ids": pad_sequence([ids for ids, _ in batch], batch_first=True), "text": [text for _, text in batch]}


stream_loader = DataLoader(Lines(), batch_size=5, collate_fn=pad)


def hub_loader():
    import datasets

    features = datasets.Features({"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["no", "yes"])})
    rows = datasets.Dataset.from_dict({"text": ["a b", "c", "d e f"], "label": [0, 1, 1]}, features)
    rows = rows.map(lambda row: {"words": len(row["text"].split())}).with_format("torch")
    return DataLoader(rows, batch_size=2)


if __name__ == "__main__":
    raise SystemExit("the training ran")
