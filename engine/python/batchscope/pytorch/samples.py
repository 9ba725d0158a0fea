from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import torch
from torch.utils.data import Dataset

from .._errors import BatchscopeError
from . import scenes
from .drawn import Drawn, Entries
from .faults import SampleError, is_sample_fault
from .ops import to_tensor
from .schedule import sample_seed

#: A step with `columns` is given those of the sample too, and one that `makes` its value is given none.
Steps = Sequence[Callable[..., Any]]


class Samples(Dataset[Any]):
    """The split's samples that are not excluded. `data` has `len()`, `key(index)` and `read(index, field)`."""

    classes: list[str]
    #: In hertz, for each audio field.
    sample_rates: dict[str, int]
    #: As in `export.Split`.
    boxes: Mapping[str, str] = {}
    left_out: Collection[str] = ()
    counted: str = ""

    def __init__(
        self, data: Any, fields: Mapping[str, Steps], exclude: Collection[str], seed: int, skips: bool
    ) -> None:
        self.data, self.fields, self.seed, self.skips = data, fields, seed, skips
        self.kept = [index for index in range(len(data)) if not exclude or data.key(index) not in exclude]

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def token_counts(self) -> list[int]:
        """The length of each sample's `counted` field. One that cannot be loaded fails when its batch comes."""
        counts = []
        for index in self.kept:
            try:
                value = self._field(index, self.counted, self.fields[self.counted])
            except SampleError:
                value = []
            counts.append(len(next(iter(value.values())) if isinstance(value, Entries) else value))
        return counts

    def __getitem__(self, draw: int | tuple[int, ...]) -> Any:
        """Takes a position, for the sample as epoch 0 gives it, or the sampler's index, seed and any row.

        With its own seed, a sample's random crop is the same in whichever worker it is made.
        """
        if not isinstance(draw, tuple):
            return self._load(self.kept[draw], sample_seed(self.seed, 0, self.kept[draw], 0))
        try:
            return self._load(*draw)
        except SampleError as error:
            if not self.skips:
                raise
            return error

    def __getitems__(self, draws: Sequence[int | tuple[int, ...]]) -> Drawn:
        samples = Drawn(self[draw] for draw in draws)
        if isinstance(draws[0], tuple):
            samples.seed = sample_seed(draws[0][1], 0, 0, 0)
        return samples

    def _load(self, index: int, seed: int, row: int | None = None) -> dict[str, Any]:
        with torch.random.fork_rng(devices=[]):  # Leaves the training script's generator as it was.
            torch.default_generator.manual_seed(seed)
            as_read = [partial(to_tensor, dtype=torch.float32)]
            scenes.begin({image: self._field(index, field, as_read) for image, field in self.boxes.items()})
            sample = {field: self._field(index, field, steps) for field, steps in self.fields.items()}
        entries: dict[str, Any] = {}
        for field, value in sample.items():
            if field not in self.left_out:
                entries |= value if isinstance(value, Entries) else {field: value}
        return entries | {"__index__": torch.tensor(index)} | ({} if row is None else {"__row__": row})

    def _field(self, index: int, field: str, steps: Steps) -> Any:
        stage = "read"
        try:
            value = None if steps and hasattr(steps[0], "makes") else self.data.read(index, field)
            for step in steps:
                stage = "decode" if isinstance(value, bytes) else "transform"
                if hasattr(step, "columns"):
                    value = step(value, {name: self.data.read(index, name) for name in step.columns})
                else:
                    value = step(value)
        except Exception as error:
            key = self.data.key(index)
            message = f"Cannot load {field!r} of sample {index} ({key}): {error}"
            details = {"index": index, "key": key, "stage": stage}
            if isinstance(error, BatchscopeError):
                raise BatchscopeError(message, error.code, details) from error
            if is_sample_fault(error):
                raise SampleError(message, details) from error
            raise
        return value
