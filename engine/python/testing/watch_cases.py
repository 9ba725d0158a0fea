"""What a watch measures, from a notebook."""

import functools
import json
import os
import queue
import sys
import threading
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

import albumentations
import batchscope
import datasets
import numpy as np
import pytest
import torch
from batchscope.watching import events
from batchscope.watching.probes import contents, taking
from batchscope.watching.probes.gpu import IdleTimer
from PIL import Image
from torch.utils.data import DataLoader, Subset
from torchvision import transforms
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2
from watched import Clock, Made, watched

pytestmark = pytest.mark.filterwarnings("ignore")


CLOCK = Clock()


@pytest.fixture
def sleep(monkeypatch):
    CLOCK.install(monkeypatch)
    return CLOCK.sleep


def near(ms):
    return pytest.approx(ms, rel=0.02, abs=0.05)


class Slow:
    def __call__(self, value):
        CLOCK.sleep(0.004)
        return value


def halve(value):
    return value / 2


@pytest.fixture
def photos(tmp_path):
    for at in range(16):
        (tmp_path / str(at % 2)).mkdir(exist_ok=True)
        Image.effect_noise((24, 24), 60).convert("RGB").save(tmp_path / str(at % 2) / f"{at:02}.jpg")
    return tmp_path


def report_of(loader):
    with batchscope.watch(loader) as watch:
        list(watch)
    [report] = watch.report()["loaders"]
    return report


def stages_of(report):
    return {stage["name"]: stage["msPerSample"] for stage in report["stages"]}


@pytest.mark.parametrize("library", [transforms, v2])
@pytest.mark.parametrize("workers", [0, 2])
def test_each_transform_is_a_stage(photos, library, workers, monkeypatch):
    CLOCK.install(monkeypatch, workers)
    inner = library.RandomApply([library.Grayscale(3)], p=1)
    steps = [library.RandomResizedCrop(16), inner, Slow(), np.array, functools.partial(torch.tensor), halve]
    stages = stages_of(report_of(DataLoader(ImageFolder(photos, library.Compose(steps)), 4, num_workers=workers)))
    assert list(stages) == [
        *["read and decode", "RandomResizedCrop", "RandomApply", "Grayscale", "Slow", "array", "tensor", "halve"],
        *["rest of __getitem__", "collate", "hand-over"],
    ]
    assert stages["Slow"] == near(4)


@pytest.mark.parametrize("slow", [2, 6, 13])
def test_a_slower_sample_does_not_move_a_steady_stage(sleep, slow):
    compose = transforms.Compose([Slow()])

    def make(index):
        sleep(0.012 if index == slow else 0.001)
        return compose(index)

    stages = stages_of(report_of(DataLoader(Made(make, 16), 4)))
    assert stages["Slow"] == pytest.approx(4, abs=0.7)
    assert stages["rest of __getitem__"] == pytest.approx(1.7, abs=0.75)


def test_the_step_of_a_script_that_only_peeks(sleep):
    with batchscope.watch(DataLoader(Made(Slow()), 2)) as watch:
        for _ in range(4):
            next(iter(watch.loader))
            sleep(0.03)
    [report] = watch.report()["loaders"]
    assert (report["stepMs"], report["waitMs"]) == (near(30), near(8))


@pytest.mark.parametrize("busy", [True, False])
def test_a_thread_s_wait_counts_only_if_the_script_waits_too(sleep, busy):
    def make(index):
        while not busy and sys._current_frames()[threading.main_thread().ident].f_code.co_name != "wait":
            time.sleep(0.001)
        return Slow()(index) if stepping.wait() else None

    fetched, stepping = queue.Queue(), threading.Event()
    with batchscope.watch(DataLoader(Made(make, 8), 2)) as watch:
        threading.Thread(target=lambda: fetched.put(list(watch.loader))).start()
        stepping.set()
        while busy and not fetched.queue:
            time.sleep(0.001)
        fetched.get()
    [report] = watch.report()["loaders"]
    assert (report["stepMs"], report["waitMs"]) == ((near(8), near(0)) if busy else (near(0), near(8)))


