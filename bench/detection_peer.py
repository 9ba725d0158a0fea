"""CocoDetection with v2, as torchvision's guide to detection sets it up."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torchvision import datasets
from torchvision.transforms import v2


class Coco(datasets.CocoDetection):  # type: ignore[misc]
    """With a choice of decoder, so that PyTorch is at its best."""

    decode: Callable[[bytes], Any]

    def _load_image(self, image_id: int) -> Any:
        return self.decode(Path(self.root, self.coco.imgs[image_id]["file_name"]).read_bytes())


def coco_dataset(path: str, decode: Callable[[bytes], Any]) -> Any:
    steps = [v2.Resize((512, 512)), v2.RandomHorizontalFlip(), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    with contextlib.redirect_stdout(sys.stderr):
        dataset = Coco(
            f"{path}/train2017", f"{path}/annotations/instances_train2017.json", transforms=v2.Compose(steps)
        )
    dataset.decode = decode
    return datasets.wrap_dataset_for_transforms_v2(dataset, target_keys=("boxes", "labels"))


def collate_objects(samples: list[tuple[torch.Tensor, dict[str, Any]]]) -> tuple[Any, ...]:
    """The images, each one's count of objects, and the targets."""
    images, targets = zip(*samples, strict=True)
    counts = torch.tensor([len(target.get("labels", ())) for target in targets])
    return torch.utils.data.default_collate([image.as_subclass(torch.Tensor) for image in images]), counts, targets
