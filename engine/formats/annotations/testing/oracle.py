"""Usage: oracle.py write FOLDER | compare EXPORT... Each prints JSON."""

import hashlib
import io
import json
import runpy
import sys
from pathlib import Path

import numpy as np
from PIL import Image


def picture(random, width, height):
    return Image.fromarray(random.integers(0, 256, (height, width, 3), np.uint8))


def write_coco(folder, random):
    """Polygons that cross themselves and leave the image, and both kinds of RLE."""
    from pycocotools import mask as rle

    folder.mkdir()
    images, annotations = [], []
    for number in range(30):
        width, height = random.integers(3, 60, 2).tolist()
        picture(random, width, height).save(folder / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": width, "height": height})
        for kind in range(number % 8):
            dense = random.random((height, width)) < random.choice([0.002, 0.5, 0.999])
            changes = np.flatnonzero(np.diff(dense.T.ravel(), prepend=False))
            outline = [
                random.uniform(-9, 70, 2 * random.integers(3, 9)).round(random.integers(0, 3)).tolist()
                for _ in range(1 + kind % 3)
            ]
            if kind == 1:
                outline = {"size": [height, width], "counts": np.diff([0, *changes, dense.size]).tolist()}
            if kind == 2:
                packed = rle.encode(np.asfortranarray(dense, np.uint8))
                outline = packed | {"counts": packed["counts"].decode()}
            box = random.uniform(0, 30, 4).round(2).tolist()
            entry = {"image_id": number, "category_id": 3, "bbox": box, "iscrowd": int(kind == 1)}
            annotations.append(entry | {"id": len(annotations), "segmentation": outline})
    content = {"annotations": annotations, "images": images, "categories": [{"id": 3, "name": "cat"}]}
    (folder / "all.json").write_text(json.dumps(content, indent=1))


def write_table(file, random):
    import datasets

    def png():
        buffer = io.BytesIO()
        picture(random, 40, 20).save(buffer, "PNG")
        return {"bytes": buffer.getvalue(), "path": None}

    objects = {
        "id": datasets.List(datasets.Value("int64")),
        "bbox": datasets.List(datasets.List(datasets.Value("float32"), length=4)),
        "category": datasets.List(datasets.ClassLabel(names=["glove", "mask"])),
    }
    rows = [{"id": [7] * count, "bbox": [[8, 6, 10.5, 8]] * count, "category": [1] * count} for count in (2, 0, 1)]
    features = datasets.Features({"image": datasets.Image(), "objects": objects})
    datasets.Dataset.from_dict({"image": [png() for _ in rows], "objects": rows}, features).to_parquet(file)


def digests(file):
    """Each image's masks, as pycocotools draws them."""
    from pycocotools.coco import COCO

    index = COCO(file)
    return [
        hashlib.sha256(b"".join(index.annToMask(each).tobytes() for each in index.imgToAnns[image["id"]])).hexdigest()
        for image in sorted(index.imgs.values(), key=lambda image: image["file_name"])
    ]


def differences(export):
    """The fields in which the export's batches differ from the dumped ones."""
    sys.path.insert(0, str(export))
    loader = runpy.run_path(str(export / "loader.py"))["make_loader"](num_workers=0)
    different = set()
    try:
        for batch, file in zip(loader, sorted((export / "dump").glob("*.npz")), strict=True):
            dumped = np.load(file)
            for name in (batch.keys() | dumped.keys()) - {"captions"}:
                own = batch[name].numpy()
                if own.dtype != dumped[name].dtype or not np.array_equal(own, dumped[name]):
                    different.add(name)
    except Exception as error:
        return repr(error)
    return sorted(different)


if __name__ == "__main__":
    command, *paths = sys.argv[1:]
    output, sys.stdout = sys.stdout, sys.stderr
    if command == "write":
        generator = np.random.default_rng(18)
        write_coco(Path(paths[0], "coco"), generator)
        write_table(Path(paths[0], "objects.parquet"), generator)
        print(json.dumps([digests(file) for file in (Path(paths[0], "coco/all.json"), *paths[1:])]), file=output)
    else:
        print(json.dumps([differences(Path(path)) for path in paths]), file=output)
