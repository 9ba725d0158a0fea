import io
import json
import os
import re
import runpy
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
from exporting import export_config

EXAMPLE = Path(__file__).parents[4] / "examples/speech"
IN_NODE = """
import { makeLoader } from './node/loader.mjs'
for await (const batch of await makeLoader()) console.log(JSON.stringify(batch[process.argv[1]].toArray()))
"""
IN_PYTHON = """
import json, sys, python.loader, pytorch.loader
for export in (python, pytorch):
    with export.loader.make_loader() as loader:
        print(json.dumps([next(iter(loader))[sys.argv[1]].flatten().tolist(), loader.dataset.sample_rates]))
"""


def encoded(hertz, rate, kind):
    times = np.arange(rate) / rate
    sound = 0.3 * np.sin(2 * np.pi * hertz * times) + np.random.default_rng(hertz).normal(0, 0.05, rate)
    soundfile.write(file := io.BytesIO(), sound, rate, format=kind)
    return file.getvalue()


def write_shard(folder):
    with tarfile.open(folder / "data.tar", "w") as shard:
        for name, data in {"0.flac": encoded(300, 8000, "FLAC"), "1.flac": encoded(900, 22050, "FLAC")}.items():
            for member, content in ((name, data), (name.replace("flac", "txt"), b"yes")):
                (info := tarfile.TarInfo(member)).size = len(content)
                shard.addfile(info, io.BytesIO(content))
    return "data.tar", "flac"


def write_column(folder):
    cells = [{"bytes": encoded(300, rate, kind), "path": None} for rate, kind in ((16000, "FLAC"), (22050, "OGG"))]
    features = json.dumps({"info": {"features": {"audio": {"_type": "Audio", "sampling_rate": 48000}}}})
    pq.write_table(pa.table({"audio": cells}, metadata={"huggingface": features}), folder / "data.parquet")
    return "data.parquet", "audio"


@pytest.mark.parametrize("write", [write_shard, write_column])
def test_all_three_exports_give_the_same_spectrograms(tmp_path, write):
    data, field = write(tmp_path)
    config = json.loads((EXAMPLE / "loader.json").read_text())
    config |= {"dataset": {"path": data}, "transforms": {field: config["transforms"]["audio"]}, "workers": 0}
    (tmp_path / "loader.json").write_text(json.dumps(config))
    for target in ("node", "python", "pytorch"):
        export_config(tmp_path / "loader.json", target, tmp_path / target)

    def printed(*command):
        done = subprocess.run([*command, field], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    [node] = printed(os.environ["BATCHSCOPE_NODE"], "--input-type=module", "-e", IN_NODE)
    (engine, engine_rates), (plain, plain_rates) = printed(sys.executable, "-c", IN_PYTHON)
    assert len(node) == 2 * 40 * 91
    assert engine == node
    np.testing.assert_allclose(plain, node, atol=0.01 / 20)
    assert engine_rates == plain_rates == {field: 16000}


def test_the_example_learns(tmp_path, capsys):
    for word, hertz, kind in (("low", 300, "FLAC"), ("high", 2000, "MP3")):
        (tmp_path / word).mkdir()
        (tmp_path / word / f"0.{kind}").write_bytes(encoded(hertz, 16000, kind))
    runpy.run_path(str(EXAMPLE / "keywords.py"))["main"]([str(tmp_path), "--steps", "12"])
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", capsys.readouterr().out)]
    assert len(losses) == 12
    assert losses[-1] < losses[0] / 2
