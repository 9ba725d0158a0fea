"""What has happened to each image of the sample being loaded, for the fields of its objects to follow."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch


class Move(NamedTuple):
    op: Any
    #: The generator's state before it, and the image's size before and after.
    state: torch.Tensor
    before: tuple[int, ...]
    after: tuple[int, ...]


@dataclass
class Scene:
    #: Only where its ops need them: the boxes as they were read, and which of them no op has dropped.
    boxes: torch.Tensor | None = None
    kept: torch.Tensor | None = None
    moves: list[Move] = field(default_factory=list)


SCENES: defaultdict[str, Scene] = defaultdict(Scene)
#: The boxes that steered each draw, by the generator's state, so that the fields that follow draw the same.
STEERED_BY: dict[bytes, torch.Tensor] = {}


def begin(boxes: dict[str, torch.Tensor]) -> None:
    SCENES.clear()
    STEERED_BY.clear()
    SCENES.update({image: Scene(own, torch.ones(len(own), dtype=torch.bool)) for image, own in boxes.items()})
