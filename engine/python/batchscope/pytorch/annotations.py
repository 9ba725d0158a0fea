"""Images with boxes or masks. The export lists which files go together, and the annotations are read afresh."""

import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from PIL import ExifTags, Image

from .files import read_file
from .text_tables import read_text

#: Width and height.
Size = tuple[int, int]


def declared_size(width: Any, height: Any) -> Size | None:
    """Many tools write 0 or nothing for a size that they do not know."""
    try:
        size = int(float(width)), int(float(height))
    except (TypeError, ValueError):
        return None
    return size if min(size) > 0 else None


def _header(data: bytes, upright: bool) -> tuple[Size, int, bool]:
    """The size that it is decoded to, its EXIF orientation, and whether that is applied."""
    image = Image.open(io.BytesIO(data))
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if image.format == "TIFF":  # Pillow turns it as it opens it.
        return image.size, orientation, True
    return (image.height, image.width) if upright and orientation in (5, 6, 7, 8) else image.size, orientation, upright


def image_size(data: bytes, upright: bool) -> Size:
    return _header(data, upright)[0]


def check_rotation(data: bytes, upright: bool, drawn_on: Size | str | None) -> bytes:
    """Refuses an image whose objects would lie in the wrong places. `drawn_on` is a size, or "upright"."""
    if drawn_on is None:
        return data
    (width, height), orientation, turned = _header(data, upright)
    transposed = orientation in (5, 6, 7, 8) and width != height and drawn_on == (height, width)
    if transposed or (drawn_on == "upright" and orientation in range(2, 9) and not turned):
        raise ValueError(
            f"The image has EXIF orientation {orientation}, and is loaded otherwise than its annotations describe it. "
            f'Set "decode.exif" to "{"ignore" if turned else "apply"}" and export again, or exclude it.'
        )
    return data


def size_to_scale_to(data: bytes, declared: Size) -> Size:
    """It is the declared one where only EXIF sets them apart."""
    size, orientation, _ = _header(data, upright=False)
    return declared if orientation in (5, 6, 7, 8) and size == declared[::-1] else size


def check_placement(data: bytes, upright: bool, drawn_on: Size | str | None, boxes: Any = None) -> None:
    """Refuses objects whose places are not in the pixels of their image."""
    size = image_size(check_rotation(data, upright, drawn_on), upright)
    if isinstance(drawn_on, tuple) and np.abs(np.subtract(drawn_on, size)).max() > 1:
        raise ValueError(
            f"The annotations say that the image is {drawn_on}, and its file is {size}. "
            'Set "dataset.declaredSize" to "scale" or "ignore" and export again, or exclude it.'
        )
    if boxes is not None:
        sides = boxes[:, 2:] - boxes[:, :2]
        in_shares = ((boxes > -1) & (boxes <= 1.01) & (sides > 0).repeat(2, 1)).all(1) & (sides.sum(1) != 2)
        if (in_shares | (sides > np.multiply(size, 2)).all(1)).all():
            raise ValueError("Every box is on another scale than its image. Convert the annotations, or exclude it.")


def draw_masks(outlines: Sequence[Any], size: Size, scale: Sequence[float] = (1, 1)) -> Any:
    """uint8 [n, H, W], from polygons or RLE as COCO holds them."""
    from pycocotools import mask as rle

    width, height = size
    masks = np.zeros((len(outlines), height, width), np.uint8)
    for mask, outline in zip(masks, outlines, strict=True):
        if isinstance(outline, dict):
            if list(outline["size"]) != [height, width]:
                raise ValueError(f"A mask's height and width are {outline['size']}, and its image's {[height, width]}.")
            mask[:] = rle.decode(
                outline if isinstance(outline["counts"], str) else rle.frPyObjects(outline, *mask.shape)
            )
        elif outline:
            # pycocotools would take a polygon of two corners for a box. It covers no pixel.
            polygons = [each for each in (outline if isinstance(outline[0], list) else [outline]) if len(each) > 4]
            polygons = [(np.array(each, float).reshape(-1, 2) * scale).ravel().tolist() for each in polygons]
            mask[:] = rle.decode(rle.merge(rle.frPyObjects(polygons, height, width))) if polygons else 0
    return masks


