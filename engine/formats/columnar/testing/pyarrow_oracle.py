"""Writes Parquet and Arrow files of many kinds, and prints how pyarrow reads them and any others named."""

import datetime
import decimal
import json
import random
import struct
import sys
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

ROWS = 150
PNG = b"\x89PNG\r\n\x1a\n"
generator = random.Random(0)


def spell_time(scalar: Any) -> str:
    kind = scalar.type
    if pa.types.is_date(kind):
        return str(scalar.as_py().isoformat())
    text = str(np.datetime_as_string(np.datetime64(scalar.value, kind.unit)))
    return text[11:] if pa.types.is_time(kind) else text + ("Z" if kind.tz else "")


def canonical(scalar: Any) -> Any:
    """Numbers are tagged text, so that JSON loses nothing."""
    kind, types = scalar.type, pa.types
    if not scalar.is_valid:
        return None
    if isinstance(kind, pa.FixedShapeTensorType):
        return [[f"n:{value}" for value in row] for row in scalar.to_numpy().tolist()]
    if isinstance(kind, pa.UuidType):
        return str(scalar.as_py())
    if isinstance(kind, pa.BaseExtensionType) or types.is_dictionary(kind) or types.is_union(kind):
        return canonical(scalar.value)
    if types.is_run_end_encoded(kind):
        return canonical(scalar.value)
    if types.is_map(kind):
        return [[canonical(entry[0]), canonical(entry[1])] for entry in scalar.values]
    if types.is_struct(kind):
        return {name: canonical(member) for name, member in scalar.items()}
    if types.is_nested(kind):
        return [canonical(item) for item in scalar.values]
    if types.is_duration(kind):
        return f"n:{scalar.value}"
    if types.is_interval(kind):
        return {name: f"n:{part}" for name, part in zip(("months", "days", "nanoseconds"), scalar.value, strict=True)}
    if types.is_temporal(kind):
        return spell_time(scalar)
    value = scalar.as_py()
    if types.is_floating(kind):
        return "f:nan" if value != value else "f:" + struct.pack(">d", value).hex()
    if types.is_integer(kind):
        return f"n:{value}"
    if types.is_decimal(kind):
        return format(value, "f")
    return "b:" + value.hex() if isinstance(value, bytes) else value


def column(choices: list[Any], kind: Any = None, nulls: bool = True) -> Any:
    return pa.array([generator.choice([*choices, None] if nulls else choices) for _ in range(ROWS)], kind)


def flat_columns() -> dict[str, Any]:
    words = ["", "007", "null", "héllo 🌸", "a word that is longer than twelve bytes", "a word that is longer still"]
    money = [decimal.Decimal(text) for text in ("0.00", "-0.05", "12345.67")]
    instants = [0, -1, 1_700_000_000, -2_000_000_001]
    columns = {
        "row": pa.array(range(ROWS), pa.int32()),
        "nothing": pa.nulls(ROWS),
        "bool": column([True, False]),
        "float16": column([0.5, -0.0, 65504.0], pa.float32()).cast(pa.float16()),
        "float32": column([0.1, float("nan"), float("-inf")], pa.float32()),
        "float64": column([0.1, 1e300, -0.0], nulls=False),
        "text": column(words),
        "large_text": column(words, pa.large_string()),
        "bytes": column([b"", b"\xff\x00", PNG * 40]),
        "fixed_bytes": column([b"abc", b"ab\xff"], pa.binary(3)),
        "category": column(words).dictionary_encode(),
        "decimal": column(money, pa.decimal128(9, 2)),
        "wide_decimal": column(
            [*money, decimal.Decimal("-1234567890123456789012345678901234567890.12")], pa.decimal256(50, 2)
        ),
        "date": column([datetime.date(1, 1, 1), datetime.date(1969, 12, 31), datetime.date(2024, 2, 29)]),
        "time_ms": column([0, 86_399_999], pa.time32("ms")),
        "time_ns": column([1, 86_399_999_999_999], pa.time64("ns")),
        "instant_ms": column(instants, pa.timestamp("ms", "Europe/Paris")),
        "instant_ns": column([*instants, 2**63 - 1], pa.timestamp("ns")),
        "duration": column(instants, pa.duration("us")),
        "uuid": pa.ExtensionArray.from_storage(pa.uuid(), column([uuid.UUID(int=2**100 + 7).bytes], pa.binary(16))),
    }
    for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"):
        limits = np.iinfo(name)
        columns[name] = column([int(limits.min), int(limits.max), 1, 100], getattr(pa, name)())
    return columns


