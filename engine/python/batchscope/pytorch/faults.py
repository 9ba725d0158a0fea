"""Tells a damaged sample, which may be skipped, from a fault that would strike any sample."""

import errno

from .._errors import BatchscopeError

# An OSError with no number comes from a decoder, such as Pillow's.
_OF_ONE_FILE = (
    None,
    errno.ENOENT,
    errno.EACCES,
    errno.EPERM,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
)


def is_sample_fault(error: BaseException) -> bool:
    """A step raises BatchscopeError where the config does not fit the data, which skipping would hide."""
    if isinstance(error, MemoryError | ImportError | BatchscopeError):
        return False
    if isinstance(error, OSError) and error.errno not in _OF_ONE_FILE:
        return False
    # torch and Pillow have no class for it.
    if isinstance(error, RuntimeError | OSError) and any(
        words in str(error) for words in ("can't allocate memory", "not enough memory", "out of memory")
    ):
        return False
    return error.__cause__ is None or is_sample_fault(error.__cause__)


class SampleError(BatchscopeError, ValueError):
    def __init__(self, message: str, details: dict[str, object] | None = None) -> None:
        super().__init__(message, "DATA_CORRUPT", details)
