"""Writes shards in each tar dialect into a folder, and prints the samples that webdataset reads from each."""

import io
import json
import sys
import tarfile
from pathlib import Path

import numpy as np
from webdataset.autodecode import basichandlers
from webdataset.tariterators import group_by_keys, tar_file_expander

DIALECTS = {"ustar": tarfile.USTAR_FORMAT, "gnu": tarfile.GNU_FORMAT, "pax": tarfile.PAX_FORMAT}


def members(key: str, number: int) -> dict[str, bytes]:
    array = io.BytesIO()
    np.save(array, np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3) + number))
    return {
        f"{key}.1.PNG": key.encode() * 30,
        f"{key}.cls": f"{number}\n".encode(),
        f"{key}.txt": "ü".encode() * 256 * number,
        f"{key}.json": json.dumps({"box": [number, 0.5], "note": None}).encode(),
        f"{key}.npy": array.getvalue(),
    }


def write(path: Path, dialect: int) -> None:
    keys = ["22.0/1", "größe/😀", f"{'d' * 120}/{'n' * 80}"]
    if dialect != tarfile.USTAR_FORMAT:
        keys.append("long" * 200)
    with tarfile.open(path, "w", format=dialect, pax_headers={"comment": "for all"}) as archive:
        for number, key in enumerate(keys):
            for name, content in {"__meta__/x.txt": b"", **members(key, number)}.items():
                header = tarfile.TarInfo(name)
                header.size = len(content)
                archive.addfile(header, io.BytesIO(content))


def decoded(field: str, content: bytes) -> object:
    value = basichandlers(f".{field}", content)
    if isinstance(value, np.ndarray):
        return value.flatten().tolist()
    return content.decode() if value is None else value


def read(path: Path) -> list[dict[str, object]]:
    with path.open("rb") as stream:
        samples = list(group_by_keys(tar_file_expander([{"url": str(path), "stream": stream}])))
    return [
        {"__key__": sample["__key__"]} | {name: decoded(name, sample[name]) for name in sample if name[:2] != "__"}
        for sample in samples
    ]


if __name__ == "__main__":
    shards = {Path(sys.argv[1]) / f"{name}.tar": dialect for name, dialect in DIALECTS.items()}
    for shard, shard_dialect in shards.items():
        write(shard, shard_dialect)
    print(json.dumps({str(shard): read(shard) for shard in shards}))
