"""Compares the geometric ops with torchvision's v2, in the engine and in the plain export. geometry.test.ts runs it."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from batchscope import BatchscopeError, for_detectors
from batchscope.pytorch.schedule import sample_seed
from PIL import Image
from torch_cases import configure, from_engine, same_batch
from torchvision import tv_tensors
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
    if "transforms" in keywords:
        keywords["transforms"] = [*map(in_v2, keywords["transforms"])]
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


KEYPOINTS = ["nose", "left_eye", "right_eye"]
SANITIZE = {"op": "sanitizeBoundingBoxes", "minSize": 2, "minArea": 9}
OBJECTS = ["boxes", "labels", "iscrowd", "masks", "keypoints"]
RECIPES = {
    "ssd": [
        {"op": "randomZoomOut", "sideRange": [1, 2]},
        {"op": "randomIoUCrop"},
        {"op": "randomHorizontalFlip"},
        SANITIZE,
        {"op": "randomIoUCrop", "samplerOptions": [0.1, 1]},
        {"op": "convertBoundingBoxFormat", "format": "CXCYWH"},
    ],
    "warps": [
        {"op": "randomApply", "transforms": [SLANT, {"op": "randomVerticalFlip"}], "p": 0.7},
        TILT,
        {**TURN, "center": [20, 20]},
        SANITIZE,
    ],
    "crops": [
        {"op": "resize", "size": 32, "interpolation": "nearest"},
        {"op": "randomCrop", "size": 32},
        {"op": "scaleJitter", "targetSize": [48, 48], "scaleRange": [0.5, 2], "interpolation": "nearest"},
        {"op": "randomCrop", "size": 48, "padIfNeeded": True},
        {"op": "randomResizedCrop", "size": 40, "scale": [0.5, 1], "interpolation": "nearest"},
        {"op": "centerCrop", "size": 33},
        {"op": "pad", "padding": [1, 2]},
        {"op": "convertBoundingBoxFormat", "format": "XYWH"},
    ],
}


@pytest.fixture(scope="module")
def coco(tmp_path_factory):
    """Every fourth image has no objects."""
    root, images, annotations = tmp_path_factory.mktemp("coco"), [], []
    for folder in ("train2017", "annotations"):
        (root / folder).mkdir()
    for number in range(24):
        height, width = NUMBERS.integers(40, 70, 2).tolist()
        Image.fromarray(NUMBERS.integers(0, 256, (height, width, 3), np.uint8)).save(
            root / f"train2017/{number:02}.png"
        )
        images.append({"id": number, "file_name": f"{number:02}.png", "height": height, "width": width})
        for label in range(1, 1 + number % 4):
            x, y, w, h = NUMBERS.uniform(5, 20, 4).round(2).tolist()
            entry = {"id": len(annotations), "image_id": number, "category_id": label, "iscrowd": 0, "area": w * h}
            points = [x + 1, y + 1, 2, x + w - 1, y + 2, 1, 0, 0, 0]
            shapes = {"bbox": [x, y, w, h], "segmentation": [[x, y, x + w, y, x, y + h]], "keypoints": points}
            annotations.append(entry | shapes)
    categories = [{"id": label, "name": f"kind {label}", "keypoints": KEYPOINTS} for label in (1, 2, 3)]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (root / "annotations/instances_train2017.json").write_text(json.dumps(content))
    return root


def configure_coco(folder, coco, ops, fields=("image", *OBJECTS), **settings):
    return configure(folder, None, dataset={"path": str(coco), "fields": fields}, transforms={"image": ops}, **settings)


def objects_of(batch, row):
    return {name: batch[name][row, : batch[f"{name}__lengths"][row]] for name in OBJECTS}


@pytest.mark.parametrize("recipe", RECIPES)
def test_objects_have_the_values_of_v2(tmp_path, coco, recipe):
    given = from_engine(configure_coco(tmp_path, coco, [], **PADDED))
    batch = same_batch(configure_coco(tmp_path, coco, RECIPES[recipe], **PADDED), boxes=1e-3, keypoints=1e-3, image=0)
    for row in range(24):
        image, own, ours = unpadded(given, "image", row), objects_of(given, row), objects_of(batch, row)
        size = image.shape[-2:]
        target = {
            "boxes": tv_tensors.BoundingBoxes(own["boxes"], format="XYXY", canvas_size=size),
            "labels": own["labels"],
        }
        noses = tv_tensors.KeyPoints(own["keypoints"][:, 0, :2], canvas_size=size)
        torch.manual_seed(sample_seed(0, 0, row, 0))
        image, target, noses = v2.Compose([*map(in_v2, RECIPES[recipe])])(v2.ToPILImage()(image), target, noses)
        assert torch.equal(unpadded(batch, "image", row), v2.functional.pil_to_tensor(image))
        assert torch.equal(ours["labels"], target["labels"])
        torch.testing.assert_close(ours["boxes"], target["boxes"].data, atol=1e-3, rtol=0)
        shown = ours["keypoints"][:, 0, 2] > 0
        torch.testing.assert_close(ours["keypoints"][shown, 0, :2], noses[ours["labels"] - 1][shown], atol=1e-3, rtol=0)


def test_masks_are_resized_as_v2_does_it(tmp_path, coco):
    ops = [
        {"op": "scaleJitter", "targetSize": [48, 48], "scaleRange": [0.5, 2]},
        {"op": "randomResizedCrop", "size": 40, "scale": [0.5, 1]},
        {"op": "resize", "size": [23, 80]},
    ]
    given = from_engine(configure_coco(tmp_path, coco, [], **PADDED))
    batch = same_batch(configure_coco(tmp_path, coco, ops, ["masks"]))
    for row in range(24):
        height, width = given["image__lengths"][row]
        torch.manual_seed(sample_seed(0, 0, row, 0))
        masks = v2.Compose([*map(in_v2, ops)])(tv_tensors.Mask(given["masks"][row, :, :height, :width]))
        assert torch.equal(batch["masks"][row], masks), row


def test_the_export_moves_objects_whose_image_and_boxes_are_not_loaded(tmp_path, coco):
    ops = [{**TURN, "expand": True}, {"op": "randomIoUCrop"}, {"op": "letterbox", "size": [31, 44]}, SANITIZE]
    batch = same_batch(configure_coco(tmp_path, coco, ops, ["masks", "keypoints"]), keypoints=1e-3)
    assert batch.keys() == {"masks", "masks__lengths", "keypoints", "keypoints__lengths", "__index__"}


def test_targets_for_detectors_have_no_padding(tmp_path, coco):
    batch = from_engine(configure_coco(tmp_path, coco, [], **PADDED))
    images, targets = for_detectors(batch)
    for row, (image, target) in enumerate(zip(images, targets, strict=True)):
        assert torch.equal(image, unpadded(batch, "image", row) / 255)
        assert target.keys() == set(OBJECTS)
        assert target["labels"].tolist() == list(range(1, 1 + row % 4))
        assert target["masks"].shape == (row % 4, *image.shape[1:])
    with pytest.raises(BatchscopeError, match="label_offset=1"):
        for_detectors({**batch, "labels": batch["labels"] - 1})
    with pytest.raises(BatchscopeError, match="convertBoundingBoxFormat"):
        for_detectors({**batch, "boxes": v2.functional.convert_bounding_box_format(batch["boxes"], "XYXY", "CXCYWH")})


def test_keypoints_follow_the_policies(tmp_path, coco):
    ops = [{"op": "randAugment", "numOps": 3}, {"op": "trivialAugmentWide"}]
    given = from_engine(configure_coco(tmp_path, coco, [], **PADDED))["keypoints"]
    batch = same_batch(configure_coco(tmp_path, coco, ops, **PADDED), boxes=1e-3, keypoints=1e-3)
    shown, boxes = batch["keypoints"][..., 2] > 0, batch["boxes"][:, :, None]
    places = batch["keypoints"][..., :2]
    assert ((places >= boxes[..., :2]) & (places <= boxes[..., 2:]))[shown].all()
    assert (places != given[..., :2])[shown].float().mean() > 0.3


def test_a_batch_may_have_no_objects(tmp_path, coco):
    batch = from_engine(configure_coco(tmp_path, coco, [{"op": "letterbox", "size": 8}], batchSize=1))
    assert [batch[name].shape for name in ("boxes", "masks")] == [(1, 0, 4), (1, 0, 8, 8)]


def test_the_example_trains_a_detector(coco, capsys):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/detection/detector.py"))
    example["main"]([str(coco), "--steps", "3"])
    assert len(re.findall(r"loss \d+\.\d+ on [1-9]", capsys.readouterr().out)) == 3
