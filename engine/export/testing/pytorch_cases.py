"""Compares the plain PyTorch export with the engine. target.test.ts runs this file, and reports each result."""

import functools
import importlib.util
import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from batchscope import Loader
from exporting import ExportError, export_config
from ruff.__main__ import find_ruff_bin
from sample_data import HOSTILE_NAME, all_files

pytestmark = pytest.mark.filterwarnings("ignore")

PROJECT = Path(__file__).parents[3]
SHUFFLED = {"version": 1, "seed": 5, "sampler": {"kind": "shuffle"}, "batchSize": 4, "workers": 0}
PADDED = {"collate": {"kind": "pad", "padValue": 7}}
CROP = {"op": "randomResizedCrop", "size": [20, 24]}
FLIP = {"op": "randomHorizontalFlip"}
JITTER = {"op": "colorJitter", "brightness": 0.3, "contrast": 0.2, "saturation": [0.5, 1], "hue": 0.1}
SHIFT = {"op": "randomCrop", "size": 16, "padding": [1, 3], "padIfNeeded": True, "fill": 9}
UNIT = {"op": "normalize", "mean": 0.5, "std": 0.5}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name, content in all_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "photos/train/cat/loop").symlink_to("..")
    return folder


@pytest.fixture
def export(data, tmp_path):
    def run(path, dataset=None, **settings):
        config, out = data / f"{tmp_path.name}.json", tmp_path / "out"
        config.write_text(json.dumps({**SHUFFLED, "dataset": {"path": path, **(dataset or {})}, **settings}))
        export_config(config, "pytorch", out)
        lint = [find_ruff_bin(), "check", "--no-cache", "--config", PROJECT / "ruff.toml"]
        subprocess.run([*lint, "--ignore", "E501", out / "loader.py"], check=True)
        specification = importlib.util.spec_from_file_location("loader", out / "loader.py")
        module = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(module)
        return module

    return run


def assert_same(module, split=None, tolerance=None, **options):
    """Two epochs agree: exactly, but for the fields that `tolerance` gives a mean difference."""
    plain = module.make_loader(split, **options)
    with Loader(Path(module.__file__).with_name("loader.json"), split) as engine:
        assert len(plain) == len(engine) > 0
        for epoch in (3, 4):
            engine.set_epoch(epoch)
            plain.sampler.set_epoch(epoch)
            for ours, theirs in zip(engine, plain, strict=True):
                assert ours.keys() == theirs.keys()
                assert ours["__index__"].tolist() == theirs["__index__"].tolist()
                for field, value in ours.items():
                    if field in (tolerance or {}):
                        assert (value.dtype, value.shape) == (theirs[field].dtype, theirs[field].shape)
                        assert (value.float() - theirs[field].float()).abs().mean() <= tolerance[field], field
                    elif torch.is_tensor(value):
                        torch.testing.assert_close(theirs[field], value, rtol=0, atol=0, equal_nan=True)
                    else:
                        assert theirs[field] == value, field


def spawning(make_loader, split, **options):
    loader = make_loader(split, **options)
    loader.multiprocessing_context = "spawn"
    return loader


def test_class_folders_with_splits_exclusions_and_any_workers(export):
    module = export(
        "photos",
        {"exclude": ["train/cat/9.png", f"train/{HOSTILE_NAME}/8.png"]},
        decode={"jpeg": "exact", "exif": "apply", "grey16": "scale"},
        transforms={"image": [CROP, FLIP, UNIT]},
        splits={"val": {"batchSize": 5, "transforms": {"image": [{"op": "centerCrop", "size": 45}]}}},
    )
    for workers in (0, 2):
        assert_same(module, tolerance={"image": 0.5 * 2 / 255}, num_workers=workers)
    assert_same(module, "val")
    assert_same(module, "test", {"image": 0.5 * 2 / 255})
    assert HOSTILE_NAME in module.CLASSES


