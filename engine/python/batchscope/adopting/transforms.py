"""Lists a transform's steps by their torchvision names and parameters. The engine decides which are its ops."""

import enum
import inspect
from collections.abc import Iterator
from typing import Any

import torch
from PIL import Image
from torchvision import transforms
from torchvision.transforms import _presets, v2

from .remarks import Remarks, name_of

_WORK = ("__call__", "forward", "transform", "_transform", "get_params", "make_params", "_get_params")


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.name.lower()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return str(value).removeprefix("torch.")


def _parameters(step: Any, known: Any) -> list[dict[str, Any]]:
    stored = dict(vars(step))
    # These three are not kept in the form in which a user gives them.
    if isinstance(step, v2.RandomCrop) and step.padding:
        left, right, top, bottom = step.padding
        stored["padding"] = [left, top, right, bottom]
    if isinstance(step, v2.RandomErasing) and step.value is None:
        stored["value"] = "random"
    if type(stored.get("interpolation")) is int:
        stored["interpolation"] = Image.Resampling(stored["interpolation"])
    return [
        {"name": name, "value": _plain(stored[name]), "isDefault": _plain(stored[name]) == _plain(declared.default)}
        for name, declared in inspect.signature(known).parameters.items()
        if name in stored
    ]


def _inner_steps(step: Any, known: type) -> list[Any] | None:
    if known in (transforms.Compose, v2.Compose):
        return list(step.transforms)
    if known is torch.nn.Sequential:
        return list(step)
    if known is _presets.ImageClassification:  # What a pretrained model's `weights.transforms()` gives.
        return [
            transforms.Resize(step.resize_size, step.interpolation, antialias=step.antialias),
            transforms.CenterCrop(step.crop_size),
            transforms.ToTensor(),
            transforms.Normalize(step.mean, step.std),
        ]
    return None


def _draw_as_v2(step: Any, known: type, remarks: Remarks) -> None:
    """The first version has the same chances, but takes a magnitude's sign from other bits of the generator."""
    given = {name: getattr(step, name) for name in inspect.signature(known).parameters}
    twin = getattr(v2, known.__name__)(**given)
    step.__class__, step.__dict__ = type(twin), vars(twin)
    remarks.notes.append(f"{known.__name__} was compared in its v2 form, which has the same chances and other draws.")


def _is_known(kind: type) -> bool:
    if kind in (torch.nn.Sequential, torch.nn.Identity):
        return True
    return kind is not v2.Transform and kind.__module__.startswith("torchvision.transforms.")


def list_steps(step: Any, remarks: Remarks) -> Iterator[dict[str, Any]]:
    if step is None:
        return
    known = next(filter(_is_known, type(step).__mro__), None)
    if known is None:
        remarks.refuse(name_of(step), "It is not one of torchvision's transforms.")
    elif remarks.refuse_overrides(step, known, _WORK):
        return
    elif (inner := _inner_steps(step, known)) is not None:
        for each in inner:
            yield from list_steps(each, remarks)
    elif known in (transforms.RandomApply, v2.RandomApply):
        steps = [listed for each in step.transforms for listed in list_steps(each, remarks)]
        yield {
            "name": "RandomApply",
            "parameters": [{"name": "p", "value": step.p, "isDefault": False}],
            "steps": steps,
        }
    else:
        if known in (transforms.RandAugment, transforms.TrivialAugmentWide):
            _draw_as_v2(step, known, remarks)
        draws = [{"name": "v2", "value": True, "isDefault": False}] if known is v2.RandomCrop else []
        yield {"name": known.__name__, "parameters": _parameters(step, known) + draws}