def test_a_subclass_that_starts_in_its_constructor_keeps_its_name():
    class Endless(DataLoader):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.iterator = super().__iter__()

    with watched() as loaders:
        endless = Endless(range(8), 4)
        list(endless.iterator)
    assert [one["name"] for one in loaders] == ["endless"]


def test_a_dataset_that_is_built_for_each_epoch_has_one_report():
    with watched() as loaders:
        for _ in range(3):
            list(DataLoader(Made(abs), 8))
    assert [one["batches"] for one in loaders] == [12]


def test_albumentations_inside_a_datasets_pipeline(photos):
    choice = albumentations.OneOf([albumentations.VerticalFlip()], p=1)
    compose = albumentations.Compose([albumentations.Resize(8, 8), choice])

    def augment(rows):
        return {"pixels": [compose(image=np.array(image))["image"] for image in rows["image"]]}

    rows = datasets.Dataset.from_dict({"image": sorted(map(str, photos.rglob("*.jpg")))})
    report = report_of(DataLoader(rows.cast_column("image", datasets.Image()).with_transform(augment), 4))
    assert {"read and decode", "Resize", "VerticalFlip"} <= set(stages_of(report))
    assert report["slowestSamples"][0]["sample"].endswith("and 3 more")


def test_the_hottest_line_and_the_slowest_sample(photos, sleep):
    class Stuck(ImageFolder):
        def __getitem__(self, index):
            sleep(1 if index == 9 else 0.02)
            return index

    report = report_of(DataLoader(Subset(Stuck(photos), range(4, 16)), 4))
    assert report["hotLines"][0]["code"].startswith("sleep(")
    assert report["slowestSamples"][0]["sample"] == "5 (1/03.jpg)"
    assert report["verdict"]["waiting"]
    assert "num_workers=" in report["verdict"]["changes"][0]["text"]
    assert report["verdict"]["changes"][0]["speedUp"] > 1.5


def test_a_notebook_gets_one_verdict_and_the_app_a_file(capsys):
    numbers = DataLoader(range(12), 4, num_workers=1, persistent_workers=True)
    watch = batchscope.watch(numbers)
    for _ in range(2):
        for _ in numbers:
            time.sleep(0.01)
    list(DataLoader(range(12), 4))
    watch.close()
    list(numbers)
    [report] = watch.report()["loaders"]
    assert (report["name"], report["batches"], len(watch), watch.batch_size) == ("numbers", 6, 3, 4)
    assert [epoch["batches"] for epoch in report["epochs"]] == [3, 3]
    assert report["stepMs"] >= 10
    assert len(report["ranks"][0]["workers"][0]["spans"]) == 6
    assert "numbers: 3 batches of 4, 1 worker" in capsys.readouterr().err
    saved = Path(os.environ["XDG_CONFIG_HOME"], "Batchscope/watched", f"{watch.report()['id']}.json")
    assert sys.platform != "linux" or json.loads(saved.read_text()) == watch.report()
    with pytest.raises(TypeError, match="Cannot watch a list"):
        batchscope.watch([])


def test_a_loop_over_the_watch_that_is_left_early(capsys):
    for batch in batchscope.watch(DataLoader(range(40), 4)):
        if batch[0] == 8:
            break
    assert "range: 3 batches of 4" in capsys.readouterr().err


@pytest.mark.parametrize(("steps", "epochs"), [(3, 1), (2, 2)])
def test_a_loop_that_counts_its_steps_gets_a_verdict(capsys, steps, epochs):
    with batchscope.watch(DataLoader(range(12), 4)) as watch:
        for _ in range(epochs):
            list(zip(range(steps), watch.loader, strict=False))
        assert f"{steps} batches of 4" in capsys.readouterr().err


def test_a_transform_that_is_rarely_slow(sleep):
    class Rarely:
        def __call__(self, index):
            sleep(0.05 if index % 23 == 22 else 0)
            return index

    assert stages_of(report_of(DataLoader(Made(transforms.Compose([abs, Rarely()]), 460), 20)))["Rarely"] == near(
        50 / 23
    )


