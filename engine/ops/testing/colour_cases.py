"""Compares the colour ops and mixing with v2, in the engine and in the plain export. colour.test.ts runs it."""

import json

import numpy as np
import pytest
import torch
from batchscope import Loader
from batchscope.pytorch.schedule import sample_seed
from geometry_cases import in_v2
from PIL import Image
from torch.nn.functional import one_hot
from torch_cases import UNIT, configure, same_batch
from torchvision.ops import masks_to_boxes
from torchvision.transforms import v2

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = np.random.default_rng(0)
JITTER = {"op": "colorJitter", "brightness": 0.6, "contrast": 0.6, "saturation": 0.9, "hue": 0.5}
TRIVIAL = {"op": "trivialAugmentWide"}
MIX_UP, CUT_MIX = {"op": "mixUp", "alpha": 0.4}, {"op": "cutMix"}


def by_chance(p, *transforms):
    return {"op": "randomApply", "p": p, "transforms": list(transforms)}


def compare(tmp_path, levels, ops, tolerance):
    transforms = {f"x{number}": [op] for number, op in enumerate(ops)}
    np.savez(tmp_path / "images.npz", **dict.fromkeys(transforms, levels))
    config = configure(tmp_path, "images.npz", transforms=transforms, follow=dict.fromkeys(transforms))
    batch = same_batch(config, **dict.fromkeys(transforms, tolerance))
    for row, planes in enumerate(levels):
        torch.manual_seed(sample_seed(0, 0, row, 0))
        for field, [op] in transforms.items():
            expected = v2.functional.pil_to_tensor(in_v2(op)(v2.functional.to_pil_image(torch.from_numpy(planes))))
            gaps = (batch[field][row].int() - expected).abs()
            assert gaps.max() <= tolerance and gaps.float().mean() < 0.01, (row, op)


@pytest.mark.parametrize("channels", [3, 1])
def test_colours_have_the_levels_of_v2(tmp_path, channels):
    levels = NUMBERS.integers(0, 256, (150, channels, 23, 37), np.uint8)
    levels[::2] = levels[::2] // 3 + 40
    levels[1] = 77
    ops = [
        JITTER,
        TRIVIAL,
        {**TRIVIAL, "numMagnitudeBins": 10, "interpolation": "bilinear", "fill": 128},
        {"op": "randAugment"},
        {"op": "randAugment", "numOps": 3, "magnitude": 25, "interpolation": "bicubic"},
        {"op": "randomPhotometricDistort"},
        {"op": "randomGrayscale", "p": 0.5},
        by_chance(0.6, {"op": "randomHorizontalFlip"}, by_chance(0.5, JITTER), TRIVIAL),
    ]
    compare(tmp_path, levels, ops, 0)


def test_hue_has_the_levels_of_pillow_all_over_the_colour_cube(tmp_path):
    levels = np.indices((256, 256, 256), np.uint8).reshape(3, 16, 1024, 1024).swapaxes(0, 1)
    np.savez(tmp_path / "colours.npz", x=levels)
    same_batch(configure(tmp_path, "colours.npz", transforms={"x": [{"op": "colorJitter", "hue": 0.5}]}))


def test_blur_rounds_only_ties_otherwise(tmp_path):
    ops = [{"op": "gaussianBlur", "kernelSize": 9}, {"op": "gaussianBlur", "kernelSize": [1, 23], "sigma": 4}]
    compare(tmp_path, NUMBERS.integers(0, 256, (12, 3, 23, 37), np.uint8), ops, 1)


def test_other_dtypes_and_noise(tmp_path):
    levels = NUMBERS.integers(0, 65536, (40, 3, 9, 13), np.uint16)
    np.savez(tmp_path / "deep.npz", deep=levels, floats=(levels / 65535).astype(np.float32), flat=levels[:, 0] / 9)
    blur, noise = {"op": "gaussianBlur", "kernelSize": 5}, {"op": "randomErasing", "p": 0.9, "value": "random"}
    transforms = {"deep": [{"op": "randomGrayscale", "p": 0.5}, blur], "floats": [noise, blur], "flat": [noise, noise]}
    same_batch(configure(tmp_path, "deep.npz", transforms=transforms), deep=1, floats=1e-5, flat=1e-5)


