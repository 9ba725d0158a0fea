"""The PyTorch side of the benchmark. It loads an epoch for each line on stdin, and prints what that took."""

import gzip
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset, TensorDataset, default_collate

Batches = Iterable[tuple[torch.Tensor, ...]]
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def augmentation(decoder: str, recipe: str = "training") -> Callable[[Any], torch.Tensor]:
    from torchvision.transforms import v2

    training = [v2.RandomResizedCrop(224, antialias=True), v2.RandomHorizontalFlip()]
    ops = {
        "training": training,
        "trivial": [*training, v2.TrivialAugmentWide()],
        "jitter": [*training, v2.ColorJitter(0.4, 0.4, 0.4, 0.1)],
        "evaluation": [v2.Resize(256, antialias=True), v2.CenterCrop(224)],
        "small": [v2.RandomCrop(32, padding=4), v2.RandomHorizontalFlip()],
    }[recipe]
    to_tensor = [v2.PILToTensor()] if decoder == "pillow" else []
    scale = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    compose: Callable[[Any], torch.Tensor] = v2.Compose(ops + to_tensor + scale)
    return compose


def decode(data: bytes, decoder: str) -> Any:
    if decoder == "pillow":
        import io

        from PIL import Image

        return Image.open(io.BytesIO(data)).convert("RGB")
    from torchvision.io import ImageReadMode, decode_image

    return decode_image(torch.frombuffer(bytearray(data), dtype=torch.uint8), ImageReadMode.RGB)


class Augmented(Dataset[tuple[torch.Tensor, int]]):
    def __init__(
        self, length: int, read: Callable[[int], tuple[Any, int]], augment: Callable[[Any], torch.Tensor]
    ) -> None:
        self.length, self.read, self.augment = length, read, augment

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        image, label = self.read(index)
        return self.augment(image), label


def photo_dataset(kind: str, path: str, decoder: str, recipe: str = "training") -> Any:
    augment = augmentation(decoder, recipe)
    if kind == "tar":
        import webdataset

        shards = (
            webdataset.shardlists.expand_urls(path) if "://" in path else sorted(map(str, Path(path).glob("*.tar")))
        )
        samples = webdataset.WebDataset(shards, shardshuffle=len(shards), empty_check=False).shuffle(200)
        return samples.map(lambda sample: (augment(decode(sample["jpg"], decoder)), int(sample["cls"])))
    if kind == "parquet":
        import datasets

        datasets.disable_progress_bars()
        files = sorted(str(file) for file in Path(path).rglob("*.parquet"))
        rows = datasets.Dataset.from_parquet(files, cache_dir=f"{path}-arrow")
        rows = rows.cast_column("image", datasets.Image(decode=False))

        def read_row(index: int) -> tuple[Any, int]:
            row = rows[index]
            return decode(row["image"]["bytes"], decoder), row["label"]

        return Augmented(len(rows), read_row, augment)
    from torchvision.datasets import ImageFolder

    folder = ImageFolder(path, loader=lambda file: decode(Path(file).read_bytes(), decoder))
    read = folder.__getitem__
    if kind == "decoded":
        read = [folder[index] for index in range(len(folder))].__getitem__
    return Augmented(len(folder), read, augment)


class ByHand:
    """No DataLoader at all: one gather from the normalised tensor for each batch."""

    def __init__(self, images: torch.Tensor, labels: torch.Tensor, batch_size: int) -> None:
        self.images, self.labels, self.batch_size = images, labels, batch_size

    def __iter__(self) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for indices in torch.split(torch.randperm(len(self.labels)), self.batch_size):
            yield self.images[indices], self.labels[indices]


def fashion_mnist(path: str) -> tuple[torch.Tensor, torch.Tensor]:
    def read(name: str, header: int) -> torch.Tensor:
        return torch.frombuffer(
            bytearray(gzip.decompress((Path(path) / name).read_bytes())[header:]), dtype=torch.uint8
        )

    images = read("train-images-idx3-ubyte.gz", 16).view(-1, 1, 28, 28)
    return images.float().div(255).sub(0.286).div(0.353), read("train-labels-idx1-ubyte.gz", 8).long()


def open_batches(kind: str, path: str, decoder: str, workers: int, batch_size: int, recipe: str) -> Batches:
    if kind == "by-hand":
        return ByHand(*fashion_mnist(path), batch_size)
    options: dict[str, Any] = {"shuffle": kind != "tar", "num_workers": workers, "persistent_workers": workers > 0}
    if kind == "coco":
        from detection_peer import coco_dataset, collate_objects

        dataset = coco_dataset(path, lambda data: decode(data, decoder))
        return DataLoader(dataset, batch_size, collate_fn=collate_objects, **options)
    if kind == "speech":
        from speech_peer import LogMels

        return DataLoader(LogMels(path), batch_size, **options)
    if kind == "mixed":
        from torchvision.datasets import ImageFolder
        from torchvision.transforms import v2

        folder = ImageFolder(
            path, augmentation(decoder, "trivial"), loader=lambda f: decode(Path(f).read_bytes(), decoder)
        )
        mix = v2.MixUp(alpha=0.2, num_classes=len(folder.classes))
        return DataLoader(folder, batch_size, collate_fn=lambda samples: mix(*default_collate(samples)), **options)
    dataset = TensorDataset(*fashion_mnist(path)) if kind == "tensors" else photo_dataset(kind, path, decoder, recipe)
    return DataLoader(dataset, batch_size, **options)


def main() -> None:
    kind, path, decoder, workers, batch_size, recipe = sys.argv[1:]
    batches = open_batches(kind, path, decoder, int(workers), int(batch_size), recipe)
    for request in sys.stdin:
        samples, label_sum, form = 0, 0, ""
        started = time.perf_counter()
        for images, labels, *_ in () if request.strip() == "nothing" else batches:
            samples += len(labels)
            label_sum += round(
                float((labels @ torch.arange(labels.shape[1]).float() if labels.ndim > 1 else labels).sum())
            )
            form = f"{str(images.dtype).removeprefix('torch.')} {'x'.join(map(str, images.shape[1:]))}"
            if request.strip() == "first":
                break
        report = {"seconds": time.perf_counter() - started, "samples": samples, "labelSum": label_sum, "form": form}
        print(json.dumps(report), flush=True)


if __name__ == "__main__":
    main()