def test_every_image_op_makes_the_same_draws(export):
    ops = [{"op": "resize", "size": 18, "maxSize": 20, "interpolation": "nearest"}, JITTER, SHIFT]
    ops += [{"op": "randomVerticalFlip", "p": 0.3}, {"op": "randomErasing", "value": [1, 2, 3]}, {"op": "grayscale"}]
    ops += [{"op": "cast", "dtype": "float16"}, {"op": "padOrTrim", "length": 18, "value": 2}]
    classes = {"cat": 1, "cat-2": 1, HOSTILE_NAME: 0}
    decode = {"jpeg": "exact", "grey16": "scale"}
    assert_same(export("photos", {"classes": classes}, decode=decode, transforms={"image": ops}))


@pytest.mark.parametrize(
    "sampler",
    [
        {"kind": "sequential", "shard": "exact"},
        {"kind": "shuffle", "shard": "pad"},
        {"kind": "weighted", "weights": "label", "numSamples": 31, "shard": "drop"},
        {"kind": "weighted", "weights": list(range(1, 24)), "replacement": False},
        {"kind": "classBalanced"},
        {"kind": "blockShuffle", "blockSize": 4, "window": 2},
    ],
    ids=lambda sampler: sampler["kind"],
)
def test_samplers_on_the_last_of_three_ranks(export, monkeypatch, sampler):
    monkeypatch.setenv("RANK", "2")
    monkeypatch.setenv("WORLD_SIZE", "3")
    exclude = {"exclude": ["train-images-idx3-ubyte.gz#4"]}
    assert_same(export("idx", exclude, sampler=sampler, batchSize=3, transforms={"image": [SHIFT, FLIP]}))


def test_tar_shards_with_a_mask_that_follows(export):
    settings = {"follow": {"mask.png": "png"}, "decode": {"indices": ["mask.png"]}}
    settings["transforms"] = {"png": [CROP, {"op": "randomErasing"}, SHIFT, FLIP]}
    assert_same(export("shards", {"exclude": ["part-1.tar.gz#0"]}, **settings), tolerance={"png": 0.5})


@pytest.mark.parametrize("path", ["photos.tar", "photos/train/cat*/1*.png", "clips", "captioned", "sorted"])
def test_other_media_layouts(export, path):
    assert_same(export(path, **PADDED))


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_table_that_names_its_media(export, split):
    dataset = {
        "files": {"train": "in", "test": "rows.csv"},
        "media": {"photo": "in/{label}/{id}.png"},
        "multiLabel": {"tags": " "},
    }
    assert_same(export("named", {**dataset, "split": split}, **PADDED))


@pytest.mark.parametrize("path", ["npy", "arrays.npz", "arrays.safetensors"])
def test_arrays(export, path):
    ops = [SHIFT, FLIP, {"op": "normalize", "mean": 3, "std": 7}]
    assert_same(export(path, transforms={"x": ops}, dropLast=True))


def test_idx_images_with_no_geometry_in_spawned_workers(export, monkeypatch):
    module = export("idx", transforms={"image": [UNIT]})
    monkeypatch.syspath_prepend(Path(module.__file__).parent)
    monkeypatch.setitem(sys.modules, "loader", module)
    monkeypatch.setattr(module, "make_loader", functools.partial(spawning, module.make_loader))
    assert_same(module, tolerance={"image": 1e-6}, num_workers=1)


def test_a_spreadsheet_with_labels_fills_and_features(export):
    dataset = {"types": {"kind": "label"}, "fill": {"count": -1}, "features": {"x": ["mass", "ok", "kind"]}}
    assert_same(export("sheet.csv", dataset))


def test_tokenized_lines_in_buckets(export):
    module = export(
        "lines.jsonl.gz",
        {"types": {"label": "label"}},
        transforms={"text": [{"op": "tokenize", "path": "tokenizer.json", "maxLength": 14}]},
        sampler={"kind": "bucketed", "field": "text", "poolBatches": 2},
        **PADDED,
    )
    assert_same(module)


