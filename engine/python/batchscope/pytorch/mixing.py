"""Runs MixUp and CutMix on a batch, in the worker that collated it."""

from collections.abc import Mapping, Sequence

import torch
from torch.nn.functional import one_hot

from .._base import Batch
from .images import Op


def on_fields(images: list[torch.Tensor], labels: list[torch.Tensor], op: Op) -> tuple[list[torch.Tensor], ...]:
    """Gives every field the same draws. torchvision takes one float image with a channel axis, and one label."""
    state = torch.get_rng_state()

    def run(image: torch.Tensor, label: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        torch.set_rng_state(state)
        mixed, shares = op(image.float().reshape(len(image), -1, *(1, *image.shape[1:])[-2:]), label)
        return (mixed if image.is_floating_point() else mixed.round()).to(image.dtype).view(image.shape), shares

    first, shares = run(images[0], labels[0])
    return (
        [first, *(run(image, labels[0])[0] for image in images[1:])],
        [shares, *(run(images[0], label)[1] for label in labels[1:])],
    )


def mix(batch: Batch, seed: int, op: Op, images: Sequence[str], labels: Mapping[str, int | None]) -> Batch:
    """`labels` gives the number of classes of each field that holds class numbers."""
    shares = [
        batch[name].float() if classes is None else one_hot(batch[name].long().flatten(), classes).float()
        for name, classes in labels.items()
    ]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        mixed, shares = op([batch[name] for name in images], shares)
    return {**batch, **dict(zip([*images, *labels], [*mixed, *shares], strict=True))}
