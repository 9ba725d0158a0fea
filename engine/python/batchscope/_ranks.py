"""Which of a job's processes this one is. The rules for variables are those of the engine's `ranks.ts`."""

import operator
import os
import sys
from dataclasses import dataclass

from ._errors import BatchscopeError

# SLURM numbers a batch script and an interactive shell from here up, and srun's steps from 0.
_FIRST_SPECIAL_STEP = 0xFFFFFFF0
_FIX = "Start the process group first, set RANK and WORLD_SIZE, or give rank and world_size."


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    world_size: int = 1


def _variable(*names: str) -> int | None:
    """The first that is set."""
    for name in names:
        # Many scripts set LOCAL_RANK to -1 to say that they run alone.
        if (text := os.environ.get(name)) and text != "-1":
            if not text.isdecimal():
                raise BatchscopeError(f"{name} is {text!r}.\nSet it to a whole number, or unset it.", "USAGE")
            return int(text)
    return None


def process_group() -> Ranks | None:
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not distributed.is_available() or not distributed.is_initialized():
        return None
    return Ranks(distributed.get_rank(), distributed.get_world_size())


def _slurm_task() -> int | None:
    """SLURM also calls a batch script task 0, though it runs alone."""
    task, step = _variable("SLURM_PROCID"), _variable("SLURM_STEP_ID")
    alone = (task == 0 and bool(os.environ.get("SLURM_JOB_ID"))) if step is None else step >= _FIRST_SPECIAL_STEP
    return None if alone else task


def _lightning_rank() -> int | None:
    local_rank, node = _variable("LOCAL_RANK"), _variable("NODE_RANK", "GROUP_RANK")
    if local_rank is None or not node:
        return local_rank
    per_node = _variable("LOCAL_WORLD_SIZE")
    return None if per_node is None else node * per_node + local_rank


def _launched() -> tuple[int | None, int | None]:
    rank, size = _variable("RANK"), _variable("WORLD_SIZE")
    if rank is not None and size is not None:
        return rank, size
    for task, tasks in (
        (_variable("OMPI_COMM_WORLD_RANK"), _variable("OMPI_COMM_WORLD_SIZE")),
        (_variable("PMI_RANK"), _variable("PMI_SIZE")),
        (_slurm_task(), _variable("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")),
    ):
        if task is not None and tasks is not None and tasks > 1 and size in (None, tasks):
            return task, tasks
    return _lightning_rank() if rank is None else rank, size


def find_ranks(rank: int | None, world_size: int | None) -> Ranks:
    """What is not given comes from the process group, or else from the launcher's variables."""
    if rank is None and world_size == 1:
        return Ranks()
    if rank is None or world_size is None:
        group = process_group()
        found_rank, found_size = (group.rank, group.world_size) if group else _launched()
        rank = found_rank if rank is None else rank
        world_size = found_size if world_size is None else world_size
    if rank is None and world_size not in (None, 1):
        raise BatchscopeError(f"There are {world_size} ranks, and nothing says which this one is.\n{_FIX}", "USAGE")
    if rank and world_size is None:
        raise BatchscopeError(f"This is rank {rank}, and nothing says how many there are.\n{_FIX}", "USAGE")
    ranks = Ranks(operator.index(rank or 0), 1 if world_size is None else operator.index(world_size))
    if not 0 <= ranks.rank < ranks.world_size:
        raise BatchscopeError(
            f"Rank {ranks.rank} is outside a world size of {ranks.world_size}.\n"
            "Give both, with the rank below the world size.",
            "USAGE",
        )
    return ranks


def ranks_on_this_machine() -> Ranks | None:
    """For a process group, which may have begun after the engine did. Asking the other ranks could hang."""
    group = process_group()
    if group is None:
        return None
    count = _variable("LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS")
    if not count:
        one_machine = os.environ.get("MASTER_ADDR", "localhost") in ("localhost", "127.0.0.1", "::1")
        gpus = 0 if one_machine else sys.modules["torch"].cuda.device_count()
        # A launcher that shows each rank one GPU says nothing about the others.
        count = min(gpus, group.world_size) if gpus > 1 else group.world_size
    rank = _variable("LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")
    return Ranks((group.rank if rank is None else rank) % count, count)
