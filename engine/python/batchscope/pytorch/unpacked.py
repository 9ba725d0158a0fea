"""Gzip and zstd cannot be read out of order, so such shards are unpacked first."""

import gzip
import mmap
import os
import re
import shutil
import tempfile
from multiprocessing import context, reduction
from pathlib import Path
from typing import IO, Any


def _signature(file: Path) -> str:
    with file.open("rb") as stream:
        return stream.read(4).hex()


def is_packed(file: Path) -> bool:
    return re.match("1f8b|28b52ffd|5.2a4d18", _signature(file)) is not None


def open_unpacked(file: Path) -> Any:
    """A stream of the file's contents, whether it is gzip, zstd or plain."""
    if not is_packed(file):
        return file.open("rb")
    if _signature(file).startswith("1f8b"):
        return gzip.open(file)
    import pyarrow as pa  # Python itself has zstd only from 3.14 on.

    return pa.input_stream(str(file), compression="zstd")


def read_unpacked(file: Path) -> bytes:
    with open_unpacked(file) as stream:
        return bytes(stream.read())


class Unpacked:
    """The contents of `files`, end to end in one file with no name, which the system frees however the job ends."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self.ranges: dict[Path, range] = {}
        with tempfile.TemporaryFile() as plain:
            for file in files:
                start = plain.tell()
                with open_unpacked(file) as packed:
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
