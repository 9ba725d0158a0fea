"""The DataLoader of a plain PyTorch export, in a form that trainers leave as it is."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import torch
from torch.utils.data import BatchSampler, DataLoader, DistributedSampler

from .._base import BaseLoader, Batch, Step, only_through_the_loader
from .._errors import BatchscopeError
from .._sampler import EpochSampler, Share, State
from .drawn import Drawn
from .faults import SampleError
from .samples import Samples
from .schedule import Position, Schedule

Draw = tuple[int, ...]

#: Iterators that came with a fork. Letting go of one would end the parent's workers.
_inherited: list[object] = []


class ScheduleSampler(EpochSampler, DistributedSampler[Draw]):  # type: ignore[override]
    """Lightning would shard any sampler again that is not a DistributedSampler."""

    def __init__(
        self,
        schedule: Schedule,
        find_digests: Callable[[], Mapping[str, str]],
        rank: int | None,
        world_size: int | None,
    ) -> None:
        super().__init__(schedule.draws or len(schedule.samples.kept), schedule.shard, rank, world_size)
        self._schedule, self._find_digests = schedule, find_digests
        #: What the loader's next DataLoader iteration takes.
        self.planned: Iterator[list[Draw]] | None = None

    @property
    def schedule(self) -> Schedule:
        ranks = self.ranks
        return replace(self._schedule, rank=ranks.rank, world_size=ranks.world_size, even_batches=self.even_batches)

    @functools.cached_property
    def digests(self) -> Mapping[str, str]:
        return self._find_digests()

    def __iter__(self) -> Iterator[Any]:
        """This rank's draws in the current epoch, each an index and a seed."""
        return (draw for batch in self.schedule.batches(Position(self.epoch)) for draw in batch)

    def share(self) -> Share:
        schedule = self.schedule
        return Share(schedule.batch_count(), schedule.sample_count())

    def batches_left(self, state: State) -> int:
        position = self.schedule.adopt(self._position(state))
        return self.schedule.batch_count(position.rest) - position.batch

    def plan(self, start: State) -> Iterator[State]:
        """Plans the rest of an epoch, and gives the state after each of its batches."""
        schedule = self.schedule
        position = schedule.adopt(self._position(start))
        self.planned = schedule.batches(position)
        counts = range(position.batch + 1, schedule.batch_count(position.rest) + 1)
        return (schedule.state(replace(position, batch=count), self.digests) for count in counts)

    def _first_state(self) -> State:
        return self._schedule.state(Position(), self.digests)

    def _checked(self, state: Mapping[str, Any]) -> State:
        position = self._position(state)
        return replace(self._schedule, world_size=position.world_size).state(position, self.digests)

    def _position(self, state: Mapping[str, Any]) -> Position:
        try:
            return self._schedule.position(state, self.digests)
        except ValueError as error:
            raise BatchscopeError(str(error), "STATE_MISMATCH") from None


class PlannedBatches(BatchSampler):
    """It runs in the main process, so persistent workers follow the epoch."""

    sampler: ScheduleSampler

    def __iter__(self) -> Iterator[Any]:
        planned, self.sampler.planned = self.sampler.planned, None
        if planned is None:
            raise only_through_the_loader()
        yield from planned

    def __len__(self) -> int:
        return self.sampler.share().batches


class Loader(BaseLoader, DataLoader[Any]):  # type: ignore[misc]
    dataset: Samples
    sampler: ScheduleSampler
    _workers_of: int | None = None

    def __init__(
        self,
        dataset: Samples,
        *,
        batch_sampler: PlannedBatches,
        max_skipped: int,
        batch_transform: Callable[[Batch], Any] | None,
        **options: Any,
    ) -> None:
        # To predict, Lightning builds a copy around the same sampler, and gives these at their neutral values.
        if not isinstance(getattr(batch_sampler, "sampler", None), ScheduleSampler):
            raise only_through_the_loader()
        DataLoader.__init__(self, dataset, batch_sampler=batch_sampler, **options)
        self.max_skipped, self.batch_transform, self.skipped = max_skipped, batch_transform, []
        # DataLoader forgets these three when it is given a batch sampler, and refuses to have them set.
        vars(self).update({name: getattr(batch_sampler, name) for name in ("sampler", "batch_size", "drop_last")})

    def close(self) -> None:
        """Ends the workers."""
        super().close()
        self._iterator = None

    def __getstate__(self) -> dict[str, Any]:
        """Workers stay with the process that started them, and torch cannot send a generator to a spawned one."""
        return vars(self) | {"_iterator": None, "generator": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, generator=torch.Generator())

    def _steps(self, start: State) -> Iterator[Step]:
        if self._workers_of != os.getpid():
            if self._iterator is not None:
                _inherited.append(self._iterator)
            self._iterator, self._workers_of = None, os.getpid()
        states, count = self.sampler.plan(start), 0
        for (batch, skipped), state in zip(DataLoader.__iter__(self), states, strict=True):
            if (count := count + len(skipped)) > self.max_skipped:
                raise BatchscopeError(
                    f"{count} samples were unreadable in this epoch. The last: {skipped[-1]['message']}\n"
                    "Fix or exclude them, or raise max_skipped.",
                    "SKIP_BUDGET",
                )
            yield Step(batch, [{"epoch": start["epoch"], **sample} for sample in skipped], state)


def collate_readable(
    samples: Drawn, collate: Callable[..., Batch], transform: Callable[[Batch, int], Batch] | None = None
) -> tuple[Batch, list[dict[str, Any]]]:
    errors = [sample for sample in samples if isinstance(sample, SampleError)]
    if len(errors) == len(samples):
        raise SampleError(f"No sample of this batch is readable. {errors[0]}", errors[0].details)
    batch = collate([sample for sample in samples if not isinstance(sample, SampleError)])
    if transform:
        batch = transform(batch, samples.seed)
    return batch, [{**error.details, "code": error.code, "message": str(error)} for error in errors]


def stack_samples(samples: list[dict[str, Any]]) -> dict[str, Any]:
    columns = {field: [sample[field] for sample in samples] for field in samples[0]}
    for field, values in columns.items():
        if len(dtypes := {getattr(value, "dtype", None) for value in values}) > 1:  # torch.stack would promote them.
            raise ValueError(f"The samples of {field!r} differ in dtype: {dtypes}. Add a cast, and export again.")
    return {field: torch.stack(values) if torch.is_tensor(values[0]) else values for field, values in columns.items()}