def nested_columns() -> dict[str, Any]:
    person = pa.struct([("name", pa.string()), ("scores", pa.list_(pa.struct([("at", pa.int64())])))])
    grids = np.arange(ROWS * 6, dtype=np.int16).reshape(ROWS, 2, 3)
    return {
        "tokens": column([[], [1], [2**62, -3, 4]]),
        "holes": column([[1, None], []]),
        "embedding": column([[0.5, 1.5], [2.5, -1.0]], pa.list_(pa.float32(), 2), nulls=False),
        "boxes": column([[], [[1, 2, 3, 4]], [[1, 2, 3, 4], [5, 6, 7, 8]]], pa.list_(pa.list_(pa.int8()))),
        "ragged": column([[[1], [2, 3]], [None, []]], pa.large_list(pa.list_(pa.int32()))),
        "flags": column([[True, False], []]),
        "words": column([["a", None], []]),
        "person": column([{"name": None, "scores": None}, {"name": "x", "scores": [{"at": 1}, None, {}]}], person),
        "map": column([[], [(2, ["b"]), (1, None)]], pa.map_(pa.int32(), pa.list_(pa.string()))),
        "grid": pa.FixedShapeTensorArray.from_numpy_ndarray(grids),
    }


def arrow_only_columns() -> dict[str, Any]:
    members = [column([1, 2]), column(["a", "b"])]
    tags = column([5, 7], pa.int8(), nulls=False)
    return {
        "text_view": column(["", "twelve bytes", "thirteen bytes"], pa.string_view()),
        "bytes_view": column([b"\xff", PNG * 3], pa.binary_view()),
        "list_view": pa.ListViewArray.from_arrays([at % 3 for at in range(ROWS)], [2] * ROWS, pa.array([1, 2, 3, 4])),
        "large_list_view": column([["a"], []], pa.large_list_view(pa.string())),
        "null_embedding": column([[1.0, 2.0]], pa.list_(pa.float64(), 2)),
        "runs": pc.run_end_encode(column(["a", "b"])),
        "sparse": pa.UnionArray.from_sparse(tags, members, type_codes=[5, 7]),
        "dense": pa.UnionArray.from_dense(tags, pa.array(range(ROWS), pa.int32()), members, type_codes=[5, 7]),
        "interval": column([(1, -2, 2**60)], pa.month_day_nano_interval()),
        "date64": column([datetime.date(1960, 5, 6)], pa.date64()),
        "instant_s": column([-1, 253_402_300_799], pa.timestamp("s")),
        "small_decimal": column([decimal.Decimal("-1.5")], pa.decimal32(4, 1)),
        "categories": column([["a", "b"], ["b", None]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
    }


def write_arrow(path: Path, batches: list[Any], **options: Any) -> None:
    create = pa.ipc.new_stream if path.suffix == ".arrows" else pa.ipc.new_file
    with create(path, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write_batch(batch)


def write_kinds(folder: Path) -> None:
    table = pa.table(flat_columns() | nested_columns())
    paged = {"row_group_size": 64, "data_page_size": 64, "write_batch_size": 16}
    for at, codec in enumerate(("none", "snappy", "gzip", "brotli", "zstd", "lz4")):
        options = {"data_page_version": "2.0" if at % 2 else "1.0", "use_dictionary": at % 3 != 0}
        pq.write_table(table, folder / f"{codec}.parquet", compression=codec, **options, **paged)
    pq.write_table(table, folder / "bare.parquet", write_statistics=False, store_decimal_as_integer=True)
    pq.write_table(table, folder / "fallback.parquet", dictionary_pagesize_limit=16, write_page_checksum=True, **paged)
    pq.write_table(table.slice(0, 0), folder / "empty.parquet")
    pq.write_table(table.select(["instant_ns"]), folder / "int96.parquet", use_deprecated_int96_timestamps=True)
    encodings = {
        **dict.fromkeys(("int8", "int32", "int64", "uint32", "uint64"), "DELTA_BINARY_PACKED"),
        **dict.fromkeys(("text", "fixed_bytes"), "DELTA_BYTE_ARRAY"),
        **dict.fromkeys(("float16", "float32", "row"), "BYTE_STREAM_SPLIT"),
        "bytes": "DELTA_LENGTH_BYTE_ARRAY",
        "bool": "RLE",
    }
    encoded = table.select(list(encodings))
    plainly = {"use_dictionary": False, "column_encoding": encodings, "compression": "none", "store_schema": False}
    pq.write_table(encoded, folder / "encodings.parquet", **plainly)
    small = table.select(["text", "decimal", "boxes", "person", "map", "bool"]).slice(0, 12)
    for codec in ("none", "snappy", "zstd", "lz4"):
        pq.write_table(small, folder / f"small-{codec}.parquet", compression=codec, store_schema=False)
    for name, values in arrow_only_columns().items():
        table = table.append_column(name, values)
    batches = table.to_batches(64)
    write_arrow(folder / "file.arrow", batches)
    write_arrow(folder / "small.arrows", table.slice(0, 4).to_batches())
    write_arrow(folder / "legacy.arrows", pa.table(flat_columns()).to_batches(), use_legacy_format=True)
    write_arrow(folder / "zstd.arrows", batches, compression="zstd")
    write_arrow(folder / "lz4.feather", batches, compression="lz4")
    write_arrow(folder / "small-lz4.arrow", small.to_batches(), compression="lz4")
    blobs = [b"abcdefgh" * 30_000, generator.randbytes(150_000)]
    write_arrow(folder / "blocks.feather", [pa.record_batch({"blob": blobs})], compression="lz4")
    growing = [pa.record_batch({"word": pa.array(list(words)).dictionary_encode()}) for words in ("ab", "abca", "zy")]
    write_arrow(folder / "dictionaries.arrows", growing, emit_dictionary_deltas=True)
    write_arrow(folder / "dictionaries.arrow", growing[:2], emit_dictionary_deltas=True)
    many = pa.table({"id": [generator.getrandbits(20) % 70_000 for _ in range(9000)]})
    pq.write_table(many, folder / "indices.parquet")


def write_layouts(folder: Path) -> None:
    def save(key: str, columns: dict[str, Any], features: dict[str, Any] | None = None, **options: Any) -> None:
        metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
        (folder / key).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns, metadata=metadata), folder / key, **options)

    def labels(*names: str) -> dict[str, Any]:
        return {"label": {"_type": "ClassLabel", "names": names}}

    clips = [{"bytes": None, "path": "clip.wav"}, {"bytes": b"inline", "path": None}, None]
    features = {"clip": {"_type": "Audio"}, "grid": {"_type": "Array2D", "shape": [None, 2], "dtype": "int64"}}
    columns = {"label": [1, -1, 0], "clip": clips, "grid": [[[1, 2]], [], [[3, 4], [5, 6]]]}
    save("hub/train-00000-of-00001.parquet", columns, features | labels("dog", "cat"))
    save("hub/test-00000-of-00001.parquet", {"label": [0, 1]}, labels("cat", "bird"))
    (folder / "hub/clip.wav").write_bytes(b"beside")
    save("repeats.parquet", {"label": [0, 2, 3]}, labels("crane", "hen", "crane"))
    save("undeclared.parquet", {"photo": [{"bytes": PNG, "path": "a.png"}]})
    save("hive/year=2023/part-0.parquet", {"x": [None]})
    save("hive/year=2024/part-0.parquet", {"x": [1.5]})
    save("clash/part-0.parquet", {"x": [1]})
    save("clash/part-1.parquet", {"x": ["1"]})
    wide = {"a": range(3000), "b": [f"row {row}" for row in range(3000)]}
    save("groups.parquet", wide, row_group_size=500, compression="none", write_page_checksum=True)


def write_large(folder: Path) -> None:
    """One row group of many pages, which end at other rows in each leaf."""
    rows = range(20_000)
    columns = {
        "text": [None if row % 7 == 0 else f"row {row} ".ljust(200, ".") for row in rows],
        "tokens": [None if row % 11 == 0 else list(range(row, row + row % 23)) for row in rows],
        "nested": [{"on": row % 3 == 0, "words": [f"w{row % 50}", None] * (row % 5), "row": row} for row in rows],
    }
    table = pa.table(columns)
    paged = {"data_page_size": 30_000, "dictionary_pagesize_limit": 30_000, "write_batch_size": 100}
    pq.write_table(table, folder / "large.parquet", compression="none", write_page_checksum=True, **paged)
    pq.write_table(table, folder / "large-v2.parquet", data_page_version="2.0", **paged)
    write_arrow(folder / "large.arrow", table.to_batches())
    write_arrow(folder / "large.feather", table.to_batches(), compression="zstd")
    write_arrow(folder / "nulls.arrow", [pa.record_batch({"x": pa.ListArray.from_arrays([0, 10**6], pa.nulls(10**6))})])


def read(path: Path) -> list[dict[str, Any]]:
    if path.suffix == ".parquet":
        table = pq.ParquetFile(path).read()
    else:
        is_file = path.read_bytes().startswith(b"ARROW1")
        table = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(path).read_all()
    columns = [[canonical(scalar) for scalar in values] for values in table.columns]
    return [dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True)]


def main() -> None:
    folder, *others = map(Path, sys.argv[1:])
    (folder / "kinds").mkdir()
    write_kinds(folder / "kinds")
    write_layouts(folder)
    write_large(folder)
    json.dump({str(path): read(path) for path in [*sorted((folder / "kinds").iterdir()), *others]}, sys.stdout)


if __name__ == "__main__":
    main()
