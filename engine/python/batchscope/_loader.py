import operator
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ._base import BaseLoader, Batch, Step, only_through_the_loader
from ._callers import calling_method
from ._locate import engine_command
from ._ranks import find_ranks
from ._sampler import EpochSampler, Share, State
from ._session import Session


class Samples:
    """The split's samples that are not excluded, each as epoch 0 would give it."""

    def __init__(self, session: Session, as_tuple: bool) -> None:
        self._session, self._as_tuple = session, as_tuple
        self.classes: list[str] = session.opened["classes"]
        #: In hertz, for each audio field.
        self.sample_rates: dict[str, int] = session.opened["sampleRates"]

    def __len__(self) -> int:
        samples: int = self._session.opened["keptSamples"]
        return samples

    def __getitem__(self, position: int) -> Any:
        reply = self._session.request("sample", position=range(len(self))[operator.index(position)])
        sample = {field: _first_row(rows) for field, rows in self._session.read(reply).items()}
        return _fields_of(sample) if self._as_tuple else sample


def _fields_of(batch: Batch) -> tuple[Any, ...]:
    return tuple(value for name, value in batch.items() if name != "__index__")


def _first_row(rows: Any) -> Any:
    return {name: _first_row(inner) for name, inner in rows.items()} if isinstance(rows, dict) else rows[0]


class _EngineSampler(EpochSampler):
    def __init__(self, session: Session, rank: int | None, world_size: int | None) -> None:
        super().__init__(session.opened["draws"], session.opened["shard"], rank, world_size)
        self._session = session

    def share(self) -> Share:
        sizes = self._session.use_ranks(self.ranks, self.even_batches)
        return Share(sizes["length"], sizes["samples"])

    def batches_left(self, state: State) -> int:
        self.share()
        left: int = self._session.request("loadState", state=state)["batchesLeft"]
        return left

    def _first_state(self) -> State:
        return dict(self._session.opened["state"])

    def _checked(self, state: Mapping[str, Any]) -> State:
        return dict(self._session.request("loadState", state=dict(state))["state"])


class Loader(BaseLoader):
    """Iterates over the batches of a config, which the engine builds in a child process.

    Args:
        config: The path of a loader.json, or its content with paths relative to the working folder.
        split: Defaults to the config's.
        root: Replaces the config's `dataset.path`.
        rank: Defaults to the process group's, or else the launcher's.
        world_size: Likewise. 1 gives this process every sample.
        tensors: "auto" gives torch tensors where torch is installed, and otherwise NumPy arrays.
        pin_memory: Copies tensors to page-locked memory, where there is a CUDA device.
        as_tuple: Gives the fields as a tuple, with no `__index__`, for a loop such as `for images, labels in loader`.
        batch_transform: Maps each batch before it is yielded, for MixUp and the like.
        exported_by: An install's folder and the program that ran it, tried when no other install is found.
    """

    dataset: Samples

    def __init__(
        self,
        config: str | os.PathLike[str] | Mapping[str, Any],
        split: str | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        tensors: Literal["auto", "torch", "numpy"] = "auto",
        pin_memory: bool = False,
        as_tuple: bool = False,
        batch_transform: Callable[[Any], Any] | None = None,
        exported_by: Sequence[str] | None = None,
    ) -> None:
        if tensors not in ("auto", "torch", "numpy"):
            raise ValueError(f'tensors cannot be {tensors!r}. Use "auto", "torch" or "numpy".')
        if rank is not None and world_size is not None:
            find_ranks(rank, world_size)
        near = Path.cwd() if isinstance(config, Mapping) else Path(config).absolute().parent
        given = dict(config) if isinstance(config, Mapping) else config
        self._session = Session(
            engine_command(near, exported_by), {"config": given, "split": split, "root": root}, tensors, pin_memory
        )
        opened = self._session.opened
        self.dataset, self.sampler = Samples(self._session, as_tuple), _EngineSampler(self._session, rank, world_size)
        self._as_tuple = as_tuple
        self.batch_size, self.drop_last = opened["state"]["batchSize"], opened["dropLast"]
        self.batch_transform, self.skipped = batch_transform, []
        for warning in opened["warnings"]:
            warnings.warn(warning, stacklevel=2)

    @property
    def pid(self) -> int:
        """The engine's process id."""
        return self._session.engine.pid

    def close(self) -> None:
        """Ends the engine. Batches that were already yielded stay valid."""
        super().close()
        self._session.close()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`accelerator.prepare` passes over anything but a DataLoader. Other trainers would try to rebuild one."""
        return sys.modules["torch.utils.data"].DataLoader if calling_method("accelerate.prepare") else type(self)

    @property
    def batch_sampler(self) -> None:
        """Trainers look for one on anything that has a sampler."""
        if calling_method("accelerate.skip_first_batches"):
            raise only_through_the_loader()

    def _steps(self, start: State) -> Iterator[Step]:
        self.sampler.share()
        reply = self._session.request("next", restart=True, start=start)
        while "lease" in reply:
            yield Step(self._read(reply), reply["skipped"], reply["state"])
            reply = self._session.request("next", restart=False)

    def _read(self, reply: dict[str, Any]) -> Any:
        batch = self._session.read(reply)
        return _fields_of(batch) if self._as_tuple else batch
