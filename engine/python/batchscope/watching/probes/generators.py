"""Finds the random generators that a dataset can reach, and reads their states. It never draws from them."""

import ctypes
import gc
import random
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import torch

from ..events import harmless
from .code import is_users

_MOST_OBJECTS = 1500
_MOST_ITEMS = 32
_MOST_GENERATORS = 12
_LEAVES = (str, bytes, int, float, type, type(None), ModuleType, torch.Tensor)

Read = Callable[[], int]


def _torch_state(generator: Any) -> int:
    state = generator.get_state()
    return zlib.crc32(ctypes.string_at(state.data_ptr(), state.numel()))


def _numpy_state(state: Any) -> int:
    if isinstance(state, dict):
        return hash(tuple(_numpy_state(value) for value in state.values()))
    return zlib.crc32(state.tobytes() if hasattr(state, "tobytes") else repr(state).encode())


def _reader(value: Any) -> Read | None:
    numpy: Any = sys.modules.get("numpy.random")
    kind = type(value)
    if kind is random.Random:
        return lambda: hash(value.getstate()[1])
    if kind is torch.Generator and value.device.type == "cpu":
        return lambda: _torch_state(value)
    if numpy and kind is numpy.RandomState:
        return lambda: _numpy_state(value.get_state(legacy=False))
    if numpy and kind is numpy.Generator:
        return lambda: _numpy_state(value.bit_generator.state)
    return None


def _names(code: CodeType) -> list[str]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return [*code.co_names, *inner]


def _inside(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    kind = type(value)
    if kind in (list, tuple):
        yield from ((f"{path}[{at}]", item) for at, item in enumerate(value if len(value) <= _MOST_ITEMS else ()))
    elif kind is dict:
        yield from ((f"{path}[{key!r}]", item) for key, item in (value.items() if len(value) <= _MOST_ITEMS else ()))
    elif kind is MethodType:
        yield from ((path, value.__self__), (path, value.__func__))
    elif kind is partial:
        yield from ((path, value.func), (path, value.args), (path, value.keywords))
    elif kind is FunctionType:
        if is_users(value.__code__.co_filename):
            yield from ((name, value.__globals__.get(name)) for name in _names(value.__code__))
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            yield from ((name, content) for name, cell in cells for content in gc.get_referents(cell))
    elif kind.__dictoffset__:
        attributes = object.__getattribute__(value, "__dict__")
        yield from ((f"{path}.{name}", item) for name, item in attributes.items())
        for base in kind.__mro__[:3]:
            if not base.__module__.startswith(("torch", "builtins", "typing")):
                yield from ((f"{path}.{name}", item) for name, item in vars(base).items())


@harmless
def find_generators(dataset: Any, collate: Any) -> dict[str, Read]:
    """By the name that the user would know each by."""
    shared = {"random": vars(random)["_inst"], "torch": torch.default_generator}
    if "numpy.random" in sys.modules:
        shared["np.random"] = sys.modules["numpy.random"].mtrand._rand
    found: dict[str, Read] = {}
    seen: set[int] = set()
    waiting = deque([*shared.items(), ("dataset", dataset), ("collate_fn", collate)])
    while waiting and len(seen) < _MOST_OBJECTS and len(found) < _MOST_GENERATORS:
        path, value = waiting.popleft()
        if id(value) not in seen:
            seen.add(id(value))
            if read := _reader(value):
                found[path] = read
            else:
                waiting.extend(pair for pair in _inside(path, value) if not issubclass(type(pair[1]), _LEAVES))
    return found
