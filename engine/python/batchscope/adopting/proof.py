"""Compares the user's real objects with the real adopted loader, sample by sample, under the same seeds."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.utils.data import default_collate

from .._loader import Loader
from ..hosting.vigil import advanced
from ..pytorch.schedule import sample_seed
from .batching import Batching

_FIRST_BATCHES = 2
#: Beside the first batches, this many samples from all over the dataset.
_SPREAD = 256


class Differs(Exception):
    pass


class Proof:
    def __init__(self, theirs: Any, batching: Batching, fields: Sequence[str], tolerance: Mapping[str, Any]) -> None:
        self._theirs, self._batching, self._fields, self._tolerance = theirs, batching, fields, tolerance
        self.compared: set[int] = set()
        #: In 8-bit levels.
        self.largest_difference = 0.0

    def run(self, ours: Loader) -> None:
        if len(ours) != len(self._theirs):
            raise Differs(f"An epoch has {len(ours)} batches, and yours has {len(self._theirs)}.")
        self._compare_batches(ours)
        count = len(ours.dataset)
        for position in sorted({at * (count - 1) // (_SPREAD - 1) for at in range(_SPREAD)} - self.compared):
            sample = ours.dataset[position]
            batch = default_collate([{name: sample[name] for name in self._fields}])
            self._compare(batch, [(position, 0)])

    def _compare_batches(self, ours: Loader) -> None:
        batching, count = self._batching, len(ours.dataset)
        their_order = iter(self._theirs.batch_sampler)
        earlier: Counter[int] = Counter()
        turns = itertools.count(batching.rank, batching.world_size)
        for batch in itertools.islice(ours, _FIRST_BATCHES):
            positions = batch["__index__"].tolist()
            indices = [self._index(position) for position in positions]
            if batching.same_order and indices != (wanted := [int(index) for index in next(their_order)]):
                raise Differs(f"A batch holds samples {indices[:8]}, where yours holds {wanted[:8]}.")
            draws = []
            for position in positions:
                # A DistributedSampler pads by going round again.
                draws.append((position, next(turns) // count if batching.world_size > 1 else earlier[position]))
                earlier[position] += 1
            self._compare(batch, draws)

    def _index(self, position: int) -> int:
        return position if self._batching.chosen is None else self._batching.chosen[position]

    def _compare(self, batch: Mapping[str, torch.Tensor], draws: Sequence[tuple[int, int]]) -> None:
        samples = []
        for position, repeat in draws:
            torch.manual_seed(sample_seed(self._batching.settings.get("seed", 0), 0, position, repeat))
            samples.append(self._theirs.dataset[self._index(position)])
            advanced()
        for name, expected in zip(self._fields, self._theirs.collate_fn(samples), strict=True):
            for (position, _), ours, theirs in zip(draws, batch[name], expected, strict=True):
                if problem := self._difference(name, ours, theirs):
                    raise Differs(f'"{name}" of sample {self._index(position)} {problem}.')
        self.compared.update(position for position, _ in draws)

    def _difference(self, name: str, ours: torch.Tensor, theirs: torch.Tensor) -> str | None:
        if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
            return f"is {ours.dtype} {list(ours.shape)}, and yours is {theirs.dtype} {list(theirs.shape)}"
        if name != "image":
            return None if bool(((ours == theirs) | (ours.isnan() & theirs.isnan())).all()) else "has other values"
        gaps = (ours.double() - theirs.double()).abs()
        if ours.is_floating_point():
            rounding = 4 * torch.finfo(ours.dtype).eps * (1 + theirs.double().abs())
            gaps = (gaps - rounding).clamp(min=0)
        levels = gaps / torch.tensor(self._tolerance["level"]).reshape(-1, 1, 1)
        largest, mean = round(float(levels.max()), 2), round(float(levels.mean()), 2)
        self.largest_difference = max(self.largest_difference, largest)
        if largest <= self._tolerance["largest"] and mean <= self._tolerance["mean"]:
            return None
        return f"differs by up to {largest:g} levels of 255, and by {mean:g} on average"
