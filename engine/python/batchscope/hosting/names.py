"""Follows a NAME such as `loaders.train`, `make_loaders.0` or `Data.val_dataloader` to what it means."""

import inspect
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._errors import BatchscopeError

_STAGES = {"train_dataloader": "fit", "val_dataloader": "fit", "test_dataloader": "test"}


def is_data(value: Any) -> bool:
    """Whether it is a DataLoader, or what a DataLoader takes. Hugging Face's datasets have no base class of torch's."""
    from torch.utils.data import DataLoader, Dataset

    if isinstance(value, DataLoader | Dataset):
        return True
    kind = type(value)
    is_plain = kind.__module__.split(".")[0] in ("builtins", "torch", "numpy", "pandas") or isinstance(value, dict)
    return not is_plain and not isinstance(value, type) and hasattr(kind, "__getitem__") and hasattr(kind, "__len__")


def parts_of(name: str) -> list[str]:
    """`loaders["train"]` is `loaders.train`."""
    return re.findall(r"""[^.()[\]'"]+""", name) or [name]


def _made(value: Any, label: str) -> Any:
    if not callable(value) or is_data(value) or _lightning_hooks(value):
        return value
    try:
        inspect.signature(value).bind()
    except TypeError as needs:
        message = f"{label} cannot be called: {needs}.\nAdd a function with no arguments that calls it."
        raise BatchscopeError(message, "USAGE") from None
    return value()


def _lightning_hooks(value: Any) -> list[str]:
    """The loaders that a LightningDataModule or a LightningModule defines."""
    base = next((kind for kind in type(value).__mro__ if kind.__name__ == "DataHooks"), None)
    return [hook for hook in _STAGES if base and getattr(type(value), hook) is not getattr(base, hook)]


def _member(owner: Any, part: str, label: str) -> Any:
    is_static = isinstance(inspect.getattr_static(owner, part, None), staticmethod | classmethod)
    if inspect.isroutine(owner) or (inspect.isclass(owner) and not is_static):
        owner = _made(owner, label)
    if isinstance(owner, Mapping):
        return {str(key): item for key, item in owner.items()}[part]
    if part.isdecimal():
        return owner[int(part)]
    if part in _lightning_hooks(owner):
        owner.prepare_data()
        owner.setup(_STAGES[part])
    return getattr(owner, part)


def _choices(value: Any) -> dict[str, str]:
    """The parts of it that are Datasets or DataLoaders, and what each is."""
    if hooks := _lightning_hooks(value):
        return dict.fromkeys(hooks, "DataLoader")
    named = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
    members = enumerate(value) if isinstance(value, list | tuple) else named.items()
    return {str(key): type(item).__name__ for key, item in members if is_data(item)}


def follow(module: Any, file: str, name: str) -> Any:
    label, value = f"{Path(file).name}:{name}", module
    for part in parts_of(name):
        value = _member(value, part, label)
    value = _made(value, label)
    choices = {} if is_data(value) else {f"{name}.{key}": kind for key, kind in _choices(value).items()}
    if is_data(value) or (isinstance(value, list) and not choices):
        return value
    problem = f"{label} gives a {type(value).__name__}, which is no Dataset or DataLoader."
    if not choices:
        raise BatchscopeError(f"{problem}\nName one, or a function with no arguments that returns one.", "USAGE")
    readings = [{"title": key, "summary": kind, "dataset": {"path": f"{file}:{key}"}} for key, kind in choices.items()]
    fix = f"Name one of its parts: {', '.join(f'{Path(file).name}:{key}' for key in choices)}."
    raise BatchscopeError(f"{problem}\n{fix}", "USAGE", {"readings": readings})
