"""The engine's requests, one JSON line each, and the replies, which `hosted/replies.ts` reads."""

import importlib
import json
import os
import struct
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._errors import BatchscopeError

Report = Callable[[dict[str, Any] | BatchscopeError], None]
"""Sends progress: `{"label": ..., "done": ..., "total": ...}`. A thread may also end the request with an error."""

PACKAGE = str(Path(__file__).parents[1]) + os.sep


def is_users(file: str) -> bool:
    installed = (PACKAGE, os.path.dirname(os.__file__))
    return os.path.isabs(file) and not file.startswith(installed) and "-packages" + os.sep not in file


def user_traceback(error: BaseException) -> str:
    """What Python would print, less the frames of this package."""
    described = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = described
    while link:
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(PACKAGE)]
        link = link.__cause__ or link.__context__
    return "".join(described.format()).strip()


def serialised(error: BaseException) -> dict[str, Any]:
    if isinstance(error, BatchscopeError):
        return {"code": error.code, "message": str(error), "details": error.details}
    return {"code": "PYTHON_FAILED", "message": f"Your code raised an error.\n{user_traceback(error)}", "details": {}}


class Channel:
    """Takes the standard streams for itself. The user's code then reads nothing, and prints to the error stream."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), encoding="utf-8")
        self._replies = os.fdopen(os.dup(1), "wb")
        self._sending = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def serve(self, module: str) -> None:
        for line in self._requests:
            try:
                answer = importlib.import_module(module).answer
                self._send({"result": answer(json.loads(line), self._report)})
            except BaseException as error:  # sys.exit() in the user's code is one more error to show.
                self._send({"error": serialised(error)})

    def _report(self, update: dict[str, Any] | BatchscopeError) -> None:
        self._send({"error": serialised(update)} if isinstance(update, BatchscopeError) else {"update": update})

    def _send(self, message: dict[str, Any]) -> None:
        blocks: list[memoryview] = []
        size = 0

        def point_to(data: bytes | memoryview) -> dict[str, list[int]]:
            nonlocal size
            blocks.append(memoryview(data))
            size += blocks[-1].nbytes
            return {"$bytes": [size - blocks[-1].nbytes, size]}

        text = json.dumps(message, default=point_to, allow_nan=False).encode()
        with self._sending:
            self._replies.writelines([struct.pack("<IQ", len(text), size), text, *blocks])
            self._replies.flush()
