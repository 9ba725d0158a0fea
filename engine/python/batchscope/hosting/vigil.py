"""Says where the user's code stands while it keeps the engine waiting, and ends it where that is a hang."""

import faulthandler
import os
import re
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .._errors import BatchscopeError
from .channel import Report, is_users
from .usage import live_workers

#: As `timeoutMs` defaults to.
PATIENCE_SECONDS = 120
FRAME = re.compile(r'File "(.+)", line (\d+) in (.+)')

_advanced_at = 0.0


def advanced() -> None:
    """Call as each batch or sample comes."""
    global _advanced_at
    _advanced_at = time.monotonic()


def _shown(stack: list[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """The user's own frames, and the innermost of all, which tells what they wait for."""
    return [frame for frame in stack if is_users(frame.filename) or frame is stack[-1]]


def _spelt(stack: list[traceback.FrameSummary]) -> str:
    return "".join(traceback.format_list(_shown(stack))).rstrip()


class _Vigil:
    def __init__(self, report: Report, patience: float, fix: str | None, dumps: IO[bytes]) -> None:
        self.report, self.patience, self.fix, self.dumps = report, patience, fix, dumps
        self.thread = threading.get_ident()
        self.over = threading.Event()

    def own_stack(self) -> list[traceback.FrameSummary]:
        return traceback.extract_stack(sys._current_frames()[self.thread])

    def worker_stacks(self) -> Iterator[list[traceback.FrameSummary]]:
        """Only forked workers have the handler. The others ignore this signal."""
        for worker in live_workers() if sys.platform != "win32" else []:
            start = self.dumps.seek(0, os.SEEK_END)
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGURG)
            time.sleep(0.1)
            self.dumps.seek(start)
            frames = FRAME.findall(self.dumps.read().decode(errors="replace"))
            yield [traceback.FrameSummary(file, int(line), name) for file, line, name in reversed(frames)]

    def whereabouts(self) -> str:
        own = self.own_stack()
        # A forked worker's stack starts with the frames that made it.
        inherited = {(frame.filename, frame.name) for frame in own}
        for stack in self.worker_stacks():
            stack = [frame for frame in stack if (frame.filename, frame.name) not in inherited]
            if any(is_users(frame.filename) for frame in stack):
                return f"A worker is at:\n{_spelt(stack)}"
        hint = "\nIf it waits for its workers, num_workers=0 shows where they are." if live_workers() else ""
        return f"It is at:\n{_spelt(own)}{hint}"

    def keep(self) -> None:
        first_note = next_note = self.patience / 8
        while True:
            # This thread cannot run while the user's code hangs with the interpreter's lock. Then this timer runs out.
            faulthandler.dump_traceback_later(self.patience + 1, exit=self.fix is not None, file=2)
            if self.over.wait(min(1, first_note)):
                return faulthandler.cancel_dump_traceback_later()
            waited = time.monotonic() - _advanced_at
            if self.fix and waited > self.patience:
                message = f"Your code hung: no batch in {self.patience:g} s. {self.whereabouts()}\n{self.fix}"
                self.report(BatchscopeError(message, "PYTHON_FAILED"))
                os._exit(1)
            if waited < first_note:
                next_note = first_note
                continue
            own = [frame for frame in self.own_stack() if is_users(frame.filename)]
            label = f"Running {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else "Running your code"
            update: dict[str, object] = {"label": label, "done": 0}
            if waited >= next_note:
                next_note *= 2
                update["note"] = f"Still waiting for your code after {waited:.0f} s. {self.whereabouts()}"
            self.report(update)


@contextmanager
def vigil(report: Report, patience: float = PATIENCE_SECONDS, fix: str | None = None) -> Iterator[None]:
    """With a `fix` to name, `patience` seconds with no advance end this process. With none it may take any time."""
    advanced()
    with tempfile.TemporaryFile(buffering=0) as dumps:
        if sys.platform != "win32":
            faulthandler.register(signal.SIGURG, dumps, all_threads=False)
        watcher = _Vigil(report, patience, fix, dumps)
        thread = threading.Thread(target=watcher.keep, daemon=True)
        thread.start()
        try:
            yield
        finally:
            watcher.over.set()
            thread.join()
            if sys.platform != "win32":
                faulthandler.unregister(signal.SIGURG)
