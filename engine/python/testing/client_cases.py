"""The client against the real engine. client.test.ts runs this file, and reports each test's result."""

import json
import os
import re
import signal
import struct
import subprocess
import time
import warnings

import numpy as np
import pytest
import torch
from batchscope import BatchscopeError, Loader
from batchscope._engine import Engine
from batchscope._values import ValueReader
from PIL import Image

# A process of its own, which `sys.executable` would not be.
PYTHON = os.environ["BATCHSCOPE_PYTHON"]
SAMPLES, BATCH, SIDE = 96, 4, 160
PIXELS = np.random.default_rng(0).integers(0, 256, (SAMPLES, SIDE, SIDE), dtype=np.uint8)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """IDX images, large enough that a batch is lent as a view of the ring."""
    folder = tmp_path_factory.mktemp("idx")
    (folder / "train-images-idx3-ubyte").write_bytes(struct.pack(">4I", 0x803, *PIXELS.shape) + PIXELS.tobytes())
    labels = bytes(index % 10 for index in range(SAMPLES))
    (folder / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, SAMPLES) + labels)
    return {"version": 1, "dataset": {"path": str(folder)}, "batchSize": BATCH, "sampler": {"kind": "shuffle"}}


@pytest.fixture(scope="module")
def shared_loader(config):
    with Loader(config) as loader:
        yield loader, loader.state_dict()


@pytest.fixture
def loader(shared_loader):
    loader, start = shared_loader
    loader.load_state_dict(start)
    return loader


def indices(batches):
    return [batch["__index__"].tolist() for batch in batches]


def intact(batch):
    return np.array_equal(np.asarray(batch["image"])[:, 0], PIXELS[np.asarray(batch["__index__"])])


def with_module(config, folder, source, field="image"):
    (folder / "op.mjs").write_text(source)
    return {**config, "workers": 1, "transforms": {field: [{"op": "module", "path": str(folder / "op.mjs")}]}}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state != "" and not state.startswith("Z")


def test_follows_distributed_sampler_from_epoch_to_epoch(loader):
    oracle = torch.utils.data.DistributedSampler(range(SAMPLES), num_replicas=1, rank=0)
    assert len(loader) == SAMPLES // BATCH
    for epoch in (0, 1, 7, 8):
        if epoch == 7:
            loader.sampler.set_epoch(np.int64(7))
        oracle.set_epoch(epoch)
        assert np.ravel(indices(loader)).tolist() == list(oracle)


def test_kept_batches_are_never_overwritten_and_the_ring_stays_small(config):
    with Loader(config) as loader:
        kept = [*loader, *loader, *loader]
        ring_bytes = os.fstat(loader._session.engine.ring.fd).st_size
    assert len(kept) == 3 * len(loader) and all(map(intact, kept))
    assert ring_bytes < PIXELS.nbytes


def test_a_kept_slice_holds_its_slot(loader):
    kept = [(batch["image"][1, 0, 3:5].numpy(), int(batch["__index__"][1])) for batch in loader]
    assert all(np.array_equal(rows, PIXELS[index, 3:5]) for rows, index in kept)


def test_batches_are_views_of_the_ring_that_may_be_changed_in_place(config):
    with Loader(config, tensors="numpy") as loader:
        for batch in loader:
            assert isinstance(batch["image"].base.base, memoryview) and intact(batch)
            batch["image"][:] = 0


def test_resumes_after_the_last_yielded_batch_with_other_workers(config, loader):
    whole = indices(loader) + indices(loader)
    loader.set_epoch(0)
    for number, _ in enumerate(loader):
        if number == 4:
            break
    state = json.loads(json.dumps(loader.state_dict()))
    assert indices(loader) == whole[len(loader) :]
    with Loader({**config, "workers": 0}) as resumed:
        resumed.load_state_dict(state)
        resumed.set_epoch(0)
        assert indices(resumed) + indices(resumed) == whole[5:]


def test_refuses_state_from_another_seed(loader):
    with pytest.raises(BatchscopeError) as raised:
        loader.load_state_dict({**loader.state_dict(), "seed": 9})
    assert raised.value.code == "STATE_MISMATCH"


def test_an_iteration_that_a_newer_one_ended_says_so(loader):
    older = iter(loader)
    next(older)
    assert intact(next(iter(loader)))
    with pytest.raises(BatchscopeError, match="newer one"):
        next(older)