class Annotated:
    """Images and their class masks.

    `upright` is how images are decoded, `labels` maps the files' classes, and `declared` is "dataset.declaredSize".
    """

    def __init__(
        self,
        root: Path,
        listing: Path,
        upright: bool,
        labels: dict[str, int] | None = None,
        declared: str | None = None,
    ) -> None:
        self.root, self.upright, self.labels, self.declared = root, upright, labels, declared
        self.listed = json.loads(listing.read_text("utf-8"))

    def __len__(self) -> int:
        return len(self.listed["keys"])

    def key(self, index: int) -> str:
        return str(self.listed["keys"][index])

    def read(self, index: int, field: str) -> Any:
        if field == "image":
            return check_rotation(self.image(index), self.upright, self.drawn_on(index))
        if field != "mask":
            values = self.read_objects(index, field)
            if field in ("boxes", "masks", "keypoints") and len(values) > 0:
                boxes = values if field == "boxes" else None
                check_placement(self.image(index), self.upright, self.drawn_on(index), boxes)
            return values
        if not self.listed["masks"][index]:
            raise ValueError("The image has no mask. Add one of the same name and export again, or exclude it.")
        return read_file(self.root / self.listed["masks"][index], self.root)

    def image(self, index: int) -> bytes:
        return read_file(self.root / self.key(index), self.root)

    def written_size(self, index: int) -> Size | None:
        return None

    def drawn_on(self, index: int) -> Size | str | None:
        size = None if self.declared == "ignore" else self.written_size(index)
        return size_to_scale_to(self.image(index), size) if size and self.declared == "scale" else size

    def scale(self, index: int) -> list[float]:
        """Across and down, from the annotations' pixels to the image's."""
        size = self.written_size(index) if self.declared == "scale" else None
        return list(np.divide(size_to_scale_to(self.image(index), size), size)) if size else [1, 1]

    def read_objects(self, index: int, field: str) -> Any:
        raise KeyError(field)

    def note(self, index: int) -> str:
        name = self.listed["notes"][index]
        return self.text(name) if name else ""

    def text(self, name: str) -> str:
        return read_text(self.root / name, self.listed["encodings"].get(name, "utf-8"))

    def labels_of(self, classes: Sequence[Any]) -> Any:
        if self.labels is None:
            return np.array(classes, np.int64)
        if unknown := {str(each) for each in classes} - self.labels.keys():
            raise ValueError(f"The classes {sorted(unknown)} are new. Export again.")
        return np.array([self.labels[str(each)] for each in classes], np.int64)


class Voc(Annotated):
    def _parse(self, index: int) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.note(index).strip() or "<annotation/>")
        except ElementTree.ParseError as error:
            raise ValueError(f"{self.listed['notes'][index]} is not valid XML: {error}.") from error

    def written_size(self, index: int) -> Size | None:
        root = self._parse(index)
        return declared_size(root.findtext("size/width"), root.findtext("size/height"))

    def read_objects(self, index: int, field: str) -> Any:
        objects = self._parse(index).findall("object")
        if field == "labels":
            return self.labels_of([each.findtext("name", "").strip() for each in objects])
        if field == "difficult":
            return np.array(
                [each.findtext("difficult", "").strip().lower() in ("1", "1.0", "true") for each in objects], bool
            )
        sides = ("xmin", "ymin", "xmax", "ymax")
        corners = [float(each.findtext(f"bndbox/{side}", "")) for each in objects for side in sides]
        return (np.reshape(corners, (-1, 4)) * (self.scale(index) * 2)).astype(np.float32)


class Yolo(Annotated):
    def __init__(self, root: Path, keypoint_shape: Sequence[int] | None = None, **settings: Any) -> None:
        super().__init__(root, **settings)
        self.keypoint_shape = keypoint_shape

    def _lines(self, index: int) -> list[Any]:
        lines = [line.split() for line in re.split(r"[\r\n]", self.note(index))]
        return [np.array(words, np.float64) for words in lines if words and not words[0].startswith("#")]

    def drawn_on(self, index: int) -> str | None:
        return "upright" if self._lines(index) else None

    def read_objects(self, index: int, field: str) -> Any:
        lines = self._lines(index)
        if field == "labels":
            return self.labels_of([int(line[0]) for line in lines])
        size = image_size(self.image(index), upright=True)
        if field == "keypoints":
            return self._keypoints(lines, size)
        polygons = [line[1:].reshape(-1, 2) if len(line) > 5 and not self.keypoint_shape else None for line in lines]
        if field == "masks":
            return draw_masks([[] if each is None else (each * size).ravel().tolist() for each in polygons], size)
        corners = [
            [line[1:3] - line[3:5] / 2, line[1:3] + line[3:5] / 2] if each is None else [each.min(0), each.max(0)]
            for line, each in zip(lines, polygons, strict=True)
        ]
        return (np.array(corners).reshape(-1, 2, 2) * size).reshape(-1, 4).astype(np.float32)

    def _keypoints(self, lines: list[Any], size: Size) -> Any:
        count, numbers = self.keypoint_shape or (0, 3)
        given = np.array([line[5:] for line in lines]).reshape(len(lines), count, numbers)
        places = given[..., :2]
        visible = given[..., 2:] if numbers == 3 else 2 * ((places >= 0).all(-1) & places.any(-1))[..., None]
        return np.concatenate([np.where(visible != 0, places * size, 0), visible], -1).astype(np.float32)
