"""Compares the geometric ops with torchvision's v2, in the engine and in the plain export. geometry.test.ts runs it."""

import re

import numpy as np
import pytest
import torch
from batchscope.pytorch.schedule import sample_seed
from PIL import Image
from torch_cases import configure, same_batch
from torchvision.transforms import v2

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = np.random.default_rng(0)
PADDED = {"collate": {"kind": "pad"}}
TURN = {"op": "randomRotation", "degrees": 180}
SLANT = {"op": "randomAffine", "degrees": [-20, 40], "translate": [0.2, 0.1], "scale": [0.7, 1.4], "shear": 15}
TILT = {"op": "randomPerspective", "p": 0.8}
EXACT = [
    TURN,
    {**TURN, "interpolation": "bilinear", "expand": True, "fill": [1, 2, 3]},
    {**TURN, "interpolation": "bicubic", "center": [3, 20.5], "fill": 9},
    {**TURN, "degrees": [90, 90], "expand": True},
    {**TURN, "degrees": [-90, -90]},
    {**TURN, "degrees": [30, 30]},
    SLANT,
    {**SLANT, "shear": [-10, 10, 5, 30], "interpolation": "bilinear", "center": [0, 0], "fill": 200},
    {"op": "randomAffine", "degrees": 0, "translate": [0.3, 0.3], "scale": [0.5, 2]},
    TILT,
    {**TILT, "distortionScale": 0.9, "interpolation": "nearest", "fill": [7, 8, 9]},
    {"op": "pad", "padding": [1, 2, 3, 4], "fill": [10, 20, 30]},
    {"op": "pad", "padding": [5, 2], "paddingMode": "reflect"},
    {"op": "randomZoomOut", "fill": [123, 117, 104], "sideRange": [1.1, 2.7]},
    {"op": "scaleJitter", "targetSize": [30, 50], "interpolation": "nearest"},
]


def in_v2(config):
    keywords = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key): value for key, value in config.items()}
    name = keywords.pop("op")
    return getattr(v2, name[0].upper() + name[1:])(**keywords)


def unpadded(batch, field, row):
    sides = batch[f"{field}__lengths"][row] if f"{field}__lengths" in batch else batch[field].shape[-2:]
    return batch[field][row, ..., : sides[0], : sides[1]]


def test_images_have_the_pixels_of_v2(tmp_path):
    levels = NUMBERS.integers(0, 256, (40, 3, 23, 36), np.uint8)
    transforms = {f"x{number}": [op] for number, op in enumerate(EXACT)}
    np.savez(tmp_path / "images.npz", **dict.fromkeys(transforms, levels))
    batch = same_batch(
        configure(tmp_path, "images.npz", transforms=transforms, follow=dict.fromkeys(transforms), **PADDED)
    )
    for row, planes in enumerate(levels):
        torch.manual_seed(sample_seed(0, 0, row, 0))
        for field, [op] in transforms.items():
            expected = v2.functional.pil_to_tensor(in_v2(op)(Image.fromarray(planes.transpose(1, 2, 0))))
            assert torch.equal(unpadded(batch, field, row), expected), (row, op)


def test_masks_and_other_dtypes_follow_with_their_own_fill(tmp_path):
    ids = NUMBERS.integers(1, 4, (12, 14, 20))
    masks = {f"{dtype}_mask": ids.astype(dtype) for dtype in ("uint8", "uint16", "int64", "float32")}
    image = NUMBERS.random((12, 3, 14, 20), np.float32)
    np.savez(tmp_path / "pairs.npz", image=image, **masks)
    fill = {"image": [0.1, 0.2, 0.3], "uint8_mask": 255, "int64_mask": -1}
    ops = [
        {**SLANT, "interpolation": "bicubic"},
        TILT,
        {"op": "letterbox", "size": 24},
        {"op": "centerCrop", "size": [20, 27]},
    ]
    transforms = {"image": [{**op, "fill": fill} for op in ops]}
    batch = same_batch(configure(tmp_path, "pairs.npz", transforms=transforms), image=1e-5)
    assert batch["uint8_mask"].unique().tolist() == [1, 2, 3, 255]
    assert torch.equal(batch["uint8_mask"] == 255, batch["int64_mask"] == -1)
    assert torch.equal(batch["uint8_mask"] == 255, batch["float32_mask"] == 0)
