import bisect
import functools
import gzip
import itertools
import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from .folders import data_file


def read_text(file: Path, encoding: str) -> str:
    data = file.read_bytes()
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode(encoding).removeprefix("\ufeff")


def read_csv(
    file: Path,
    columns: Iterable[str],
    names: list[str | None],
    encoding: str = "utf-8",
    delimiter: str = ",",
    skip_lines: int = 1,
    footer: int = 0,
    quotes: bool = True,
    trim: bool = True,
) -> dict[str, Any]:
    """The csv module cannot say which cells were quoted, and only the others lose their spaces."""
    text = re.sub(rf"\A(?:.*?(?:\r\n?|\n|\Z)){{{skip_lines}}}", "", read_text(file, encoding), count=1)
    spaces, mark = " \t".replace(delimiter, ""), re.escape(delimiter)
    in_quotes = f'[{spaces}]*"([^"]*(?:""[^"]*)*)"[{spaces}]*' if quotes else "(?!)()"
    rows, row = [], []
    for cell in re.finditer(rf"(?:{in_quotes}|([^{mark}\r\n]*))({mark}|\r\n?|\n|\Z)", text):
        quoted, bare, end = cell.groups()
        row.append((bare.strip(spaces) if trim else bare) if quoted is None else quoted.replace('""', '"'))
        if end != delimiter:
            if any(row) or (len(row) == 1 and quoted is not None):
                rows.append(dict(zip(names, row, strict=False)))
            row = []
    return {name: [row.get(name) or None for row in rows[: len(rows) - footer]] for name in columns}


def read_jsonl(file: Path, columns: Iterable[str], encoding: str = "utf-8") -> dict[str, Any]:
    rows = [json.loads(line) for line in re.split(r"[\r\n]", read_text(file, encoding)) if line.strip()]
    return {name: [row.get(name) for row in rows] for name in columns}


def read_arrow(file: Path, columns: Iterable[str]) -> dict[str, Any]:
    source = pa.memory_map(str(file))
    is_stream = source.read_at(6, 0) != b"ARROW1"
    table = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(source).read_all()
    return {name: table[name] for name in columns}


def read_parquet(file: Path, columns: Iterable[str]) -> dict[str, Any]:
    table = pq.ParquetFile(file).read(list(columns))
    return {name: table[name] for name in columns}


@functools.lru_cache(maxsize=32)
def read_row_group(file: Path, group: int, name: str) -> Any:
    return pq.ParquetFile(file).read_row_group(group, [name], use_threads=False)[name]


class RowGroups:
    """A column too large to load. Each worker keeps a few row groups, so it suits the blockShuffle sampler."""

    def __init__(self, file: Path, name: str) -> None:
        self.file, self.name, metadata = file, name, pq.read_metadata(file)
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        self.starts: list[int] = [0, *itertools.accumulate(sizes)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, row: int) -> Any:
        group = bisect.bisect_right(self.starts, row) - 1
        return read_row_group(self.file, group, self.name)[row - self.starts[group]]


def read_large_parquet(file: Path, columns: Iterable[str]) -> dict[str, Any]:
    return {name: RowGroups(file, name) for name in columns}


def read_partition(
    file: Path, columns: Iterable[str], read: Callable[..., Any], constants: dict[str, Any]
) -> dict[str, Any]:
    """Adds the columns that folders such as year=2024/ give to each row of a file."""
    stored: dict[str, Any] = read(file, [name for name in columns if name not in constants])
    rows = len(next(iter(stored.values())))
    return stored | {name: pa.repeat(value, rows) for name, value in constants.items()}


def arrow_value(cell: Any) -> Any:
    return cell.value if pa.types.is_temporal(cell.type) else cell.as_py()


def arrow_text(cell: Any) -> Any:
    """Times as ISO 8601, and decimals with all their digits."""
    if cell.is_valid and pa.types.is_temporal(cell.type):
        cell = cell.cast(pa.timestamp(cell.type.unit, "UTC")) if getattr(cell.type, "tz", None) else cell
        return cell.cast(pa.string()).as_py().replace(" ", "T")
    value = cell.as_py()
    return None if value is None else format(value, "f" if isinstance(value, Decimal) else "")


MISSING = "NA|N/A|n/a|NaN|nan|-NaN|-nan|NULL|null|None|<NA>|#N/A|#N/A N/A|#NA|1.#IND|-1.#IND|1.#QNAN|-1.#QNAN"


def unless_missing(value: Any, markers: Collection[str]) -> Any:
    return None if value in markers else value


def parse_cell(text: str, kind: type, decimal: str = ".", markers: Collection[str] = ()) -> Any:
    if text in markers or text.strip() in ("", *markers, *MISSING.split("|")):
        return None
    grouping = "," if decimal == "." else "."
    text = "".join(text.split()).replace("−", "-").replace(grouping, "").replace(decimal, ".")
    return text.lower() == "true" if kind is bool else kind(text)


def as_whole(value: Any) -> int:
    number = Decimal(value)
    if number != int(number):
        raise ValueError(f"{value!r} is not a whole number.")
    return int(number)


def as_text(value: Any) -> str:
    if isinstance(value, bool | float):
        return json.dumps(value).removesuffix(".0")
    return value.decode() if isinstance(value, bytes) else str(value)


def as_bool(value: Any) -> bool:
    words = ["false", "f", "no", "n", "0", "true", "t", "yes", "y", "1"]
    return words.index(as_text(value).strip().lower()) >= 5


def as_json(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str | bytes) else value


def as_shape(value: list[Any], shape: list[int]) -> NDArray[Any]:
    return np.reshape(value, shape)


def as_label(value: Any, labels: dict[str, int | None] | None = None) -> int | None:
    """Hugging Face writes -1 where a sample has no label."""
    if labels is not None:
        return labels[value]
    return None if int(value) == -1 else int(value)


def media_bytes(value: Any, folders: Sequence[Path]) -> Any:
    """A cell holds a file's bytes, its path from one of `folders`, or Hugging Face's {bytes, path}."""
    value = (value.get("bytes") or value.get("path")) if isinstance(value, dict) else value
    if not isinstance(value, str):
        return value
    places = [folder / name for name in (value, value.replace("\\", "/")) for folder in folders]
    return next((place for place in places if place.is_file()), places[0]).read_bytes()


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
