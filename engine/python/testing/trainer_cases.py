"""Both Python exports under real trainers, on two CPU ranks over loopback. Each launch serves several tests."""

import itertools
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from pathlib import Path
from unittest import mock

import launched
import launched_lightning as jobs
import numpy as np
import pytest
import torch
from accelerate import Accelerator
from exporting import export_config
from launched import TARGETS, indices, make_loader

pytestmark = pytest.mark.filterwarnings("ignore")
each_target = pytest.mark.parametrize("target", TARGETS)

TRAIN, TEST, BATCH = 23, 9, 2
TEST_SHARES = [[[0, 2], [4, 6], [8]], [[1, 3], [5], [7]]]


@pytest.fixture(scope="module", autouse=True)
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    rows = np.arange(3 * TRAIN, dtype=np.float32).reshape(-1, 3)
    np.savez(folder / "data.npz", x_train=rows, y_train=np.arange(TRAIN), x_test=rows[:TEST], y_test=np.arange(TEST))
    config = {"version": 1, "dataset": {"path": "data.npz"}, "sampler": {"kind": "shuffle"}, "batchSize": BATCH}
    (folder / "loader.json").write_text(json.dumps({**config, "workers": 0}))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(folder)
        for target in TARGETS:
            export_config("loader.json", target, f"{target}_export")
        yield


def share(epoch, rank=0, world_size=1):
    """One rank's batches, by DistributedSampler."""
    oracle = torch.utils.data.DistributedSampler(range(TRAIN), world_size, rank)
    oracle.set_epoch(epoch)
    return list(torch.utils.data.BatchSampler(oracle, BATCH, drop_last=False))


def logged(name, rank):
    return [json.loads(line) for line in Path(f"{name}-{rank}.log").read_text().splitlines()]


def steps(batches_of, epochs=(0, 1)):
    return [[epoch, batch] for epoch in epochs for batch in batches_of(epoch)]


def samples(logs, epoch):
    return [index for log in logs for at, batch in log if at == epoch for index in batch]


def run(*arguments):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=500)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def ddp():
    with make_loader("python") as loader:
        jobs.trainer(save_to="one", max_epochs=1).fit(jobs.Model("one"), loader)
    run(jobs.__file__)


@each_target
@pytest.mark.parametrize("made", ["early", "hooks"])
def test_lightning_ddp_shards_each_epoch_and_evaluates_each_sample_once(ddp, target, made):
    for rank in (0, 1):
        name, own = f"{made}-{target}", TEST_SHARES[rank]
        assert logged(f"{name}-train", rank) == steps(lambda epoch, rank=rank: share(epoch, rank, 2))
        assert logged(f"{name}-sanity", rank) == [[0, batch] for batch in own[:2]]
        assert logged(f"{name}-val0", rank) == [[epoch, batch] for epoch in (0, 1) for batch in own]
        assert logged(f"{name}-predict", rank) == [[0, batch] for batch in own]


@each_target
def test_lightning_resumes_within_an_epoch(ddp, target):
    for rank in (0, 1):
        assert logged(f"same-{target}-train", rank) == logged(f"early-{target}-train", rank)[8:]


@each_target
def test_lightning_resumes_on_more_ranks(ddp, target):
    logs = [logged(f"more-{target}-train", rank) for rank in (0, 1)]
    assert sorted(samples([logged("one-train", 0)[:7], *logs], 0)) == list(range(TRAIN))
    assert len(logs[0]) == len(logs[1]) and logs[1][-6:] == steps(lambda epoch: share(epoch, 1, 2), [1])
    assert {epoch for epoch, _ in logged(f"more-{target}-val0", 0)} == {0, 1}


@each_target
@pytest.mark.parametrize("step", [2, 6])
def test_lightning_resumes_on_fewer_ranks(ddp, target, step):
    name = f"fewer-{target}-{step}"
    jobs.trainer().fit(jobs.Model(name), jobs.Data(target), ckpt_path=f"two-{target}/step={step}.ckpt")
    before, after = [logged(f"early-{target}-train", rank)[:step] for rank in (0, 1)], logged(f"{name}-train", 0)
    padding = share(0)[0][:1] if step == 6 else []
    assert sorted(samples([*before, after], 0)) == sorted([*range(TRAIN), *padding])
    assert [each for each in after if each[0] == 1] == steps(share, [1])


