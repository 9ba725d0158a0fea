import operator
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ._engine import PROTOCOL_VERSION, Engine
from ._errors import BatchscopeError
from ._locate import engine_command
from ._values import ValueReader, import_torch

Batch = dict[str, Any]


def _given_or_variable(given: int | None, variable: str, default: int) -> int:
    if given is not None:
        return operator.index(given)
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal():
        raise BatchscopeError(f"{variable} is {text!r}.\nSet it to a whole number, or unset it.", "USAGE")
    return int(text)


def _warn_if_unsharded() -> None:
    """A process group that was started by hand, as with `mp.spawn`, sets no variables."""
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not distributed.is_available() or not distributed.is_initialized():
        return
    if distributed.get_world_size() > 1 and "WORLD_SIZE" not in os.environ:
        warnings.warn(
            "RANK and WORLD_SIZE are not set, so every process gets the same batches. "
            "Set them, or give rank and world_size.",
            stacklevel=3,
        )


class Loader:
    """Iterates over the batches of a config, which the engine builds in a child process.

    Args:
        config: The path of a loader.json, or its content with paths relative to the working folder.
        split: Defaults to the config's.
        root: Replaces the config's `dataset.path`.
        rank: Defaults to the variable RANK, or 0.
        world_size: Defaults to the variable WORLD_SIZE, or 1.
        tensors: "auto" gives torch tensors where torch is installed, and otherwise NumPy arrays.
        pin_memory: Copies tensors to page-locked memory, where there is a CUDA device.
        batch_transform: Maps each batch before it is yielded, for MixUp and the like.
        exported_by: An install's folder and the program that ran it, tried when no other install is found.
    """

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
        batch_transform: Callable[[Batch], Any] | None = None,
        exported_by: Sequence[str] | None = None,
    ) -> None:
        if tensors not in ("auto", "torch", "numpy"):
            raise ValueError(f'tensors cannot be {tensors!r}. Use "auto", "torch" or "numpy".')
        if world_size is None:
            _warn_if_unsharded()
        near = Path.cwd() if isinstance(config, Mapping) else Path(config).absolute().parent
        self._batch_transform = batch_transform
        self._iteration: object = None
        self._engine = Engine(engine_command(near, exported_by))
        try:
            # The engine starts while torch is imported.
            torch = None if tensors == "numpy" else import_torch(required=tensors == "torch")
            self._values = ValueReader(torch, pin_memory)
            opened = self._engine.request(
                "open",
                version=PROTOCOL_VERSION,
                config=dict(config) if isinstance(config, Mapping) else config,
                split=split,
                root=root,
                rank=_given_or_variable(rank, "RANK", 0),
                worldSize=_given_or_variable(world_size, "WORLD_SIZE", 1),
            )
        except BaseException:
            self.close()
            raise
        self._length: int = opened["length"]
        self._state: dict[str, Any] = opened["state"]
        #: The name of each label.
        self.classes: list[str] = opened["classes"]
        self.batch_size: int = opened["state"]["batchSize"]
        #: With `onError: "skip"`, the samples left out of the latest epoch: index, key, stage, code and message.
        self.skipped: list[dict[str, Any]] = []
        for warning in opened["warnings"]:
            warnings.warn(warning, stacklevel=2)

    @property
    def sampler(self) -> "Loader":
        """Lets `loader.sampler.set_epoch(n)` work, as it does on a DataLoader."""
        return self

    @property
    def pid(self) -> int:
        """The engine's process id."""
        return self._engine.pid

    def __len__(self) -> int:
        """The batches in an epoch, on this rank."""
        return self._length

    def __iter__(self) -> Iterator[Any]:
        """Runs the next epoch, or the one that `set_epoch` or `load_state_dict` chose."""
        self._iteration = iteration = object()
        self.skipped = []
        try:
            reply = self._request("next", restart=True)
            while "lease" in reply:
                yield self._consume(reply)
                if self._iteration is not iteration:
                    raise BatchscopeError(
                        "This iteration was ended by a newer one, or by load_state_dict.\n"
                        "Make a second loader to run two at once.",
                        "USAGE",
                    )
                reply = self._request("next", restart=False)
            self._state = reply["state"]
        finally:
            if self._iteration is iteration:
                self._iteration = None

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next iteration's epoch. A position loaded by `load_state_dict` survives in its own epoch."""
        self._state = self._request("setEpoch", epoch=operator.index(epoch))["state"]

    def state_dict(self) -> dict[str, Any]:
        """The place after the last batch that was yielded, as plain JSON values."""
        return dict(self._state)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration go on from `state`. State from another dataset, seed or order is refused."""
        self._iteration = None
        self._state = self._request("loadState", state=dict(state))["state"]

    def close(self) -> None:
        """Ends the engine. Batches that were already yielded stay valid."""
        self._engine.close()

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _request(self, call: str, **arguments: Any) -> dict[str, Any]:
        # Leaving a loop sends nothing, because the garbage collector may do that at any moment.
        return self._engine.request(call, iterating=self._iteration is not None, **arguments)

    def _consume(self, reply: dict[str, Any]) -> Any:
        batch = self._values.read(reply["batch"], self._engine.ring.lease(reply["lease"]))
        self.skipped += reply["skipped"]
        for sample in reply["skipped"]:
            warnings.warn(f"Skipped {sample['key']}: {sample['message']}", stacklevel=3)
        if self._batch_transform is not None:
            batch = self._batch_transform(batch)
        self._state = reply["state"]
        return batch
