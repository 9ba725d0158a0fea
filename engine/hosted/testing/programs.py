"""Datasets and loaders as people write them."""

import argparse
import os
import signal
import time

import numpy as np
import torch
from PIL import Image
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset, IterableDataset
from torchvision import transforms, tv_tensors
from torchvision.transforms import v2

parser = argparse.ArgumentParser()
parser.add_argument("--batch-size", type=int, default=4)
args = parser.parse_args()
print("importing")

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def picture(index):
    return Image.fromarray(np.random.default_rng(index).integers(0, 256, (24, 32, 3), dtype=np.uint8))


class Photos(Dataset):
    classes = ("cat", "dog")

    def __init__(self, transform):
        self.transform = transform

    def __len__(self):
        return 10

    def __getitem__(self, index):
        print("reading", index)
        return self.transform(picture(index)), index % 2


def darken(image):
    return image * 0.5


steps = [transforms.CenterCrop(16), transforms.ToTensor(), darken, transforms.Normalize(MEAN, STD)]
train_set = Photos(transforms.Compose(steps))
train_loader = DataLoader(train_set, args.batch_size, shuffle=True, generator=torch.Generator().manual_seed(7))


class Scenes(Dataset):
    def __len__(self):
        return 6

    def __getitem__(self, index):
        boxes = tv_tensors.BoundingBoxes([[2, 4, 10, 8]] * (1 + index % 3), format="XYWH", canvas_size=(24, 32))
        return augment(picture(index), {"boxes": boxes, "labels": torch.ones(len(boxes), dtype=torch.int64)})


augment = v2.Compose([v2.ToImage(), v2.RandomHorizontalFlip(1), v2.ToDtype(torch.float32, scale=True)])


def detection_loader():
    return DataLoader(Scenes(), batch_size=2, collate_fn=lambda batch: tuple(zip(*batch, strict=True)))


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
