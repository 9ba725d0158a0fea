"""The PyTorch export's readers of folders, tars and arrays, where the machine is in the way."""

import multiprocessing
import os
import pickle
import resource
import shutil
import sys
import tarfile
import tempfile

import numpy as np
import pytest
from batchscope import BatchscopeError
from batchscope.pytorch import archives, arrays, faults, folders


def shards(folder, count, mode="w:gz"):
    for shard in range(count):
        (folder / "a.txt").write_text(str(shard))
        with tarfile.open(folder / f"{shard}.tar", mode) as tar:
            tar.add(folder / "a.txt", "a.txt")
    return archives.TarShards(folder, [f"{shard}.tar" for shard in range(count)], {})


def test_joined_extensions_are_one_field(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        for name in ("a.jpg", "b.PNG"):
            (tmp_path / name).write_text(name)
            tar.add(tmp_path / name, name)
    reader = archives.TarShards(tmp_path, ["a.tar"], {}, {"jpg": "image", "png": "image"})
    assert [reader.read(index, "image") for index in range(2)] == [b"a.jpg", b"b.PNG"]


def test_unpacked_shards_have_no_name_that_a_kill_could_leave(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temporary")))
    reader = shards(tmp_path, 3)
    assert [pickle.loads(pickle.dumps(reader)).read(index, "txt") for index in range(3)] == [b"0", b"1", b"2"]
    assert os.listdir(tempfile.gettempdir()) == []


def test_a_spawned_worker_inherits_the_unpacked_shards(tmp_path):
    members = shards(tmp_path, 2).members
    shutil.rmtree(tmp_path)
    check = "assert unpacked.read(0, len(start)) == start"
    names = {"unpacked": members.unpacked, "start": members.unpacked.read(0, 20_000)}
    worker = multiprocessing.get_context("spawn").Process(target=exec, args=(check, names))
    worker.start()
    worker.join()
    assert worker.exitcode == 0


def test_more_shards_than_descriptors(tmp_path):
    for shard in range(100):
        np.save(tmp_path / f"x_{shard}.npy", np.full((1, 2), shard, ">i2"))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, limits[1]))
    try:
        rows = arrays.Arrays(tmp_path, {"x": [[arrays.read_npy, f"x_{shard}.npy"] for shard in range(100)]})
        tars = shards(tmp_path, 100)
        assert [rows.read(index, "x").tolist() for index in range(100)] == [[index] * 2 for index in range(100)]
        assert [int(tars.read(index, "txt")) for index in range(100)] == list(range(100))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "safetensors" not in sys.modules


def photos(root):
    for key in ["cat/1.jpg", "dog/2.jpg"]:
        (root / key).parent.mkdir(parents=True)
        (root / key).write_text(key)
    return lambda: folders.class_folders(root, "", r"\.jpg$", {"cat": 0, "dog": 1})


def test_links_that_loop_are_passed_over(tmp_path):
    open_photos = photos(tmp_path)
    for name, target in [("cat/self.jpg", "self.jpg"), ("cat/up", ".."), ("ping", "pong"), ("pong", "ping")]:
        (tmp_path / name).symlink_to(target)
    assert open_photos().keys == ["cat/1.jpg", "dog/2.jpg"]


@pytest.mark.parametrize("leaves_folder", [False, True])
@pytest.mark.parametrize("field", ["image", "txt"])
def test_a_lost_drive_is_no_fault_of_a_sample(tmp_path, field, leaves_folder):
    reader = photos(tmp_path)() if field == "image" else shards(tmp_path, 1, "w")
    shutil.rmtree(tmp_path)
    if leaves_folder:
        tmp_path.mkdir()
    with pytest.raises(BatchscopeError, match="gone or empty") as caught:
        reader.read(0, field)
    assert (caught.value.code, faults.is_sample_fault(caught.value)) == ("MACHINE_FAULT", False)


def test_a_deleted_photo_is(tmp_path):
    reader = photos(tmp_path)()
    (tmp_path / "cat/1.jpg").unlink()
    with pytest.raises(FileNotFoundError):
        reader.read(0, "image")
