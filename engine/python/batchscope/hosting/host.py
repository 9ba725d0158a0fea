"""Gives the engine the samples, batches and transform steps of the user's own Dataset or DataLoader."""

import faulthandler
import itertools
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from .._errors import BatchscopeError
from .channel import Report, is_users, user_traceback
from .loaders import (
    act_as_worker,
    classes_of,
    files_of,
    is_iterable,
    layers_of,
    open_loader,
    seed_all,
    set_epoch,
    transforms_of,
    variant,
)
from .steps import each_step, name_of, normalisation_of
from .values import boxes_in, layout_of, pack, size_of
from .vigil import vigil

# What is kept of an iterable dataset, which has no other way to a sample than from its start.
MOST_SAMPLES, MOST_BYTES, MOST_SECONDS = 100_000, 512 * 2**20, 10
MOST_STEPS = 40
# How long one scan may keep other readers waiting.
RUN_SECONDS = 0.03


def sample_fault(error: BaseException) -> BatchscopeError:
    """Its first line stands alone in a health report, so that has the place too."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    cause = f"{type(error).__name__}: {error}".splitlines()[0]
    return BatchscopeError(f"{cause}{place}\n{user_traceback(error)}", "TRANSFORM_FAILED")


def packed(sample: Any) -> dict[str, Any]:
    return {"value": pack(sample), "boxes": boxes_in(sample)}


class Indices:
    """Stands in for the dataset, so that the real sampler gives its order with no sample read."""

    def __getitem__(self, index: Any) -> Any:
        return index


class Host:
    def __init__(self, request: dict[str, Any], report: Report) -> None:
        self.started = time.time()
        self.patience: float = request["patienceSeconds"]
        with vigil(report, 4 * self.patience):
            self.loader, self.settings = open_loader(request["file"], request["name"], request["batchSize"])
        self.dataset: Any = self.loader.dataset
        is_batched = self.settings["isLoader"] and (self.loader.batch_size or 1) > 1
        self.stacks = is_batched and self.loader.collate_fn is torch.utils.data.default_collate
        generators = (torch.default_generator, self.loader.generator, getattr(self.loader.sampler, "generator", None))
        self.generators = [(each, each.get_state()) for each in generators if isinstance(each, torch.Generator)]
        self.place: tuple[int, int, Iterator[Any]] | None = None
        if self.loader.num_workers > 0:
            act_as_worker(self.loader)
        self.kept: list[dict[str, Any] | BatchscopeError] = []
        self.whole = not is_iterable(self.loader) or self.keep_first_samples(report)

    @contextmanager
    def guarded(self, patience: float = 1) -> Iterator[None]:
        """A hang ends this process, which prints where it was. The engine then starts another."""
        faulthandler.dump_traceback_later(self.patience * patience, exit=True, file=2)
        try:
            yield
        except BaseException as error:
            raise sample_fault(error) from None
        finally:
            faulthandler.cancel_dump_traceback_later()

    def packed(self, sample: Any) -> dict[str, Any]:
        return packed(sample) | {"layout": layout_of(sample) if self.stacks else {}}

    def begin(self, epoch: int) -> None:
        seed_all(epoch)
        set_epoch(self.loader, epoch)
        for generator, state in self.generators:
            generator.set_state(state)
            if epoch > 0:
                generator.manual_seed((generator.initial_seed() + epoch) % 2**63)

    def keep_first_samples(self, report: Report) -> bool:
        """Says whether they are all that there are."""
        self.begin(0)
        samples, size, start = itertools.chain.from_iterable([self.dataset]), 0, 0.0
        while True:
            try:
                # The first may wait for a shuffle buffer to fill.
                with self.guarded(1 if self.kept else 10):
                    sample = [self.packed(each) for each in itertools.islice(samples, 1)]
            except BatchscopeError as error:
                self.kept.append(error)
                return False
            start = start or time.monotonic()
            if not sample or len(self.kept) == MOST_SAMPLES or size > MOST_BYTES:
                return not sample
            self.kept += sample
            size += size_of(sample)
            if time.monotonic() - start > MOST_SECONDS:
                return False
            if len(self.kept) % 500 == 0:
                report({"label": "Reading samples", "done": len(self.kept)})

    def is_source(self, file: str) -> bool:
        """To watch a module that running the file writes would reload it for ever."""
        return is_users(file) and os.path.isfile(file) and os.path.getmtime(file) < self.started

    def describe(self) -> dict[str, Any]:
        modules = (vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__"))
        return {
            "loader": self.settings,
            "length": len(self.kept if is_iterable(self.loader) else self.dataset),
            "whole": self.whole,
            "classes": classes_of(self.dataset),
            "files": files_of(self.dataset),
            "sources": sorted({file for file in modules if isinstance(file, str) and self.is_source(file)}),
        }

    def draw(self, index: Any, epoch: int) -> Any:
        """Seeded by the index, so that a sample looks the same in each view."""
        seed_all(epoch * 1_000_003 + (index if isinstance(index, int) else 0))
        return self.dataset[index]

    def sample(self, index: int, epoch: int = 0) -> dict[str, Any]:
        if is_iterable(self.loader):
            kept = self.kept[index]
            if isinstance(kept, BatchscopeError):
                raise kept
            return kept
        with self.guarded():
            set_epoch(self.loader, epoch)
            return self.packed(self.draw(index, epoch))

    def samples(self, index: int, most: int, report: Report) -> None:
        """Sends each as it is read, so that the engine knows which one a crash is to be blamed on."""
        start = time.monotonic()
        for at in range(index, index + most):
            report(self.sample(at))
            if time.monotonic() - start > RUN_SECONDS:
                break

    def steps(self, index: int, epoch: int) -> list[dict[str, Any]]:
        steps: list[dict[str, Any]] = []

        def note(transform: Any, value: Any) -> None:
            if len(steps) < MOST_STEPS:
                name = None if transform is None else name_of(transform)
                steps.append({"name": name, "normalisation": normalisation_of(transform), **packed(value)})

        with self.guarded(4):
            self.place = None
            self.begin(epoch)
            if is_iterable(self.loader):
                samples = iter(self.dataset)
                next(itertools.islice(samples, index, index), None)
            with each_step(transforms_of(self.dataset), note):
                next(samples, None) if is_iterable(self.loader) else self.draw(index, epoch)
        return steps

    def next_members(self, epoch: int, number: int) -> list[Any]:
        """In a list, that batch's indices, or an iterable's samples. Empty past the epoch's end."""
        if not self.place or self.place[0] != epoch or self.place[1] > number:
            self.begin(epoch)
            source = self.dataset if is_iterable(self.loader) else Indices()
            bare = variant(self.loader, dataset=source, num_workers=0, pin_memory=False, collate_fn=lambda each: each)
            state = torch.get_rng_state()
            self.place = epoch, 0, iter(bare)
            if is_iterable(self.loader):
                # iter() drew a seed, and the samples would differ from those in Browse.
                torch.set_rng_state(state)
        (_, position, members), self.place = self.place, None
        found = list(itertools.islice(members, number - position, number - position + 1))
        self.place = epoch, number + 1, members
        return found

    def batch(self, epoch: int, number: int) -> dict[str, Any] | None:
        with self.guarded(4):
            found = self.next_members(epoch, number)
            if not found:
                return None
            batched = self.loader.batch_sampler is not None
            members = found[0] if batched else found
            set_epoch(self.loader, epoch)
            if is_iterable(self.loader):
                first = number * (self.loader.batch_size or 1)
                samples, indices = members, list(range(first, first + len(members)))
            else:
                indices = [int(each) if hasattr(each, "__index__") else each for each in members]
                *_, base = layers_of(self.dataset)
                seed_all(epoch * 1_000_003 + number)
                together = batched and getattr(base, "__getitems__", None)
                samples = self.dataset.__getitems__(indices) if together else [self.draw(at, epoch) for at in indices]
            boxes = [boxes_in(sample) for sample in samples]
            return {
                "value": pack(self.loader.collate_fn(samples if batched else samples[0])),
                "indices": [index if isinstance(index, int) else -1 for index in indices],
                "batched": batched,
                "boxes": boxes,
            }


hosts: list[Host] = []


def answer(request: dict[str, Any], report: Report) -> Any:
    call = request.pop("call")
    if call == "open":
        hosts.append(Host(request, report))
        return hosts[0].describe()
    if call == "samples":
        return hosts[0].samples(**request, report=report)
    return getattr(hosts[0], call)(**request)