def test_masks_and_boxes_follow_whatever_moves(tmp_path):
    (tmp_path / "images").mkdir()
    images, objects = [], []
    for number in range(60):
        levels = np.zeros((90, 100, 3), np.uint8)
        levels[40:56, 44:58] = 200
        Image.fromarray(levels).save(tmp_path / f"images/{number:02}.png")
        images.append({"id": number, "file_name": f"{number:02}.png", "width": 100, "height": 90})
        outline = [44, 40, 58, 40, 58, 56, 44, 56]
        place = {"bbox": [44, 40, 14, 16], "segmentation": [outline], "area": 224, "iscrowd": 0}
        objects.append({"id": number, "image_id": number, "category_id": 1, **place})
    coco = {"images": images, "annotations": objects, "categories": [{"id": 1, "name": "block"}]}
    (tmp_path / "images/_annotations.coco.json").write_text(json.dumps(coco))
    ops = [by_chance(0.5, {"op": "randomVerticalFlip"}, {"op": "randomGrayscale"}), {"op": "randAugment", "numOps": 1}]
    dataset = {"path": "images", "fields": ["image", "boxes", "masks"]}
    batch = same_batch(configure(tmp_path, "images", dataset=dataset, transforms={"image": ops}), boxes=1e-3)
    assert len(batch["boxes"].unique(dim=0)) > 8
    assert (masks_to_boxes(batch["masks"][:, 0]) - batch["boxes"][:, 0]).abs().max() <= 2


def test_class_masks_follow_with_their_own_fill(tmp_path):
    ids = NUMBERS.integers(1, 4, (60, 14, 20))
    np.savez(
        tmp_path / "pairs.npz", image=(ids[:, None] * 60).astype(np.uint8), mask=ids, small_mask=ids.astype("uint8")
    )
    fill = {"mask": -1, "small_mask": 255}
    ops = [by_chance(0.5, {"op": "randomRotation", "degrees": 40, "fill": fill}), {**TRIVIAL, "fill": fill}]
    batch = same_batch(configure(tmp_path, "pairs.npz", transforms={"image": ops}))
    assert batch["mask"].unique().tolist() == [-1, 1, 2, 3]
    assert torch.equal(batch["mask"] == -1, batch["small_mask"] == 255)


EITHER = {"op": "randomChoice", "transforms": [MIX_UP, CUT_MIX], "p": [1, 2]}


@pytest.mark.parametrize("ops", [[MIX_UP], [by_chance(0.7, EITHER), {"op": "mixUp", "alpha": 3.0}, CUT_MIX]])
def test_batches_are_mixed_as_v2_mixes_them(tmp_path, ops):
    np.savez(tmp_path / "set.npz", image=NUMBERS.random((30, 3, 90, 70), np.float32), label=np.arange(30) % 7)
    with Loader(configure(tmp_path, "set.npz", batchSize=4)) as loader:
        plain = [{name: value.clone() for name, value in batch.items()} for batch in loader]
    with Loader(configure(tmp_path, "set.npz", batchSize=4, batchTransforms=ops, workers=len(ops) - 1)) as loader:
        for ours, batch in zip(loader, plain, strict=True):
            torch.manual_seed(sample_seed(sample_seed(0, 0, int(batch["__index__"][0]), 0), 0, 0, 0))
            image, label = v2.Compose(list(map(in_v2, ops)))(batch["image"], one_hot(batch["label"], 7).float())
            assert torch.equal(ours["image"], image) and torch.equal(ours["label"], label)


@pytest.mark.parametrize("ops", [[], [UNIT, {"op": "cast", "dtype": "float16"}]])
def test_the_export_mixes_alike(tmp_path, ops):
    for number, planes in enumerate(NUMBERS.integers(0, 256, (9, 10, 13, 3), np.uint8)):
        (tmp_path / f"set/{number % 3}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(planes).save(tmp_path / f"set/{number % 3}/{number}.png")
    settings = {"transforms": {"image": ops}, "sampler": {"kind": "shuffle"}, "seed": 3}
    config = configure(tmp_path, "set", batchTransforms=[by_chance(1, EITHER), MIX_UP, CUT_MIX], **settings)
    assert same_batch(config, image=4e-3)["label"].shape == (9, 3)