def test_goes_on_after_ctrl_c_from_the_last_yielded_batch(config, tmp_path):
    """The first sample of the third batch interrupts Python, once Python has let it by making a file."""
    gate, sent = json.dumps(str(tmp_path / "gate")), json.dumps(str(tmp_path / "sent"))
    source = f"""
        import {{ existsSync, writeFileSync }} from 'node:fs'
        import {{ setTimeout }} from 'node:timers/promises'
        export default async (value, {{ index }}) => {{
          if (index !== {2 * BATCH} || existsSync({sent})) return value
          while (!existsSync({gate})) await setTimeout(5)
          process.kill({os.getpid()}, 'SIGINT')
          while (!existsSync({sent})) await setTimeout(5)
          return value
        }}"""
    with Loader({**with_module(config, tmp_path, source), "sampler": {"kind": "sequential"}, "workers": 0}) as loader:
        seen = []
        with pytest.raises(KeyboardInterrupt):
            for batch in loader:
                seen.append(batch)
                if len(seen) == 2:
                    (tmp_path / "gate").touch()
        (tmp_path / "sent").touch()
        loader.load_state_dict(loader.state_dict())
        seen += loader
    assert np.ravel(indices(seen)).tolist() == list(range(SAMPLES)) and all(map(intact, seen))


def test_carries_nested_values_past_a_module_that_prints(config, tmp_path):
    source = """
        import { writeSync } from 'node:fs'
        export default (label) => {
          console.log('{"id": 1}')
          writeSync(1, 'noise')
          return { name: `é\\n${label}`, raw: Buffer.of(1, 2), big: 2n ** 60n + 1n, odd: NaN }
        }"""
    with Loader(with_module(config, tmp_path, source, "label")) as loader:
        batch = next(iter(loader))
    assert batch["label"]["name"] == [f"é\n{index % 10}" for index in batch["__index__"].tolist()]
    assert batch["label"]["raw"] == [b"\x01\x02"] * BATCH
    assert batch["label"]["big"].tolist() == [2**60 + 1] * BATCH
    assert batch["label"]["odd"].isnan().all()


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "bool"])
def test_gives_torch_the_same_dtype(config, dtype):
    with Loader({**config, "workers": 0, "transforms": {"image": [{"op": "cast", "dtype": dtype}]}}) as loader:
        batch = next(iter(loader))
    expected = torch.from_numpy(PIXELS[batch["__index__"]][:, None]).to(getattr(torch, dtype))
    assert batch["image"].dtype == expected.dtype and torch.equal(batch["image"], expected)


def test_takes_weights_as_an_array(config):
    sampler = {"kind": "weighted", "weights": np.eye(SAMPLES)[7], "numSamples": np.int64(BATCH)}
    with Loader({**config, "workers": 0, "sampler": sampler}) as loader:
        assert indices(loader) == [[7] * BATCH]


def test_raises_engine_errors_and_lists_skipped_samples(tmp_path):
    (tmp_path / "cats").mkdir()
    Image.fromarray(PIXELS[0]).save(tmp_path / "cats/a.png")
    (tmp_path / "cats/b.png").write_bytes((tmp_path / "cats/a.png").read_bytes()[:200])
    config = {"version": 1, "dataset": {"path": tmp_path, "labels": "none"}, "workers": 0}
    with pytest.raises(BatchscopeError, match='Did you mean "batchSize"'):
        Loader({**config, "batchsize": 2})
    with Loader(config) as loader, pytest.raises(BatchscopeError, match=r"cats/b\.png") as raised:
        list(loader)
    assert raised.value.details["key"] == "cats/b.png"
    with Loader({**config, "onError": "skip"}) as loader, warnings.catch_warnings(record=True) as warned:
        assert indices(loader) == [[0]]
    assert [sample["key"] for sample in loader.skipped] == ["cats/b.png"]
    assert "cats/b.png" in str(warned[0].message)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_keeps_its_batch_and_leaves_the_loader_alone(loader):
    batches = iter(loader)
    batch = next(batches)
    wait, go = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.read(wait, 1)
            with pytest.raises(BatchscopeError, match="fork"):
                list(loader)
            os._exit(0 if intact(batch) else 1)
        finally:
            os._exit(2)
    del batch
    rest = [intact(batch) for batch in batches]
    os.write(go, b".")
    assert os.waitpid(child, 0)[1] == 0
    assert rest == [True] * (len(loader) - 1)


