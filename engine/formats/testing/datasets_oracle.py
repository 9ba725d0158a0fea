"""Writes datasets with the `datasets` library, and prints what it reads back: [folder, subset, texts by split]."""

import json
import os
import sys
from pathlib import Path

root = Path(sys.argv[1])
os.environ.update(HF_HOME=str(root / "home"), HF_HUB_OFFLINE="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1", USE_TORCH="0")

import datasets  # noqa: E402

CARD = """---
configs:
- config_name: splits
  default: true
  data_files:
  - split: train
    path: [data/b*, data/a.csv]
  - split: validation_matched
    path: data/held.csv
- config_name: one
  data_files: data/test.csv
- config_name: list
  data_files: [data/a.csv, "more/**/*.csv"]
- config_name: folder
  data_dir: named
- config_name: both
  data_dir: more
  data_files: "*.csv"
- config_name: bars
  data_files: bars.csv
  sep: "|"
---
"""
FILES = "data/a data/b10 data/b2 data/bb/inner data/held data/test more/c more/deep/d more/.e more/__x__/f"
cases = []


def record(folder, subset, read):
    splits = read if isinstance(read, dict) else {"train": read}
    cases.append([str(folder), subset, {name: list(rows["text"]) for name, rows in splits.items()}])


def rows(name, count):
    return datasets.Dataset.from_dict({"text": [f"{name} {at}" for at in range(count)]})


repo, cache = root / "my_test_set", root / "cache"
for name in [*FILES.split(), "named/train", "named/test"]:
    (repo / name).parent.mkdir(parents=True, exist_ok=True)
    (repo / f"{name}.csv").write_text(f"text,n\n{name},1\n")
(repo / "bars.csv").write_text("text|n,m\na,b|1\n")
(repo / "README.md").write_text(CARD)
for subset in (None, "one", "list", "folder", "both", "bars"):
    loaded = datasets.load_dataset(str(repo), subset, cache_dir=str(cache))
    loaded.map(lambda row: {"text": "mapped"})
    record(repo, subset, loaded)
    record(cache / repo.name, subset or "splits", loaded)

rows("old", 6).save_to_disk(root / "twice", num_shards=2)
rows("new", 3).save_to_disk(root / "twice")
datasets.DatasetDict(train=rows("old", 4), stale=rows("stale", 1)).save_to_disk(
    root / "dict", num_shards={"train": 2, "stale": 1}
)
datasets.DatasetDict(train=rows("new", 3), extra=rows("extra", 2)).save_to_disk(root / "dict")
for name in ("twice", "dict"):
    loaded = datasets.load_from_disk(root / name)
    loaded.map(lambda row: {"text": "mapped"})
    record(root / name, None, loaded)
print(json.dumps(cases))
