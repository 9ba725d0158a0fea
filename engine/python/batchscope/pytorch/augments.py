"""Lets masks and objects follow RandAugment and TrivialAugmentWide, which torchvision refuses."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms.v2 import functional as F

_MOVES = ("ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate")


@dataclass
class Moves:
    """Makes all of the op's draws, and only those of its changes that move pixels."""

    op: Any

    def __call__(self, value: Any) -> Any:
        values = value if isinstance(value, list) else [value]

        def change(blank: Image.Image, name: str, *magnitude: float, **sampling: Any) -> Image.Image:
            if name in _MOVES:
                values[:] = [
                    self.op._apply_image_or_video_transform(one, name, *magnitude, **sampling) for one in values
                ]
            return blank

        drawer = copy(self.op)
        drawer._apply_image_or_video_transform = change
        height, width = F.get_size(values[0])
        drawer(Image.new("1", (width, height)))
        return values if isinstance(value, list) else values[0]


class WithObjects(Moves):
    """The whole op on an image, and its moves on boxes and keypoints."""

    def __call__(self, value: Any) -> Any:
        is_object = isinstance(value, tv_tensors.BoundingBoxes | tv_tensors.KeyPoints)
        return super().__call__(value) if is_object else self.op(value)
