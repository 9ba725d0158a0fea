"""Usage: against_dump.py DUMPS. Run in an export's folder, it prints how each batch differs from the dumped one."""

import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, ".")

from loader import make_loader

loader = make_loader()
report = []
for epoch in (0, 1):
    loader.sampler.set_epoch(epoch)
    for batch, file in zip(loader, sorted(Path(sys.argv[1], str(epoch)).glob("*.npz")), strict=True):
        dumped = dict(np.load(file))
        assert {name: (value.numpy().dtype, value.shape) for name, value in batch.items()} == {
            name: (array.dtype, array.shape) for name, array in dumped.items()
        }
        same = sorted(name for name, array in dumped.items() if batch[name].numpy().tobytes() == array.tobytes())
        report.append({"same": same, "difference": float(np.abs(batch["image"].numpy() - dumped["image"]).mean())})
print(json.dumps(report))
