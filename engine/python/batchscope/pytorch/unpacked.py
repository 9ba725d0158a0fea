"""Gzip cannot be read out of order, so gzipped shards are unpacked first."""

import gzip
import mmap
import os
import shutil
import tempfile
from multiprocessing import context, reduction
from pathlib import Path
from typing import IO, Any


def is_gzip(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


class Unpacked:
    """The contents of `files`, end to end in one file with no name, which the system frees however the job ends."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self.ranges: dict[Path, range] = {}
        with tempfile.TemporaryFile() as plain:
            for file in files:
                start = plain.tell()
                with gzip.open(file) as packed:
                    shutil.copyfileobj(packed, plain)
                self.ranges[file] = range(start, plain.tell())
            plain.flush()
            self._attach(os.dup(plain.fileno()))

    def _attach(self, descriptor: int) -> None:
        self.stream: IO[bytes] = os.fdopen(descriptor, "rb")
        # Workers share the descriptor and its position, which a mapping does not use.
        self.view = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)

    def read(self, offset: int, size: int) -> bytes:
        return self.view[offset : offset + size]

    def __del__(self) -> None:
        if hasattr(self, "stream"):
            self.stream.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A process that is being spawned inherits the file. Any other copy unpacks its own."""
        if os.name == "posix" and context.get_spawning_popen() is not None:
            return _inherit, (self.files, self.ranges, reduction.DupFd(self.stream.fileno()))
        return Unpacked, (self.files,)


def _inherit(files: list[Path], ranges: dict[Path, range], descriptor: Any) -> Unpacked:
    unpacked = Unpacked.__new__(Unpacked)
    unpacked.files, unpacked.ranges = files, ranges
    unpacked._attach(descriptor.detach())
    return unpacked
