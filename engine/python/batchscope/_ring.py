"""The shared file that carries batches, and the record of which of them Python still looks at."""

import contextlib
import ctypes
import mmap
import os
import sys
import tempfile
import weakref
from collections import deque

import numpy as np
from numpy.typing import NDArray

from ._errors import BatchscopeError
from ._forks import forks

# Past this many batches in the user's hands, new ones are copied out, so that the ring stops growing.
MOST_LEASES = 4
# Copying labels and the like costs nothing, and a user who collects them then holds no slot.
SMALLEST_VIEW_BYTES = 1 << 16
_MFD_CLOEXEC = 1


def _open_memfd() -> int | None:
    """Through the C library, since a Python that was built against an old one has no `os.memfd_create`."""
    if sys.platform == "linux":
        # Some sandboxes forbid it.
        with contextlib.suppress(AttributeError, OSError):
            fd: int = ctypes.CDLL(None).memfd_create(b"batchscope-ring", _MFD_CLOEXEC)
            return fd if fd >= 0 else None
    return None


def _open_nameless_file() -> int:
    """With no name, not even a kill leaves it behind. A memfd is not bound by the size of /dev/shm."""
    folder = os.environ.get("BATCHSCOPE_RING_DIR") or None
    if folder is None and (fd := _open_memfd()) is not None:
        return fd
    try:
        with tempfile.TemporaryFile(prefix="batchscope-ring-", dir=folder) as file:
            return os.dup(file.fileno())
    except OSError as error:
        raise BatchscopeError(
            f"Cannot create the file that carries batches: {error}.\nSet BATCHSCOPE_RING_DIR to a writable folder.",
            "IO_FAILED",
        ) from None


class Ring:
    def __init__(self) -> None:
        self.fd = _open_nameless_file()
        self._mapped = memoryview(b"")
        self._leases: set[int] = set()
        # Finalisers add to this from any thread, even in the middle of a request, so they do nothing else.
        self._dropped: deque[tuple[int, int, int]] = deque()

    def lease(self, number: int) -> "Lease":
        self._leases.add(number)
        lease = Lease(self, may_lend=len(self._leases) <= MOST_LEASES)
        weakref.finalize(lease, self._drop, number, forks.count)
        return lease

    def release(self, number: int) -> None:
        self._drop(number, forks.count)

    def take_released(self) -> list[int]:
        """The batches whose slots the engine may fill again."""
        released = []
        for _ in range(len(self._dropped)):
            number, since, until = self._dropped.popleft()
            if forks.any_alive(since, until):
                self._dropped.append((number, since, until))
            else:
                released.append(number)
        self._leases.difference_update(released)
        return released

    def window(self, offset: int, length: int) -> NDArray[np.uint8]:
        # The engine has written every byte that it names, so no page is missing and none can raise SIGBUS.
        if length == 0:
            return np.empty(0, np.uint8)
        if offset + length > len(self._mapped):
            self._mapped = memoryview(mmap.mmap(self.fd, 0))
        return np.frombuffer(self._mapped, np.uint8, length, offset)

    def close(self) -> None:
        """Views that the user keeps hold their own mapping."""
        self._mapped = memoryview(b"")
        os.close(self.fd)

    def _drop(self, number: int, forks_before: int) -> None:
        self._dropped.append((number, forks_before, forks.count))


class Lease:
    """One batch's hold on its slot. It lasts as long as any view of that slot does."""

    def __init__(self, ring: Ring, may_lend: bool) -> None:
        self._ring = ring
        self._may_lend = may_lend

    def read(self, offset: int, length: int) -> NDArray[np.uint8]:
        window = self._ring.window(offset, length)
        if not self._may_lend or length < SMALLEST_VIEW_BYTES:
            return window.copy()
        # Every NumPy view and torch storage made from `window` keeps it alive, and it keeps this lease alive.
        weakref.finalize(window, id, self)
        return window
