"""The programs that need torchvision, which doubles the time that Python takes to start."""

import argparse

import torch
from programs import picture
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms, tv_tensors
from torchvision.transforms import v2

parser = argparse.ArgumentParser()
parser.add_argument("--batch-size", type=int, default=4)
args = parser.parse_args()

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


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


def shuffled():
    return DataLoader(train_set, args.batch_size, shuffle=True, generator=torch.Generator().manual_seed(7))


train_loader = shuffled()


class Scenes(Dataset):
    def __len__(self):
        return 6

    def __getitem__(self, index):
        boxes = tv_tensors.BoundingBoxes([[2, 4, 10, 8]] * (1 + index % 3), format="XYWH", canvas_size=(24, 32))
        return augment(picture(index), {"boxes": boxes, "labels": torch.ones(len(boxes), dtype=torch.int64)})


augment = v2.Compose([v2.ToImage(), v2.RandomHorizontalFlip(1), v2.ToDtype(torch.float32, scale=True)])


def detection_loader():
    return DataLoader(Scenes(), batch_size=2, collate_fn=lambda batch: tuple(zip(*batch, strict=True)))
