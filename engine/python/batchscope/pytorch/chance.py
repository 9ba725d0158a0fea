"""RandomApply as steps of their own, so that masks and objects can follow each op within it."""

from typing import Any

import torch

from .images import Op

#: For each RandomApply, by its place in the config, whether it applies to this sample.
_PASSED: dict[str, bool] = {}


def draw(value: Any, p: float, gate: str, inside: str | None = None) -> Any:
    _PASSED[gate] = (inside is None or _PASSED[inside]) and bool(torch.rand(1) < p)
    return value


def when(value: Any, gate: str, op: Op) -> Any:
    return op(value) if _PASSED[gate] else value