def test_a_killed_engine_raises_and_leaves_no_file(config, tmp_path, monkeypatch):
    monkeypatch.setenv("BATCHSCOPE_RING_DIR", str(tmp_path))
    with Loader(config) as loader:
        batches = iter(loader)
        kept = next(batches)
        os.kill(loader.pid, signal.SIGKILL)
        with pytest.raises(BatchscopeError, match="killed by signal 9"):
            list(batches)
    assert intact(kept) and list(tmp_path.iterdir()) == []


def test_the_engine_ends_when_python_is_killed_though_a_forked_child_lives(config):
    script = f"""
import os, sys, batchscope
loader = batchscope.Loader({config!r}, tensors="numpy")
batch = next(iter(loader))
if os.fork() == 0:
    print(loader.pid, flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([PYTHON, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        engine = int(parent.stdout.readline())
        assert is_running(engine)
        parent.kill()
        while is_running(engine):
            time.sleep(0.02)


def test_the_engine_ends_when_python_is_killed_though_an_op_never_returns(config, tmp_path):
    source = """
        import { writeSync } from 'node:fs'
        export default () => { writeSync(1, `${process.pid}\\n`); for (;;); }"""
    stuck = {**with_module(config, tmp_path, source), "workers": 0}
    script = f"import batchscope; list(batchscope.Loader({stuck!r}, tensors='numpy'))"
    with subprocess.Popen([PYTHON, "-c", script], stdout=subprocess.PIPE) as parent:
        engine = int(parent.stdout.readline())
        parent.kill()
        while is_running(engine):
            time.sleep(0.02)


def test_tells_the_engine_its_place_on_the_machine_once_there_is_a_process_group(config, tmp_path, monkeypatch):
    source = "export default () => `${process.env.LOCAL_RANK} of ${process.env.LOCAL_WORLD_SIZE}`"
    with Loader(with_module(config, tmp_path, source, "label")) as loader:
        for name, value in {"is_initialized": True, "get_rank": 2, "get_world_size": 3}.items():
            monkeypatch.setattr(torch.distributed, name, lambda value=value: value)
        assert next(iter(loader))["label"] == ["2 of 3"] * BATCH


def test_answers_the_first_protocol_as_released_exports_speak_it(config):
    engine = Engine([os.environ["BATCHSCOPE_NODE"], os.environ["BATCHSCOPE_CLI"]])
    oracle = torch.utils.data.DistributedSampler(range(SAMPLES), num_replicas=2, rank=1)
    oracle.set_epoch(5)

    def take(restart):
        reply = engine.request("next", iterating=True, restart=restart)
        batch = ValueReader(None, False).read(reply["batch"], engine.ring.lease(reply["lease"]))
        return batch["__index__"].tolist(), reply["state"]

    opened = engine.request("open", version=1, config=config, split=None, root=None, rank=1, worldSize=2)
    assert (opened["length"], opened["state"]["batchSize"], opened["warnings"]) == (SAMPLES // BATCH // 2, BATCH, [])
    assert engine.request("setEpoch", iterating=False, epoch=5)["state"]["epoch"] == 5
    (first, state), (second, _) = take(restart=True), take(restart=False)
    assert first + second == list(oracle)[: 2 * BATCH]
    assert engine.request("loadState", iterating=False, state=state)["state"] == state
    assert take(restart=True)[0] == second
    engine.close()


def test_a_ring_that_cannot_grow_raises_an_error_and_no_signal(config):
    script = f"""
import resource, batchscope
resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536))
try:
    list(batchscope.Loader({config!r}, tensors="numpy"))
except batchscope.BatchscopeError as error:
    print("raised", error)
"""
    result = subprocess.run([PYTHON, "-c", script], capture_output=True, text=True, check=True)
    assert re.match("raised .*(ran out of space|file too large)", result.stdout)


def test_closing_ends_the_engine(config):
    with Loader(config) as loader:
        next(iter(loader))
        engine = loader._session.engine
    assert engine._process.returncode == 0
    with pytest.raises(BatchscopeError, match="closed"):
        list(loader)


def test_fields_that_a_worker_stacks_arrive_in_the_ring_and_may_be_kept(config, tmp_path):
    with Loader(with_module(config, tmp_path, "export default (image) => image"), tensors="numpy") as loader:
        batches = list(loader)
    assert len(batches) == SAMPLES // BATCH and all(map(intact, batches))
