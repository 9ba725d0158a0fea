"""Loaders as users write them. They read the datasets that `make_data` puts in the working folder."""

import os
import shutil
import struct
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils import data
from torchvision import datasets, models
from torchvision import transforms as v1
from torchvision.transforms import v2

MOMENTS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def write_idx(file, array):
    file.parent.mkdir(parents=True, exist_ok=True)
    kind = 8 if array.dtype == np.uint8 else 12
    file.write_bytes(struct.pack(f">{array.ndim + 1}i", kind << 8 | array.ndim, *array.shape) + array.tobytes())


def make_data():
    numbers = np.random.default_rng(0)
    for at in range(12):
        file = Path("photos", ["cat", "dog", "emu"][at % 3], f"{at}.{'png' if at % 4 == 0 else 'jpg'}")
        file.parent.mkdir(parents=True, exist_ok=True)
        coarse = Image.fromarray(numbers.integers(0, 256, (9, 9, 3), np.uint8))
        coarse.resize((40 + at, 56 - at), Image.BICUBIC).save(file)
    digits, labels = numbers.integers(0, 256, (20, 28, 28), np.uint8), numbers.integers(0, 10, 20, np.uint8)
    for start in ("MNIST/raw/train", "MNIST/raw/t10k", "EMNIST/raw/emnist-digits-train", "QMNIST/raw/qmnist-train"):
        write_idx(Path(f"{start}-images-idx3-ubyte"), digits)
        write_idx(Path(f"{start}-labels-idx1-ubyte"), labels)
    write_idx(Path("QMNIST/raw/qmnist-train-labels-idx2-int"), numbers.integers(0, 10, (20, 8)).astype(">i4"))


if not os.path.exists("photos"):
    make_data()


def photos(*steps, **options):
    return datasets.ImageFolder("photos", v1.Compose(steps or [v1.CenterCrop(8), v1.ToTensor()]), **options)


def digits(*steps, train=True):
    return datasets.MNIST(".", train, v1.Compose(steps or [v1.ToTensor()]))


def batched(dataset, **options):
    return data.DataLoader(dataset, 4, **options)


def imagenet():
    steps = v1.RandomResizedCrop(24), v1.RandomHorizontalFlip(), v1.ToTensor(), v1.Normalize(*MOMENTS)
    print("A print must not reach the JSON.")
    return batched(photos(*steps), shuffle=True, drop_last=True, generator=torch.Generator().manual_seed(7))


def newer():
    crop = v2.RandomCrop(30, padding=(1, 2, 3, 4), fill=(9, 9, 9))
    floats = v2.ToDtype(torch.float32, scale=True), v2.Normalize(*MOMENTS), v2.RandomErasing(1, value=0.5)
    return batched(photos(v2.ToImage(), v2.Resize(36), crop, v2.ToDtype(torch.uint8, scale=True), *floats))


def jittered():
    square = v2.Resize(20), v2.RandomCrop(20)
    return batched(photos(*square, v2.ColorJitter(0.4, 0.4, 0.4, 0.1), v1.ToTensor(), v1.RandomVerticalFlip()))


def augmented():
    blur = v2.RandomApply([v2.GaussianBlur(5), v2.RandomGrayscale(0.5)], 0.7)
    colours = v1.RandAugment(), v2.TrivialAugmentWide(), v1.RandomApply([v1.ColorJitter(0.3)])
    floats = v1.ToTensor(), v1.Normalize(*MOMENTS), v2.RandomErasing(value="random")
    return batched(photos(v1.RandomResizedCrop(32), *colours, v2.RandomPhotometricDistort(), blur, *floats))


def warped():
    steps = (
        v2.RandomZoomOut((9, 8, 7), (1, 1.5)),
        v2.ScaleJitter((40, 30), (0.8, 1.2), v2.InterpolationMode.NEAREST),
        v1.Pad((1, 2), padding_mode="edge"),
        v1.RandomRotation(20, expand=True, fill=5),
        v2.RandomAffine(10, (0.1, 0.2), (0.9, 1.1), 5),
        v1.RandomPerspective(0.3),
    )
    return batched(photos(*steps, v1.CenterCrop(24), v1.PILToTensor()))


