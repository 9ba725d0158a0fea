"""This rank's share of each epoch, and the place that it has reached. Both kinds of loader build on it."""

import contextlib
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._errors import BatchscopeError
from ._ranks import Ranks, find_ranks, process_group

State = dict[str, Any]


@dataclass(frozen=True)
class Share:
    """How much of an epoch one rank takes."""

    batches: int
    samples: int


class EpochSampler(ABC):
    """It looks for the rank at each use, because a loader is often made before its process group."""

    def __init__(self, draws: int, shard: str, rank: int | None, world_size: int | None) -> None:
        #: The samples in an epoch over all ranks, before any padding, and the config's `sampler.shard`.
        self.draws, self.shard = draws, shard
        self.given_ranks = rank, world_size
        #: Whether each step's batches will be joined in the order of their ranks, and any padding cut off the end.
        self.gathered = False
        self._start: State | None = None
        self._reached: State | None = None
        self._iteration: object = None

    @abstractmethod
    def share(self) -> Share: ...

    @abstractmethod
    def batches_left(self, state: State) -> int:
        """On this rank, in the epoch of `state`."""

    @abstractmethod
    def _first_state(self) -> State: ...

    @abstractmethod
    def _checked(self, state: Mapping[str, Any]) -> State:
        """`state` in today's format. It refuses one from another dataset, seed or order."""

    @property
    def ranks(self) -> Ranks:
        return find_ranks(*self.given_ranks)

    @property
    def rank(self) -> int:
        return self.ranks.rank

    @property
    def num_replicas(self) -> int:
        return self.ranks.world_size

    @property
    def even_batches(self) -> bool:
        """Whether to deal in runs. Dealing in turns will do if it gives equal batches with the padding last."""
        world_size = self.num_replicas
        scattered = self.shard == "pad" and -self.draws % world_size > 1
        return self.gathered and world_size > 1 and (self.shard == "exact" or scattered)

    @property
    def epoch(self) -> int:
        epoch: int = self.state_dict()["epoch"]
        return epoch

    def __len__(self) -> int:
        return self.share().samples

    def set_epoch(self, epoch: int) -> None:
        if (epoch := operator.index(epoch)) < 0:
            raise BatchscopeError(f"The epoch cannot be {epoch}.\nGive a whole number from 0.", "USAGE")
        if self._start is None or self._start["epoch"] != epoch:
            self._start = self._start_of(epoch)
        if self._iteration is None:
            self._reached = self._start

    def state_dict(self) -> State:
        return dict(self._reached or self._start_of(0))

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._reached = self._start = self._checked(state)
        self._iteration = None

    def begin(self, iteration: object) -> State:
        """Ends any other iteration, and says where this one starts."""
        start = self._start or self._start_of(0)
        self._check_equal_steps(start)
        self._iteration, self._reached = iteration, start
        self._start = self._start_of(start["epoch"] + 1)
        return start

    def is_rest(self, state: State) -> bool:
        """Whether `state` goes on in an epoch that another number of ranks began."""
        return "rest" in state or (state["batch"] > 0 and state["worldSize"] != self.num_replicas)

    def check_running(self, iteration: object) -> None:
        if self._iteration is not iteration:
            raise BatchscopeError(
                "This iteration was ended by a newer one, or by load_state_dict.\n"
                "Make a second loader to run two at once.",
                "USAGE",
            )

    def reach(self, state: State | None) -> None:
        """None is the end of the epoch."""
        self._reached = state or self._start

    def end(self, iteration: object) -> None:
        if self._iteration is iteration:
            self._iteration = None

    def _check_equal_steps(self, start: State) -> None:
        """A rest repeats no sample, so it cannot always give equal steps. Ranks that train together would then hang."""
        if self.shard == "exact" or not self.is_rest(start) or process_group() is None:
            return
        given, world_size, steps = self.given_ranks, self.num_replicas, set()
        try:
            for rank in (0, world_size - 1):
                self.given_ranks = rank, world_size
                steps.add(self.batches_left(start))
        finally:
            self.given_ranks = given
        if len(steps) > 1:
            raise BatchscopeError(
                f"What is left of epoch {start['epoch']} does not divide into equal steps for {world_size} ranks.\n"
                f"Resume with {start['worldSize']}, from another step, or at the next epoch with set_epoch.",
                "STATE_MISMATCH",
            )

    def _start_of(self, epoch: int) -> State:
        state = self._first_state() | {"epoch": epoch}
        with contextlib.suppress(BatchscopeError):  # The start of an epoch is the same place for any ranks.
            state["worldSize"] = self.num_replicas
        return state
