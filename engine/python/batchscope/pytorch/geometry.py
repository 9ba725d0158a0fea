"""Transforms that torchvision lacks. Like its own, they take images, boxes and keypoints."""

from typing import Any

from torchvision.transforms import v2
from torchvision.transforms.v2 import functional as F

from .images import Fill


class CenterCrop(v2.Transform):  # type: ignore[misc]
    """Pads a short side with `fill`, the odd pixel at its end."""

    def __init__(self, size: int | list[int], fill: Fill = 0) -> None:
        super().__init__()
        self.size, self.fill = [size, size] if isinstance(size, int) else size, fill

    def transform(self, value: Any, params: dict[str, Any]) -> Any:
        down, across = (max(0, wanted - side) for wanted, side in zip(self.size, F.get_size(value), strict=True))
        margins = [across // 2, down // 2, (across + 1) // 2, (down + 1) // 2]
        return F.center_crop(F.pad(value, margins, self.fill), self.size)


class Letterbox(CenterCrop):
    """Scales the picture to fit in `size`, and pads it to that."""

    def __init__(self, size: list[int], interpolation: Any = v2.InterpolationMode.BILINEAR, fill: Fill = 0) -> None:
        super().__init__(size, fill)
        self.interpolation = interpolation

    def transform(self, value: Any, params: dict[str, Any]) -> Any:
        sides = F.get_size(value)
        scale = min(wanted / side for wanted, side in zip(self.size, sides, strict=True))
        fitted = F.resize(value, [max(1, round(side * scale)) for side in sides], self.interpolation)
        return super().transform(fitted, params)