def test_lightning():
    # Imported late, since it makes every fork dearer.
    import lightning

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(2, 1)

        def train_dataloader(self):
            return DataLoader(Made(lambda index: torch.rand(2)), 8, shuffle=True)

        def val_dataloader(self):
            return DataLoader(Made(lambda index: torch.rand(2)), 8)

        def training_step(self, batch):
            return self.layer(batch).sum()

        def validation_step(self, batch):
            self.layer(batch)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    with watched() as loaders:
        lightning.Trainer(max_epochs=2, logger=False, enable_checkpointing=False, accelerator="cpu").fit(Module())
    found = {one["name"]: (one["role"], one["batches"], [each["kind"] for each in one["findings"]]) for one in loaders}
    assert found == {
        "train_dataloader": ("training", 8, []),
        "val_dataloader": ("evaluation", 10, ["random-evaluation"]),
    }


def test_accelerate_s_copies_keep_their_names():
    from accelerate import PartialState
    from accelerate.data_loader import prepare_data_loader

    PartialState(cpu=True)
    numbers = torch.arange(8)
    with watched() as loaders:
        first = DataLoader(numbers, 4)
        second = DataLoader(numbers, 2)
        for prepared in [prepare_data_loader(one, num_processes=2, process_index=0) for one in (first, second)]:
            list(prepared)
    assert [(one["name"], one["batchSize"]) for one in loaders] == [("first", 4), ("second", 2)]


def test_a_fault_of_ours_stops_nothing(monkeypatch):
    monkeypatch.setattr(contents, "fields_of", None)
    monkeypatch.setattr(events, "_faults", {})
    with batchscope.watch(DataLoader(range(8), 4)) as watch:
        assert [batch.tolist() for batch in watch] == [[0, 1, 2, 3], [4, 5, 6, 7]]
        assert "could not be measured" in repr(watch)
        monkeypatch.setattr(events._Writer, "write", None)
        assert len(list(watch)) == 2


@pytest.mark.skipif(sys.version_info < (3, 11), reason="a bare raise keeps its own traceback")
def test_the_traceback_is_the_script_s_own():
    def frames(batches):
        with pytest.raises(ZeroDivisionError) as raised:
            list(batches)
        return [frame.filename for frame in traceback.extract_tb(raised.tb)]

    with batchscope.watch(DataLoader(Made(lambda index: 1 / (index - 5)), 4)) as watch:
        assert not [file for file in frames(watch.loader) if "watching" in file]
    assert sys.gettrace() is None


def test_a_debugger_keeps_its_trace_function(sleep):
    def debugger(*_):
        return None

    sys.settrace(debugger)
    try:
        report = report_of(DataLoader(Made(Slow(), 8), 4))
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(None)
    assert stages_of(report)["rest of __getitem__"] == near(4)


class Gpu:
    """Works through its queue while the host runs ahead. It has no way to synchronise."""

    def __init__(self):
        self.free_at = 0.0
        self.cuda = self._C = self

    def launch(self, seconds):
        self.free_at = max(self.free_at, CLOCK.read()) + seconds
        return self.free_at

    def Event(self, enable_timing):
        event = SimpleNamespace()
        event.record = lambda stream: setattr(event, "at", self.launch(0))
        event.query = lambda: event.at <= CLOCK.read()
        event.elapsed_time = lambda later: 1000 * (later.at - event.at)
        return event

    is_initialized = _cuda_hasPrimaryContext = current_stream = device_count = lambda *_: True
    current_device = is_current_stream_capturing = lambda _: 0


@pytest.mark.parametrize("busy", [True, False])
def test_a_wait_counts_only_while_the_gpu_is_idle(monkeypatch, sleep, busy):
    gpu = Gpu()
    monkeypatch.setattr(taking, "IdleTimer", lambda torch: IdleTimer(gpu))
    with batchscope.watch(DataLoader(Made(Slow(), 16), 2)) as watch:
        for _ in watch:
            gpu.launch(60 if busy else 0)
    [report] = watch.report()["loaders"]
    assert report["clock"] == "cuda"
    assert report["verdict"]["waiting"] != busy
    assert (report["stepMs"], report["waitMs"]) == ((near(8), 0) if busy else (near(0), near(8)))
