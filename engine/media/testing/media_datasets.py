"""Usage: media_datasets.py OUTPUT. Writes small datasets with masks, EXIF, 16-bit grey and audio.

It prints what `datasets` reads from the Hugging Face one.
"""

import io
import json
import sys
import tarfile
import wave
from pathlib import Path

import datasets
import numpy as np
from PIL import Image

root = Path(sys.argv[1])
random = np.random.default_rng(0)
CLASSES = np.tile(np.array([0, 7, 7, 0, 3, 3]), (4, 1))


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def photo(shape=(4, 6), kind="JPEG", **options):
    return saved(Image.fromarray(random.integers(0, 256, (*shape, 3), dtype=np.uint8)), kind, **options)


def grey(values, dtype=np.uint8, kind="PNG"):
    return saved(Image.fromarray(values.astype(dtype)), kind)


def palette(values=CLASSES):
    image = Image.fromarray(values.astype(np.uint8))
    image.putpalette(random.integers(0, 256, 768, dtype=np.uint8).tobytes())
    return saved(image)


def clip(rate):
    file = io.BytesIO()
    with wave.open(file, "wb") as audio:
        audio.setparams((1, 2, rate, 0, "NONE", ""))
        audio.writeframes(np.arange(8, dtype="<i2").tobytes())
    return file.getvalue()


def folder(name, files):
    for key, data in files.items():
        (root / name / key).parent.mkdir(parents=True, exist_ok=True)
        (root / name / key).write_bytes(data)


def shard(name, samples):
    with tarfile.open(root / f"{name}.tar", "w") as archive:
        for number, sample in enumerate(samples):
            for extension, data in sample.items():
                member = tarfile.TarInfo(f"{number}.{extension}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))


pair = {"0.jpg": photo(), "0_m.png": palette()}
folder("metadata", {**pair, "metadata.csv": b"file_name,mask_file_name\n0.jpg,0_m.png\n"})
folder("table", {**pair, "pairs.csv": b"photo,truth\n0.jpg,0_m.png\n"})
shard("named", [{"jpg": photo(), "mask.png": grey(CLASSES)}])
shard("unnamed", [{"jpg": photo(), "png": palette()}])
shard("as-rgb", [{"jpg": photo(), "seg.png": grey(np.dstack([CLASSES] * 3))}])
shard("colour-coded", [{"jpg": photo(), "seg.png": grey(np.dstack([CLASSES, CLASSES * 2, CLASSES * 0]))}])
shard(
    "deep-masks",
    [{"jpg": photo(), "mask.png": grey(CLASSES * 1000, np.uint16)}, {"jpg": photo(), "mask.png": palette()}],
)
shard("pictures", [{"jpg": photo(), "png": photo(kind="PNG"), "ir.png": grey(np.arange(24).reshape(4, 6))}])
shard("unsure", [{"jpg": photo((10, 10)), "png": palette(np.arange(100).reshape(10, 10))}])
folder("alone", {"0.png": palette()})

DEEP = np.arange(24).reshape(4, 6) * 10
deep = {
    f"{name}": grey(DEEP, np.uint16, kind) for name, kind in (("0.png", "PNG"), ("1.tif", "TIFF"), ("2.pgm", "PPM"))
}
folder("deep", deep)
folder("mostly-deep", {**deep, "3.png": grey(DEEP)})
folder("mostly-shallow", {"0.png": deep["0.png"], "1.png": grey(DEEP), "2.png": grey(DEEP)})

unfinished = clip(8000)[:40] + bytes(4) + clip(8000)[44:]
folder("rates", {"0.wav": clip(8000), "1.wav": clip(44100), "2.wav": unfinished})
folder("split-rates", {"train/0.wav": clip(8000), "test/0.wav": clip(44100)})

exif = Image.Exif()
exif[274] = 6
turned = photo((6, 4), exif=exif)
folder("turned", {"0.jpg": turned})
columns = {"image": [{"bytes": turned, "path": None}], "annotation": [{"bytes": palette(), "path": None}]}
table = datasets.Dataset.from_dict(columns, datasets.Features({name: datasets.Image() for name in columns}))
table.to_parquet(root / "hub.parquet")
print(json.dumps(np.asarray(table[0]["image"]).transpose(2, 0, 1).ravel().tolist()))
