import bisect
import functools
import itertools
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .casts import as_whole
from .unpacked import is_packed, read_unpacked


def read_arrow(file: Path, columns: Iterable[str]) -> dict[str, Any]:
    source = pa.BufferReader(read_unpacked(file)) if is_packed(file) else pa.memory_map(str(file))
    is_stream = source.read_at(6, 0) != b"ARROW1"
    table = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(source).read_all()
    return {name: table[name] for name in columns}


class Int96Times:
    """pyarrow's nanoseconds wrap outside the years 1677 to 2262, so they only supply the last three digits."""

    def __init__(self, readings: list[Any]) -> None:
        self.readings = readings

    def __len__(self) -> int:
        return len(self.readings[0])

    def __getitem__(self, row: int) -> Any:
        milli, micro, nano = (reading[row].value for reading in self.readings)
        if micro is not None and micro // 1000 != milli:
            raise ValueError("pyarrow cannot read an INT96 time so far from the present.")
        return None if micro is None else 1000 * micro + (nano - 1000 * micro) % 2**64


@functools.lru_cache(maxsize=1)
def _parquet_source(file: Path) -> Any:
    """A file that was compressed whole is held unpacked."""
    return pa.py_buffer(read_unpacked(file)) if is_packed(file) else file


def parquet_columns(file: Path, names: list[str], group: int | None = None) -> dict[str, Any]:
    def read(wanted: list[str], unit: str) -> Any:
        source = pq.ParquetFile(_parquet_source(file), coerce_int96_timestamp_unit=unit)
        return source.read(wanted) if group is None else source.read_row_group(group, wanted, use_threads=False)

    int96 = {
        leaf.path for leaf in pq.read_metadata(_parquet_source(file)).schema if leaf.physical_type == "INT96"
    }.intersection(names)
    times = {name: Int96Times([read([name], unit)[name] for unit in ("ms", "us", "ns")]) for name in int96}
    table = read(names, "ns")
    return {name: table[name] for name in names} | times


def read_parquet(file: Path, columns: Iterable[str]) -> dict[str, Any]:
    return parquet_columns(file, list(columns))


@functools.lru_cache(maxsize=32)
def read_row_group(file: Path, group: int, name: str) -> Any:
    return parquet_columns(file, [name], group)[name]


class RowGroups:
    """A column too large to load. Each worker keeps a few row groups, so it suits the blockShuffle sampler."""

    def __init__(self, file: Path, name: str) -> None:
        self.file, self.name, metadata = file, name, pq.read_metadata(_parquet_source(file))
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


def arrow_number(cell: Any) -> Any:
    """A time is its stored count."""
    if isinstance(cell, int):
        return as_whole(cell, "int64")
    if cell.is_valid and isinstance(cell, pa.DictionaryScalar | pa.RunEndEncodedScalar):
        return arrow_number(cell.value)
    return cell.value if pa.types.is_temporal(cell.type) else cell.as_py()


def iso_year(text: str) -> str:
    """In ISO 8601, a year outside 0 to 9999 has a sign and six digits."""
    return re.sub(r"^(-\d+|\d{5,})(?=-)", lambda year: f"{int(year[0]):+07}", text)


def arrow_time(cell: Any) -> str:
    cell = cell.cast(pa.timestamp(cell.type.unit, "UTC")) if getattr(cell.type, "tz", None) else cell
    text: str = cell.cast(pa.string()).as_py().replace(" ", "T")
    if text.startswith("<"):
        raise ValueError(f"pyarrow cannot spell this time: {text}.")
    return iso_year(text)


def arrow_value(cell: Any) -> Any:
    """At any depth, times, decimals and UUIDs are text, and a map is a list of [key, value]."""
    if isinstance(cell, int):
        return iso_year(f"{np.datetime64(cell // 1000, 'us')}{cell % 1000:03}")
    if not cell.is_valid:
        return None
    if isinstance(cell, pa.DictionaryScalar | pa.RunEndEncodedScalar | pa.UnionScalar):
        return arrow_value(cell.value)
    if isinstance(cell, pa.MapScalar):
        return [[arrow_value(entry[0]), arrow_value(entry[1])] for entry in cell.values]
    if isinstance(cell, pa.ListScalar):
        numeric = pa.types.is_integer(cell.values.type) or pa.types.is_floating(cell.values.type)
        return cell.as_py() if numeric else [arrow_value(item) for item in cell.values]
    if isinstance(cell, pa.StructScalar):
        return {name: arrow_value(member) for name, member in cell.items()}
    if pa.types.is_interval(cell.type):
        return dict(zip(("months", "days", "nanoseconds"), cell.value, strict=True))
    if pa.types.is_temporal(cell.type):
        return cell.value if pa.types.is_duration(cell.type) else arrow_time(cell)
    value = cell.as_py()
    return format(value, "f") if isinstance(value, Decimal) else str(value) if isinstance(value, UUID) else value