def pretrained():
    return batched(photos(models.ResNet18_Weights.DEFAULT.transforms(crop_size=16, resize_size=20)))


def filtered():
    return batched(photos(is_valid_file=lambda file: file.endswith("jpg")))


def split():
    _, part = data.random_split(digits(train=False), [0.5, 0.5], torch.Generator().manual_seed(0))
    return batched(data.Subset(part, torch.tensor([7, 0, -1, 2, 3])))


def distributed():
    dataset = datasets.EMNIST(".", "digits", transform=v1.Compose([v1.RandomCrop(28, 2), v1.PILToTensor()]))
    return batched(dataset, sampler=data.DistributedSampler(dataset, 3, 2, seed=5))


def weighted():
    sampler = data.WeightedRandomSampler([1, 0] * 10, 9)
    dataset = datasets.QMNIST(".", transform=v1.Compose([v1.RandomHorizontalFlip(), v1.ToTensor()]))
    return data.DataLoader(dataset, batch_sampler=data.BatchSampler(sampler, 4, False))


def relabelled():
    dataset = digits()
    dataset.targets = dataset.targets % 2
    return batched(dataset, sampler=data.SubsetRandomSampler(range(3, 9)))


def tensors():
    rows = torch.arange(30.0).reshape(10, 3).T.T.log() - 1
    return data.TensorDataset(rows, torch.arange(10, dtype=torch.int32), rows[:, 0] > 1, torch.rand(10, 4))


class OwnFolder(datasets.ImageFolder):
    def __getitem__(self, index):
        return *super().__getitem__(index), index


class Resize:
    def __call__(self, image):
        return image


class OwnFlip(v1.RandomHorizontalFlip):
    def forward(self, img):
        return img


class OwnSampler(data.SequentialSampler):
    def __iter__(self):
        return iter([0])


def foreign():
    lanczos = v1.Resize(8, v1.InterpolationMode.LANCZOS)
    rest = v2.Resize(4, antialias=False), v1.RandomErasing(value="random")
    steps = v1.Lambda(abs), Resize(), OwnFlip(), lanczos, v1.RandomApply([v1.AutoAugment()]), v1.ToTensor(), *rest
    dataset = photos(*steps, target_transform=float, loader=Image.open)
    return batched(dataset, sampler=OwnSampler(dataset), collate_fn=list, worker_init_fn=print)


def subclass():
    return OwnFolder("photos", v1.ToTensor())


def joined():
    return photos() + photos()


def pillow():
    return datasets.ImageFolder("photos")


def mislabelled():
    dataset = photos()
    dataset.samples[5] = dataset.samples[5][0], 0
    return dataset


def splits_as_classes():
    for split in ("train", "val"):
        shutil.copytree("photos", Path("splits", split), dirs_exist_ok=True)
    return datasets.ImageFolder("splits", v1.ToTensor())


def unseeded():
    return data.Subset(digits(), np.random.default_rng().permutation(20)[:10])


def unseeded_rows():
    return data.TensorDataset(torch.arange(99)[np.random.default_rng().permutation(99)[:60]])


def unseeded_files():
    dataset = photos()
    # Two draws could agree by chance.
    runs = Path("runs.txt")
    runs.write_text("x" + (runs.read_text() if runs.exists() else ""))
    dataset.samples = dataset.samples[runs.stat().st_size % 2 :: 2]
    return dataset


def pair():
    return batched(digits()), {"val": subclass()}


class Parts:
    def __init__(self):
        self.loaders = {"val": subclass()}


def trains():
    torch.ones(1, requires_grad=True).backward()
    Path("checkpoint.pt").touch()


def hooked():
    normalize = v1.Normalize(0.5, 0.5)
    normalize.register_forward_hook(lambda module, given, result: result + 0.02)
    return batched(digits(v1.ToTensor(), normalize))
