from ._callers import calling_method
from ._errors import BatchscopeError
from ._sampler import EpochSampler

_RESUMING = ("lightning._load_combined_loader_states", "pytorch_lightning._load_combined_loader_states")


def align_progress(sampler: EpochSampler) -> None:
    """When Lightning resumes on another number of ranks, corrects its count of the epoch's steps.

    It ends an epoch when that count reaches `len(loader)`, so the old count would lose samples or skip validation.
    """
    state = sampler.state_dict()
    caller = calling_method(*_RESUMING)
    if caller is None or state["worldSize"] == sampler.num_replicas or not (state["batch"] or "rest" in state):
        return
    progress, batches = caller["self"].epoch_loop.batch_progress, sampler.share().batches
    if progress.is_last_batch:
        done = batches
    elif caller["self"]._combined_loader.limits == [batches]:
        done = batches - sampler.batches_left(state)
    else:
        raise BatchscopeError(
            "Lightning cannot go on within an epoch on another number of ranks, "
            "with limit_train_batches or several training loaders.\n"
            f"Use {state['worldSize']} ranks, or a checkpoint from the end of an epoch.",
            "STATE_MISMATCH",
        )
    shift = done - progress.current.processed
    for stage in ("ready", "started", "processed", "completed"):
        setattr(progress.current, stage, getattr(progress.current, stage) + shift)
