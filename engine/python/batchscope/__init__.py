"""Batches from the Batchscope engine, as torch tensors or NumPy arrays, and a watch on PyTorch's own loaders."""

from typing import TYPE_CHECKING, Any

from ._base import Batch
from ._detection import for_detectors
from ._errors import BatchscopeError
from ._loader import Loader

if TYPE_CHECKING:
    from .watching.notebook import Watch

__all__ = ["Batch", "BatchscopeError", "Loader", "for_detectors", "watch"]


def watch(loader: Any) -> "Watch":
    """Measures a `torch.utils.data.DataLoader` from now on, and prints a verdict when an epoch ends."""
    from .watching.notebook import Watch

    return Watch(loader)