def test_lightning_ddp_spawn_takes_loaders_that_were_already_used():
    train, test = ([make_loader(target, split) for target in TARGETS] for split in ("train", "test"))
    for loader in train:
        next(iter(loader))
    with mock.patch.dict(os.environ):
        jobs.trainer("ddp_spawn").fit(jobs.Model("spawned"), train, test)
    for rank in (0, 1):
        log = logged("spawned-train", rank)
        assert log[::2] == log[1::2] == steps(lambda epoch, rank=rank: share(epoch, rank, 2))
        assert logged("spawned-val0", rank) == logged("spawned-val1", rank)
        assert [batch for _, batch in logged("spawned-val0", rank)] == 2 * TEST_SHARES[rank]


@pytest.fixture(scope="module")
def torchrun():
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    run("-m", "torch.distributed.run", "--nproc-per-node", "2", *loopback, launched.__file__)


@each_target
def test_accelerate_under_torchrun_shards_once_and_gathers_each_sample_in_order(torchrun, target):
    for rank in (0, 1):
        [result] = logged(f"accelerate-{target}", rank)
        assert result["length"] == 6 and result["batches"] == share(0, rank, 2) + share(1, rank, 2)
        assert result["twice"] == (2 * np.array(result["batches"])).tolist()
        assert result["synced"] == 2 * [False, False, False, True, False, True]
        assert result["gathered"] == list(range(TEST))
        assert result["device"] == "meta" and "load_state_dict" in result["skipping"]


@each_target
@pytest.mark.parametrize(("split", "count"), [("train", TRAIN), ("test", TEST)])
def test_a_prepared_loader_has_its_padding_last_on_any_number_of_ranks(target, split, count):
    """It joins and cuts the ranks' batches as gather_for_metrics does."""
    accelerator = Accelerator(cpu=True)
    with accelerator.prepare(make_loader(target, split)) as loader:
        for world_size in (3, 4, 7, 13):
            shares = []
            for rank in range(world_size):
                with mock.patch.dict(os.environ, RANK=str(rank), WORLD_SIZE=str(world_size)):
                    loader.set_epoch(0)
                    shares.append([(indices(batch), accelerator.gradient_state.remainder) for batch in loader])
            *whole, last = [[index for batch, _ in step for index in batch] for step in zip(*shares, strict=True)]
            gathered = [index for step in (*whole, last[: shares[0][-1][1] or None]) for index in step]
            assert sorted(gathered) == list(range(count))
            assert len({len(own[-1][0]) for own in shares}) == 1


def state_after(target, split, batches):
    with make_loader(target, split) as loader:
        for _ in itertools.islice(loader, batches):
            pass
        return loader.state_dict()


@each_target
def test_a_prepared_loader_cuts_no_sample_from_the_rest_of_another_number_of_ranks(target):
    state, accelerator = state_after(target, "test", 2), Accelerator(cpu=True)
    with accelerator.prepare(make_loader(target, "test", rank=0, world_size=2)) as loader:
        loader.load_state_dict(state)
        assert [(indices(batch), accelerator.gradient_state.remainder) for batch in loader] == [([4, 6], 0), ([8], 0)]


@each_target
def test_a_process_group_refuses_a_rest_that_would_leave_a_rank_waiting(target):
    one_left, three_left = (state_after(target, "train", batches) for batches in (11, 10))
    torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    try:
        for rank in (0, 1):
            with make_loader(target, rank=rank, world_size=2) as loader:
                loader.load_state_dict(one_left)
                with pytest.raises(RuntimeError, match="equal steps for 2 ranks"):
                    next(iter(loader))
                loader.load_state_dict(three_left)
                assert [len(indices(batch)) for batch in loader] == [2 - rank]
    finally:
        torch.distributed.destroy_process_group()


