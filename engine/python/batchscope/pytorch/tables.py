import bisect
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .casts import media_bytes
from .files import data_file


class Table:
    """`columns` gives the steps that convert each stored column. `features` gathers columns into vectors."""

    def __init__(
        self,
        root: Path,
        files: dict[str, Callable[..., Any]],
        columns: dict[str, list[Callable[..., Any]]],
        fills: dict[str, Any] | None = None,
        features: dict[str, list[str]] | None = None,
    ) -> None:
        self.names, self.paths = list(files), [data_file(root, name) for name in files]
        self.parts = [read(data_file(root, name), columns) for name, read in files.items()]
        self.starts = [0, *itertools.accumulate(len(next(iter(part.values()))) for part in self.parts)]
        self.root, self.columns, self.fills, self.features = root, columns, fills or {}, features or {}

    def __len__(self) -> int:
        return self.starts[-1]

    def key(self, index: int) -> str:
        part = bisect.bisect_right(self.starts, index) - 1
        return f"{self.names[part]}#{index - self.starts[part]}"

    def read(self, index: int, field: str) -> Any:
        if field in self.features:
            values = [self.read(index, column) for column in self.features[field]]
            return [float(self.fills.get(field, "nan") if value is None else value) for value in values]
        part = bisect.bisect_right(self.starts, index) - 1
        value = self.parts[part][field][index - self.starts[part]]
        for step in self.columns[field]:
            if value is not None:
                value = step(value, (self.paths[part].parent, self.root)) if step is media_bytes else step(value)
        return self.fills.get(field) if value is None else value
