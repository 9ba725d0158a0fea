"""Answers `engine/adopt`: first what a loader is made of, and then whether a config gives the same batches faster."""

import os
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from torch.utils.data import DataLoader

from .._errors import BatchscopeError
from .._loader import Loader
from ..hosting.channel import PACKAGE, Report
from ..hosting.script import resolve
from ..hosting.vigil import vigil
from .batching import read_batching
from .datasets import locate, save_arrays, unwrap
from .proof import Differs, Proof
from .redraws import is_redrawn, witnesses
from .remarks import Remarks
from .timing import samples_per_second


def _installed_version() -> str | None:
    """Of the package that the script would import. A build leaves a record beside this copy, which does not count."""
    folders = [folder for folder in sys.path if Path(folder) != Path(PACKAGE).parent]
    return next((found.version for found in metadata.distributions(name="batchscope", path=folders)), None)


class Adoption:
    def __init__(self, file: str, name: str) -> None:
        self.remarks = Remarks()
        found = resolve(file, name)
        if not isinstance(found, DataLoader):
            self.remarks.notes.append(
                f'{name} is a Dataset, so batches hold one sample, in order. Set "batchSize" and "sampler".'
            )
        self.loader = found if isinstance(found, DataLoader) else DataLoader(found)
        self.variable = name if getattr(sys.modules["__main__"], name, None) is self.loader else "loader"
        self.batching = read_batching(self.loader, self.remarks)
        self.dataset, self.indices = unwrap(self.loader.dataset, self.batching.chosen, self.remarks)
        self.stored = locate(self.dataset, self.remarks)

    def describe(self, arrays_file: str) -> dict[str, Any]:
        stored, steps = self.stored, None
        if stored.gives_images:
            from .transforms import list_steps

            steps = list(list_steps(self.dataset.transform, self.remarks))
        if stored.arrays and not self.remarks.unsupported:
            save_arrays(stored, arrays_file)
        return vars(self.remarks) | {
            "dataset": stored.dataset,
            "folder": stored.folder,
            "listing": stored.listing,
            "indices": self.indices,
            "witnesses": None if self.remarks.unsupported else witnesses(stored, self.indices or ()),
            "steps": steps,
            "settings": self.batching.settings,
            "variable": self.variable,
            "numWorkers": self.loader.num_workers,
            "pinMemory": self.loader.pin_memory,
            "clientVersion": _installed_version(),
        }

    def test(self, request: Mapping[str, Any], report: Report) -> dict[str, Any]:
        config, rank, world_size = request["config"], self.batching.rank, self.batching.world_size
        if len(self.loader) == 0:
            raise BatchscopeError(
                "The loader gives no batches.\nLower its batch_size, or add samples.", "DATASET_EMPTY"
            )
        os.environ.update(request["environment"])
        proof = Proof(self.loader, self.batching, config["dataset"]["fields"], request["tolerance"])
        difference = rates = None
        report({"label": "Comparing samples", "done": 0})
        with Loader(config, rank=rank, world_size=world_size, pin_memory=self.loader.pin_memory) as ours:
            try:
                proof.run(ours)
            except Differs as found:
                difference = str(found)
            else:
                report({"label": "Timing both loaders", "done": 0})
                # Workers deliver in rounds, so a shorter turn would time only what they had made beforehand.
                least_batches = 2 * max(self.loader.num_workers, config["prefetch"])
                rates = samples_per_second([self.loader, ours], request["turnSeconds"], least_batches)
        return {
            "compared": len(proof.compared),
            "largestDifference": proof.largest_difference,
            "difference": difference,
            "rates": rates,
        }


_described: list[Adoption] = []


def answer(request: Mapping[str, Any], report: Report) -> Any:
    with vigil(report):
        if request["call"] == "test":
            return _described[0].test(request, report)
        adoption = Adoption(request["file"], request["name"])
        if request["call"] == "isRedrawn":
            return is_redrawn(adoption.stored, adoption.indices or (), request["witnesses"])
        _described[:] = [adoption]
        return adoption.describe(request["arraysFile"])
