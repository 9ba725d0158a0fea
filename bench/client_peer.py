"""The Python client's side of the benchmark, which answers as pytorch_peer.py does. Its argument is a config."""

import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "engine/python"))

from batchscope import Loader


def load_epoch(loader: Loader) -> dict[str, object]:
    started, sizes, label_sums = time.perf_counter(), [], []
    for batch in loader:
        sizes.append(len(batch["label"]))
        label_sums.append(int(batch["label"].sum()))
    seconds, image = time.perf_counter() - started, batch["image"][0]
    form = f"{str(image.dtype).removeprefix('torch.')} {'x'.join(map(str, image.shape))}"
    return {"seconds": seconds, "samples": sum(sizes), "labelSum": sum(label_sums), "form": form}


if __name__ == "__main__":
    with Loader(json.loads(sys.argv[1]), tensors="torch") as client:
        for _request in sys.stdin:
            print(json.dumps(load_epoch(client)), flush=True)
