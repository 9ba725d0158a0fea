"""Writes an image folder again as WebDataset shards and as Hugging Face Parquet, with those libraries."""

import random
import sys
from pathlib import Path

import datasets
import webdataset

# It divides by 2, 3 and 4, so that webdataset's workers get equal shares.
SHARDS = 12


def main() -> None:
    photos, out = map(Path, sys.argv[1:])
    files = sorted(file for file in photos.rglob("*") if file.is_file())
    classes = sorted({file.parent.name for file in files})
    random.Random(0).shuffle(files)
    features = datasets.Features({"image": datasets.Image(), "label": datasets.ClassLabel(names=classes)})
    datasets.disable_progress_bars()
    (out / "tar").mkdir()
    (out / "parquet" / "data").mkdir(parents=True)
    for shard in range(SHARDS):
        samples = [(file.read_bytes(), classes.index(file.parent.name)) for file in files[shard::SHARDS]]
        with webdataset.TarWriter(str(out / "tar" / f"train-{shard:06}.tar")) as tar:
            for number, (image, label) in enumerate(samples):
                tar.write({"__key__": f"{shard}-{number}", "jpg": image, "cls": label})
        rows = [{"image": {"bytes": image, "path": None}, "label": label} for image, label in samples]
        name = f"train-{shard:05}-of-{SHARDS:05}.parquet"
        datasets.Dataset.from_list(rows, features=features).to_parquet(out / "parquet" / "data" / name)


if __name__ == "__main__":
    main()
