"""Writes arrays of every kind into a folder, and prints what NumPy reads from them and from other files."""

import hashlib
import json
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

DTYPES = ["b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]


def summary(array: NDArray[Any]) -> dict[str, object]:
    if array.dtype.kind == "U":
        return {"text": array.tolist()}
    plain = np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("<"))
    return {"dtype": array.dtype.name, "shape": array.shape, "sha256": hashlib.sha256(plain.tobytes()).hexdigest()}


def read(path: Path) -> dict[str, object]:
    if path.suffix == ".npy":
        return {path.stem: summary(np.load(path))}
    arrays = load_file(path) if path.suffix == ".safetensors" else np.load(path)
    return {name: summary(array) for name, array in arrays.items()}


def write_readable(folder: Path) -> None:
    values = np.random.default_rng(0).integers(-70000, 70000, (5, 2, 3, 4)) / 7
    numbers = {code: values.astype("i8" if code[0] in "ui" else "f8").astype(code) for code in DTYPES}
    numbers["huge"] = np.array([2**63 - 1, -(2**63), 2**53 + 1, 0, -1])
    variants: dict[str, Any] = {**numbers, "empty": np.zeros((5, 0))}
    variants["words"] = np.array(["a", "", "naïve", "😀", "a\0b"])
    variants["grid"] = np.array([[f"{row}{'x' * column}" for column in range(3)] for row in range(5)])
    for name, array in list(variants.items()):
        variants[f"{name}_big"] = array.astype(array.dtype.newbyteorder(">"))
        variants[f"{name}_fortran"] = np.asfortranarray(variants[f"{name}_big"])
    np.savez(folder / "stored.npz", **variants)
    np.savez_compressed(folder / "deflated.npz", **variants)
    save_file(numbers, folder / "all.safetensors", metadata={"note": "text"})
    for major in (1, 2, 3):
        with (folder / f"version{major}.npy").open("wb") as file:
            np.lib.format.write_array(file, variants["f4_fortran"], version=(major, 0))
    usual_limit = zipfile.ZIP64_LIMIT
    setattr(zipfile, "ZIP64_LIMIT", 10)  # noqa: B010 - typed as a constant
    np.savez(folder / "zip64.npz", a=values, b=numbers["huge"])
    setattr(zipfile, "ZIP64_LIMIT", usual_limit)  # noqa: B010


def write_others(folder: Path) -> None:
    objects = np.array([{"a": 1}, None], dtype=object)
    np.save(folder / "pickled.npy", objects)
    np.savez(folder / "pickled.npz", x=np.arange(2), extra=objects)
    np.save(folder / "complex.npy", np.zeros(2, "c8"))
    np.save(folder / "dates.npy", np.zeros(2, "M8[D]"))
    np.save(folder / "records.npy", np.zeros(2, [("a", "f4"), ("b", "i4")]))
    np.savez(folder / "keras.npz", x_test=[[5]], x_train=[[1], [2]], y_train=[3, 4], y_test=[6])
    np.savez(folder / "extras.npz", x=[1, 2], y=[3, 4], names=["a", "b", "c"], scale=2.0)
    np.savez(folder / "masks.npz", x=[1, 2], train_mask=[True, False], test_mask=[False, True])
    np.savez(folder / "uneven.npz", x=[1, 2], y=[3])


if __name__ == "__main__":
    readable, others, public = (Path(argument) for argument in sys.argv[1:])
    write_readable(readable)
    write_others(others)
    paths = [path for path in [*readable.iterdir(), *public.iterdir()] if path.suffix != ".gz"]
    print(json.dumps({str(path): read(path) for path in paths}))
