"""The engine's process, and the line of JSON each way that makes a request."""

import contextlib
import json
import os
import select
import socket
import subprocess
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from ._errors import BatchscopeError
from ._ring import Ring

PROTOCOL_VERSION = 2
_EXIT_SECONDS = 5
_ALIVE_CHECK_MS = 500

_engines: "weakref.WeakSet[Engine]" = weakref.WeakSet()


class Engine:
    def __init__(self, command: Sequence[str]) -> None:
        if os.name != "posix":
            raise BatchscopeError(
                "The Python client runs on Linux and macOS only.\nUse WSL, or export to plain PyTorch.", "USAGE"
            )
        self.ring = Ring()
        self.owner = os.getpid()
        self._lock = threading.Lock()
        self._received = bytearray()
        self._requests = 0
        # A socket of its own leaves stdout to the user's modules. Each side takes its closing as the other's end.
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(None)
        with theirs:
            self._process = subprocess.Popen(
                [*command, "serve", "--channel", str(theirs.fileno()), "--ring", str(self.ring.fd)],
                stdin=subprocess.DEVNULL,
                pass_fds=(theirs.fileno(), self.ring.fd),
                env={**os.environ, "ELECTRON_RUN_AS_NODE": "1"},
                start_new_session=True,  # Ctrl-C is for Python, which may catch it and go on.
            )
        self.close = weakref.finalize(self, _shut_down, self.owner, self._channel, self._process, self.ring)
        _engines.add(self)

    @property
    def pid(self) -> int:
        return self._process.pid

    def request(self, call: str, **arguments: Any) -> dict[str, Any]:
        if os.getpid() != self.owner:
            raise BatchscopeError(
                "This loader belongs to the process that made it.\nMake a new one after the fork.", "USAGE"
            )
        with self._lock:
            self._check_open()
            self._requests += 1
            message = {"id": self._requests, "call": call, "release": self.ring.take_released(), **arguments}
            try:
                self._channel.sendall(json.dumps(message, default=_as_json).encode() + b"\n")
                # An older reply answers a request that was interrupted.
                while (reply := self._receive())["id"] != self._requests:
                    if "lease" in reply:
                        self.ring.release(reply["lease"])
            except (ConnectionError, EOFError):
                self._check_open()
                raise self._stopped() from None
        if error := reply.get("error"):
            raise BatchscopeError(error["message"], error["code"], error["details"])
        return reply

    def _check_open(self) -> None:
        if not self.close.alive:
            raise BatchscopeError("The loader is closed.\nMake a new one.", "CLOSED")

    def _receive(self) -> dict[str, Any]:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            self._wait_for_reply()
            self._received += self._channel.recv(1 << 16)
            if len(self._received) == searched:
                raise EOFError
        line = self._received[:end]
        del self._received[: end + 1]
        reply: dict[str, Any] = json.loads(line)
        return reply

    def _wait_for_reply(self) -> None:
        """A process that the engine started may keep the socket open after the engine has died."""
        poller = select.poll()
        poller.register(self._channel, select.POLLIN)
        while not poller.poll(_ALIVE_CHECK_MS):
            if self._process.poll() is not None:
                raise EOFError

    def _stopped(self) -> BatchscopeError:
        self.close()
        status = self._process.returncode
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return BatchscopeError(
            f"The Batchscope engine {cause}.\n"
            "See what it printed above. If memory ran out, lower prefetch, batchSize or cacheBytes.",
            "WORKER_FAILED",
        )


def _as_json(value: Any) -> Any:
    """A config may hold paths, and arrays or tensors such as a sampler's weights."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A config or state cannot hold a {type(value).__name__}. Use JSON values.")


def _shut_down(owner: int, channel: socket.socket, process: "subprocess.Popen[bytes]", ring: Ring) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(OSError):
            channel.shutdown(socket.SHUT_RDWR)
        try:
            process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
    channel.close()
    ring.close()


def _let_go_after_fork() -> None:
    """A child that kept the socket open would hide its parent's death from the engine."""
    for engine in list(_engines):
        engine.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_after_fork)
