"""How measurements travel: each process appends lines of JSON to files of its own, which nobody can block."""

import contextlib
import functools
import json
import os
from collections.abc import Callable
from time import perf_counter
from typing import Any, ParamSpec, TypeVar

Event = dict[str, Any]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: The same in every process of a machine.
clock = perf_counter

_SEGMENT_BYTES = 1 << 20
_MOST_UNREAD_SEGMENTS = 32


class _Writer:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.segment = 0
        self.written = 0
        self.descriptor: int | None = None
        self.name = f"{os.getpid()}-{int(clock() * 1000)}"

    def write(self, line: bytes) -> None:
        if self.written > _SEGMENT_BYTES:
            self.close()
            # If the reader has died, the disk must not fill.
            with contextlib.suppress(OSError):
                os.unlink(self._file(self.segment - _MOST_UNREAD_SEGMENTS))
        if self.descriptor is None:
            self.descriptor = os.open(self._file(self.segment), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.written += os.write(self.descriptor, line)

    def close(self) -> None:
        if self.descriptor is not None:
            descriptor, self.descriptor, self.written = self.descriptor, None, 0
            self.segment += 1
            os.close(descriptor)

    def _file(self, segment: int) -> str:
        return os.path.join(self.folder, f"{self.name}.{segment:08}.events")


_writers: dict[tuple[int, str], _Writer] = {}
#: What went wrong in this process, and has not been sent yet.
_faults: dict[str, str | None] = {}


def emit(folder: str, event: Event) -> None:
    key = (os.getpid(), folder)
    writer = _writers.get(key)
    if writer is None:
        writer = _writers[key] = _Writer(folder)
    for place, fault in _faults.items():
        if fault:
            event["fault"], _faults[place] = fault, None
    event["at"] = clock()
    writer.write(f"{json.dumps(event, separators=(',', ':'))}\n".encode())


def close(folder: str) -> None:
    if writer := _writers.pop((os.getpid(), folder), None):
        writer.close()


def harmless(function: Callable[Arguments, Result]) -> Callable[Arguments, Result | None]:
    """A fault of ours never reaches the script. The report names it."""

    @functools.wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result | None:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            _faults.setdefault(function.__qualname__, f"{function.__qualname__}: {error!r}"[:200])
            return None

    return guarded


def hide_frame(error: BaseException) -> None:
    """Before a bare `raise`, keeps the wrapper out of the script's traceback."""
    if error.__traceback__ is not None:
        error.__traceback__ = error.__traceback__.tb_next


class Reader:
    """Gives every process's events in the order in which they happened, and removes the files that it has finished."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._offsets: dict[str, int] = {}
        self._held: list[Event] = []

    def read(self) -> list[Event]:
        # A later event may depend on one in a file that this round has already passed.
        cutoff = clock()
        names = sorted(name for name in os.listdir(self._folder) if name.endswith(".events"))
        for name, following in zip(names, [*names[1:], ""], strict=False):
            with contextlib.suppress(FileNotFoundError):
                self._read_file(name, finished=following.split(".")[0] == name.split(".")[0] or _has_ended(name))
        events = sorted(self._held, key=lambda event: event["at"])
        self._held = [event for event in events if event["at"] > cutoff]
        return events[: len(events) - len(self._held)]

    def _read_file(self, name: str, finished: bool) -> None:
        path = os.path.join(self._folder, name)
        with open(path, "rb") as file:
            file.seek(self._offsets.get(name, 0))
            lines, newline, _ = file.read().rpartition(b"\n")
        self._offsets[name] = self._offsets.get(name, 0) + len(lines) + len(newline)
        for line in lines.splitlines():
            # A full disk cuts a line short.
            with contextlib.suppress(ValueError):
                self._held.append(json.loads(line))
        if finished:
            del self._offsets[name]
            os.unlink(path)


def _has_ended(name: str) -> bool:
    try:
        # On Windows, this call would end the process.
        if os.name == "posix":
            os.kill(int(name.split("-")[0]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
