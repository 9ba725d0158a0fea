import bisect
import functools
import io
import itertools
import json
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .files import data_file, read_file, read_range
from .unpacked import is_packed, read_unpacked

LARGEST_LOADED_BYTES = 2**26


def read_idx(file: Path) -> NDArray[Any]:
    data = read_unpacked(file)
    dtype = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}[data[2]]
    shape = struct.unpack_from(f">{data[3]}I", data, 4)
    return np.frombuffer(data, dtype, np.prod(shape), 4 + 4 * len(shape)).reshape(shape)


def read_idx_images(file: Path) -> NDArray[Any]:
    return read_idx(file)[:, None]


class NpyRows:
    """Reads a row at a time. A memory map would hold a descriptor for each shard, and be pickled whole."""

    def __init__(self, file: Path, mapped: "np.memmap[Any, Any]") -> None:
        self.file, self.offset, self.dtype, self.shape = file, mapped.offset, mapped.dtype, mapped.shape
        self.row_bytes = mapped[:1].nbytes

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, row: int) -> Any:
        data = read_range(self.file, self.offset + row * self.row_bytes, self.row_bytes)
        return np.ndarray((1, *self.shape[1:]), self.dtype, bytearray(data))[0]


def read_npy(file: Path) -> Any:
    if is_packed(file):
        return np.load(io.BytesIO(read_unpacked(file)))
    mapped = np.load(file, mmap_mode="r")
    if mapped.flags.c_contiguous:
        return NpyRows(file, mapped)
    # A row of a Fortran array is scattered over the whole file.
    return np.array(mapped) if mapped.nbytes <= LARGEST_LOADED_BYTES else mapped


def read_npz(file: Path, name: str) -> Any:
    with np.load(file) as arrays:
        return arrays[name]


def read_safetensors(file: Path, name: str) -> Any:
    from safetensors import safe_open

    with safe_open(file, "pt") as tensors:
        return tensors.get_tensor(name)


class Hdf5Rows:
    """Opens its file in each process that reads it, since HDF5's handles survive neither a fork nor pickling."""

    def __init__(self, file: Path, name: str) -> None:
        import h5py

        self.file, self.name = file, name
        with h5py.File(file, "r") as root:
            self.length = len(root[name])

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, row: int) -> Any:
        array = _open_hdf5(self.file, os.getpid())[self.name]
        return array.asstr()[row] if array.dtype.kind == "O" else array[row]


@functools.lru_cache(maxsize=32)
def _open_hdf5(file: Path, _process: int) -> Any:
    import h5py

    return h5py.File(file, "r")


class NpyFiles:
    """One npy file a sample. `listing` has their keys and labels."""

    def __init__(self, root: Path, listing: Path) -> None:
        listed = json.loads(listing.read_text("utf-8"))
        self.root, self.keys, self.labels = root, listed["keys"], listed.get("labels")

    def __len__(self) -> int:
        return len(self.keys)

    def key(self, index: int) -> str:
        return str(self.keys[index])

    def read(self, index: int, field: str) -> Any:
        if field == "label":
            return self.labels[index]
        return np.load(io.BytesIO(read_file(self.root / self.keys[index], self.root)))[()]


class Arrays:
    """Rows along the first axis. Each field lists the (reader, file, array name) of its parts."""

    def __init__(self, root: Path, fields: dict[str, list[Any]], key_suffix: str = "") -> None:
        self.parts = {
            field: [read(data_file(root, file), *name) for read, file, *name in parts]
            for field, parts in fields.items()
        }
        self.starts = {field: [0, *itertools.accumulate(map(len, parts))] for field, parts in self.parts.items()}
        self.first = next(iter(fields))
        self.files = [file + key_suffix for _, file, *_ in fields[self.first]]

    def __len__(self) -> int:
        return self.starts[self.first][-1]

    def locate(self, index: int, field: str) -> tuple[int, int]:
        part = bisect.bisect_right(self.starts[field], index) - 1
        return part, index - self.starts[field][part]

    def key(self, index: int) -> str:
        part, row = self.locate(index, self.first)
        return f"{self.files[part]}#{row}"

    def read(self, index: int, field: str) -> Any:
        part, row = self.locate(index, field)
        value = self.parts[field][part][row]
        return value.tolist() if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "US" else value
