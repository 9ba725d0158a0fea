"""The fields that `dataset.media` and `dataset.multiLabel` make from a table's columns."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .casts import as_text
from .files import read_file
from .folders import existing_spelling


def _labels_in(value: Any, separator: str) -> list[str]:
    if value is None:
        return []
    if isinstance(value, list):
        return [as_text(item) for item in value]
    text = as_text(value).strip()
    listed = text.startswith("[") and text.endswith("]")
    names = [name.strip() for name in (text[1:-1] if listed else text).split(separator)]
    return [name for name in (re.sub(r"""^['"]|['"]?,?$""", "", each) if listed else each for each in names) if name]


def multi_hot(value: Any, separator: str, labels: dict[str, int], count: int) -> list[float]:
    marked = {labels[name] for name in _labels_in(value, separator)}
    return [float(label in marked) for label in range(count)]


class Derived:
    """Each of `media` is a path in parts, of which every second names a column of `paths`.

    One that has `folders` starts from whichever of those holds the file.
    """

    def __init__(
        self,
        root: Path,
        base: Callable[..., Any],
        paths: Callable[..., Any] | None = None,
        media: dict[str, list[str]] | None = None,
        folders: dict[str, list[str]] | None = None,
        label_sets: dict[str, Callable[..., Any]] | None = None,
        renamed: dict[str, str] | None = None,
    ) -> None:
        self.root = root.parent if root.is_file() else root
        self.base = base(root)
        self.paths = paths(root) if paths else self.base
        self.media, self.label_sets, self.renamed = media or {}, label_sets or {}, renamed or {}
        self.folders = folders or {}

    def __len__(self) -> int:
        return len(self.base)

    def key(self, index: int) -> Any:
        return self.base.key(index)

    def _locate(self, field: str, name: str) -> Path:
        starts = [self.root / folder for folder in self.folders.get(field) or [""]]
        places = [start / existing_spelling(start, name) for start in starts]
        found = [place for place in places if place.exists()] if len(places) > 1 else places
        if len(found) > 1:
            raise ValueError(f"One row names two files: {found[0]} and {found[1]}.")
        return (found or places)[0]

    def name_of(self, index: int, field: str) -> str | None:
        """The path that a row gives one of `media`."""
        parts = [self.paths.read(index, part) if at % 2 else part for at, part in enumerate(self.media[field])]
        return None if None in parts else "".join(parts).replace("\\", "/")

    def read(self, index: int, field: str) -> Any:
        if field in self.media:
            name = self.name_of(index, field)
            return None if name is None else read_file(self._locate(field, name), self.root)
        value = self.base.read(index, self.renamed.get(field, field))
        return self.label_sets[field](value) if field in self.label_sets else value
