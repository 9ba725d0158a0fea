"""The members that both kinds of loader have."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from ._accelerate import Prepared
from ._errors import BatchscopeError
from ._lightning import align_progress
from ._sampler import EpochSampler, State

Batch = dict[str, Any]
Self = TypeVar("Self", bound="BaseLoader")


class Step(NamedTuple):
    batch: Batch
    skipped: list[dict[str, Any]]
    #: The place after this batch.
    state: State


def only_through_the_loader() -> BatchscopeError:
    return BatchscopeError(
        "A Batchscope loader cannot be rebuilt from its parts, as skip_first_batches and overfit_batches do.\n"
        "Resume with load_state_dict, and set the order in the config.",
        "USAGE",
    )


class BaseLoader(ABC):
    dataset: Any
    sampler: EpochSampler
    batch_size: int
    batch_transform: Callable[[Batch], Any] | None
    #: With `onError: "skip"`, the samples left out of the latest epoch: index, key, stage, code and message.
    skipped: list[dict[str, Any]]
    _prepared: Prepared | None = None
    _closed = False

    @abstractmethod
    def _steps(self, start: State) -> Iterator[Step]:
        """The rest of an epoch."""

    @property
    def classes(self) -> list[str]:
        """The name of each label."""
        return list(self.dataset.classes)

    @property
    def rank(self) -> int:
        return self.sampler.rank

    @property
    def world_size(self) -> int:
        return self.sampler.num_replicas

    @property
    def total_batch_size(self) -> int:
        """Over all ranks, as Accelerate's loaders give it."""
        return self.batch_size * self.world_size

    def __len__(self) -> int:
        """The batches in an epoch, on this rank."""
        return self.sampler.share().batches

    def __iter__(self) -> Iterator[Any]:
        """Runs the next epoch, or the one that `set_epoch` or `load_state_dict` chose."""
        # Nothing happens before the first batch is asked for: Lightning calls iter() and only then set_epoch.
        self._check_open()
        iteration = object()
        self.skipped = []
        try:
            start = self.sampler.begin(iteration)
            steps = self._steps(start)
            for step in self._prepared.watch(steps, self._last_gather(start)) if self._prepared else steps:
                batch = self._deliver(step)
                self.sampler.reach(step.state)
                yield batch
                del batch, step  # Frees its room before the next is asked for, if the caller has let it go too.
                self._check_open()
                self.sampler.check_running(iteration)
            self.sampler.reach(None)
        finally:
            self.sampler.end(iteration)

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next iteration's epoch. A position loaded by `load_state_dict` survives in its own epoch."""
        self.sampler.set_epoch(epoch)

    def state_dict(self) -> State:
        """The place after the last batch that was yielded, as plain JSON values."""
        return self.sampler.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration go on from `state`. State from another dataset, seed or order is refused."""
        self.sampler.load_state_dict(state)
        align_progress(self.sampler)

    def close(self) -> None:
        """Batches that were already yielded stay valid."""
        self._closed = True

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _is_accelerate_prepared(self) -> bool:
        """`accelerator.prepare` asks this. Told no, it would build a DataLoader of its own, and shard it again."""
        self._prepared = Prepared.by_caller(self.sampler) or self._prepared
        return self._prepared is not None

    @_is_accelerate_prepared.setter
    def _is_accelerate_prepared(self, prepared: bool) -> None:
        if not prepared:
            self._prepared = None

    @property
    def use_stateful_dataloader(self) -> bool:
        """Whether `accelerator.save_state` saves this loader's place."""
        return self._prepared is not None and self._prepared.saves_state

    def _last_gather(self, start: State) -> int:
        """How many samples of the last step, over all ranks, are not padding. 0 if there is none to cut."""
        share, world_size = self.sampler.share(), self.world_size
        if not self.sampler.gathered or share.samples * world_size <= self.sampler.draws or self.sampler.is_rest(start):
            return 0
        return self.sampler.draws - (share.batches - 1) * world_size * self.batch_size

    def _deliver(self, step: Step) -> Any:
        self.skipped += step.skipped
        for sample in step.skipped:
            warnings.warn(f"Skipped {sample['key']}: {sample['message']}", stacklevel=3)
        batch = step.batch if self.batch_transform is None else self.batch_transform(step.batch)
        return self._prepared.place(batch) if self._prepared else batch

    def _check_open(self) -> None:
        if self._closed:
            raise BatchscopeError("The loader is closed.\nMake a new one.", "CLOSED")
