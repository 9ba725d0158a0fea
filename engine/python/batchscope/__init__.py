"""Batches from the Batchscope engine, as torch tensors or NumPy arrays."""

from ._errors import BatchscopeError
from ._loader import Batch, Loader

__all__ = ["Batch", "BatchscopeError", "Loader"]