def test_a_forked_rank_starts_workers_of_its_own():
    with make_loader("pytorch", num_workers=1) as loader:
        assert [indices(batch) for batch in loader] == share(0)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit([indices(batch) for batch in loader] != share(1))
        )
        child.start()
        child.join()
        assert child.exitcode == 0
        assert [indices(batch) for batch in loader] == share(1)


def test_mp_spawn_takes_ranks_from_a_process_group_that_began_after_the_loader():
    torch.multiprocessing.spawn(launched.in_process_group, ({target: make_loader(target) for target in TARGETS},), 2)
    for target in TARGETS:
        for rank in (0, 1):
            expected = {"sizes": [rank, 2, 6, 12, TRAIN], "batches": share(0, rank, 2)}
            assert logged(f"spawn-{target}", rank) == [expected, expected]
            assert logged(f"spawn-{target}-alone", rank) == [TEST]


@each_target
def test_takes_ranks_from_each_launcher_and_refuses_to_guess(target):
    srun = "SLURM_JOB_ID=5 SLURM_STEP_ID=0 SLURM_NTASKS=4 SLURM_PROCID=2"
    known = {
        "RANK=1 WORLD_SIZE=3": (1, 3),
        "WORLD_SIZE=2 LOCAL_RANK=1 NODE_RANK=0": (1, 2),
        "WORLD_SIZE=4 LOCAL_RANK=1 NODE_RANK=1 LOCAL_WORLD_SIZE=2": (3, 4),
        "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3": (2, 3),
        "PMI_RANK=1 PMI_SIZE=2": (1, 2),
        srun: (2, 4),
        f"{srun} RANK=5 WORLD_SIZE=8": (5, 8),
        "SLURM_JOB_ID=5 SLURM_NTASKS=4 SLURM_PROCID=0": (0, 1),
        "LOCAL_RANK=-1": (0, 1),
    }
    unknown = ["WORLD_SIZE=2", "WORLD_SIZE=4 LOCAL_RANK=1 NODE_RANK=1", "RANK=1", "RANK=2 WORLD_SIZE=2", "RANK=x"]
    for variables in [*known, *unknown]:
        with (
            mock.patch.dict(os.environ, (pair.split("=") for pair in variables.split())),
            make_loader(target) as loader,
        ):
            if variables in known:
                assert [indices(batch) for batch in loader] == share(0, *known[variables]), variables
            else:
                with pytest.raises(RuntimeError, match=r"(?i)rank"):
                    next(iter(loader))


@pytest.mark.parametrize(("first", "second"), [TARGETS, TARGETS[::-1]])
def test_a_state_resumes_in_the_other_export_on_other_ranks(first, second):
    with make_loader(first, rank=1, world_size=2) as loader:
        loader.set_epoch(3)
        next(iter(loader))
        state = json.loads(json.dumps(loader.state_dict()))
    seen = share(3, 0, 2)[0] + share(3, 1, 2)[0]
    for rank in range(3):
        with make_loader(second, rank=rank, world_size=3) as loader:
            loader.load_state_dict(state)
            loader.set_epoch(3)
            seen += [index for batch in loader for index in indices(batch)]
            assert [indices(batch) for batch in loader] == share(4, rank, 3)
    assert sorted(seen) == list(range(TRAIN))


def test_both_exports_have_the_same_members_with_the_same_meanings():
    def error_code(function, argument):
        with pytest.raises(RuntimeError) as raised:
            function(argument)
        return raised.value.code

    def observe(target):
        with make_loader(target) as loader:
            seen = [loader.classes, loader.batch_size, loader.drop_last, loader.skipped, loader.state_dict()]
            seen.append({field: value.tolist() for field, value in loader.dataset[-1].items()})
            older = iter(loader)
            seen += [indices(next(older)), loader.state_dict(), indices(next(iter(loader))), loader.state_dict()]
            seen.append([indices(batch) for batch in pickle.loads(pickle.dumps(loader))])
            seen += [error_code(next, older), error_code(loader.load_state_dict, {**loader.state_dict(), "seed": 1})]
        return [*seen, error_code(list, loader)]

    python, pytorch = map(observe, TARGETS)
    assert python == pytorch
    assert python[-4:] == [share(2), "USAGE", "STATE_MISMATCH", "CLOSED"]
