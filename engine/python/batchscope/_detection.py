from typing import Any

from ._base import Batch
from ._errors import BatchscopeError

Target = dict[str, Any]


def for_detectors(
    batch: Batch, *, label_offset: int = 0, image: str = "image", boxes: str = "boxes", labels: str = "labels"
) -> tuple[list[Any], list[Target]]:
    """A batch of torch tensors as torchvision's detectors take it: a list of images, and a target for each.

    Padding is cut off, and 8-bit images become floats from 0 to 1. The detectors take label 0 for the background, so
    give `label_offset=1` where the classes start at 0. The last three keywords name the batch's fields.
    """
    if missing := [name for name in (image, f"{boxes}__lengths", labels) if name not in batch]:
        message = f"The batch has no {missing[0]!r}, only {list(batch)}.\nLoad an image, its boxes and their labels."
        raise BatchscopeError(message, "USAGE")
    counts = batch[f"{boxes}__lengths"].tolist()
    fields = [name for name in batch if f"{name}__lengths" in batch and batch[f"{name}__lengths"].tolist() == counts]
    names = {boxes: "boxes", labels: "labels"}
    images, targets = [], []
    for row, count in enumerate(counts):
        pixels = batch[image][row]
        height, width = batch[f"{image}__lengths"][row] if f"{image}__lengths" in batch else pixels.shape[-2:]
        pixels = pixels[..., :height, :width]
        images.append(pixels if pixels.is_floating_point() else pixels / (256**pixels.itemsize - 1))
        target = {names.get(name, name): batch[name][row, :count] for name in fields}
        target["labels"] = target["labels"] + label_offset
        if (target["labels"] < 1).any():
            raise BatchscopeError(
                "An object has label 0, which torchvision's detectors take for the background.\n"
                "Give for_detectors label_offset=1, and the model one class more.",
                "USAGE",
            )
        if (target["boxes"][:, 2:] <= target["boxes"][:, :2]).any():
            raise BatchscopeError(
                "A box ends where it starts or before, and torchvision's detectors take XYXY boxes with an area.\n"
                "Remove convertBoundingBoxFormat from the ops, and end them with sanitizeBoundingBoxes.",
                "USAGE",
            )
        if "masks" in target:
            target["masks"] = target["masks"][..., :height, :width]
        targets.append(target)
    return images, targets
