"""Does for a loader what Accelerate does for the DataLoaders that it wraps, except to shard it."""

import importlib
from collections.abc import Iterator
from typing import Any, TypeVar

from ._callers import calling_method
from ._errors import BatchscopeError
from ._sampler import EpochSampler

Item = TypeVar("Item")


class Prepared:
    def __init__(self, accelerator: Any, on_device: bool) -> None:
        self.saves_state: bool = accelerator.use_stateful_dataloader
        self._device = accelerator.device if on_device else None
        self._non_blocking = accelerator.non_blocking
        self._gradient_state = accelerator.gradient_state
        # `accumulate` and `gather_for_metrics` read these two from the running loader.
        self.end_of_dataloader = False
        self.remainder = 0

    @classmethod
    def by_caller(cls, sampler: EpochSampler) -> "Prepared | None":
        if (caller := calling_method("accelerate.prepare_data_loader")) is None:
            return None
        if (accelerator := caller.get("self")) is None:
            raise BatchscopeError("This loader is sharded already.\nPrepare it with accelerator.prepare.", "USAGE")
        if accelerator.split_batches and accelerator.num_processes > 1:
            raise BatchscopeError(
                'The config\'s "batchSize" is for one rank.\nTurn split_batches off, and divide it by the ranks.',
                "USAGE",
            )
        parallelism = getattr(accelerator, "parallelism_config", None)
        if parallelism and parallelism.non_data_parallel_size > 1 and None in sampler.given_ranks:
            raise BatchscopeError(
                "Ranks that share a model need the same batches.\nGive the data-parallel rank and world_size.", "USAGE"
            )
        sampler.gathered = accelerator.even_batches
        placement = caller["device_placement"]
        return cls(accelerator, accelerator.device_placement if placement is None else placement)

    def watch(self, steps: Iterator[Item], remainder: int) -> Iterator[Item]:
        """Looks one step ahead, to mark the last. `remainder` is how much of its gathered batch is real."""
        self.end_of_dataloader, self.remainder = False, remainder
        self._gradient_state._add_dataloader(self)
        try:
            step = next(steps, None)
            while step is not None:
                following = next(steps, None)
                self.end_of_dataloader = following is None
                yield step
                step = following
        finally:
            self._gradient_state._remove_dataloader(self)

    def place(self, batch: Any) -> Any:
        if self._device is None:
            return batch
        return importlib.import_module("accelerate.utils").send_to_device(batch, self._device, self._non_blocking)
