import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from .annotations import Annotated, Size, declared_size, draw_masks, image_size


def _images_in(text: str, outlines: bool = False) -> list[dict[str, Any]]:
    """In the order of their names, each with its annotations."""

    def lighten(entry: dict[str, Any]) -> dict[str, Any]:
        entry.pop("segmentation", None)
        return entry

    content = json.loads(text, object_hook=None if outlines else lighten)
    annotations = defaultdict(list)
    for annotation in content.get("annotations") or []:
        annotations[str(annotation["image_id"])].append(annotation)
    images = {
        str(image["id"]): {
            "name": image.get("file_name") or "/".join(image["coco_url"].split("/")[-2:]),
            "size": declared_size(image.get("width"), image.get("height")),
            "annotations": annotations[str(image["id"])],
        }
        for image in content["images"]
    }
    return sorted(images.values(), key=lambda image: image["name"])


class Coco(Annotated):
    """`file` gives the samples and their objects. `keypoints` and `captions` may name other files."""

    def __init__(
        self,
        root: Path,
        file: str,
        masks: bool = False,
        keypoints: str | None = None,
        keypoint_count: int = 0,
        captions: str | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(root, **settings)
        self.images, self.keypoint_count = _images_in(self.text(file), masks), keypoint_count
        names = [image["name"].replace("\\", "/").rpartition("/")[2] for image in self.images]
        if len(names) != len(self) or any(
            name.isascii() and not self.key(index).endswith(name) for index, name in enumerate(names)
        ):
            raise ValueError(f"{root / file} lists other images than when it was exported. Export again.")
        self.others = {
            field: {image["name"]: image["annotations"] for image in _images_in(self.text(name))}
            for field, name in {"keypoints": keypoints, "captions": captions}.items()
            if name and name != file
        }

    def written_size(self, index: int) -> Size | None:
        size: Size | None = self.images[index]["size"]
        return size

    def read_objects(self, index: int, field: str) -> Any:
        image = self.images[index]
        objects = image["annotations"]
        own = self.others[field].get(image["name"], []) if field in self.others else objects
        if field == "captions":
            return [each["caption"] for each in own if "caption" in each]
        if field == "keypoints":
            return (self._keypoints(objects, own) * [*self.scale(index), 1]).astype(np.float32)
        if field == "labels":
            return self.labels_of([int(each["category_id"]) for each in objects])
        if field == "iscrowd":
            return np.array([int(each.get("iscrowd") or 0) for each in objects], bool)
        if field == "masks":
            drawn_on = self.drawn_on(index)
            size = drawn_on if isinstance(drawn_on, tuple) else image_size(self.image(index), upright=False)
            return draw_masks([each.get("segmentation") for each in objects], size, self.scale(index))
        boxes = np.array([each["bbox"] for each in objects], np.float32).reshape(len(objects), 4)
        boxes[:, 2:] += boxes[:, :2]
        return (boxes * (self.scale(index) * 2)).astype(np.float32)

    def _keypoints(self, objects: list[Any], posed: list[Any]) -> Any:
        if posed is not objects:
            by_id = {str(each.get("id")): each for each in posed}
            posed = [by_id.pop(str(each.get("id")), each | {"keypoints": []}) for each in objects]
            if by_id or any(twin["bbox"] != each["bbox"] for twin, each in zip(posed, objects, strict=True)):
                raise ValueError("Some keypoints have no object of the same id and box. Open their file alone.")
        points = np.zeros((len(objects), 3 * self.keypoint_count), np.float32)
        for row, each in zip(points, posed, strict=True):
            given = each.get("keypoints") or []
            row[: len(given)] = given
        return points.reshape(len(objects), self.keypoint_count, 3)
