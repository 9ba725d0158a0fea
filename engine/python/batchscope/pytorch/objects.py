"""Moves boxes and keypoints with their image, and drops an object from all of its fields."""

from functools import partial
from typing import Any

import torch
from torchvision import tv_tensors
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional as F

from .._errors import BatchscopeError
from .images import Op, size_of
from .scenes import SCENES, STEERED_BY, Move, Scene

_MOST_ROUNDS = 100


def _as_boxes(boxes: torch.Tensor, size: tuple[int, ...]) -> Any:
    return tv_tensors.BoundingBoxes(boxes, format="XYXY", canvas_size=size)


def _repeat(move: Move, value: Any) -> torch.Tensor:
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(move.state)
        moved: torch.Tensor = move.op(value).as_subclass(torch.Tensor)
    return moved


def _moved(boxes: torch.Tensor, scene: Scene) -> torch.Tensor:
    for step in scene.moves:
        boxes = _repeat(step, _as_boxes(boxes, step.before))
    return boxes


def _boxes_now(scene: Scene) -> torch.Tensor:
    """Those that were dropped are empty."""
    assert scene.boxes is not None and scene.kept is not None
    return torch.where(scene.kept[:, None], _moved(scene.boxes, scene), 0)


def move(image: Any, op: Op, of: str) -> Any:
    """Applies an op to the image named `of`, and notes it for that image's objects."""
    scene, state, transform = SCENES[of], torch.get_rng_state(), op
    while isinstance(transform, partial):
        transform = transform.keywords["op"]
    if isinstance(transform, RandomIoUCrop):
        STEERED_BY[state.numpy().tobytes()] = _boxes_now(scene)
    moved = op(image)
    scene.moves.append(Move(transform, state, size_of(image), size_of(moved)))
    return moved


def sanitize(image: Any, of: str, min_size: float = 1, min_area: float = 1) -> Any:
    boxes = _as_boxes(_boxes_now(SCENES[of]), size_of(image))
    _, SCENES[of].kept = F.sanitize_bounding_boxes(boxes, min_size=min_size, min_area=min_area)
    return image


def keep(values: torch.Tensor, of: str) -> torch.Tensor:
    kept = SCENES[of].kept
    return values if kept is None else values[kept]


def follow_boxes(boxes: torch.Tensor, of: str, new_format: str = "XYXY") -> torch.Tensor:
    return keep(F.convert_bounding_box_format(_moved(boxes, SCENES[of]), "XYXY", new_format), of)


def follow_keypoints(points: torch.Tensor, of: str, swaps: list[list[int]] | None = None) -> torch.Tensor:
    """Keypoints that are not there, or are cropped away, come out as zeros. In a mirror, `swaps` change places."""
    for step in SCENES[of].moves:
        height, width = step.before
        # Where the image's corners go tells whether it was mirrored, and whether any of it was cut off.
        corners = torch.tensor([[0, 0], [width, 0], [0, height], [width, height]])
        places = torch.cat([corners, points[..., :2].flatten(0, 1)])
        moved = _repeat(step, tv_tensors.KeyPoints(places, canvas_size=step.before))
        corners, places = moved[:4], moved[4:].view(*points.shape[:2], 2)
        mirrored, limits = bool(torch.det(corners[1:3] - corners[0]) < 0), torch.tensor(step.after[::-1])
        shown = points[..., 2] != 0
        if (corners < -0.01 - mirrored).any() or (corners > limits + 0.01).any():
            shown &= ((places >= 0) & (places < limits)).all(-1)
        points = torch.where(shown[..., None], torch.cat([places, points[..., 2:]], -1), 0)
        if mirrored and swaps is None:
            raise BatchscopeError("The dataset does not say which keypoints a flip swaps.", "CONFIG_INVALID")
        for one, other in swaps if mirrored and swaps else []:
            points[:, [one, other]] = points[:, [other, one]]
    return keep(points, of)


class _Overlaps(list[float]):
    """Gives 1, which leaves the image whole, once no crop has been found for long. torchvision would hang."""

    drawn = 0

    def __getitem__(self, at: Any) -> Any:
        self.drawn += 1
        return 1 if self.drawn > _MOST_ROUNDS else super().__getitem__(at)


class RandomIoUCrop(v2.RandomIoUCrop):  # type: ignore[misc]
    """Takes one field at a time, and is steered by the boxes that `move` noted."""

    options: list[float]

    def check_inputs(self, flat_inputs: list[Any]) -> None:
        pass

    def make_params(self, flat_inputs: list[Any]) -> Any:
        self.options = _Overlaps(self.options)
        boxes = STEERED_BY[torch.get_rng_state().numpy().tobytes()]
        return super().make_params([_as_boxes(boxes, F.get_size(flat_inputs[0]))])
