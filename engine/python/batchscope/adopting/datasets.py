"""Says where a Dataset's samples lie, in the words of a config's `dataset`."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import Subset, TensorDataset

from .remarks import Remarks, name_of

LOADING = ("__getitem__", "__getitems__", "__len__", "__iter__")


@dataclass
class Stored:
    dataset: dict[str, Any] = field(default_factory=dict)
    #: The folder that the user's own dataset reads.
    folder: str | None = None
    #: Each file's path in that folder, and its label.
    listing: list[tuple[str, int]] | None = None
    #: What exists only in memory, and so must be saved.
    arrays: dict[str, torch.Tensor] = field(default_factory=dict)
    #: Whether it puts Pillow images through a `transform`.
    gives_images: bool = True


def unwrap(dataset: Any, chosen: list[int] | None, remarks: Remarks) -> tuple[Any, list[int] | None]:
    """The dataset under any Subsets, and which of its samples `chosen` means. None is all of them."""
    while isinstance(dataset, Subset):
        remarks.refuse_overrides(dataset, Subset, LOADING)
        everything = range(len(dataset.dataset))  # type: ignore[arg-type]
        indices = [everything[int(index)] for index in dataset.indices]
        dataset, chosen = dataset.dataset, indices if chosen is None else [indices[at] for at in chosen]
    return dataset, chosen


def _image_folder(dataset: Any, remarks: Remarks) -> Stored:
    import torchvision
    from PIL import ImageFile
    from torchvision.datasets import folder

    by_default = dataset.loader is folder.default_loader and torchvision.get_image_backend() == "PIL"
    if not by_default and dataset.loader is not folder.pil_loader:
        remarks.refuse("loader", f"Files are read by {name_of(dataset.loader)}, not by ImageFolder's own loader.")
    if ImageFile.LOAD_TRUNCATED_IMAGES:
        remarks.notes.append(
            'A truncated image, which your Pillow accepts, stops the loader. "batchscope check" finds any.'
        )
    root = os.path.abspath(dataset.root)
    listing = [(Path(os.path.relpath(file, root)).as_posix(), int(label)) for file, label in dataset.samples]
    classes = {name: int(label) for name, label in dataset.class_to_idx.items()}
    in_order = list(classes.values()) == list(range(len(classes)))
    options = {"path": root, "format": "image-folder", "classes": list(classes) if in_order else classes}
    return Stored(options | {"fields": ["image", "label"]}, root, listing)


def _file_holding(dataset: Any, images: torch.Tensor, labels: torch.Tensor) -> str | None:
    """Scripts often filter or relabel `data` and `targets`, after which the files are another dataset."""
    from torchvision.datasets.mnist import read_sn3_pascalvincent_tensor as read

    start = os.path.join(dataset.raw_folder, "train" if dataset.train else "t10k")
    files = [
        getattr(dataset, "images_file", f"{start}-images-idx3-ubyte"),
        getattr(dataset, "labels_file", f"{start}-labels-idx1-ubyte"),
    ]
    if all(map(os.path.isfile, files)) and read(files[0]).equal(images) and read(files[1]).long().equal(labels):
        return os.path.abspath(files[0])
    return None


def _mnist(dataset: Any) -> Stored:
    images, labels = torch.as_tensor(dataset.data), torch.as_tensor(dataset.targets).long()
    if getattr(dataset, "compat", False):  # QMNIST's targets have eight columns.
        labels = labels[:, 0]
    stored = Stored({"fields": ["image", "label"]}, os.path.abspath(dataset.raw_folder))
    if labels.ndim == 1 and bool((labels < len(dataset.classes)).all()):
        stored.dataset["classes"] = list(dataset.classes)
    if file := _file_holding(dataset, images, labels):
        stored.dataset |= {"path": file, "format": "idx"}
    else:
        stored.arrays = {"image": images.unsqueeze(1), "label": labels}
    return stored


def _tensors(dataset: TensorDataset, remarks: Remarks) -> Stored:
    count = len(dataset.tensors)
    names = ["x", "y"][:count] if count <= 2 else [f"tensor{at}" for at in range(count)]
    for at, tensor in enumerate(dataset.tensors):
        problem = _unsavable(tensor)
        if problem:
            remarks.refuse(f"TensorDataset.tensors[{at}]", f"It {problem}, which a saved array does not keep.")
    return Stored({"fields": names}, arrays=dict(zip(names, dataset.tensors, strict=True)), gives_images=False)


def _unsavable(tensor: torch.Tensor) -> str | None:
    if tensor.requires_grad:
        return "requires a gradient"
    if tensor.device.type != "cpu":
        return f"lies on {tensor.device}"
    if tensor.layout != torch.strided:
        return "is sparse"
    is_odd_float = tensor.is_floating_point() and tensor.dtype not in (torch.half, torch.float, torch.double)
    return f"is {tensor.dtype}" if is_odd_float or tensor.is_complex() or tensor.is_quantized else None


def locate(dataset: Any, remarks: Remarks) -> Stored:
    if isinstance(dataset, TensorDataset):
        remarks.refuse_overrides(dataset, TensorDataset, LOADING)
        return _tensors(dataset, remarks)
    # By name, since a user of TensorDataset may have no torchvision.
    bases = {kind.__name__: kind for kind in type(dataset).__mro__ if kind.__module__.startswith("torchvision.")}
    base = bases.get("DatasetFolder") or bases.get("QMNIST") or bases.get("MNIST")
    if base is None:
        known = "ImageFolder, MNIST and its kin, TensorDataset or a Subset of one"
        remarks.refuse(name_of(dataset), f"The dataset must be {known}.")
        return Stored(gives_images=False)
    if dataset.target_transform is not None:
        remarks.refuse("target_transform", f"Labels go through {name_of(dataset.target_transform)}.")
    if remarks.refuse_overrides(dataset, base, LOADING):
        return Stored()
    return _image_folder(dataset, remarks) if "DatasetFolder" in bases else _mnist(dataset)


def save_arrays(stored: Stored, file: str) -> None:
    arrays: dict[str, Any] = {name: tensor.contiguous().numpy() for name, tensor in stored.arrays.items()}
    np.savez(file, **arrays)
    stored.dataset |= {"path": file, "format": "npz"}