@pytest.mark.parametrize("path", ["table.parquet", "table.arrow"])
def test_hugging_face_tables(export, path):
    module = export(path, {"exclude": [f"{path}#2"]}, sampler={"kind": "blockShuffle", "window": 2}, **PADDED)
    assert_same(module)


@pytest.mark.parametrize(
    ("path", "dataset"), [("hive", {"fields": ["year"]}), ("keras.npz", {"exclude": ["keras.npz/train#1"]})]
)
def test_columns_and_keys_that_come_from_names(export, path, dataset):
    assert_same(export(path, dataset))


def test_maps_and_nested_times(export):
    assert_same(export("nested.arrow"))


def test_converts_and_skips_cells_as_the_engine_does(export):
    types = {"level": "uint8", "levels": "int8", "rate": "label", "size": "text"}
    casts = {"whole": [{"op": "cast", "dtype": "int64"}], "count": [{"op": "cast", "dtype": "float16"}, UNIT]}
    settings = {"transforms": casts, "onError": "skip", "batchSize": 6, **PADDED}
    module = export("awkward.jsonl", {"types": types, "encoding": "shift_jis"}, **settings)
    assert_same(module)
    assert sorted(next(iter(module.make_loader()))["__index__"].tolist()) == [0, 1]


def test_names_the_columns_that_pyarrow_reads_otherwise(export):
    assert_same(export("spark.parquet", {"fields": ["moment"]}))
    with pytest.raises(ExportError, match="several columns with one name"):
        export("repeated.parquet")


@pytest.mark.parametrize(("path", "message"), [("mixed", "differ in dtype"), ("scans", "Float, signed and Lab")])
def test_refuses_what_torch_and_pillow_would_change(export, path, message):
    with pytest.raises(ValueError, match=message):
        list(export(path, batchSize=17).make_loader())


def test_parquet_too_large_to_load(export):
    module = export("table.parquet", **PADDED)
    from batchscope.pytorch.arrow_tables import read_large_parquet

    module.SPLITS["train"].open.keywords["files"]["table.parquet"] = read_large_parquet
    assert_same(module)


def test_skips_within_a_budget_and_names_the_sample(export):
    module = export("broken", onError="skip", maxSkipped=1, batchSize=2, **PADDED)
    assert_same(module)
    module.SPLITS["train"].max_skipped = 0
    with pytest.raises(RuntimeError, match=r"unreadable.*a/2\.png"):
        list(module.make_loader())


def test_runs_by_itself_on_the_split_and_batches_asked_for(export, monkeypatch, capsys):
    script = export("keras.npz", splits={"test": {"batchSize": 7}}).__file__
    monkeypatch.setattr(sys, "argv", [script, "test", "--batches", "1"])
    runpy.run_path(script, run_name="__main__")
    assert capsys.readouterr().out == "0 {'x': (7, 12, 14), 'y': (7,), '__index__': (7,)}\n"


def test_leaves_the_global_generator_alone_and_applies_batch_transform(export):
    module = export("idx", transforms={"image": [SHIFT]})
    before = torch.get_rng_state()
    for workers in (0, 1):
        loader = module.make_loader(num_workers=workers, batch_transform=lambda batch: batch["__index__"].tolist())
        first, second = list(loader), list(loader)
        loader.sampler.set_epoch(0)
        assert list(loader) == first != second
    assert torch.equal(torch.get_rng_state(), before)


def test_finds_a_dataset_that_was_moved_or_renamed(export, data, tmp_path, monkeypatch):
    module = export("arrays.npz")
    monkeypatch.setenv("BATCHSCOPE_DATASET", str(tmp_path / "nowhere"))
    with pytest.raises(FileNotFoundError, match="nowhere"):
        module.make_loader()
    for name in ("renamed.npz", "arrays.npz"):
        assert len(module.make_loader(root=shutil.copy(data / "arrays.npz", tmp_path / name))) == 6
    assert len(module.make_loader(root=tmp_path)) == 6
