"""Batches from the Batchscope engine, as torch tensors or NumPy arrays."""

from ._base import Batch
from ._errors import BatchscopeError
from ._loader import Loader

__all__ = ["Batch", "BatchscopeError", "Loader"]
