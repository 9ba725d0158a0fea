"""Runs torchvision's ops on images that Pillow cannot hold, and keeps masks in line with their images."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision import tv_tensors

from .._errors import BatchscopeError

Op = Callable[..., Any]
Fill = float | list[float]


def _fill_outside(planes: torch.Tensor, inside: torch.Tensor, fill: Fill) -> torch.Tensor:
    return torch.where(inside, planes, torch.tensor(fill).to(planes.dtype).view(-1, 1, 1))


def _picked(planes: torch.Tensor, places: torch.Tensor, fill: Fill) -> torch.Tensor:
    moved = planes.flatten(-2)[..., places - 1]
    return _fill_outside(moved, places > 0, fill).view(moved.shape)


def pick_pixels(planes: torch.Tensor, op: Op, fill: Fill = 0) -> torch.Tensor:
    """Runs an op that blends nothing and pads with 0 on any dtype, with Pillow's choice of pixels."""
    height, width = planes.shape[-2:]
    places = Image.fromarray(np.arange(1, height * width + 1, dtype=np.int32).reshape(height, width))
    return _picked(planes, torch.from_numpy(np.array(op(places), dtype=np.int64)), fill)


def move_masks(masks: torch.Tensor, op: Op, fill: Fill = 0) -> torch.Tensor:
    """Runs an op that pads with 0 on any number of masks, with v2's choice of pixels."""
    height, width = masks.shape[-2:]
    places = tv_tensors.Mask(torch.arange(1, height * width + 1, dtype=torch.float64).view(height, width))
    return _picked(masks, op(places).as_subclass(torch.Tensor).long(), fill)


def warp_planes(planes: torch.Tensor, op: Op, fill: Fill = 0) -> torch.Tensor:
    """Runs a warp that pads with 0 on any dtype, with Pillow's blending."""

    def warp(values: torch.Tensor) -> torch.Tensor:
        images = [Image.fromarray(plane.numpy()) for plane in (torch.ones(values.shape[1:]), *values.float())]
        covered, *moved = (torch.from_numpy(np.array(image)) for image in op(images))
        return _fill_outside(torch.stack(moved).double(), covered > 0, fill)

    return through_floats(planes, warp)


def through_floats(planes: torch.Tensor, op: Op) -> torch.Tensor:
    moved: torch.Tensor = op(planes.double()[None])[0] if planes.ndim == 2 else op(planes.double())
    if planes.is_floating_point():
        return moved.to(planes.dtype)
    low, high = (0, 1) if planes.dtype == torch.bool else (torch.iinfo(planes.dtype).min, torch.iinfo(planes.dtype).max)
    return moved.round().clamp(float(low), float(high)).to(planes.dtype)


def on_16_bits(planes: torch.Tensor, op: Op) -> torch.Tensor:
    """Runs a colour op, which takes floats to lie between 0 and 1."""
    return through_floats(planes, lambda levels: op(levels / 65535) * 65535)


def grayscale_16_bits(planes: torch.Tensor, channels: int) -> torch.Tensor:
    """Pillow's weights, which unlike torchvision's add up to 1."""
    weights = torch.tensor([19595, 38470, 7471] if len(planes) == 3 else [65536]).view(-1, 1, 1)
    grey = ((planes.long() * weights).sum(0) + 32768) >> 16
    return grey.repeat(channels, 1, 1).to(torch.uint16)


def size_of(image: Any) -> tuple[int, ...]:
    return (image.height, image.width) if isinstance(image, Image.Image) else tuple(getattr(image, "shape", ())[-2:])


# For each op of a leading field, the generator's state and the image's size when this sample reached it.
LEADS: dict[tuple[str, int], tuple[torch.Tensor, tuple[int, ...]]] = {}


def lead(image: Any, op: Op, leader: str, step: int) -> Any:
    """Applies an op, and lets `follow` make the same draws for another field of this sample."""
    LEADS[leader, step] = torch.get_rng_state(), size_of(image)
    return op(image)


def follow(image: Any, op: Op, leader: str, step: int) -> Any:
    state, size = LEADS[leader, step]
    if len(size_of(image)) < 2:  # A field of no declared shape, which only has a mask's name.
        return image
    if size_of(image) != size:
        raise ValueError(f"It is {size_of(image)}, and {leader!r}, which it must follow, is {size}.")
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(state)
        return op(image)


def keep_apart(value: Any, leader: str) -> Any:
    if (leader, 0) in LEADS and size_of(value) == LEADS[leader, 0][1]:
        message = (
            f'It is as large as {leader!r}, which is cropped or flipped at random. Set "follow", and export again.'
        )
        raise BatchscopeError(message, "CONFIG_INVALID")
    return value
