"""Recognises transforms and their containers by their shape, so that no library of them is imported."""

import functools
import re
import sys
from typing import Any

import torch

from .code import is_users

_LIBRARIES = ("torchvision.", "albumentations.", "torchaudio.", "kornia.", "monai.", "timm.", "audiomentations.")
_FUNCTION = re.compile(r"function|method|ufunc|Dispatcher")
_PREPROCESSOR = re.compile(r"Tokenizer|Processor|FeatureExtractor")
_ALWAYS_RANDOM = re.compile(r"^Rand|Jitter|Augment|AugMix|Elastic|Noise|Dropout|Distortion|^(ShiftScale)?Rotate$")
#: With a probability of 1, these leave nothing to chance.
_ONLY_A_COIN = re.compile(r"Flip|Grayscale|Invert|Posterize|Solarize|Sharpness|Autocontrast|Equalize|Apply")


def members_of(owner: Any) -> list[Any]:
    """The transforms in a Compose, a RandomApply, a OneOf, a Sequential or the like."""
    attributes = getattr(owner, "__dict__", {})
    held = attributes.get("transforms", attributes.get("_modules", {}).get("transforms", owner))
    return list(held) if isinstance(held, list | tuple | torch.nn.Sequential | torch.nn.ModuleList) else []


def is_transform(owner: Any) -> bool:
    kind = type(owner)
    if kind.__module__.startswith(_LIBRARIES):
        return kind.__name__ != "StandardTransform"
    # A notebook's module has no file.
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    own = is_users(file) if file else kind.__module__ == "__main__"
    return own or _PREPROCESSOR.search(kind.__name__) is not None


def name_of(transform: Any) -> str:
    if isinstance(transform, functools.partial):
        return name_of(transform.func)
    named = isinstance(transform, type) or _FUNCTION.search(type(transform).__name__)
    return str(transform.__name__).strip("<>") if named and hasattr(transform, "__name__") else type(transform).__name__


def is_random(transform: Any) -> bool:
    """For a library's transform, whose draws alone do not tell: some draw a number even to resize."""
    kind, attributes = type(transform), getattr(transform, "__dict__", {})
    if not kind.__module__.startswith(_LIBRARIES):
        return False
    chance = 1 if attributes.get("always_apply") else attributes.get("p", attributes.get("prob"))
    if isinstance(chance, int | float) and chance < 1:
        return chance > 0
    if chance == 1 and _ONLY_A_COIN.search(kind.__name__):
        return False
    if kind.__name__ == "GaussianBlur" and "sigma" in attributes:
        return len(set(attributes["sigma"])) > 1
    return _ALWAYS_RANDOM.search(kind.__name__) is not None
