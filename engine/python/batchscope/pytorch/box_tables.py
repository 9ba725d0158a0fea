"""The fields of objects that `dataset.boxes` makes from a table's columns."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .annotations import Size, check_placement, check_rotation, declared_size, image_size, size_to_scale_to


def _plain(cell: Any) -> Any:
    """As lists and dicts. A CSV file holds those as text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        return json.loads(cell)
    return cell.tolist() if hasattr(cell, "tolist") else cell


class GroupedRows:
    """A table with a row for each box, as one with a row for each image, in which the `listed` columns are lists."""

    def __init__(self, root: Path, base: Callable[..., Any], image: str, listed: list[str], box_column: str) -> None:
        self.base, self.listed, self.box_column = base(root), listed, box_column
        rows = defaultdict(list)
        for row in range(len(self.base)):
            rows[self.base.name_of(row, image) or row].append(row)
        self.groups = list(rows.values())

    def __len__(self) -> int:
        return len(self.groups)

    def key(self, index: int) -> Any:
        return self.base.key(self.groups[index][0])

    def read(self, index: int, field: str) -> Any:
        if field not in self.listed:
            return self.base.read(self.groups[index][0], field)
        return [_plain(self.base.read(row, field)) for row in self.groups[index] if self._has_box(row)]

    def _has_box(self, row: int) -> bool:
        cell = _plain(self.base.read(row, self.box_column))
        return cell not in (None, "", []) and not (isinstance(cell, float) and np.isnan(cell))


class BoxTable:
    """Each of `boxes` and `values` is a column's name, and then perhaps that of a member of its structs."""

    def __init__(
        self,
        root: Path,
        base: Callable[..., Any],
        image: str,
        boxes: list[list[str]],
        box_format: str,
        values: dict[str, list[str]],
        upright: bool,
        normalized: bool = False,
        labels: dict[str, int] | None = None,
        sized: bool = False,
        scales: bool = False,
        drawn_upright: bool = False,
    ) -> None:
        self.base, self.image, self.boxes, self.values, self.labels = base(root), image, boxes, values, labels
        self.box_format, self.normalized = box_format, normalized
        self.sized, self.scales, self.upright, self.drawn_upright = sized, scales, upright, drawn_upright

    def __len__(self) -> int:
        return len(self.base)

    def key(self, index: int) -> Any:
        return self.base.key(index)

    def read(self, index: int, field: str) -> Any:
        if field == "boxes":
            boxes, image = self._corners(index), self.base.read(index, self.image)
            if len(boxes) > 0 and isinstance(image, bytes):
                check_placement(image, self.upright, self._drawn_on(index, image), boxes)
            return boxes
        if field in self.values:
            values = self._list(index, *self.values[field])
            if len(values) != len(self._written(index)) or None in values:
                raise ValueError(f"{'.'.join(self.values[field])} does not hold a value for each box.")
            return np.array(
                [self.labels[str(each)] for each in values] if field == "labels" and self.labels else values
            )
        value = self.base.read(index, field)
        if field != self.image or not isinstance(value, bytes):
            return value
        return check_rotation(value, self.upright, self._drawn_on(index, value))

    def _declared(self, index: int) -> Size | None:
        return declared_size(self.base.read(index, "width"), self.base.read(index, "height")) if self.sized else None

    def _drawn_on(self, index: int, image: bytes) -> Size | str | None:
        if size := self._declared(index):
            return size_to_scale_to(image, size) if self.scales else size
        return "upright" if self.drawn_upright else None

    def _list(self, index: int, column: str, member: str | None = None) -> list[Any]:
        cell = _plain(self.base.read(index, column))
        if member is not None and cell is not None:
            cell = [each.get(member) for each in cell] if isinstance(cell, list) else cell.get(member)
        return cell if isinstance(cell, list) else [] if cell in (None, "") else [cell]

    def _written(self, index: int) -> Any:
        lists = np.array([self._list(index, *part) for part in self.boxes], np.float64)
        boxes = np.atleast_2d(lists[0]) if len(lists) == 1 else lists.T[~np.isnan(lists).all(0)]
        if boxes.size > 0 and (boxes.shape[1:] != (4,) or not np.isfinite(boxes).all()):
            raise ValueError(f"{'.'.join(self.boxes[0])} holds a box that is not four numbers.")
        return boxes.reshape(-1, 4)

    def _corners(self, index: int) -> Any:
        first, second = np.hsplit(self._written(index), 2)
        corners = {
            "xyxy": [first, second],
            "yxyx": [first[:, ::-1], second[:, ::-1]],
            "xywh": [first, first + second],
            "cxcywh": [first - second / 2, first + second / 2],
        }[self.box_format]
        if self.normalized and len(first) > 0:
            image = self.base.read(index, self.image)
            size = image_size(image, self.drawn_upright) if isinstance(image, bytes) else np.shape(image)[:-3:-1]
            corners = [corner * size for corner in corners]
        elif self.scales and (declared := self._declared(index)):
            scale = np.divide(size_to_scale_to(self.base.read(index, self.image), declared), declared)
            corners = [corner * scale for corner in corners]
        return np.hstack(corners).astype(np.float32)
