"""The exported Python package as its users import it, and the plain export when its data or its machine changes."""

import errno
import importlib
import json
import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from batchscope import Loader
from exporting import export_config
from ruff.__main__ import find_ruff_bin

ROWS = {"path": "rows.csv"}


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Exports a config of the working folder, and imports it as a package."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(target, dataset, out=None, **settings):
        out = out or f"{target}_{tmp_path.name}"
        Path("loader.json").write_text(json.dumps({"version": 1, "dataset": dataset, "workers": 0, **settings}))
        export_config("loader.json", target, out)
        importlib.invalidate_caches()
        return importlib.import_module(f"{out}.loader")

    return run


def write_rows(*numbers):
    Path("rows.csv").write_text("".join(f"{cell}\n" for cell in ("x", *numbers)))


def values(loader):
    return [value for batch in loader for value in batch["x"].tolist()]


def python(script, **options):
    """Runs in a Python that has imported nothing yet."""
    result = subprocess.run([os.environ["BATCHSCOPE_PYTHON"], "-c", script], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_each_export_uses_its_own_package_beside_another_version(export, tmp_path):
    write_rows(1, 2, 3)
    export("python", ROWS, "a")
    export("python", ROWS, "b", batchSize=2)
    site = tmp_path / "site"
    (site / "batchscope").mkdir(parents=True)
    (site / "batchscope/__init__.py").write_text("")
    (site / "torch.py").write_text("raise ImportError")
    environment = {**os.environ, "PYTHONPATH": str(site)}
    both = "import batchscope, a.loader, b.loader; print(len(a.loader.make_loader()), len(b.loader.make_loader()))"
    assert python(both, env=environment) == "1 2\n"
    by_path = "import sys; sys.path.append('b'); from loader import make_loader; print(len(make_loader()))"
    assert python(by_path, env=environment) == "2\n"


@pytest.mark.parametrize("target", ["python", "pytorch"])
def test_the_script_passes_ruff_and_shows_the_sample_rate(export, target):
    Path("clips/a").mkdir(parents=True)
    with wave.open("clips/a/1.wav", "wb") as clip:
        clip.setparams((1, 2, 8000, 0, "NONE", ""))
        clip.writeframes(bytes(16))
    module = export(target, {"path": "clips", "labels": "folders"})
    ruff = [find_ruff_bin(), "check", "--no-cache", "--config", Path(__file__).parents[3] / "ruff.toml"]
    subprocess.run([*ruff, module.__file__], check=True)
    assert '"audio" is sampled at 8000 Hz' in Path(module.__file__).read_text()
    with module.make_loader() as loader, Loader("loader.json") as engine:
        assert (loader.dataset.sample_rates, loader.classes) == ({"audio": 8000}, ["a"])
        assert loader.state_dict() == engine.state_dict()


def test_plain_arrays_need_only_torch_and_numpy_and_nothing_of_posix(export):
    np.save("x.npy", np.arange(3))
    export("pytorch", {"path": "x.npy"}, "plain")
    script = """
import os, select, sys, torch.utils.data
for name in ("PIL", "torchvision", "tokenizers", "safetensors", "pyarrow", "fcntl", "resource"):
    sys.modules[name] = None
del os.fork, os.register_at_fork, select.poll
from plain.loader import make_loader
print(next(iter(make_loader()))["x"].tolist())"""
    assert python(script, env={"PATH": ""}) == "[0, 1, 2]\n"


def test_plain_stops_when_excluded_rows_may_have_moved(export):
    write_rows(1, 2, 3)
    module = export("pytorch", {"path": "rows.csv", "exclude": ["rows.csv#1"]})
    assert values(module.make_loader()) == [1, 3]
    write_rows(2, 1, 3)
    with pytest.raises(RuntimeError, match=r"rows\.csv has changed"):
        module.make_loader()
    exported = Path(module.__file__).with_name("loader.json")
    assert values(Loader(exported)) == [1, 3]
    assert values(export("pytorch", json.loads(exported.read_text())["dataset"] | ROWS, "again").make_loader()) == [
        1,
        3,
    ]


def test_plain_takes_new_rows_unless_the_sampler_lists_the_old(export):
    write_rows(1, 2)
    plain = export("pytorch", ROWS)
    weighted = export("pytorch", ROWS, "weighted", sampler={"kind": "weighted", "weights": [1, 0]})
    write_rows(1)
    with pytest.warns(UserWarning, match="had 2"):
        assert values(plain.make_loader()) == [1]
    with pytest.raises(RuntimeError, match="weights"):
        weighted.make_loader()


def test_plain_refuses_a_state_from_before_the_data_changed(export):
    Path("data").mkdir()
    labels = np.zeros(100_000, np.int64)
    np.lib.format.open_memmap("data/x.npy", "w+", np.uint8, (len(labels), 700)).flush()  # Too large to sum whole.
    np.save("data/y.npy", labels)
    module = export("pytorch", {"path": "data"})
    state = module.make_loader().state_dict()
    with Loader("loader.json") as engine:
        assert engine.state_dict() == state
    labels[50_001] = 1
    np.save("data/y.npy", labels)
    with pytest.raises(RuntimeError, match="Cannot resume"):
        module.make_loader().load_state_dict(state)
    module.make_loader().load_state_dict(module.make_loader().state_dict())


@pytest.mark.filterwarnings("ignore:Skipped")
def test_plain_skips_a_damaged_sample_and_never_a_fault_of_the_machine(export):
    write_rows(1, 2, 3)
    module = export("pytorch", ROWS, onError="skip")

    def failing(error):
        loader = module.make_loader()
        read = loader.dataset.data.read

        def read_or_fail(index, field):
            if index == 1:
                raise error
            return read(index, field)

        loader.dataset.data.read = read_or_fail
        return loader

    for error in (OSError("image file is truncated"), OSError(errno.ENOENT, "gone")):
        loader = failing(error)
        assert values(loader) == [1, 3]
        assert [(sample["index"], sample["key"]) for sample in loader.skipped] == [(1, "rows.csv#1")]
    for error in (MemoryError(), *(OSError(code, "") for code in (errno.EMFILE, errno.EIO, errno.ESTALE))):
        with pytest.raises(type(error)):
            list(failing(error))
