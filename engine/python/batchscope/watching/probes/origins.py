"""Where a loader was made, and what the script calls it.

Names come from the source and from globals. Reading a function's locals would keep their values alive.
"""

import linecache
import os
import re
import weakref
from types import FrameType
from typing import Any, NamedTuple

from ..events import harmless
from .code import callers, is_users, users_callers

_ASSIGNED = re.compile(r"\s*(?:self\.)?([\w.]+)\s*(?::[^=]+)?=[^=]")
_NAMES_A_LOADER = re.compile(r"load|dl|data|iter|batches", re.IGNORECASE)
_TRAINING = re.compile(r"(?<![a-z])(pre)?train")
_EVALUATION = re.compile(r"(?<![a-z])(val|valid\w*|test\w*|eval\w*|dev|predict\w*|infer\w*|valloader)(?![a-z])")


class Origin(NamedTuple):
    #: The user's lines that led to it, the innermost first.
    lines: tuple[tuple[str, int], ...]
    names: list[str]
    modules: list[dict[str, Any]]
    loader: "weakref.ref[Any]"


_origins: "weakref.WeakKeyDictionary[Any, Origin]" = weakref.WeakKeyDictionary()


def role_in(name: str) -> str | None:
    training, evaluation = _TRAINING.search(name.lower()), _EVALUATION.search(name.lower())
    return None if bool(training) == bool(evaluation) else "training" if training else "evaluation"


@harmless
def remember(loader: Any) -> None:
    makers = [frame for frame in callers() if not _builds(frame.f_code.co_name)]
    if not is_users(makers[0].f_code.co_filename) and (original := _rebuilt_from(loader, makers)):
        _origins[loader] = original
        return
    constructors = [getattr(vars(kind).get("__init__"), "__code__", None) for kind in type(loader).__mro__]
    frames, names = [frame for frame in users_callers() if frame.f_code not in constructors], []
    for frame in frames[:2]:
        assigned = _ASSIGNED.match(linecache.getline(frame.f_code.co_filename, frame.f_lineno))
        if assigned and (frame is frames[0] or _NAMES_A_LOADER.search(assigned[1])):
            names.append(assigned[1])
        if frame.f_code.co_name.endswith("loader"):
            names.append(frame.f_code.co_name)
    lines = tuple((frame.f_code.co_filename, frame.f_lineno) for frame in frames)
    _origins[loader] = Origin(lines, names, [frame.f_globals for frame in frames], weakref.ref(loader))


def _rebuilt_from(loader: Any, makers: list[FrameType]) -> Origin | None:
    """Lightning and Accelerate build a new loader from the parts of the user's, which they were just handed."""
    alike = [other for other in list(_origins) if other is not loader and _core(other.dataset) is _core(loader.dataset)]
    for frame in makers[:2] if len(alike) > 1 else []:
        handed = [other for other in alike if any(value is other for value in frame.f_locals.values())]
        if handed:
            return _origins[handed[0]]
    return _origins[alike[-1]] if alike else None


def _builds(function: str) -> bool:
    """Lightning wraps the constructor while it calls the user's `train_dataloader`."""
    return function in ("__init__", "wrapper")


def _core(dataset: Any) -> Any:
    return dataset.dataset if type(dataset).__name__ == "IterableDatasetShard" else dataset


def origin_of(loader: Any) -> Origin:
    if loader not in _origins:
        remember(loader)
    return _origins.get(loader) or Origin((), [], [], weakref.ref(loader))


def name_and_target(origin: Origin) -> tuple[str | None, str | None]:
    """Its best name, and `FILE.py:NAME` if a module's global holds it."""
    loader, held, target = origin.loader(), [], None
    for module in origin.modules if loader is not None else []:
        for name, value in list(module.items()):
            if name.startswith("_"):
                continue
            if value is loader:
                held.append(name)
                if target is None and str(module.get("__file__")).endswith(".py"):
                    target = f"{os.path.abspath(module['__file__'])}:{name}"
            elif type(value) is dict and len(value) <= 16:
                held += [f"{name}[{key!r}]" for key, inner in value.items() if inner is loader]
    names = held + origin.names
    return next((name for name in names if role_in(name)), names[0] if names else None), target
