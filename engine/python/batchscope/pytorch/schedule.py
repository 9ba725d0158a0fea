"""Which samples go into which batch, on which rank: the twin of the engine's `Schedule`, with the same states."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from .orders import Draw, Population

STATE_VERSION = 2


def sample_seed(*numbers: int) -> int:
    """Batchscope's 32-bit hash of seed, epoch, index and repeat."""
    value = 0
    for number in numbers:
        value = (value + number + 0x9E3779B9) & 0xFFFFFFFF
        value = (value ^ value >> 16) * 0x85EBCA6B & 0xFFFFFFFF
        value = (value ^ value >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
        value ^= value >> 16
    return value


@dataclass(frozen=True)
class Rest:
    """What was left of an epoch, after `start` draws, when another number of ranks took it up."""

    start: int
    first_world_size: int


@dataclass(frozen=True)
class Position:
    """Each of `world_size` ranks has consumed `batch` batches of the epoch, or of its `rest`."""

    epoch: int = 0
    batch: int = 0
    world_size: int = 1
    rest: Rest | None = None


@dataclass(frozen=True)
class Deal:
    """How turns in an epoch's order go to the ranks. Turns past its end take its first draws again."""

    turns: range
    world_size: int
    batch_size: int
    drop_last: bool
    in_runs: bool = False

    def sample_count(self, rank: int) -> int:
        return len(self.turns[rank :: self.world_size])

    def splits_last(self, rank: int) -> bool:
        """Whether the last sample is a batch of its own, because other ranks need a step for their extra one."""
        samples = self.sample_count(rank)
        is_short = 0 < samples < self.sample_count(0)
        return is_short and not self.drop_last and self.batch_size > 1 and samples % self.batch_size == 0

    def batch_count(self, rank: int) -> int:
        full, spare = divmod(self.sample_count(rank), self.batch_size)
        return full if self.drop_last else full + (spare > 0) + self.splits_last(rank)

    def turn_after(self, steps: int) -> int:
        """The first turn that is left after so many steps."""
        if self.splits_last(self.world_size - 1) and steps == self.batch_count(0) - 1:
            return self.turns.stop - self.world_size
        return min(self.turns.stop, self.turns.start + steps * self.batch_size * self.world_size)

    def own_turns(self, step: int, rank: int) -> range:
        turns = range(self.turn_after(step), self.turn_after(step + 1))
        if self.in_runs:
            run = len(turns) // self.world_size
            return turns[rank * run : (rank + 1) * run]
        return turns[(rank + self.turns.start - turns.start) % self.world_size :: self.world_size]


def turn_count(draws: int, shard: str, world_size: int) -> int:
    return draws + {"pad": -draws % world_size, "drop": -(draws % world_size), "exact": 0}[shard]


def refusal(problem: str) -> ValueError:
    fix = "Use the data and the config that it was saved with, or start an epoch afresh with set_epoch."
    return ValueError(f"Cannot resume from this state: {problem}.\n{fix}")


def read_position(state: Mapping[str, Any]) -> Position:
    version, rest = state.get("version"), state.get("rest")
    if isinstance(version, int) and version > STATE_VERSION:
        raise refusal(f"it has format version {version}, and this export reads version {STATE_VERSION}")

    def whole(source: Any, key: str, least: int = 0) -> int:
        value = source.get(key) if isinstance(source, Mapping) else None
        if version not in (1, STATE_VERSION) or not isinstance(value, int) or value < least:
            raise refusal("it is not a loader state")
        return value

    rest = None if rest is None else Rest(whole(rest, "start"), whole(rest, "firstWorldSize", 1))
    return Position(whole(state, "epoch"), whole(state, "batch"), whole(state, "worldSize", 1), rest)


@dataclass(frozen=True)
class Schedule:
    samples: Population
    order: Callable[[Draw, torch.Generator], torch.Tensor]
    draws: int | None
    shard: str
    seed: int
    batch_size: int
    drop_last: bool
    rank: int = 0
    world_size: int = 1
    even_batches: bool = False  # Deals each step in runs of one length, with the padding last, as Accelerate gathers.
    #: With packing: each row's samples. `samples` are then the rows.
    rows: Sequence[Sequence[int]] | None = None

    def sample_count(self) -> int:
        """This rank's samples in a whole epoch."""
        return self._deal(None, self.world_size).sample_count(self.rank)

    def batch_count(self, rest: Rest | None = None) -> int:
        """This rank's batches in a whole epoch, or in the rest of one."""
        return self._deal(rest, self.world_size).batch_count(self.rank)

    def adopt(self, position: Position) -> Position:
        """The same place in the epoch for these ranks, which share what ranks of another number left of it."""
        if position.world_size == self.world_size or position.batch == 0:
            return replace(position, world_size=self.world_size)
        deal = self._deal(position.rest, position.world_size)
        start = deal.turn_after(position.batch) if position.batch < deal.batch_count(0) else self._draw_count()
        first_world_size = position.rest.first_world_size if position.rest else position.world_size
        return Position(position.epoch, 0, self.world_size, Rest(start, first_world_size))

    def batches(self, position: Position) -> Iterator[list[tuple[int, ...]]]:
        """This rank's batches from `position` to the end of its epoch, as each sample's index, seed and any row."""
        position = self.adopt(position)
        epoch, rest, kept = position.epoch, position.rest, self.samples.kept
        deal = self._deal(rest, self.world_size)
        steps = range(position.batch, deal.batch_count(self.rank))
        if not steps:
            return
        step_size = self.batch_size * (rest.first_world_size if rest else self.world_size)
        draw = Draw(self.samples, self._draw_count(), step_size)
        order = self.order(draw, torch.Generator().manual_seed(self.seed + epoch)).tolist()
        repeats, counted = Counter[int](), 0
        for step in steps:
            batch: list[tuple[int, ...]] = []
            for row, turn in enumerate(deal.own_turns(step, self.rank)):
                repeats.update(order[earlier % len(order)] for earlier in range(counted, turn))
                counted, drawn = turn, order[turn % len(order)]
                for index in self.rows[drawn] if self.rows else [kept[drawn]]:
                    seed = sample_seed(self.seed, epoch, index, repeats[drawn])
                    batch.append((index, seed, row) if self.rows else (index, seed))
            yield batch

    def state(self, position: Position, digests: Mapping[str, str]) -> dict[str, Any]:
        """`digests` are the engine's, of the dataset, its contents and the order."""
        position = self.adopt(position) if position.batch == 0 else position
        place = {"epoch": position.epoch, "batch": position.batch, "worldSize": position.world_size}
        rest = position.rest and {
            "rest": {"start": position.rest.start, "firstWorldSize": position.rest.first_world_size}
        }
        settings = {"seed": self.seed, "batchSize": self.batch_size}
        return {"version": STATE_VERSION, **place, **(rest or {}), **settings, **digests}

    def position(self, state: Mapping[str, Any], digests: Mapping[str, str]) -> Position:
        position = read_position(state if isinstance(state, Mapping) else {})
        is_first_version = state["version"] == 1
        if state.get("dataset") != digests["dataset"]:
            raise refusal("it is from another dataset or split, or one with other exclusions")
        if not is_first_version and state.get("contents") != digests["contents"]:
            raise refusal("the dataset has changed since it was saved")
        for key, own in ("seed", self.seed), ("batchSize", self.batch_size):
            if state.get(key) != own:
                raise refusal(f"its {key} is {state.get(key)}, and this loader's is {own}")
        if state.get("order") != digests["order"]:
            raise refusal("it is from another sampler or dropLast setting")
        if state.get("rows") != digests.get("rows"):
            raise refusal("its samples were packed into other rows")
        # Version 1 split no last batch, so its steps had always used whole batches of turns.
        size, deal = position.world_size, self._deal(None, position.world_size)
        if is_first_version and deal.splits_last(size - 1) and position.batch == deal.batch_count(0) - 1:
            return replace(position, batch=0, rest=Rest(position.batch * self.batch_size * size, size))
        return position

    def _draw_count(self) -> int:
        return (self.draws or len(self.samples.kept)) if self.samples.kept else 0

    def _deal(self, rest: Rest | None, world_size: int) -> Deal:
        draws, sizes = self._draw_count(), (world_size, self.batch_size, self.drop_last)
        if rest is None:
            shard = "pad" if self.even_batches and self.shard == "exact" else self.shard
            return Deal(range(turn_count(draws, shard, world_size)), *sizes, self.even_batches)
        # The rest is never padded. With `drop_last` it is cut to whole steps, and otherwise ends where the epoch did.
        if self.drop_last:
            end = rest.start + turn_count(max(0, draws - rest.start), "drop", world_size)
        else:
            end = min(draws, turn_count(draws, self.shard, rest.first_world_size))
        return Deal(range(rest.start, max(rest.start, end)), *sizes)
