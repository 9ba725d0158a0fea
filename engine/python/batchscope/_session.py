"""One split of one config, open in an engine of this process."""

import os
from typing import Any

from ._engine import PROTOCOL_VERSION, Engine
from ._errors import BatchscopeError
from ._ranks import Ranks, ranks_on_this_machine
from ._values import ValueReader, import_torch


class Session:
    """A copy that was pickled, or forked into a process group, starts an engine of its own."""

    def __init__(self, command: list[str], opening: dict[str, Any], tensors: str, pin_memory: bool) -> None:
        self._command, self._opening, self._tensors, self._pin_memory = command, opening, tensors, pin_memory
        self._engine: Engine | None = None
        self._ranks: tuple[Ranks, bool] | None = None
        self._closed = False
        self.opened = self._open()

    @property
    def engine(self) -> Engine:
        if self._closed:
            raise BatchscopeError("The loader is closed.\nMake a new one.", "CLOSED")
        if self._engine is None:
            self._open()
        assert self._engine is not None
        return self._engine

    def request(self, call: str, **arguments: Any) -> dict[str, Any]:
        if call != "next":
            self._leave_parent()
        return self.engine.request(call, **arguments)

    def read(self, reply: dict[str, Any]) -> Any:
        return self._values.read(reply["batch"], self.engine.ring.lease(reply["lease"]))

    def use_ranks(self, ranks: Ranks, even_batches: bool) -> dict[str, Any]:
        """Returns the sizes of that rank's share."""
        self._leave_parent()
        if self._ranks == (ranks, even_batches):
            return self._share
        self._share: dict[str, Any] = self.request(
            "setRanks", rank=ranks.rank, worldSize=ranks.world_size, evenBatches=even_batches, local=_local()
        )
        self._ranks = ranks, even_batches
        return self._share

    def close(self) -> None:
        self._closed = True
        if self._engine is not None:
            self._engine.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None, "_values": None, "_ranks": None}

    def _leave_parent(self) -> None:
        if self._engine is not None and self._engine.owner != os.getpid() and ranks_on_this_machine():
            self._engine = self._ranks = None

    def _open(self) -> dict[str, Any]:
        engine = Engine(self._command)
        try:
            # The engine starts while torch is imported.
            torch = None if self._tensors == "numpy" else import_torch(required=self._tensors == "torch")
            self._values = ValueReader(torch, self._pin_memory)
            opened = engine.request("open", version=PROTOCOL_VERSION, local=_local(), **self._opening)
        except BaseException:
            engine.close()
            raise
        self._engine, self._ranks = engine, None
        return opened


def _local() -> dict[str, int] | None:
    ranks = ranks_on_this_machine()
    return {"rank": ranks.rank, "worldSize": ranks.world_size} if ranks else None
