"""`write FOLDER` saves datasets with their own libraries, and prints what those read. `load EXPORT…` prints batches."""

import gzip
import io
import json
import runpy
import sys
import tarfile
from pathlib import Path

import numpy as np

RANDOM = np.random.default_rng(0)


def plain(value):
    """As the test compares it: arrays flat, and bytes as lists."""
    if isinstance(value, bytes):
        return list(value)
    if isinstance(value, str | None):
        return value
    array = np.asarray(value)
    return array.item() if array.ndim == 0 else array.astype(float).ravel().tolist()


def write_hdf5(folder):
    import h5py

    numbers = RANDOM.integers(0, 100, (5, 2, 3))
    with h5py.File(folder / "kinds.h5", "w") as file:
        for dtype in ("u1", "i2", ">i4", "i8", "f2", "f4", ">f8"):
            file[f"as_{np.dtype(dtype).name[0]}{'abcdefgh'[np.dtype(dtype).itemsize - 1]}"] = numbers.astype(dtype)
        file.create_dataset("deep/packed", data=numbers, chunks=(2, 1, 3), compression="gzip", shuffle=True)
        file["flag"] = numbers[:, 0, 0] > 50
        file["label"] = np.arange(5)
        file["code"] = np.array([b"a", b"\xff\x01", b"", b"abc", b"z"])
        file["text"] = ["", "café", "😀", "a b", "last"]
        file["version"] = 3
    with h5py.File(folder / "splits.hdf5", "w", libver="latest") as file:
        file["train/x"], file["test/x"] = numbers[:3], numbers[3:]
    with h5py.File(folder / "lzf.h5", "w") as file:
        file.create_dataset("x", data=np.zeros((50, 50)), compression="lzf")
    with h5py.File(folder / "odd.h5", "w") as file:
        file["x"], file["records"] = numbers, np.zeros(5, "i4,f4")
    with h5py.File(folder / "linked.h5", "w") as file:
        file["x"] = h5py.ExternalLink("odd.h5", "x")
    with h5py.File(folder / "each.h5", "w") as file:
        for at in range(3):
            file[f"img_{at}"] = numbers[at]
    (folder / "cut.h5").write_bytes((folder / "kinds.h5").read_bytes()[:-100])
    with h5py.File(folder / "kinds.h5") as file:
        names = [name for name in [*file, "deep/packed"] if name not in ("deep", "version")]
        arrays = {name: file[name].asstr() if name == "text" else file[name] for name in names}
        return [{name: plain(array[row]) for name, array in arrays.items()} for row in range(5)]


def write_zstd(folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    def saved(write):
        write(stream := io.BytesIO())
        return stream.getvalue()

    def tar(stream):
        with tarfile.open(fileobj=stream, mode="w") as archive:
            for at in range(2):
                member = tarfile.TarInfo(f"{at}.cls")
                member.size = 1
                archive.addfile(member, io.BytesIO(b"%d" % (at + 1)))

    def arrow(stream):
        with pa.ipc.new_file(stream, table.schema) as writer:
            writer.write(table)

    table = pa.table({"x": [1, 2]})
    files = {"a.csv": b"x\n1\n2\n", "a.json": b'[{"x":1},\n{"x":2}]', "a.tar": saved(tar), "a.arrow": saved(arrow)}
    files |= {"a.parquet": saved(lambda to: pq.write_table(table, to)), "a.npy": saved(lambda to: np.save(to, [1, 2]))}
    for name, data in files.items():
        # Two frames, as tools that work in parallel write.
        frames = [pa.compress(part, "zstd", asbytes=True) for part in (data[:3], data[3:])]
        (folder / f"{name}.zst").write_bytes(b"".join(frames))
    (folder / "a.parquet.gz").write_bytes(gzip.compress(files["a.parquet"]))
    np.save(large := io.BytesIO(), RANDOM.integers(0, 16, (3, 2**20), np.uint8))
    (folder / "large.npy").write_bytes(large.getvalue())
    packed = pa.compress(large.getvalue(), "zstd", asbytes=True)
    (folder / "large.npy.zst").write_bytes(packed)
    (folder / "cut.npy.zst").write_bytes(packed[:-9])
    (folder / "damaged.npy.zst").write_bytes(packed[:9] + b"\xff" * 9 + packed[18:])


def write_gifs(folder):
    from PIL import Image

    noise = Image.fromarray(RANDOM.integers(0, 256, (90, 100, 3), np.uint8))
    images = {
        "noise": (noise, {"interlace": False}),
        "interlaced": (noise.crop((0, 0, 21, 19)), {}),
        "grey": (noise.convert("L"), {"optimize": False}),
        "bits": (noise.convert("1"), {}),
        "flat": (Image.new("RGB", (300, 200), "teal"), {}),
        "clear": (noise.quantize(7), {"transparency": 3, "comment": "hello"}),
        "moving": (noise, {"save_all": True, "append_images": [noise.rotate(90)], "loop": 0}),
    }
    for name, (image, options) in images.items():
        image.save(folder / f"{name}.gif", **options)
    for name in ("clear", "noise"):
        data = bytearray((folder / f"{name}.gif").read_bytes())
        data[6] += 5
        data[data.index(b",\0\0\0\0d\0") + 3] = 2
        (folder / f"{name}-inset.gif").write_bytes(data)
    for file in folder.glob("*.gif"):
        file.with_suffix(".rgb").write_bytes(Image.open(file).convert("RGB").tobytes())
        file.with_suffix(".indices").write_bytes(Image.open(file).tobytes())


def write(folder):
    write_zstd(folder)
    write_gifs(folder)
    for at in range(6):
        (folder / f"clips/{'ab'[at % 2]}").mkdir(parents=True, exist_ok=True)
        array = np.asfortranarray(np.arange(6, dtype="<f4").reshape(2, 3) + at)
        np.save(folder / f"clips/{'ab'[at % 2]}/{at}.npy", array)
    return write_hdf5(folder)


def load(export):
    sys.path.insert(0, export)
    script = runpy.run_path(f"{export}/loader.py")
    try:
        loaders = {split: script["make_loader"](split, num_workers=0) for split in script["SPLITS"]}
    except Exception as error:
        return str(error)
    return {
        split: [{name: plain(value[0]) for name, value in batch.items() if name != "__index__"} for batch in loader]
        for split, loader in loaders.items()
    }


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    print(json.dumps(write(Path(sys.argv[2])) if sys.argv[1] == "write" else [load(each) for each in sys.argv[2:]]))
