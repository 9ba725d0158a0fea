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

#: Width and height.
Size = tuple[int, int]


def read_note(file: Path) -> str:
    """Text, as any editor may have saved it."""
    data = file.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("windows-1252")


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


def draw_masks(outlines: Sequence[Any], size: Size) -> Any:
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
            mask[:] = rle.decode(rle.merge(rle.frPyObjects(polygons, height, width))) if polygons else 0
    return masks


class Annotated:
    """Images and their class masks. `upright` is how images are decoded, and `labels` maps the files' classes."""

    def __init__(self, root: Path, listing: Path, upright: bool, labels: dict[str, int] | None = None) -> None:
        self.root, self.upright, self.labels = root, upright, labels
        self.listed = json.loads(listing.read_text("utf-8"))

    def __len__(self) -> int:
        return len(self.listed["keys"])

    def key(self, index: int) -> str:
        return str(self.listed["keys"][index])

    def read(self, index: int, field: str) -> Any:
        if field == "image":
            return check_rotation(self.image(index), self.upright, self.drawn_on(index))
        if field != "mask":
            return self.read_objects(index, field)
        if not self.listed["masks"][index]:
            raise ValueError("The image has no mask. Add one of the same name and export again, or exclude it.")
        return read_file(self.root / self.listed["masks"][index], self.root)

    def image(self, index: int) -> bytes:
        return read_file(self.root / self.key(index), self.root)

    def drawn_on(self, index: int) -> Size | str | None:
        return None

    def read_objects(self, index: int, field: str) -> Any:
        raise KeyError(field)

    def note(self, index: int) -> str:
        name = self.listed["notes"][index]
        return read_note(self.root / name) if name else ""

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

    def drawn_on(self, index: int) -> Size | None:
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
        return np.array(corners, np.float32).reshape(-1, 4)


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
