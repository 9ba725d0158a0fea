"""Each planted bug is found, in the ways that people write it, and each sound lookalike is left alone."""

import functools
import itertools
import random
import sys
import time

import albumentations
import datasets
import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset, Subset, TensorDataset, get_worker_info
from torchvision import transforms
from torchvision.transforms import v2
from watched import Made, measure, train, watched

pytestmark = pytest.mark.filterwarnings("ignore")

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
PIXELS = np.random.default_rng(0).integers(0, 256, (64, 16, 16, 3), dtype=np.uint8)
SORTED = TensorDataset(torch.arange(120.0), torch.arange(120) // 30)
MODULE_GENERATOR = np.random.RandomState(0)


def cases(**runs):
    return pytest.mark.parametrize("run", runs.values(), ids=runs.keys())


def findings(run):
    with watched() as loaders:
        run()
    assert loaders
    return [finding for loader in loaders for finding in loader["findings"]]


def expect(run, kind):
    found = findings(run)
    assert [finding["kind"] for finding in found] == [kind]
    return found[0]["message"]


def load(dataset, workers=0, **options):
    shuffle = not isinstance(dataset, IterableDataset) and "sampler" not in options
    return DataLoader(dataset, **{"batch_size": 8, "num_workers": workers, "shuffle": shuffle, **options})


def pictures(*steps):
    compose = transforms.Compose(steps)
    return Made(lambda index: (compose(Image.fromarray(PIXELS[index])), index % 4))


def augmented(*steps):
    compose = albumentations.Compose(steps)
    return Made(lambda index: compose(image=PIXELS[index])["image"])


class Noisy(Made):
    def __init__(self, generator, draw=lambda generator, index: generator.random()):
        super().__init__(lambda index: index + draw(self.generator, index))
        self.generator = generator


class Lazy(Made):
    generator = None

    def __getitem__(self, index):
        self.generator = self.generator or np.random.default_rng(0)
        return self.generator.random()


def reseed(worker):
    get_worker_info().dataset.generator = np.random.default_rng(get_worker_info().seed)


def seeded(seed):
    def make(index):
        np.random.seed(seed(index))
        return np.random.rand()

    return Made(make)


NOISE = Made(lambda index: np.random.rand() + random.random() + torch.rand(1))


class Stream(IterableDataset):
    def __init__(self, items, split=False):
        self.items, self.split = items, split

    def __iter__(self):
        if not self.split:
            return iter(self.items())
        worker = get_worker_info()
        return itertools.islice(self.items(), worker.id, None, worker.num_workers)


def shared_shuffle():
    order = list(range(64))
    random.seed(get_worker_info().seed - get_worker_info().id)
    random.shuffle(order)
    yield from order


def distributed(**options):
    return load(SORTED, sampler=DistributedSampler(SORTED, 2, 0, **options))


def streamed():
    return datasets.Dataset.from_dict({"x": range(48)}).to_iterable_dataset(4)


@cases(
    generator=lambda: train(load(Noisy(np.random.default_rng(0)), 2)),
    made_late=lambda: train(load(Lazy(None), 2)),
    unseeded=lambda: train(load(Noisy(random.Random()), 2)),
    uneven=lambda: train(load(Noisy(np.random.default_rng(0), lambda g, index: g.random(99 * index + 1)[0]), 2)),
    of_torch=lambda: train(load(Noisy(torch.Generator(), lambda g, index: torch.rand(1, generator=g)), 2)),
    of_the_module=lambda: train(load(Made(lambda index: MODULE_GENERATOR.rand()), 2)),
    in_collate=lambda: train(load(SORTED, 2, collate_fn=lambda samples: MODULE_GENERATOR.rand(len(samples)))),
    one_worker=lambda: train(load(Noisy(np.random.default_rng(0)), 1), 2),
    constant_init=lambda: train(load(NOISE, 2, worker_init_fn=lambda worker: np.random.seed(1))),
    init_by_id=lambda: train(load(NOISE, 2, worker_init_fn=np.random.seed), 2),
    each_epoch=lambda: train(load(NOISE), 2, before=lambda epoch: random.seed(0)),
    each_sample=lambda: train(load(seeded(lambda index: 7))),
    by_index=lambda: train(load(seeded(lambda index: index)), 2),
    stream=lambda: train(load(Stream(lambda: (get_worker_info().id + MODULE_GENERATOR.rand() for _ in range(32))), 2)),
)
def test_repeated_randomness(run):
    expect(run, "repeated-randomness")


@cases(
    whole=lambda: train(load(Stream(lambda: range(40)), 2)),
    shuffled=lambda: train(load(Stream(lambda: random.sample(range(400), 400)), 2)),
    augmented=lambda: train(load(Stream(lambda: ((torch.rand(3), at % 5) for at in range(40))), 2)),
    in_evaluation=lambda: measure(load(Stream(lambda: ({"text": f"line {at}"} for at in range(6))), 2)),
)
def test_duplicated_samples(run):
    assert "2 workers" in expect(run, "duplicated-samples")


def seeded_each_epoch():
    generator = torch.Generator()
    train(load(SORTED, generator=generator), 2, before=lambda epoch: generator.manual_seed(0))


@cases(
    sampler=lambda: train(distributed(), 3),
    with_workers=lambda: train(load(SORTED, 2, sampler=DistributedSampler(SORTED, 2, 0)), 2),
    reseeded=seeded_each_epoch,
    stream=lambda: train(load(streamed().shuffle(seed=0, buffer_size=16)), 2),
)
def test_same_order(run):
    expect(run, "same-order")


def only_the_first_class():
    train_loader = load(SORTED, shuffle=False)
    list(itertools.islice(train_loader, 3))


@cases(
    tensors=lambda: train(load(SORTED, shuffle=False)),
    one_by_one=lambda: train(load(Made(lambda index: {"x": 0.5, "label": index // 16}), batch_size=1, shuffle=False)),
    one_hot=lambda: train(load(Made(lambda index: (0.5, torch.eye(4)[index // 8])), shuffle=False)),
    subset=lambda: train(load(Subset(SORTED, range(100)), 2, shuffle=False)),
    sampler=lambda: train(distributed(shuffle=False)),
    stream=lambda: train(load(Stream(lambda: ((at, f"class {at // 20}") for at in range(80))))),
    short=only_the_first_class,
)
def test_unshuffled_labels(run):
    expect(run, "unshuffled-labels")


def validation_after_training(dataset):
    other = load(dataset, shuffle=False)
    train(load(SORTED), 2, after=lambda: list(other))


@cases(
    v1=lambda: measure(load(pictures(transforms.RandomCrop(12), transforms.ToTensor()))),
    v2=lambda: measure(load(pictures(v2.ToImage(), v2.RandomApply([v2.Grayscale(3)])), 1)),
    albumentations=lambda: measure(load(augmented(albumentations.HorizontalFlip()))),
    by_hand=lambda: measure(load(Made(lambda index: index * random.choice([1, -1])))),
    local_generator=lambda: measure(load(Made(lambda index: np.random.default_rng().uniform())), 2),
    with_grad=lambda: validation_after_training(pictures(transforms.ColorJitter(0.5), transforms.ToTensor())),
)
def test_random_evaluation(run):
    expect(run, "random-evaluation")


def floats(image):
    return transforms.functional.pil_to_tensor(image).float()


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        (pictures(floats), "never scaled"),
        (Made(lambda index: PIXELS[index].reshape(-1)[:256].astype("float32")), "never scaled"),
        (pictures(floats, transforms.Normalize(MEAN, STD)), "without being scaled"),
        (pictures(transforms.ToTensor(), lambda image: image / 255), "by 255 twice"),
        (pictures(transforms.ToTensor(), transforms.Normalize([124] * 3, [58] * 3)), "all but black"),
        (augmented(albumentations.ToFloat(), albumentations.Normalize()), "scaled twice"),
        (pictures(transforms.ToTensor(), *[transforms.Normalize(0.1, 0.3)] * 2), "Normalize twice"),
        (pictures(transforms.ToTensor(), transforms.Normalize(0.5, 0.5), lambda x: 2 * x - 1), "normalised twice"),
        (Made(lambda index: (torch.ones(3), np.nan if index == 21 else 1.0)), "1 holds NaN, first in sample 21"),
        (Made(lambda index: {"x": torch.tensor([2.0, index]).log()}), "x holds infinity, first in sample 0"),
    ],
)
def test_value_range(dataset, words):
    assert words in expect(lambda: train(load(dataset)), "value-range")


def slow_start(worker):
    time.sleep(0.1)


class Fresh:
    """Makes a new loader for each epoch."""

    def __iter__(self):
        return iter(load(SORTED, 1, batch_size=60, worker_init_fn=slow_start, persistent_workers=True))


def left_early(steps, epochs):
    loader = load(SORTED, 1, batch_size=60, worker_init_fn=slow_start)
    for _ in range(epochs):
        list(itertools.islice(loader, steps))


def opens_slowly():
    pause = functools.cache(lambda: time.sleep(0.3))
    train(load(Made(lambda index: pause() or index, 8), 1), 5)


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (lambda: train(Fresh(), 5), "5 epochs"),
        (lambda: left_early(2, 5), "5 epochs"),
        (lambda: left_early(1, 6), "6 epochs"),
        (opens_slowly, "5 epochs"),
    ],
)
def test_worker_restart(run, words):
    assert words in expect(run, "worker-restart")


def keeping(key):
    kept = {}

    def make(index):
        time.sleep(0.003)
        kept[key(index, len(kept))] = b"x" * 2**20
        return index

    return load(Made(make, 64), 1, batch_size=4, persistent_workers=True)


def test_memory_growth():
    expect(lambda: train(keeping(lambda index, count: count), 2), "memory-growth")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which pages a worker owns")
def test_a_list_that_workers_copy():
    def make(index):
        time.sleep(0.15)
        return sum(map(len, dataset.paths[index * 75_000 : (index + 1) * 75_000]))

    dataset = Made(make, 8)
    dataset.paths = [f"{at:0300}" for at in range(600_000)]
    assert "600,000 Python objects" in expect(lambda: train(load(dataset, 1, batch_size=1)), "memory-growth")


def with_set_epoch():
    loader = distributed()
    next(iter(loader))
    measure(loader)
    train(loader, 2, before=loader.sampler.set_epoch)


def two_runs_from_one_seed():
    loader = load(NOISE)
    for _ in range(2):
        torch.manual_seed(0)
        train(loader)


def fetched_without_gradients():
    batches = iter(load(pictures(transforms.RandomCrop(12), transforms.ToTensor())))
    train(torch.no_grad()(next)(batches) for _ in range(4))


def folds():
    for fold in range(2):
        measure(load(Made(lambda index, fold=fold: random.random() if index < 0 else fold + index)))


def statistics_then_training():
    dataset = pictures(transforms.RandomCrop(12), transforms.ToTensor())
    measure(load(dataset))
    train(load(dataset))


@cases(
    shared_generators=lambda: train(load(NOISE, 2), 2),
    persistent=lambda: train(load(NOISE, 2, persistent_workers=True, worker_init_fn=np.random.seed), 5),
    own_generator=lambda: train(load(Noisy(np.random.default_rng(0)), 2, worker_init_fn=reseed), 2),
    no_workers=lambda: train(load(Noisy(np.random.default_rng(0))), 3),
    unused_generator=lambda: train(load(Noisy(np.random.default_rng(0), lambda generator, index: 0), 2), 2),
    synthetic=lambda: train(load(Made(lambda index: np.random.default_rng(index).random(4)), 2), 2),
    two_runs=two_runs_from_one_seed,
    without_gradients=fetched_without_gradients,
    folds=folds,
    split_stream=lambda: train(load(Stream(lambda: range(40), split=True), 2), 2),
    shared_shuffle=lambda: train(load(Stream(shared_shuffle, split=True), 2), 2),
    drawn_then_split=lambda: train(load(Stream(lambda: (MODULE_GENERATOR.rand() for _ in range(64)), split=True), 2)),
    few_values=lambda: train(load(Stream(lambda: (at // 2 % 5 for at in range(200)), split=True), 2)),
    random_stream=lambda: train(load(Stream(lambda: (random.randrange(30) for _ in range(60))), 2)),
    plain_stream=lambda: train(load(streamed(), 2), 2),
    set_epoch=with_set_epoch,
    fixed_order=lambda: train(load(SORTED, sampler=random.Random(0).sample(range(120), 120)), 2),
    mixed_labels=lambda: train(load(Made(lambda index: (0.5, index % 4)), shuffle=False), 2),
    sorted_targets=lambda: train(load(Made(lambda index: (0.5, index / 7, index), 64), shuffle=False)),
    sorted_lengths=lambda: train(load(Made(lambda index: (0.5, index // 16, index % 3), 64), shuffle=False)),
    sorted_evaluation=lambda: validation_after_training(TensorDataset(*SORTED.tensors)),
    distributed_evaluation=lambda: measure(distributed(), 2),
    fixed_evaluation=lambda: measure(load(augmented(albumentations.Resize(8, 8), albumentations.Normalize())), 2),
    never_flipped=lambda: measure(load(pictures(transforms.RandomHorizontalFlip(0), transforms.ToTensor()))),
    seeded_evaluation=lambda: measure(load(seeded(lambda index: index), 2), 2),
    statistics=statistics_then_training,
    imagenet=lambda: train(load(pictures(transforms.ToTensor(), transforms.Normalize(MEAN, STD)))),
    bytes=lambda: train(load(pictures(transforms.PILToTensor()))),
    less_the_mean=lambda: train(load(pictures(floats, transforms.Normalize([104, 117, 123], [1] * 3)))),
    dark=lambda: train(load(pictures(transforms.ToTensor(), lambda image: image / 10))),
    tokens=lambda: train(load(Made(lambda index: torch.arange(256) * (index + 1) % 256))),
    depth=lambda: train(load(Made(lambda index: 250 * torch.rand(1, 16, 16)))),
    decibels=lambda: train(load(Made(lambda index: -80 * torch.rand(16, 32)))),
    mask=lambda: train(load(Made(lambda index: (255.0 * (torch.rand(1, 16, 16) > 0.5), torch.eye(4).log())))),
    cache=lambda: train(keeping(lambda index, count: index), 2),
)
def test_a_sound_loader_has_no_finding(run):
    assert findings(run) == []
