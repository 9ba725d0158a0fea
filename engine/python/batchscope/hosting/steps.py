"""Sees each transform that one sample passes through, wherever the user's code keeps them, with nothing patched."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

LIBRARIES = ("torchvision.transforms", "albumentations.augmentations", "albumentations.pytorch", "kornia.augmentation")
CALLS = ("__call__", "_wrapped_call_impl", "_call_impl", "forward")


def members_of(transform: Any) -> list[Any] | None:
    """What a Compose, a Sequential or torchvision's pair of image and target transforms runs in turn."""
    kinds = {kind.__name__ for kind in type(transform).__mro__}
    if "StandardTransform" in kinds:
        return [transform.transform, transform.target_transform]
    if any(kind.endswith(("Compose", "Sequential")) and kind != "BaseCompose" for kind in kinds):
        return list(getattr(transform, "transforms", None) or getattr(transform, "_modules", {}).values())
    return None


def inputs_of(frame: FrameType) -> Any:
    names, rest, keywords, values = inspect.getargvalues(frame)
    given = [values[name] for name in names if name not in ("self", "force_apply")] + list(values.get(rest or "", ()))
    return given[0] if len(given) == 1 else given or values.get(keywords or "")


def name_of(transform: Any) -> str:
    return getattr(transform, "__name__", type(transform).__name__)


def by_identity(transforms: list[Any]) -> dict[int, Any]:
    """A frame tells a function by its code, and any other callable by itself."""
    return {id(getattr(transform, "__code__", transform)): transform for transform in transforms}


@contextmanager
def each_step(known: list[Any], on_step: Callable[[Any, Any], None]) -> Iterator[None]:
    """Calls `on_step(transform, output)`, and before the first, `on_step(None, input)`. `known` are transforms too."""
    transforms = by_identity(known)
    running: tuple[FrameType, Any] | None = None
    began = False

    def profile(frame: FrameType, event: str, result: Any) -> None:
        nonlocal running, began
        if running:
            if event == "return" and frame is running[0]:
                on_step(running[1], result)
                running = None
        elif event == "call":
            owner = frame.f_locals.get("self") if frame.f_code.co_name in CALLS else None
            members = members_of(owner)
            if members is not None:
                transforms.update(by_identity(members))
                return
            transform = transforms.get(id(frame.f_code if owner is None else owner))
            if type(owner).__module__.startswith(LIBRARIES):
                transform = owner
            if transform is not None:
                running = frame, transform
                if not began:
                    on_step(None, inputs_of(frame))
                began = True

    before = sys.getprofile()
    sys.setprofile(profile)
    try:
        yield
    finally:
        sys.setprofile(before)


def normalisation_of(transform: Any) -> dict[str, list[float]] | None:
    if "Normalize" not in name_of(transform):
        return None
    try:
        parts = {name: getattr(transform, name) for name in ("mean", "std")}
        return {name: [float(each) for each in part] for name, part in parts.items()}
    except (AttributeError, TypeError, ValueError):
        return None
